//! Random maps, edits, orders and budgets, held to an independent Dijkstra on every tick.

use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use rand_pcg::Pcg32;

use super::*;
use crate::nav::{
    Ground, Pool, pieces,
    testing::{Drawing, MIXED, any_symbol, assert_close, ground},
};

/// What a pass may spend past its budget on finishing the detours that its lanes have begun.
const LAST_PIECES: u64 = 4000;

struct Trial {
    drawing: Drawing,
    rng: Pcg32,
    planner: Planner,
    agents: Vec<AgentId>,
    shared_goal: Cell,
    /// Cells that were walled, with what they were.
    rocks: Vec<(Cell, char)>,
}

impl Trial {
    fn new(seed: u64) -> Self {
        let (drawing, mut rng) =
            Drawing::random(seed, if seed.is_multiple_of(2) { MIXED } else { "#==:~" }, seed as usize % 4);
        let mut planner = Planner::new(drawing.grid());
        planner.settings.expansions_per_tick = *[60, 400, 24_000].choose(&mut rng).unwrap();
        planner.settings.detours_per_tick = *[0, 3, 512, 512].choose(&mut rng).unwrap();
        let agents: Vec<_> = (0..70).map(|_| planner.add(drawing.any_cell(&mut rng).centre())).collect();
        agents.iter().step_by(3).for_each(|&agent| planner.set_smoothing(agent, false));
        if seed.is_multiple_of(3) {
            // With this many agents, each line covers only the stretch just ahead.
            (0..12_000).for_each(|_| _ = planner.add(Vec2::ZERO));
        }
        let mut trial =
            Self { shared_goal: drawing.any_cell(&mut rng), drawing, rng, planner, agents, rocks: Vec::new() };
        (0..70).for_each(|index| trial.send(index));
        trial
    }

    /// Long routes to a busy goal, among so many agents that each has a tail of shared stretches.
    fn crowded(seed: u64) -> Self {
        let (mut drawing, mut rng) = (Drawing::open(72, 56), Pcg32::seed_from_u64(seed));
        drawing.scatter(&mut rng, "###===:~>v", 150, 4);
        drawing.add_portals(&mut rng, seed as usize % 3);
        let mut planner = Planner::new(drawing.grid());
        planner.settings.expansions_per_tick = *[900, 24_000, 24_000].choose(&mut rng).unwrap();
        // The idle agents between them make a crowd that takes several passes to check against an edit.
        let mut add = |_| {
            (0..27).for_each(|_| _ = planner.add(Vec2::ZERO));
            planner.add(drawing.any_cell(&mut rng).centre())
        };
        let agents: Vec<_> = (0..440).map(&mut add).collect();
        agents.iter().step_by(9).for_each(|&agent| planner.set_smoothing(agent, false));
        let shared_goal = planner.grid().nearest_open(drawing.any_cell(&mut rng)).unwrap();
        let mut trial = Self { shared_goal, drawing, rng, planner, agents, rocks: Vec::new() };
        (0..440).for_each(|index| trial.send(index));
        trial
    }

    /// Floods a square, or drains it.
    fn flood(&mut self) {
        let (corner, symbol) = (self.drawing.any_cell(&mut self.rng), any_symbol(&mut self.rng, "#~.="));
        for cell in Cell::rectangle(corner, Cell::new((corner.x - 9).max(0), (corner.y - 9).max(0))) {
            self.set(cell, symbol);
        }
    }

    fn penalise(&mut self) {
        let penalty = *[0.0, 3.0].choose(&mut self.rng).unwrap();
        let zone = self.drawing.any_cell(&mut self.rng).with_neighbours().map(|cell| (cell, penalty));
        self.planner.set_penalties(zone);
        self.drawing.penalties.extend(zone);
    }

    /// Like [`Self::tick`], with the work shared out as the plugin does it.
    fn tick_on(&mut self, pace: f64, host: Host) {
        self.planner.plan_on(host);
        self.planner.walk_each(self.agents.iter().map(|&agent| (agent, pace)).collect(), host);
    }

