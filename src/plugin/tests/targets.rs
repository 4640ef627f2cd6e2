use std::collections::HashSet;

use pathfinding::prelude::dijkstra;
use rand::RngExt;

use super::*;
use crate::nav::{Kind, testing::MIXED};

#[derive(Component)]
struct Store;

#[derive(Resource, Default)]
struct Reached(Vec<Option<Entity>>);

impl TestGame {
    fn aim(&mut self, from: impl Into<Cell>, target: Target) -> Entity {
        self.world().spawn((Agent::with_speed(9.0), Position::at(from.into()), target)).id()
    }

    fn cell(&self, agent: Entity) -> Cell {
        self.get::<Position>(agent).cell()
    }
}

#[test]
fn an_agent_goes_to_the_cheapest_of_a_set_says_which_and_goes_on_when_that_is_gone() {
    let mut game = TestGame::drawn("..#....../..#....../.........");
    game.app.init_resource::<Reached>();
    game.app.add_observer(|event: On<Arrived>, mut reached: ResMut<Reached>| reached.0.push(event.target));
    let stores = [(1, 0), (7, 0)].map(|cell| {
        let tile = game.tile(cell.into());
        game.world().entity_mut(tile).insert((Store, TilemapId(Entity::PLACEHOLDER))).id()
    });
    let set = game.world().spawn(TargetSet::with::<Store>()).id();
    let hauler = game.aim((3, 0), Target::entity(set));
    for store in stores.into_iter().rev() {
        game.until_arrived(hauler);
        assert_eq!(game.get::<Destination>(hauler).cell, game.cell(hauler));
        game.world().entity_mut(store).remove::<Store>();
    }
    game.tick();
    assert_eq!(game.world().resource::<Reached>().0, [Some(stores[1]), Some(stores[0])]);
    assert_eq!(game.state(hauler), AgentState::NoRoute(NoRoute::NoGoal));
}

#[test]
fn an_archer_stops_only_in_sight_and_moves_when_a_wall_hides_its_mark() {
    let mut game = TestGame::drawn("..#..../..#..../.......");
    let mark = Target::cell(game.tilemap, Cell::new(4, 0)).within(3.0);
    let (blind, archer) = (game.aim((0, 0), mark), game.aim((0, 0), mark.in_sight()));
    game.until_arrived(archer);
    assert_eq!([blind, archer].map(|agent| game.cell(agent)), [Cell::new(1, 0), Cell::new(2, 2)]);
    game.set((3, 1), '#');
    game.until_arrived(archer);
    assert_eq!(game.cell(archer), Cell::new(4, 2));
}

#[test]
fn an_agent_flees_past_its_threat_when_the_other_way_is_a_dead_end() {
    let mut game = TestGame::drawn("..........");
    let threat = game.world().spawn((Agent::with_speed(1.0), Position::at(Cell::new(3, 0)))).id();
    let hare = game.aim((2, 0), Target::entity(threat).flee(5.0));
    game.until_arrived(hare);
    assert_eq!(game.cell(hare).x, 8);
    game.world().entity_mut(threat).insert(Position::at(Cell::new(7, 0)));
    game.until_arrived(hare);
    assert_eq!(game.cell(hare).x, 2);
}

#[test]
fn a_group_spreads_out_on_its_side_of_a_wall_and_makes_way_for_a_new_one() {
    let mut game = TestGame::drawn("........#../........#../........#../........#../........#..");
    let target = Target::cell(game.tilemap, Cell::new(7, 2)).spread_out();
    let group: Vec<_> = (0..9).map(|_| game.aim((0, 0), target)).collect();
    game.world().entity_mut(group[8]).insert(Kind::sized(2).unwrap());
    for wall in [(10, 0), (6, 2)] {
        game.set(wall, '#');
        game.ticks(120);
        let kind = |agent| game.app.world().get::<Kind>(agent).cloned().unwrap_or_default();
        let covered: HashSet<_> = group.iter().flat_map(|&agent| kind(agent).cells_under(game.cell(agent))).collect();
        assert!(covered.len() == 12 && covered.iter().all(|cell| (4..8).contains(&cell.x)), "{covered:?}");
    }
    assert_eq!(game.heard().arrivals.len(), 9);
}

