//! Where pieces could make a difference to a run.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    sync::Arc,
};

use super::{
    routes::{Pieces, Routes},
    trial::{PlanRunner, TimeLimit},
};
use crate::{
    nav::{Arrow, Cell},
    rules::{Board, Command, Forecast, Piece, PieceKind, Stamped, judge},
};

/// The longest row of barricades or signs that is tried as one move.
const LONGEST_ROW: u32 = 4;
/// The most placings of each kind of piece whose effect on routes is worked out.
const MOST_PLACINGS: usize = 400;

struct Placer {
    /// The map at the start, and when the first loss came.
    routes: [Routes; 2],
    board: Board,
    is_out_of_time: TimeLimit,
    /// For a barricade, a road, a sign and a stone: the cells that take one, and how many may be used.
    sites: [(BTreeSet<Cell>, u32); 4],
    /// The cells that any walker crosses, with the directions in which they are crossed.
    walked: BTreeMap<Cell, Vec<Arrow>>,
}

/// The placings to try, for each kind of piece. Cached by the commands that change the map, so many plans share them.
pub(super) fn placings(forecast: &Forecast, runner: &mut PlanRunner, spare: u32) -> Arc<Vec<Vec<Pieces>>> {
    let is_given = |kind: PieceKind| kind != PieceKind::Order && kind.given_in(&forecast.level) != Some(0);
    if spare == 0 || !PieceKind::ALL.into_iter().any(is_given) {
        return Arc::default();
    }
    let changes_map = |stamped: &Stamped| stamped.1.cell().is_some() && !matches!(stamped.1, Command::Captain { .. });
    let key = (forecast.plan.iter().copied().filter(changes_map).collect::<Vec<_>>(), spare);
    if let Some(known) = runner.placings.get(&key) {
        return Arc::clone(known);
    }
    let forecast = if key.0 == forecast.plan { forecast.clone() } else { runner.forecast(key.0.clone()) };
    let placings = Arc::new(Placer::new(&forecast, runner, spare).placings());
    runner.placings.insert(key, Arc::clone(&placings));
    placings
}

impl Placer {
    fn new(forecast: &Forecast, runner: &mut PlanRunner, spare: u32) -> Self {
        let level = &forecast.level;
        let mut walked: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for [from, to] in forecast.tracks.values().flat_map(|track| track.array_windows()) {
            let ways = walked.entry(Cell::containing(to.1)).or_default();
            let new =
                Arrow::ALL.into_iter().find(|arrow| arrow.vector().dot((to.1 - from.1).normalize_or_zero()) > 0.7);
            ways.extend(new.filter(|arrow| !ways.contains(arrow)));
        }
        runner.restart(&forecast.plan);
        let simulation = &mut runner.simulation;
        simulation.play_until(0);
        let (board, first) = (simulation.world().resource::<Board>().clone(), Routes::of(simulation.world(), level));
        let sites = [Piece::Barricade, Piece::Road, Piece::Sign(Arrow::Up), Piece::Stone].map(|piece| {
            let count = board.in_stock(piece.kind()).map_or(spare, |left| left.min(spare));
            let takes_one = |&at: &Cell| count > 0 && judge(simulation.world(), Command::Place { at, piece }).is_ok();
            (level.map.cells().filter(takes_one).collect(), count)
        });
        simulation.play_until(forecast.first_loss().min(forecast.reached - 1));
        let (last, is_out_of_time) = (Routes::of(simulation.world(), level), Arc::clone(&runner.is_out_of_time));
        Self { routes: [first, last], board, is_out_of_time, sites, walked }
    }

    fn placings(mut self) -> Vec<Vec<Pieces>> {
        let signs = |ways: &[Arrow]| ways.iter().map(|&way| Piece::Sign(Arrow::ALL[(way as usize + 2) % 4])).collect();
        let sorts = [
            self.rows(PieceKind::Barricade, |_| vec![Piece::Barricade]),
            self.roads(),
            self.rows(PieceKind::Sign, signs),
            self.stones(),
        ];
        sorts.into_iter().map(|sort| self.most_different_first(sort)).collect()
    }

    /// Orders placings by their effect on routes: one of each outline, then a second. Those with no effect come last.
    fn most_different_first(&self, sort: Vec<Pieces>) -> Vec<Pieces> {
        let effect = |pieces: &Pieces| {
            let [first, last] = self.routes.each_ref().map(|routes| routes.with(pieces));
            ([first.0, last.0], ((first.1 + last.1) * 10.0) as u64)
        };
        let stride = sort.len().div_ceil(MOST_PLACINGS).max(1);
        let mut sort: Vec<_> = sort
            .into_iter()
            .step_by(stride)
            .take_while(|_| !(self.is_out_of_time)())
            .map(|pieces| (effect(&pieces), pieces))
            .collect();
        sort.sort_by_key(|((_, cost), pieces)| (pieces.len(), *cost));
        let mut counts = HashMap::from([(effect(&Vec::new()).0, 3)]);
        let mut ranked: Vec<_> = sort
            .into_iter()
            .map(|((outline, cost), pieces)| {
                let count = counts.entry(outline).or_default();
                *count += 1;
                // A road or a stone is there to save time. A barricade is there to change a route.
                let saves_time = matches!(pieces[0].1, Piece::Road | Piece::Stone);
                ((*count, if saves_time { cost } else { pieces.len() as u64 }), pieces)
            })
            .collect();
        ranked.sort_by_key(|ranked| ranked.0);
        ranked.into_iter().map(|ranked| ranked.1).collect()
    }