    fn send(&mut self, index: usize) {
        let goal =
            if index < self.agents.len() * 9 / 14 { self.shared_goal } else { self.drawing.any_cell(&mut self.rng) };
        self.planner.order(self.agents[index], Destination::new(goal));
    }

    fn set(&mut self, cell: Cell, symbol: char) {
        self.drawing.set(cell, symbol);
        self.planner.set(cell, ground(symbol));
    }

    /// Mostly rocks that come and go, so that the ideal map holds for a while.
    fn disturb(&mut self) {
        let cell = self.drawing.any_cell(&mut self.rng);
        match self.rng.random_range(0..20) {
            0 => {
                let symbol = any_symbol(&mut self.rng, "..=~>v#");
                self.set(cell, symbol);
            }
            1..3 => {
                let index = self.rng.random_range(0..self.agents.len());
                self.send(index);
            }
            3 if self.rng.random() => {
                self.drawing.add_portals(&mut self.rng, 1);
                self.drawing.portals.drain(..self.drawing.portals.len().min(self.rng.random_range(0..3)));
                self.planner.set_portals(self.drawing.portals.clone()).unwrap();
            }
            _ if self.rocks.len() > 3 => {
                let (cell, symbol) = self.rocks.remove(0);
                self.set(cell, symbol);
            }
            _ => {
                self.rocks.push((cell, self.drawing.rows[cell.y as usize][cell.x as usize]));
                self.set(cell, '#');
            }
        }
    }

    fn tick(&mut self, pace: f64) {
        self.planner.plan();
        for &agent in &self.agents {
            self.planner.walk(agent, pace);
        }
    }

    /// Panics unless the line and the route are legal and rightly priced, and the bound holds.
    fn judge(&self, agent: AgentId) {
        let (trip, grid) = (self.planner.trip(agent), self.planner.grid());
        let is_solid = grid.nearest_open(Cell::default()).is_none();
        assert!(
            grid.ground(Cell::containing(trip.point())).is_open() || is_solid,
            "{:?} in a wall at {}",
            trip.state(),
            trip.point()
        );
        let (mut from, mut total) = (trip.point(), 0.0);
        for next in trip.ahead() {
            // One who stands forward in a one-way cell cannot step back to keep clear of a wall.
            let is_pinned = !grid.has_room_at(from) || grid.ground(Cell::containing(from)).arrow().is_some();
            let squeezing =
                |(cell, length): (Cell, f64)| Some(length * grid.ground(cell).cost().filter(|_| is_pinned)?);
            let walked = grid.walk_cost(from, next.point).or_else(|| pieces(from, next.point).map(squeezing).sum());
            let walked = if next.hop { next.cost } else { walked.expect("a legal line") };
            assert!((walked - next.cost).abs() < 0.02, "{walked} should be {}", next.cost);
            (from, total) = (next.point, total + next.cost);
        }
        let Some(route) = trip.route().filter(|_| trip.ahead().next().is_some()) else { return };
        assert_close(self.drawing.walk(route), route.cost());
        assert_eq!(Some(Cell::containing(from)), trip.goal());
        assert!((total - trip.remaining_cost()).abs() < 0.01);

        // The bound is proved for the route from its last corner, or from a cell where the agent stood since.
        let (anchor, cost) = trip.course.path().unwrap().anchor(trip.walker);
        let by_route = crate::nav::grid::cost::to_tiles(cost) - self.drawing.cheapest(anchor, route.goal()).unwrap();
        let here = Cell::containing(trip.point());
        let paid = trip.route().and_then(|route| route.rest_from(grid, here)).filter(|_| grid.has_penalties());
        let by_line = || {
            let own = paid.as_ref().map_or(total, super::super::Route::cost);
            own - self.drawing.cheapest(here, route.goal()).unwrap() - grid.weighted(here).cost().unwrap() * 1.5
        };
        let bound = trip.excess_bound().unwrap() + 1e-3;
        assert!(by_route <= bound || by_line() <= bound, "{by_route} and {} are past {bound}", by_line());
    }
}

