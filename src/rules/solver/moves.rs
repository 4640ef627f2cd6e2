//! The changes to a plan that are worth trying, given how it played out.

use super::{
    Plan, orders, pieces_in, placer,
    routes::Pieces,
    trial::{PlanRunner, Score},
};
use crate::{
    level::Event,
    rules::{Command, Forecast, IncidentKind, Piece, Stamped, TICKS_PER_SECOND as SECOND, ticks},
};

/// The most ticks at which one command is tried.
const MOST_MOMENTS: u32 = 16;

/// Commands to add to a plan.
pub(super) type Move = Vec<Stamped>;

/// New plans, each with how much less promising it is than the best of its sort.
pub(super) fn suggest(forecast: &Forecast, runner: &mut PlanRunner, most_pieces: u32) -> Vec<(Score, Plan)> {
    let trouble = forecast.first_loss();
    let gap = (trouble / MOST_MOMENTS).max(2 * SECOND);
    let moments: Vec<_> = (0..trouble).step_by(gap as usize).collect();
    let spare = most_pieces.saturating_sub(pieces_in(&forecast.plan));
    let orders = orders::suggest(forecast, runner, &moments, spare);
    let placings = placer::placings(forecast, runner, spare);

    let at = |tick: u32, pieces: &Pieces| {
        pieces.iter().map(|&(at, piece)| Stamped(tick, Command::Place { at, piece })).collect()
    };
    let mut sorts: Vec<(Score, Vec<Move>)> = vec![(0, gates(forecast, &moments)), (0, captain(forecast, &moments))];
    sorts.extend(orders);
    if forecast.level.stock.and_then(|stock| stock.holds).is_none_or(|holds| holds_in(&forecast.plan) < holds) {
        sorts.push((100, holds(forecast)));
    }
    for sort in placings.iter() {
        sorts.push((0, sort.iter().map(|pieces| at(0, pieces)).collect()));
        let later = sort.iter().take(6).flat_map(|pieces| moments.iter().skip(1).map(move |&tick| at(tick, pieces)));
        sorts.push((400, later.collect()));
    }
    let removals = forecast.plan.iter().filter_map(|stamped| match stamped.1 {
        Command::Place { at, piece } if piece != Piece::Road => Some((stamped.0, at)),
        _ => None,
    });
    let removals = removals.flat_map(|(placed, at)| {
        moments.iter().filter(move |&&tick| tick > placed).map(move |&tick| vec![Stamped(tick, Command::Remove { at })])
    });
    sorts.push((200, removals.collect()));

    let added = |commands: Move| in_order([forecast.plan.clone(), commands].concat());
    let sorts = sorts.into_iter().map(|(score, moves)| (score, moves.into_iter().map(added).collect()));
    let ranked = |(score, plans): (Score, Vec<_>)| {
        (1_u32..).zip(plans).map(move |(rank, plan)| (score + 140 * rank.ilog2(), plan))
    };
    sorts.chain([(200, retimed(&forecast.plan)), (200, nudged(&forecast.plan))]).flat_map(ranked).collect()
}

fn in_order(mut plan: Vec<Stamped>) -> Vec<Stamped> {
    plan.sort_by_key(|stamped| {
        // Stones and orders to guards are not sorted by cell, since the order in which they are given matters.
        let is_free = !matches!(stamped.1, Command::Place { piece: Piece::Stone, .. }) && stamped.1.guard().is_none();
        (stamped.0, stamped.1.guard(), stamped.1.cell().filter(|_| is_free))
    });
    plan
}

fn holds_in(plan: &[Stamped]) -> u32 {
    plan.iter().filter(|stamped| matches!(stamped.1, Command::Hold { .. })).count() as u32
}

/// The plan without each command, and without each pair of which one undoes the other.
pub(in crate::rules) fn shortened(plan: &[Stamped]) -> impl Iterator<Item = Vec<Stamped>> + use<> {
    let pairs = (0..plan.len()).flat_map(|first| (first..plan.len()).map(move |second| [first, second]));
    let without =
        |gone: [usize; 2]| (0..plan.len()).filter(|index| !gone.contains(index)).map(|index| plan[index]).collect();
    pairs
        .filter(|&[first, second]| first == second || plan[second].1.undoes(plan[first].1))
        .map(without)
        .collect::<Vec<_>>()
        .into_iter()
}

/// The plan with one of its later commands given before the start.
pub(in crate::rules) fn hastened(plan: &[Stamped]) -> Vec<Plan> {
    let hasten = |index: usize| {
        let mut plan = plan.to_vec();
        plan[index].0 = 0;
        in_order(plan)
    };
    (0..plan.len()).filter(|&index| plan[index].0 > 0).map(hasten).collect()
}

fn retimed(plan: &[Stamped]) -> Vec<Vec<Stamped>> {
    let shifts = [1, -1, 3, -3, 6, -6].map(|seconds| seconds * SECOND as i32);
    let shifted = |index: usize, shift: i32| {
        let mut plan = plan.to_vec();
        plan[index].0 = plan[index].0.checked_add_signed(shift)?;
        Some(in_order(plan))
    };
    shifts.into_iter().flat_map(|shift| (0..plan.len()).filter_map(move |index| shifted(index, shift))).collect()
}

