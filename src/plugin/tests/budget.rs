//! No kind of work overruns the tick's budget, and work that has had to wait comes to the same result.

use std::collections::HashSet;

use rand::SeedableRng;
use rand_pcg::Pcg32;

use super::*;
use crate::nav::{Grid, Kind};

const BUDGET: u64 = 1500;

/// A game on a small budget, which checks the work of every tick.
struct Frugal {
    game: TestGame,
    rng: Pcg32,
}

impl Frugal {
    fn on(side: usize, walls: usize) -> Self {
        let (mut drawing, mut rng) = (Drawing::open(side, side), Pcg32::seed_from_u64(side as u64));
        drawing.scatter(&mut rng, "#~", walls, 2);
        let mut game = TestGame::new(drawing);
        game.settings().expansions_per_tick = BUDGET;
        game.frames(1);
        Self { game, rng }
    }

    /// A cell of the first map's largest region.
    fn any_cell(&mut self) -> Cell {
        let grid = self.game.app.world().resource::<NavMap>().grids().next().unwrap().grid();
        let mainland = grid.cell_of_largest_region().and_then(|cell| grid.region(cell));
        std::iter::repeat_with(|| self.game.drawing.any_cell(&mut self.rng))
            .find(|&cell| grid.region(cell) == mainland)
            .unwrap()
    }

    fn spawn(&mut self, speed: f32, components: impl Bundle) -> Entity {
        let cell = self.any_cell();
        self.game.world().spawn((Agent::with_speed(speed), Position::at(cell), components)).id()
    }

    /// Plays until `is_done`, and returns the ticks and the work that it took.
    fn until(&mut self, mut is_done: impl FnMut(&mut TestGame) -> bool) -> (u64, u64) {
        let first = self.game.stats().work;
        let ticks = (1..3000).find(|_| {
            let before = self.game.stats().work;
            self.game.frames(1);
            let work = self.game.stats().work - before;
            assert!(work <= BUDGET * 3 / 2, "{work}");
            is_done(&mut self.game)
        });
        (ticks.expect("it ends"), self.game.stats().work - first)
    }

    /// Sends one agent up through this many copies of the map, with this many portals between each and the next.
    fn climb(&mut self, maps: usize, portals: usize) -> Entity {
        let (drawing, mut below) = (self.game.drawing.clone(), self.game.tilemap);
        for _ in 1..maps {
            let above = spawn_map(self.game.world(), &drawing);
            for _ in 0..portals {
                let portal = MapPortal::new((below, self.any_cell()), (above, self.any_cell())).two_way();
                self.game.world().spawn(portal);
            }
            below = above;
        }
        let target = Target::cell(below, self.any_cell());
        self.spawn(0.0, target)
    }
}

fn has_exact_route(game: &TestGame, agent: Entity) -> bool {
    game.get::<Journey>(agent).excess_bound() == Some(0.0)
}

#[test]
fn ten_times_the_portals_or_the_storeys_take_about_ten_times_the_work_at_most() {
    let work = |side, maps, portals| {
        let mut frugal = Frugal::on(side, side);
        let agent = frugal.climb(maps, portals);
        frugal.until(|game| has_exact_route(game, agent)).1
    };
    assert!(work(64, 2, 100) < 10 * work(64, 2, 10));
    assert!(work(32, 40, 2) < 14 * work(32, 4, 2));
}

#[test]
fn exits_that_are_found_in_slices_under_edits_are_the_cheapest_and_no_failure_is_reported_meanwhile() {
    let costs = [BUDGET, 1 << 30].map(|budget| {
        let mut game = TestGame::new(Drawing::open(200, 200));
        game.settings().expansions_per_tick = budget;
        let maps = [game.tilemap, spawn_map(game.world(), &Drawing::open(200, 200))];
        for (x, y) in [(0, 199), (199, 199)] {
            game.world().spawn(MapPortal::new((maps[0], Cell::new(x, y)), (maps[1], Cell::new(x, y))).two_way());
        }
        let order = Target::cell(maps[0], Cell::new(101, 0));
        let agent = game.world().spawn((Agent::with_speed(0.0), Position::at(Cell::new(99, 0)), order)).id();
        game.frames(30);
        (0..200).for_each(|y| game.set((100, y), '#'));
        game.frames(60);
        assert_eq!(game.heard().failures, []);
        game.get::<Journey>(agent).remaining_cost()
    });
    assert!(costs[0] > 600.0 && (costs[0] - costs[1]).abs() < 1e-3, "{costs:?}");
}

#[test]
fn a_grid_that_is_built_in_slices_under_edits_is_the_one_built_at_once() {
    let (mut frugal, wagon) = (Frugal::on(96, 200), Kind::sized(2).unwrap());
    let goal = frugal.any_cell();
    let (agent, mut rng) = (frugal.spawn(0.0, (wagon.clone(), Destination::new(goal))), frugal.rng.clone());
    let (ticks, _) = frugal.until(|game| {
        game.set(game.drawing.any_cell(&mut rng), '#');
        game.state(agent) != AgentState::Waiting
    });
    assert!(ticks > 4, "{ticks}");
    frugal.game.frames(1);

    let (tilemap, drawing) = (frugal.game.tilemap, frugal.game.drawing.clone());
    let tile = |cell| drawing.ground(cell).is_open().then(|| (drawing.ground(cell), Terrain::default()));
    let whole = Grid::builder(96, 96).build(|place| wagon.place(place, tile)).unwrap();
    let (mut whole, mut map) = (crate::nav::Navigator::new(whole), frugal.game.map());
    let sliced = map.get_mut(tilemap, &wagon).unwrap();
    for _ in 0..300 {
        let [from, to] = [(); 2].map(|()| drawing.any_cell(&mut rng));
        let [own, theirs] =
            [sliced.route(from, to), whole.route(from, to)].map(|route| route.map(|route| route.cost()));
        assert_eq!(own, theirs, "{from} to {to}");
    }
}