/// The oldest map has a wall across it, and the second is a way over that.
fn two_floors() -> (TestGame, Entity) {
    let mut game = TestGame::drawn("....#..../....#..../....#....");
    let (below, above) = (game.tilemap, spawn_map(game.world(), &Drawing::open(9, 3)));
    for stairs in [Cell::new(2, 1), Cell::new(6, 1)] {
        game.world().spawn(MapPortal::new((below, stairs), (above, stairs)).costing(3.0).two_way());
    }
    (game, above)
}

#[test]
fn one_order_goes_up_and_down_again_in_the_time_that_it_says() {
    let (mut game, above) = two_floors();
    game.app.add_observer(|event: On<ChangedMap>, mut heard: ResMut<Heard>| heard.lost.push(event.to));
    let agent = game.aim((0, 1), Target::point(Vec2::new(7.75 * 16.0, 16.0)));
    game.frames(1);
    assert!((game.get::<Journey>(agent).remaining_cost() - 13.85).abs() < 0.3);
    let ticks = (1..500).find(|_| (game.frames(1), game.state(agent) == AgentState::Arrived).1);
    assert!(ticks.is_some_and(|ticks| (90..99).contains(&ticks)), "{ticks:?}");
    assert_eq!((game.point(agent).x, &game.heard().lost[..]), (7.75, &[above, game.tilemap][..]));
    assert!(game.heard().arrivals.len() == 1 && game.heard().failures.is_empty());
}

#[test]
fn solid_agents_cross_floors_both_ways() {
    let (mut game, _) = two_floors();
    let mut send = |(from, to): (Cell, Cell)| {
        let agent = game.aim(from, Target::cell(game.tilemap, to));
        game.world().entity_mut(agent).insert(Solid::default()).id()
    };
    let left = Cell::rectangle(Cell::new(0, 0), Cell::new(0, 2));
    let agents: Vec<_> =
        left.flat_map(|cell| [(cell, Cell::new(8, cell.y)), (Cell::new(8, cell.y), cell)]).map(&mut send).collect();
    game.until_all_arrived_apart(&agents);
    assert_eq!(agents.iter().map(|&agent| game.cell(agent).x).collect::<Vec<_>>(), [8, 0, 8, 0, 8, 0]);
}

#[test]
fn a_trip_over_three_random_floors_costs_what_dijkstra_says_as_walls_change() {
    let mut crossed = 0;
    for seed in 0..80 {
        let (mut floors, mut rng) =
            ([0, 1, 2].map(|floor| Drawing::random(seed * 3 + floor, MIXED, 1).0), Drawing::random(seed, "#", 0).1);
        let mut game = TestGame::new(floors[0].clone());
        let maps = [game.tilemap, spawn_map(game.world(), &floors[1]), spawn_map(game.world(), &floors[2])];
        let mut place = |floor: usize| (floor, floors[floor].any_cell(&mut rng));
        let stairs: Vec<_> = (0..8).map(|n| (place(n % 3), place((n + 1 + n / 4) % 3), n as f64)).collect();
        let (start, goal) = (place(0).1, place(seed as usize % 3));
        for &(from, to, cost) in &stairs {
            game.world().spawn(MapPortal::new((maps[from.0], from.1), (maps[to.0], to.1)).costing(cost));
        }
        let agent = game.aim(start, Target::cell(maps[goal.0], goal.1));
        game.world().get_mut::<Agent>(agent).unwrap().held = true;
        for _ in 0..4 {
            let (floor, symbol) = (rng.random_range(0..3), ['#', '.', '='][rng.random_range(0..3)]);
            let cell = floors[floor].any_cell(&mut rng);
            floors[floor].set(cell, symbol);
            game.tilemap = maps[floor];
            game.set(cell, symbol);
            game.frames(3);
            let moves = |&(floor, cell): &(usize, Cell)| {
                let climbs =
                    stairs.iter().filter(|way| way.0 == (floor, cell) && floors[way.1.0].ground(way.1.1).is_open());
                let steps = floors[floor].moves(cell).into_iter().map(move |(to, cost)| ((floor, to), cost));
                steps
                    .chain(climbs.map(|way| (way.1, way.2)))
                    .map(|(to, cost)| (to, (cost * 1e6) as u64))
                    .collect::<Vec<_>>()
            };
            let best =
                dijkstra(&(0, game.cell(agent)), moves, |&place| place == goal).map(|found| found.1 as f64 / 1e6);
            let trip = game.get::<Journey>(agent).trip();
            let cost = trip.route().map(|route| route.cost() + trip.onward_cost());
            assert!(
                cost.zip(best).map_or(cost == best, |(cost, best)| (cost - best).abs() < 1e-3 + best * 1e-5),
                "seed {seed}: {cost:?} {best:?}"
            );
            crossed += u32::from(trip.is_bound_for_exit());
        }
    }
    assert!(crossed > 100, "{crossed}");
}