/// The plan with one piece or order on a neighbouring cell.
fn nudged(plan: &[Stamped]) -> Vec<Plan> {
    let nudge = |index: usize, way: usize| {
        let mut plan = plan.to_vec();
        let (Command::Place { at, .. } | Command::Post { at, .. } | Command::Captain { to: at }) = &mut plan[index].1
        else {
            return None;
        };
        *at = at.with_neighbours()[way];
        Some(in_order(plan))
    };
    [0, 4, 2, 6].into_iter().flat_map(|way| (0..plan.len()).filter_map(move |index| nudge(index, way))).collect()
}

/// Moves that work a gate: at the start, then just before and just after anyone passes, and then at any moment.
fn gates(forecast: &Forecast, moments: &[u32]) -> Vec<Move> {
    let mut moves = Vec::new();
    for at in forecast.level.gates.iter().filter(|gate| !gate.locked && gate.cycle.is_none()).map(|gate| gate.at) {
        let is_near = |point: &(u32, bevy::math::Vec2)| at.gap_to(point.1) < 1.0;
        let steps = forecast.tracks.values().flat_map(|track| track.array_windows());
        let passings = steps.filter(|[from, to]| is_near(from) != is_near(to)).map(|[from, _]| (1, from.0));
        let times = [(0, 0)].into_iter().chain(passings).chain(moments.iter().skip(1).map(|&tick| (2, tick)));
        moves.extend(times.map(|(rank, tick)| (rank, tick, at)));
    }
    moves.sort_unstable();
    moves.into_iter().map(|(_, tick, at)| vec![Stamped(tick, Command::WorkGate { at })]).collect()
}

/// Moves that send the captain to the first forced posts, the first robberies, bandits' haunts and plates.
fn captain(forecast: &Forecast, moments: &[u32]) -> Vec<Move> {
    let level = &forecast.level;
    let robberies =
        forecast.history.iter().filter(|entry| matches!(entry.incident, IncidentKind::Robbed { .. })).take(2);
    let to_robberies =
        robberies.flat_map(|entry| [5, 8, 12, 3600].map(|lead| (entry.tick.saturating_sub(lead * SECOND), entry.cell)));
    // The captain is free to go to the next plate as soon as he has pressed one.
    let presses = forecast.history.iter().filter(|entry| entry.incident == IncidentKind::PlatePressed);
    let times = presses.rev().take(1).map(|entry| entry.tick + 6).chain(moments.iter().copied());
    let to_plates = times.flat_map(|tick| level.events.iter().filter_map(Event::plate).map(move |plate| (tick, plate)));
    let is_lost_post = |incident| matches!(incident, IncidentKind::Met { convoy: None, odds } if !odds.guards_win);
    let to_posts = forecast
        .history
        .iter()
        .filter(|entry| is_lost_post(entry.incident))
        .take(2)
        .flat_map(|entry| [4, 6, 2, 9, 3600].map(|lead| (entry.tick.saturating_sub(lead * SECOND), entry.cell)));
    let sightings = forecast.history.iter().filter(|entry| matches!(entry.incident, IncidentKind::Spotted { .. }));
    let haunts = sightings
        .take(2)
        .map(|entry| entry.cell)
        .chain(level.patrols.iter().flat_map(|patrol| patrol.stops.iter().skip(1).copied()));
    let orders = to_posts
        .chain(to_robberies)
        .chain(haunts.map(|cell| (0, cell)))
        .chain(to_plates)
        .filter(|_| level.captain.is_some());
    orders.map(|(tick, to)| vec![Stamped(tick, Command::Captain { to })]).collect()
}

/// Moves that hold a convoy in its depot, or shortly before a loss. Convoys with the earliest losses come first.
fn holds(forecast: &Forecast) -> Vec<Move> {
    let loss = |convoy| forecast.trip(convoy, 0).find(|entry| entry.incident.is_a_loss()).map(|entry| entry.tick);
    let mut convoys: Vec<_> = (0..forecast.level.convoys.len()).collect();
    convoys.sort_by_key(|&convoy| loss(convoy).unwrap_or(u32::MAX));
    let mut moves = Vec::new();
    for convoy in convoys {
        let leaves = ticks(forecast.level.convoys[convoy].leaves);
        let on_the_way = [5, 8]
            .into_iter()
            .filter_map(|lead| loss(convoy)?.checked_sub(lead * SECOND))
            .filter(|&tick| tick > leaves);
        for from in [leaves].into_iter().chain(on_the_way) {
            let hold = |wait: u32| {
                vec![Stamped(from, Command::Hold { convoy }), Stamped(from + wait * SECOND, Command::Go { convoy })]
            };
            moves.extend([3, 6, 10, 1, 14, 8, 4, 2, 19].map(hold));
        }
    }
    moves
}
