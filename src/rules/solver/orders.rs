//! The orders to escorts that could make a difference to a run.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    moves::Move,
    trial::{PlanRunner, Score},
};
use crate::{
    nav::Cell,
    rules::{Board, Command, Forecast, IncidentKind, Piece, PieceKind, Stamped, Tracked},
};

/// Only this many posts are tried at later moments as well.
const POSTS_TO_TIME: usize = 10;

/// A guard who could be given an order, and the first tick at which that makes sense.
#[derive(Clone, Copy)]
struct Candidate {
    guard: usize,
    convoy: usize,
    from: u32,
}

/// Lists of moves, the most promising first in each.
pub(super) fn suggest(
    forecast: &Forecast,
    runner: &mut PlanRunner,
    moments: &[u32],
    spare: u32,
) -> Vec<(Score, Vec<Move>)> {
    let (level, plan) = (&forecast.level, &forecast.plan);
    if level.orders() == Some(0) {
        return Vec::new();
    }
    let given = plan.iter().filter(|stamped| stamped.1.guard().is_some() && stamped.1.uses_a_piece()).count() as u32;
    let spare = PieceKind::Order.given_in(level).map_or(spare, |orders| orders.saturating_sub(given).min(spare));
    let last_order = |guard| plan.iter().rfind(|stamped| stamped.1.guard() == Some(guard));
    let all = (0..level.convoys.len()).flat_map(|convoy| level.escorts_of(convoy).map(move |guard| (guard, convoy)));
    let candidate = |(guard, convoy)| Candidate { guard, convoy, from: last_order(guard).map_or(0, |last| last.0 + 1) };
    let guards: Vec<_> = all.map(candidate).collect();
    // Guards of one convoy who have had no order are all alike.
    let mut distinct = guards.clone();
    distinct.sort_by_key(|guard| (guard.from, guard.convoy));
    distinct.dedup_by(|one, other| (one.from, other.from, one.convoy) == (0, 0, other.convoy));

    let is_posted = |guard: &&Candidate| last_order(guard.guard).is_some_and(|last| last.1.cell().is_some());
    let mut calls: Vec<_> =
        forecast.history.iter().filter(|entry| is_a_victory(entry.incident)).map(|entry| entry.tick + 30).collect();
    calls.extend(moments);
    let recall = |guard: &Candidate, tick| {
        (tick >= guard.from).then(|| vec![Stamped(tick, Command::Recall { guard: guard.guard })])
    };
    let recalls =
        calls.iter().flat_map(|&tick| guards.iter().filter(is_posted).filter_map(move |guard| recall(guard, tick)));
    let mut sorts = vec![(0, recalls.collect())];
    if spare == 0 {
        return sorts;
    }

    runner.restart(plan);
    let board = runner.simulation.world().resource();
    let sites = sites(forecast, board);
    let post = |guard: &Candidate, at, tick| {
        (tick >= guard.from).then(|| vec![Stamped(tick, Command::Post { guard: guard.guard, at })])
    };
    for guard in &distinct {
        let mut times = [0].iter().chain(&calls).copied().filter(|&tick| tick >= guard.from);
        let first = times.next();
        sorts.push((0, sites.iter().filter_map(|&at| post(guard, at, first?)).collect()));
        let later = sites
            .iter()
            .take(POSTS_TO_TIME)
            .flat_map(|&at| times.clone().filter_map(move |tick| post(guard, at, tick)));
        sorts.push((200, later.collect()));
    }
    if spare > 1 && PieceKind::Barricade.given_in(level) != Some(0) {
        let narrowed = |&at: &Cell| {
            let piece = Command::Place { at: narrowing(board, at)?, piece: Piece::Barricade };
            Some([vec![Stamped(0, piece)], post(distinct.first()?, at, 0)?].concat())
        };
        sorts.push((0, sites.iter().filter_map(narrowed).collect()));
    }
    sorts.push((0, hand_overs(forecast, &guards, &calls, spare)));
    sorts
}