#[test]
fn every_line_is_legal_and_within_its_bound_and_a_still_map_brings_every_bound_to_zero() {
    let mut totals = [0; 3];
    for seed in 0..60 {
        println!("seed {seed}");
        let mut trial = Trial::new(seed);
        for tick in 0..80 {
            trial.disturb();
            trial.tick(0.15);
            (tick % 14..70).step_by(14).for_each(|index| trial.judge(trial.agents[index]));
        }
        assert!((0..2000).any(|_| (trial.tick(0.0), trial.planner.is_settled()).1), "still busy");
        for &agent in &trial.agents {
            let trip = trial.planner.trip(agent);
            trial.judge(agent);
            match trip.state() {
                AgentState::NoRoute(_) => {
                    assert!(trial.drawing.cheapest(Cell::containing(trip.point()), trip.goal().unwrap()).is_err());
                }
                _ => assert_eq!(trip.excess_bound(), Some(0.0)),
            }
        }
        let stats = trial.planner.stats();
        totals = [totals[0] + stats.repairs, totals[1] + stats.merged, totals[2] + stats.searches];
    }
    assert!(totals.iter().all(|&total| total > 1000), "{totals:?}");
}

#[test]
fn a_clone_and_tasks_run_backwards_on_threads_give_the_same_run() {
    for seed in 0..12 {
        let (mut one, mut other) = (Trial::new(seed), Trial::new(seed));
        for _ in 0..60 {
            other.planner = other.planner.clone();
            one.disturb();
            other.disturb();
            one.planner.plan();
            other.planner.plan_with(|tasks| {
                std::thread::scope(|scope| tasks.into_iter().rev().for_each(|task| _ = scope.spawn(task)));
            });
            for agent in one.agents.clone() {
                let [a, b] = [&mut one, &mut other].map(|trial| {
                    trial.planner.walk(agent, 0.1);
                    let trip = trial.planner.trip(agent);
                    (trip.point(), trip.excess_bound(), trip.ahead().collect::<Vec<_>>())
                });
                assert_eq!(a, b, "seed {seed}");
            }
        }
    }
}

#[test]
fn in_a_crowd_shared_stretches_stay_legal_and_within_their_bounds() {
    let (mut tails, mut unchecked, mut unrepaired) = (0, 0, 0);
    for seed in 0..8 {
        println!("seed {seed}");
        let mut trial = Trial::crowded(seed);
        for tick in 0..90 {
            // After quiet passes a busy field is repaired at once.
            match (tick % 6, tick % 30) {
                (_, 12) => trial.flood(),
                (0, _) => (0..3).for_each(|_| trial.disturb()),
                _ => {}
            }
            if tick % 3 == 0 && seed % 2 == 1 {
                trial.penalise();
            }
            let before = trial.planner.stats().work;
            trial.tick_on(0.3, Host::ALONE);
            let (work, budget) = (trial.planner.stats().work - before, trial.planner.settings.expansions_per_tick);
            assert!(work <= budget * 6 / 5 + LAST_PIECES, "{work} of {budget} in tick {tick}");
            (tick % 60..440).step_by(60).for_each(|index| trial.judge(trial.agents[index]));
            unchecked += u32::from(!trial.planner.unchecked.is_empty());
            let walks_on = |trip: &Trip| trip.state() == AgentState::Moving && trip.excess_bound().is_none();
            unrepaired += trial.agents.iter().map(|&agent| trial.planner.trip(agent)).filter(walks_on).count();
            tails += trial
                .agents
                .iter()
                .filter_map(|&agent| trial.planner.trip(agent).course.path())
                .filter(|path| path.route().has_tail())
                .count();
        }
        assert!((0..5000).any(|_| (trial.tick(0.0), trial.planner.is_settled()).1), "still busy");
        for &agent in trial.agents.iter().step_by(7) {
            trial.judge(agent);
            assert!(trial.planner.trip(agent).excess_bound().is_none_or(|bound| bound == 0.0));
        }
    }
    assert!(tails > 50_000 && unchecked > 10 && unrepaired > 300, "{tails} {unchecked} {unrepaired}");
}