fn spawn_store(game: &mut TestGame, (x, y): (i32, i32)) -> Entity {
    game.world()
        .spawn((Store, Agent { personal_space: 0.0, ..Agent::with_speed(1.0) }, Position::at(Cell::new(x, y))))
        .id()
}

#[test]
fn a_set_that_changes_faster_than_a_search_ends_is_still_reached() {
    let mut game = TestGame::new(Drawing::open(48, 48));
    game.settings().expansions_per_tick = 400;
    let stores: Vec<_> = (0..9).map(|n| spawn_store(&mut game, (39 + n, 45))).collect();
    let set = game.world().spawn(TargetSet::with::<Store>()).id();
    let hauler = game.aim((0, 0), Target::entity(set));
    for tick in 0..450 {
        game.world().entity_mut(stores[8]).insert(Position::at(Cell::new(47, 46 + tick % 2)));
        game.tick();
    }
    assert_eq!((game.cell(hauler), &game.heard().arrivals[..]), (Cell::new(39, 45), &[hauler][..]));
}

#[test]
fn each_member_on_one_cell_is_arrived_at_in_turn_and_a_set_can_be_removed() {
    let mut game = TestGame::drawn("....");
    game.app.add_observer(|event: On<Arrived>, mut commands: Commands| {
        event.target.into_iter().for_each(|store| _ = commands.entity(store).remove::<Store>());
    });
    let stores = [(); 3].map(|()| spawn_store(&mut game, (3, 0)));
    let set = game.world().spawn(TargetSet::with::<Store>()).id();
    let hauler = game.aim((0, 0), Target::entity(set));
    game.ticks(40);
    assert_eq!(game.heard().arrivals, [hauler; 3]);
    assert!(stores.iter().all(|&store| game.app.world().get::<Store>(store).is_none()));

    game.world().entity_mut(set).remove::<TargetSet>().insert(Transform::from_xyz(16.0, 0.0, 0.0));
    game.until_arrived(hauler);
    assert_eq!(game.cell(hauler), Cell::new(1, 0));
}

#[test]
fn a_wide_agent_covers_a_point_or_an_entity_that_it_has_no_room_to_centre_on() {
    let mut game = TestGame::drawn("....#/....#");
    let crate_by_wall = spawn_store(&mut game, (3, 0));
    for target in [Target::point(Vec2::new(48.0, 16.0)), Target::entity(crate_by_wall)] {
        let wagon = game.aim((0, 0), target);
        game.world().entity_mut(wagon).insert(Kind::sized(2).unwrap());
        game.until_arrived(wagon);
        assert_eq!(game.cell(wagon), Cell::new(2, 0));
    }
    assert!(game.heard().failures.is_empty());
}