/// The cell where a barricade would leave `post` in a gap one tile wide.
fn narrowing(board: &Board, post: Cell) -> Option<Cell> {
    let (around, is_open) = (post.with_neighbours(), |cell| board.tile(cell).ground.is_open());
    (0..8).step_by(2).find(|&way| is_open(around[way]) && !is_open(around[(way + 4) % 8])).map(|way| around[way])
}

fn is_a_victory(incident: IncidentKind) -> bool {
    matches!(incident, IncidentKind::Met { odds, .. } if odds.guards_win)
}

/// Cells for posts: those that watch where bandits walk, or that carts cross. One of each sort comes before any second.
fn sites(forecast: &Forecast, board: &Board) -> Vec<Cell> {
    let trouble = forecast.first_loss();
    let (mut prowled, mut driven) = (BTreeMap::new(), BTreeSet::new());
    for (&walker, track) in &forecast.tracks {
        for &(tick, point) in track {
            match walker {
                Tracked::Band(band) if tick <= trouble => {
                    prowled.entry(Cell::containing(point)).or_insert((tick, band));
                }
                Tracked::Convoy(_) => _ = driven.insert(Cell::containing(point)),
                _ => {}
            }
        }
    }
    let posts: Vec<_> = forecast
        .plan
        .iter()
        .filter(|stamped| stamped.1.guard().is_some())
        .filter_map(|stamped| stamped.1.cell())
        .collect();
    let near = prowled.keys().flat_map(|&cell| board.watched_from(cell)).chain(driven.iter().copied());
    let mut counts = BTreeMap::new();
    let mut rank = |cell: Cell| {
        let first_seen = board.watched_from(cell).iter().filter_map(|cell| prowled.get(cell)).min().copied();
        let backs_a_post =
            posts.iter().any(|post| board.in_view(post.centre(), cell.centre(), board.level.tuning.guard_reach));
        let (strength, blocks) = (board.strength_at(cell), driven.contains(&cell));
        let count = counts
            .entry((first_seen.map(|(tick, band)| (tick / 120, band)), strength, blocks, backs_a_post))
            .or_insert(0);
        *count += 1;
        (*count, !backs_a_post, first_seen.is_none(), std::cmp::Reverse(strength), blocks, cell)
    };
    let open = near.filter(|&cell| board.tile(cell).ground.is_open() && !posts.contains(&cell));
    let mut ranked: Vec<_> = open.collect::<BTreeSet<_>>().into_iter().map(&mut rank).collect();
    ranked.sort_unstable();
    ranked.into_iter().map(|ranked| ranked.5).collect()
}

/// Moves that hand the first outnumbered convoy up to as many guards as it lacked, from each other convoy in turn.
fn hand_overs(forecast: &Forecast, guards: &[Candidate], times: &[u32], spare: u32) -> Vec<Move> {
    let shortfall = forecast.history.iter().find_map(|entry| match entry.incident {
        IncidentKind::Met { convoy: Some(convoy), odds } if !odds.guards_win => {
            Some((convoy, odds.bandits + 1 - odds.guards))
        }
        _ => None,
    });
    let Some((convoy, lacking)) = shortfall else { return Vec::new() };
    let mut moves = Vec::new();
    for count in (1..=lacking.min(spare) as usize).rev() {
        for &tick in times {
            let is_free = |guard: &&Candidate| guard.from <= tick && (guard.convoy != convoy || guard.from > 0);
            let free: Vec<_> = guards.iter().filter(is_free).collect();
            let starts = (0..free.len()).filter(|&start| {
                start == 0 || (free[start - 1].convoy, free[start - 1].from) != (free[start].convoy, free[start].from)
            });
            let hand = |guard: &&Candidate| Stamped(tick, Command::HandOver { guard: guard.guard, convoy });
            moves.extend(starts.filter_map(|start| Some(free.get(start..start + count)?.iter().map(hand).collect())));
        }
    }
    moves
}