#[test]
fn a_large_group_gets_a_cell_each_for_work_in_proportion_to_its_size() {
    for manner in [Target::spread_out, Target::together] {
        let [few, many] = [60, 600].map(|count| {
            let mut frugal = Frugal::on(64, 40);
            let target = manner(Target::cell(frugal.game.tilemap, Cell::new(32, 32)));
            let agents: Vec<_> = (0..count).map(|_| frugal.spawn(0.0, target)).collect();
            frugal.game.settings().expansions_per_tick = 24_000;
            frugal.game.frames(1);
            let work = frugal.game.app.world().resource::<NavMap>().budget.work;
            frugal.game.settings().expansions_per_tick = BUDGET;
            frugal.until(|game| agents.iter().all(|&agent| game.get::<Journey>(agent).route().is_some()));
            let goals: HashSet<_> = agents.iter().map(|&agent| frugal.game.get::<Journey>(agent).goal()).collect();
            assert_eq!(goals.len(), count);
            work
        });
        assert!(many < 15 * few, "{few} {many}");
    }
}

#[test]
fn many_solid_agents_on_one_cell_of_a_small_room_all_get_a_cell_of_their_own_at_once() {
    let mut drawing = Drawing::open(50, 50);
    Cell::new(20, 20).with_neighbours().into_iter().take(8).for_each(|cell| drawing.set(cell, '#'));
    let mut game = TestGame::new(drawing);
    let spawn =
        |_| game.world().spawn((Agent::with_speed(1.0), Position::at(Cell::new(20, 20)), Solid::default())).id();
    let agents: Vec<_> = (0..1500).map(spawn).collect();
    game.frames(1);
    let cells: HashSet<_> = agents.iter().map(|&agent| game.get::<Position>(agent).cell()).collect();
    assert_eq!(cells.len(), agents.len());
    assert!(cells.iter().all(|cell| game.drawing.ground(*cell).is_open() && cell.steps_to(Cell::new(20, 20)) < 30));
}

#[test]
fn agents_that_carry_penalties_keep_walking_and_the_grid_catches_up_with_them() {
    let mut frugal = Frugal::on(48, 20);
    let send = |_| {
        let goal = Destination::new(frugal.any_cell());
        frugal.spawn(8.0, (goal, Penalty::circle(1.0, 0.5)))
    };
    let agents: Vec<_> = (0..100).map(send).collect();
    frugal.until(|game| agents.iter().all(|&agent| game.state(agent) == AgentState::Arrived));
    frugal.game.frames(30);
    let cells: Vec<_> = agents.iter().map(|&agent| frugal.game.get::<Position>(agent).cell()).collect();
    let map = frugal.game.map();
    for cell in Cell::rectangle(Cell::new(0, 0), Cell::new(47, 47)) {
        let carriers = cells.iter().filter(|own| own.distance_squared(cell) <= 1).count();
        assert_eq!(map.grids().next().unwrap().grid().penalty(cell), 0.5 * carriers as f64, "{cell}");
    }
}

#[test]
fn solid_agents_whose_way_round_a_guard_takes_many_ticks_to_find_all_arrive() {
    let mut drawing = Drawing::open(90, 90);
    (0..89).filter(|&y| y != 2).for_each(|y| drawing.set(Cell::new(45, y), '#'));
    let mut frugal = Frugal { game: TestGame::new(drawing), rng: Pcg32::seed_from_u64(0) };
    frugal.game.settings().expansions_per_tick = BUDGET;
    frugal.game.world().spawn((Agent::with_speed(1.0), Position::at(Cell::new(45, 2)), Solid::holding_ground()));
    let agents = [0, 2, 4].map(|y| frugal.game.send((40, y), (50, y), 12.0));
    for agent in agents {
        frugal.game.world().entity_mut(agent).insert(Solid::default());
    }
    frugal.until(|game| agents.iter().all(|&agent| game.state(agent) == AgentState::Arrived));
}

#[test]
fn a_rollback_while_every_kind_of_work_is_waiting_gives_the_same_run() {
    let mut frugal = Frugal::on(72, 60);
    frugal.climb(3, 3);
    let target = Target::cell(frugal.game.tilemap, frugal.any_cell());
    frugal.spawn(4.0, (Kind::sized(2).unwrap(), target));
    for _ in 0..40 {
        frugal.spawn(6.0, (target.spread_out(), Penalty::circle(2.0, 1.0), Solid::default()));
    }
    let play = |game: &mut TestGame| [(); 12].map(|()| (game.frames(1), Snapshot::checksum(game.world())).1);
    for _ in 0..8 {
        let snapshot: Snapshot =
            postcard::from_bytes(&postcard::to_allocvec(&Snapshot::take(frugal.game.world())).unwrap()).unwrap();
        let first = play(&mut frugal.game);
        snapshot.restore(frugal.game.world()).unwrap();
        assert_eq!(first, play(&mut frugal.game));
    }
}