    /// One piece on a cell that is walked, or a row through it from wall to wall.
    fn rows(&self, kind: PieceKind, pieces: impl Fn(&[Arrow]) -> Vec<Piece>) -> Vec<Pieces> {
        let (sites, count) = &self.sites[kind as usize];
        let mut rows = Vec::new();
        for (&cell, ways) in self.walked.iter().filter(|(cell, _)| sites.contains(cell)) {
            let open = |(dx, dy): (i32, i32)| {
                let along = (1..=LONGEST_ROW as i32).map(move |step| Cell::new(cell.x + dx * step, cell.y + dy * step));
                along.take_while(|&cell| self.board.tile(cell).ground.is_open())
            };
            let across = [(1, 0), (0, 1)]
                .map(|(dx, dy)| open((dx, dy)).chain(open((-dx, -dy))).chain([cell]).collect::<BTreeSet<_>>());
            let fits = |row: &BTreeSet<Cell>| {
                (2..=LONGEST_ROW.min(*count)).contains(&(row.len() as u32)) && row.is_subset(sites)
            };
            for row in across.into_iter().filter(fits).chain([BTreeSet::from([cell])]) {
                rows.extend(
                    pieces(ways).into_iter().map(|piece| row.iter().map(|&cell| (cell, piece)).collect::<Pieces>()),
                );
            }
        }
        distinct(rows)
    }

    /// Placings of roads: on the dearest cells of each trip by way of some other cell, or on any one walked cell.
    fn roads(&mut self) -> Vec<Pieces> {
        let (sites, count) = &self.sites[PieceKind::Road as usize];
        let cost = |cell: Cell| self.board.tile(cell).ground.cost().map_or(0, |cost| (cost * 10.0) as u32);
        let mut vias: Vec<_> = sites.iter().copied().collect();
        vias.sort_by_key(|&cell| (std::cmp::Reverse(cost(cell)), (cell.x + cell.y * 3) % 7));
        let mut roads = Vec::new();
        for routes in &mut self.routes {
            for (trip, &via) in
                routes.trips.clone().into_iter().flat_map(|trip| vias.iter().take(60).map(move |via| (trip, via)))
            {
                if (self.is_out_of_time)() {
                    break;
                }
                let (kind, navigator) = (routes.kind(trip).clone(), routes.navigator(trip));
                let legs = [(trip.start, via), (via, trip.goal)].map(|(from, to)| navigator.route(from, to));
                let [Ok(there), Ok(on)] = legs else { continue };
                let mut cells: Vec<_> =
                    there.cells().chain(on.cells()).flat_map(|place| kind.cells_under(place)).collect();
                cells.retain(|cell| sites.contains(cell));
                cells.sort_by_key(|&cell| {
                    (std::cmp::Reverse(cost(cell)), (cell.x - via.x).abs() + (cell.y - via.y).abs(), cell)
                });
                cells.dedup();
                for length in 1..=cells.len().min(*count as usize).min(8) {
                    roads.push(
                        BTreeSet::from_iter(&cells[..length]).into_iter().map(|&cell| (cell, Piece::Road)).collect(),
                    );
                }
            }
        }
        roads.extend(self.walked.keys().filter(|cell| sites.contains(cell)).map(|&cell| vec![(cell, Piece::Road)]));
        distinct(roads)
    }

    /// Placings of two stones: for each trip and each first stone, the second stone that leaves the least to walk.
    fn stones(&mut self) -> Vec<Pieces> {
        let (sites, count) = &self.sites[PieceKind::Stone as usize];
        let (reach, mut pairs) = (self.board.level.tuning.stone_reach as f32, Vec::new());
        for routes in self.routes.iter_mut().filter(|_| *count >= 2) {
            for trip in routes.trips.clone() {
                let navigator = routes.navigator(trip);
                let left: Vec<_> = sites
                    .iter()
                    .take_while(|_| !(self.is_out_of_time)())
                    .filter_map(|&site| Some((navigator.route(site, trip.goal).ok()?.cost().to_bits(), site)))
                    .collect();
                for (from, _) in
                    navigator.cells_within(trip.start, 1e4).into_iter().filter(|reached| sites.contains(&reached.0))
                {
                    if (self.is_out_of_time)() {
                        break;
                    }
                    let best =
                        left.iter().filter(|(_, to)| *to != from && to.centre().distance(from.centre()) <= reach).min();
                    pairs.extend(best.map(|&(_, to)| vec![(from.min(to), Piece::Stone), (from.max(to), Piece::Stone)]));
                }
            }
        }
        distinct(pairs)
    }
}

fn distinct(mut sort: Vec<Pieces>) -> Vec<Pieces> {
    let mut seen = std::collections::HashSet::new();
    sort.retain(|pieces| seen.insert(pieces.clone()));
    sort
}