#[test]
fn what_a_crowd_shares_changes_no_result_on_any_threads() {
    let backwards =
        |tasks: Vec<Task>| std::thread::scope(|scope| tasks.into_iter().rev().for_each(|task| _ = scope.spawn(task)));
    for seed in 0..3 {
        let (mut one, mut other) = (Trial::crowded(seed), Trial::crowded(seed));
        for tick in 0..60 {
            if tick % 5 == 0 {
                one.disturb();
                other.disturb();
            }
            other.planner.lines = Lines::default();
            other.planner.shared.fields.values_mut().for_each(|field| field.tails = Pool::default());
            one.tick(0.4);
            other.tick_on(0.4, Host { spread: &backwards, ..Host::ALONE });
            for &agent in &one.agents {
                let [a, b] = [&one, &other].map(|trial| trial.planner.trip(agent));
                assert_eq!((a.point(), a.excess_bound()), (b.point(), b.excess_bound()), "seed {seed}");
                assert!(a.ahead().eq(b.ahead()), "seed {seed}");
            }
        }
    }
}

/// 300 agents in a crowd, bound along a winding road that takes them all.
fn on_one_road() -> (Planner, Vec<AgentId>) {
    let road = |cell: Cell| cell.y == 10 + (cell.x % 8 - 4).abs();
    let mut planner =
        Planner::new(Grid::builder(160, 24).build(|cell| ground(if road(cell) { '=' } else { ':' })).unwrap());
    let agents: Vec<_> = (0..300).map(|index| planner.add(Cell::new(index % 15, index / 15).centre())).collect();
    (0..12_000).for_each(|_| _ = planner.add(Vec2::ZERO));
    for &agent in &agents {
        planner.order(agent, Destination::new(Cell::new(156, 10)));
    }
    (0..5).for_each(|_| planner.plan());
    (planner, agents)
}

#[test]
fn a_road_is_kept_once_and_a_rock_on_it_leaves_everyone_exact_in_the_same_pass() {
    let (mut planner, agents) = on_one_road();
    let cost = |planner: &Planner| planner.trip(agents[0]).route().unwrap().cost();
    let clear = cost(&planner);
    planner.set(Cell::new(100, 10), Ground::WALL);
    planner.plan();
    assert!(cost(&planner) > clear && planner.is_settled());
    assert_eq!(planner.stats().expanded, 0);
    let last_stretch =
        |agent: &AgentId| planner.trip(*agent).course.path().unwrap().route().tail.last().map(std::sync::Arc::as_ptr);
    assert!(
        agents.iter().all(|agent| last_stretch(agent).is_some() && last_stretch(agent) == last_stretch(&agents[0]))
    );
}

#[test]
fn a_building_across_a_road_is_one_repair_for_each_agent_and_nobody_waits() {
    for has_field in [false, true] {
        let (mut planner, agents) = on_one_road();
        planner.settings.field_memory *= usize::from(has_field);
        planner.plan();
        planner.set_all(Cell::rectangle(Cell::new(90, 6), Cell::new(109, 17)).map(|cell| (cell, Ground::WALL)));
        planner.plan();
        assert_eq!(planner.stats().repairs, 300);
        assert!(agents.iter().all(|&agent| planner.trip(agent).state() == AgentState::Moving));
    }
}

/// One agent on each row, bound straight across or else for one goal.
fn rank_and_file(goal: Option<Cell>) -> (Planner, Vec<AgentId>) {
    let mut planner = Planner::new(Drawing::open(60, 40).grid());
    let agents: Vec<_> = (0..40).map(|y| planner.add(Cell::new(0, y).centre())).collect();
    (0..).zip(&agents).for_each(|(y, &agent)| planner.order(agent, Destination::new(goal.unwrap_or(Cell::new(59, y)))));
    planner.plan();
    (planner, agents)
}