#[test]
fn a_change_of_kind_on_the_way_is_not_a_new_order() {
    let (mut game, above) = two_floors();
    let agent = game.aim((0, 1), Target::point(Vec2::new(8.0 * 16.0, 16.0)));
    game.frames(45);
    assert_eq!(*game.get::<OnMap>(agent), OnMap(above));
    for hazard in ['a', 'b'] {
        game.world().entity_mut(agent).insert(Kind::default().fearing(hazard));
        game.frames(100);
    }
    assert_eq!((*game.get::<OnMap>(agent), game.cell(agent).x), (OnMap(game.tilemap), 8));
    assert_eq!(game.heard().arrivals, [agent]);
}

#[test]
fn an_order_across_maps_is_worked_out_again_when_one_is_rebuilt_or_resized() {
    let mut game = TestGame::drawn("...");
    let (near, far) = (game.tilemap, spawn_map(game.world(), &Drawing::drawn(". .")));
    game.world().spawn(MapPortal::new((near, Cell::new(2, 0)), (far, Cell::new(0, 0))));
    let set = game.world().spawn(TargetSet::cells(far, [Cell::new(2, 0)])).id();
    let agents = [Target::cell(far, Cell::new(2, 0)), Target::entity(set)].map(|target| game.aim((0, 0), target));
    game.frames(2);
    assert!(agents.iter().all(|&agent| matches!(game.state(agent), AgentState::NoRoute(_))));
    game.world().entity_mut(far).insert(NavTilemap::default().with_empty(ground('.')));
    game.frames(2);
    assert_eq!(agents.map(|agent| game.state(agent)), [AgentState::Moving; 2]);

    for (tilemap, rows) in [(near, 2), (far, 3), (far, 4)] {
        game.set_height(tilemap, rows);
        game.frames(if rows == 2 { 1 } else { 60 });
        assert!(agents.iter().all(|&agent| game.cell(agent).y == rows as i32 - 1));
    }
    assert_eq!((agents.map(|agent| game.cell(agent).x), &game.heard().arrivals[..]), ([2; 2], &agents[..]));
    game.world().entity_mut(agents[0]).remove::<Target>();
    game.frames(1);
    assert_eq!(game.state(agents[0]), AgentState::Idle);
}

#[test]
fn an_observer_may_despawn_or_redirect_the_others_that_the_same_event_is_for() {
    let (mut game, _) = two_floors();
    let party = [(); 2].map(|()| game.aim((2, 1), Target::cell(game.tilemap, Cell::new(8, 1))));
    game.app.add_observer(move |_: On<ChangedMap>, mut commands: Commands| {
        for agent in party {
            commands.entity(agent).try_despawn();
        }
    });
    let (quarry, home) = (spawn_store(&mut game, (3, 0)), Target::cell(game.tilemap, Cell::new(0, 2)));
    let hunters = [(); 2].map(|()| game.aim((0, 0), Target::entity(quarry)));
    game.app.add_observer(move |_: On<TargetLost>, mut commands: Commands| {
        for agent in hunters {
            commands.entity(agent).insert(home);
        }
    });
    game.frames(2);
    game.world().despawn(quarry);
    game.frames(40);
    assert!(party.iter().all(|&agent| game.app.world().get_entity(agent).is_err()));
    assert_eq!(hunters.map(|agent| game.cell(agent)), [Cell::new(0, 2); 2]);
}

#[test]
fn cells_that_are_given_with_a_resize_are_for_the_new_size_and_a_new_map_disturbs_nobody() {
    let mut game = TestGame::drawn("...");
    let (tilemap, goal) = (game.tilemap, Cell::new(2, 2));
    game.frames(1);
    game.set_height(tilemap, 3);
    let set = game.world().spawn(TargetSet::cells(tilemap, [goal])).id();
    let agents = [Target::cell(tilemap, goal), Target::entity(set)].map(|target| game.aim((0, 2), target));
    game.frames(30);
    assert_eq!(agents.map(|agent| game.cell(agent)), [goal; 2]);

    let requests = game.stats().requests;
    spawn_map(game.world(), &Drawing::drawn(".."));
    game.frames(2);
    assert_eq!(game.stats().requests, requests);
}