#[test]
fn agents_bound_for_one_goal_share_one_field_within_the_cap() {
    let (mut planner, agents) = rank_and_file(Some(Cell::new(59, 20)));
    let stats = planner.stats();
    assert_eq!((stats.requests, stats.searches, stats.field_memory), (40, 1, 62 * 42 * 8));

    planner.settings.field_memory -= planner.settings.field_memory - stats.field_memory + 1;
    for agent in agents {
        planner.order(agent, Destination::new(Cell::new(59, 0)));
    }
    planner.plan();
    assert_eq!((planner.stats().requests, planner.stats().field_memory), (80, 0));
}

#[test]
fn a_rock_that_comes_and_goes_disturbs_only_the_agent_in_its_way() {
    let (mut planner, agents) = rank_and_file(None);
    planner.take_changed();
    planner.settings.requests_per_tick = 0;
    for (ground, cost) in [(Ground::WALL, 59.0 + 2.0 * (2_f64.sqrt() - 1.0)), (Ground::GRASS, 59.0)] {
        planner.set(Cell::new(30, 7), ground);
        planner.plan();
        assert_eq!(planner.take_changed(), [agents[7]]);
        let trip = planner.trip(agents[7]);
        assert_close(trip.route().unwrap().cost(), cost);
        assert_close(trip.excess_bound().unwrap() + 59.0, cost);
    }
}

#[test]
fn the_widest_gap_is_served_first() {
    let (mut planner, agents) = rank_and_file(None);
    planner.settings.requests_per_tick = 1;
    planner.set(Cell::new(30, 5), Ground::WALL);
    (29..=31).for_each(|y| planner.set(Cell::new(30, y), Ground::WALL));
    planner.plan();
    let is_proved = |row: usize| planner.trip(agents[row]).excess_bound() == Some(0.0);
    assert_eq!([5, 29, 30, 31].map(is_proved), [false, false, true, false]);
}

#[test]
fn without_smoothing_an_agent_keeps_to_the_grid_and_turns_once() {
    let drawing = Drawing { movement: crate::nav::Movement::Four, ..Drawing::open(11, 11) };
    for (is_smooth, length) in [(false, 20.0), (true, 200_f64.sqrt())] {
        let mut planner = Planner::new(drawing.grid());
        let agent = planner.add(Vec2::ZERO);
        planner.set_smoothing(agent, is_smooth);
        planner.order(agent, Destination::new(Cell::new(10, 10)));
        planner.plan();
        assert_close(planner.trip(agent).remaining_cost(), length);
        let mut points = vec![Vec2::ZERO];
        for _ in 0..200 {
            planner.walk(agent, 0.125);
            points.push(planner.trip(agent).point());
        }
        let mut headings: Vec<_> =
            points.array_windows().filter_map(|[a, b]| (b - a).try_normalize()).map(Vec2::round).collect();
        headings.dedup();
        assert_eq!(headings.len(), if is_smooth { 1 } else { 2 });
    }
}

#[test]
fn agents_of_several_busy_goals_whom_no_field_can_help_are_all_told_at_once() {
    let mut planner = Planner::new(Grid::builder(60, 8).build(|_| Ground::GRASS).unwrap());
    planner.settings.expansions_per_tick = 10_000_000;
    planner.settings.detours_per_tick = 2000;
    let agents: Vec<_> = (0..1200).map(|index| planner.add(Cell::new(index % 5, index % 8).centre())).collect();
    for &agent in &agents {
        planner.order(agent, Destination::new(Cell::new(59, agent.index() as i32 % 4)));
    }
    (0..20).for_each(|_| planner.plan());
    planner.set_all((0..8).map(|y| (Cell::new(50, y), Ground::WALL)));
    planner.plan();
    let is_told = |agent: &&AgentId| planner.trip(**agent).state() == AgentState::NoRoute(NoRoute::Unreachable);
    assert_eq!(agents.iter().filter(is_told).count(), agents.len());
}
