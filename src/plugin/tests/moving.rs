//! What orders promise: the latest wins, each stays true, and nobody passes through anything.

use bevy::ecs::entity_disabling::Disabled;

use super::{scene::*, *};
use crate::nav::Kind;

fn to(x: i32, y: i32) -> Destination {
    Destination::new(Cell::new(x, y))
}

#[test]
fn the_rear_rank_closes_up_when_the_front_falls() {
    let mut scene = Scene::drawn("......");
    let guard = scene.add((5, 0), Solid::holding_ground());
    let [front, rear] = [1, 0].map(|x| scene.add((x, 0), Target::entity(guard).within(1.5)));
    scene.rest(200);
    assert_eq!([front, rear].map(|agent| scene.cell(agent).0), [4, 3]);
    scene.own(front).despawn();
    scene.rest(100);
    assert_eq!((scene.cell(rear), scene.state(rear)), ((4, 0), AgentState::Arrived));
}

#[test]
fn one_that_stopped_short_goes_on_when_the_goal_falls_free_or_it_is_no_longer_solid() {
    for is_freed in [true, false] {
        let mut scene = Scene::open(8, 3);
        let [first, second] = [3, 0].map(|x| scene.add((x, 1), to(6, 1)));
        scene.rest(200);
        assert_eq!((scene.cell(second), scene.state(second)), ((5, 1), AgentState::Arrived));
        _ = if is_freed { scene.own(first).insert(to(7, 0)).id() } else { scene.own(second).remove::<Solid>().id() };
        scene.rest(200);
        assert_eq!((scene.cell(second), scene.state(second)), ((6, 1), AgentState::Arrived));
    }
}

#[test]
fn stepping_aside_and_gathering_keep_out_of_penalties() {
    let mut scene = Scene::drawn("###x###/......./###.###");
    let (idler, walker) = (scene.add((3, 1), ()), scene.add((0, 1), to(6, 1)));
    scene.rest(200);
    assert_eq!([idler, walker].map(|agent| scene.cell(agent)), [(3, 2), (6, 1)]);

    let mut scene = Scene::drawn(&["........xxx."; 7].join("/"));
    let squad: Vec<_> = (0..9).map(|n| scene.add((n / 5, n % 5), to(7, 3))).collect();
    scene.rest(600);
    assert!(
        squad.iter().all(|&agent| (5..8).contains(&scene.cell(agent).0) && scene.state(agent) == AgentState::Arrived),
        "{}",
        scene.picture()
    );
}

#[test]
fn the_same_order_again_changes_nothing() {
    let [once, again] = [false, true].map(|repeats| {
        let mut scene = Scene::drawn("...######.../............/...######...");
        let trips: Vec<_> = (0..3)
            .flat_map(|y| [(0, y), (11, y)])
            .map(|(x, y)| (scene.add((x, y), to(11 - x, y)), to(11 - x, y)))
            .collect();
        let places = |_| {
            trips.iter().filter(|_| repeats).for_each(|&(agent, order)| _ = scene.own(agent).insert(order));
            scene.tick();
            trips.iter().map(|trip| scene.point(trip.0)).collect::<Vec<_>>()
        };
        let run: Vec<_> = (0..900).map(places).collect();
        assert!(trips.iter().all(|&(agent, order)| scene.point(agent) == order.cell.centre()), "{}", scene.picture());
        (run, scene.game.heard().arrivals.len())
    });
    assert!(once == again && once.1 == 6);

    let mut scene = Scene::open(14, 9);
    for target in [scene.to(0, (9, 4)), scene.to(0, (4, 4)).spread_out()] {
        (scene.agents.len() as i32..9).for_each(|y| _ = scene.add((0, y), ()));
        let [_, second] = [(); 2].map(|()| {
            scene.agents.clone().into_iter().for_each(|agent| _ = scene.own(agent).insert(target));
            scene.rest(900)
        });
        assert_eq!(second, 0);
    }
}

#[test]
fn the_latest_order_wins_whatever_its_sort() {
    for (first, second) in
        (0..3).flat_map(|first| (0..3).map(move |second| (first, second))).filter(|pair| pair.0 != pair.1)
    {
        let mut scene = Scene::open(30, 9);
        let (quarry, leader) = (scene.add((6, 0), (Agent::with_speed(2.0), to(20, 0))), scene.add((10, 8), ()));
        let agent = scene.add((0, 4), ());
        for order in [first, second] {
            match order {
                0 => _ = scene.own(agent).insert(Target::entity(quarry)),
                1 => _ = scene.own(agent).insert(to(28, 4)),
                _ => _ = scene.own(agent).insert(Follows::new(leader, Vec2::new(2.0, 0.0))),
            }
            scene.ticks(50);
        }
        scene.rest(600);
        let (end, reach) = [((20, 0), 1.5), ((28, 4), 0.0), ((12, 8), 0.0)][second];
        assert!(
            scene.point(agent).distance(Cell::from(end).centre()) <= reach,
            "{first} then {second}\n{}",
            scene.picture()
        );
    }
}

#[test]
fn a_cornered_agent_flees_as_far_as_it_can_and_builders_combine() {
    let mut scene = Scene::open(7, 7);
    let hare = scene.add((2, 2), scene.to(0, (1, 2)).flee(8.0));
    scene.rest(200);
    assert_eq!((scene.cell(hare), scene.state(hare)), ((6, 6), AgentState::AsNearAsPossible));

    let mut scene = Scene::drawn("........../.####...../..........");
    let mark = scene.to(0, (2, 2));
    for target in [mark.flee(5.0).in_sight(), mark.in_sight().flee(5.0), mark.within(6.0).flee(5.0).in_sight()] {
        let archer = scene.add((3, 0), target);
        scene.rest(300);
        let (end, map) = (Cell::from(scene.cell(archer)), scene.game.plain());
        assert!(
            map.grid().has_line_of_sight(end, Cell::new(2, 2))
                && (5.0..=6.0).contains(&end.centre().distance(Vec2::splat(2.0))),
            "{end}"
        );
        scene.own(archer).despawn();
    }

    let mut scene = Scene::open(15, 15);
    let ring = scene.to(0, (7, 7)).spread_out().flee(3.0);
    let guards: Vec<_> = (0..8).map(|x| scene.add((x, 0), ring)).collect();
    scene.rest(600);
    assert!(
        guards.iter().all(|&guard| (3.0..3.5).contains(&scene.point(guard).distance(Vec2::splat(7.0)))),
        "{}",
        scene.picture()
    );
}

#[test]
fn a_group_of_mixed_speeds_spreads_out_beyond_a_corridor() {
    let mut scene = Scene::drawn("......########.../......########.../.................");
    let target = scene.to(0, (6, 2)).spread_out();
    let group = [((16, 1), 4.0), ((2, 1), 6.0), ((14, 0), 3.0)]
        .map(|(at, speed)| scene.add(at, (Agent::with_speed(speed), target)));
    scene.rest(1500);
    assert!(
        group.iter().all(|&agent| scene.state(agent) == AgentState::Arrived && (5..8).contains(&scene.cell(agent).0)),
        "{}",
        scene.picture()
    );
}

#[test]
fn idlers_make_way_for_a_wide_agent() {
    let mut scene = Scene::open(20, 4);
    Cell::rectangle(Cell::new(8, 0), Cell::new(9, 3)).for_each(|cell| _ = scene.add(cell, ()));
    let wagon = scene.add((0, 1), (Kind::sized(3).unwrap(), to(17, 1)));
    scene.rest(1500);
    assert_eq!((scene.cell(wagon), scene.state(wagon)), ((17, 1), AgentState::Arrived), "{}", scene.picture());
}

#[test]
fn one_that_is_built_over_comes_out_on_its_own_side_of_a_wall() {
    for is_solid in [true, false] {
        let mut scene = Scene::drawn(&["..............#....."; 9].join("/"));
        let agent = scene.add((13, 4), ());
        if !is_solid {
            scene.own(agent).remove::<Solid>();
        }
        scene.tick();
        Cell::rectangle(Cell::new(10, 2), Cell::new(13, 6)).for_each(|cell| scene.set(0, cell, '#'));
        scene.tick();
        assert_eq!((scene.cell(agent), scene.game.heard().displacements.len()), ((13, 1), 1));
    }
}

#[test]
fn an_agent_stops_dead_at_no_speed_and_turns_about_at_once() {
    let mut scene = Scene::open(12, 3);
    let agent = scene.add((0, 1), (Agent::with_speed(1.0), to(11, 1)));
    scene.ticks(130);
    let stopped = scene.point(agent);
    scene.own(agent).insert(Agent::with_speed(0.0));
    scene.ticks(30);
    assert_eq!(scene.point(agent), stopped);
    scene.own(agent).insert((Agent::with_speed(1.0), to(0, 1)));
    scene.ticks(2);
    assert!(scene.point(agent).x < stopped.x);
}

#[test]
fn nobody_turns_sharply_to_pass_another_on_an_open_field() {
    for (from, goal) in
        [((20, 5), Some(to(0, 5))), ((10, 5), None), ((10, 15), Some(to(10, 0))), ((3, 5), Some(to(20, 4)))]
    {
        let mut scene = Scene::open(21, 16);
        let pair =
            [scene.add((0, 5), to(20, 5)), scene.add(from, Agent::with_speed(if from.0 == 3 { 2.0 } else { SPEED }))];
        if let Some(goal) = goal {
            scene.own(pair[1]).insert(goal);
        }
        for _ in 0..312 {
            let was = scene.point(pair[0]);
            scene.tick();
            let way = scene.point(pair[0]) - was;
            assert!(way.y.abs() <= 1.5 * way.x, "{from:?}: {way}\n{}", scene.picture());
        }
        assert_eq!((scene.state(pair[0]), scene.walked[1] > 0.0), (AgentState::Arrived, goal.is_some()));
    }
}

#[test]
fn a_crowd_uses_a_quiet_door_when_the_near_one_is_full() {
    let row = |y| format!("{0}{1}{0}", ".".repeat(12), if y == 4 || y == 15 { '.' } else { '#' });
    let mut scene = Scene::drawn(&(0..18).map(row).collect::<Vec<_>>().join("/"));
    Cell::rectangle(Cell::new(0, 0), Cell::new(5, 8)).for_each(|cell| _ = scene.add(cell, to(19 + cell.x, cell.y)));
    let mut by_far_door = std::collections::HashSet::new();
    for _ in 0..1300 {
        scene.tick();
        by_far_door.extend(scene.agents.iter().copied().filter(|&agent| scene.cell(agent) == (12, 15)));
    }
    assert!((6..30).contains(&by_far_door.len()), "{}", by_far_door.len());
    scene.rest(900);
    assert!(scene.agents.iter().all(|&agent| scene.state(agent) == AgentState::Arrived), "{}", scene.picture());
}

#[test]
fn two_who_cannot_pass_stop_and_say_so_and_a_disabled_one_blocks_nobody() {
    let mut scene = Scene::drawn("......");
    let pair = [scene.add((1, 0), to(5, 0)), scene.add((4, 0), to(0, 0))];
    scene.rest(900);
    let blocked: Vec<_> = pair.into_iter().filter(|&agent| scene.state(agent) == AgentState::Blocked).collect();
    let said = &scene.game.world().resource::<Blockings>().0;
    assert!(!blocked.is_empty() && blocked.iter().all(|agent| said.contains(agent)), "{}", scene.picture());
    scene.own(pair[1]).insert(Disabled);
    scene.ticks(150);
    assert_eq!((scene.cell(pair[0]), scene.state(pair[0])), ((5, 0), AgentState::Arrived));
}

#[test]
fn a_position_that_is_not_a_place_gets_an_event() {
    for (x, sort) in [f32::NAN, f32::INFINITY, -1e30, 3e9].into_iter().flat_map(|x| (0..3).map(move |sort| (x, sort))) {
        let mut game = TestGame::new(Drawing::open(6, 3));
        let [agent, other] = [0, 2].map(|y| game.send((0, y), (5, y), 4.0));
        game.world().entity_mut(other).insert(Target::entity(agent));
        game.frames(3);
        match sort {
            0 => _ = game.world().entity_mut(agent).insert(Position::at_point(Vec2::new(x, 1.0))),
            1 => _ = game.world().entity_mut(agent).insert((Position::at_point(Vec2::splat(x)), Solid::default())),
            _ => {
                _ = game
                    .world()
                    .entity_mut(agent)
                    .insert((Agent { manual: true, ..Agent::with_speed(4.0) }, Transform::from_xyz(x, 0.0, 0.0)));
            }
        }
        game.frames(200);
        assert_eq!(game.heard().displacements.len(), 1, "{x} {sort}");
        assert!(sort == 2 || game.state(agent) == AgentState::Arrived);
        assert!([agent, other].iter().all(|&own| game.point(own).length() < 7.0));
    }
    let mut game = TestGame::new(Drawing::open(6, 3));
    game.world().spawn((Agent::with_speed(1.0), Position::at(Cell::new(1, 1)), Target::point(Vec2::NAN)));
    game.frames(2);
    assert_eq!(game.heard().failures, [NoRoute::OutOfBounds]);
}

#[test]
fn an_agent_reaches_an_entity_while_a_map_anchored_at_its_top_left_grows() {
    let mut scene = Scene::open(12, 4);
    let tilemap = scene.floors[0];
    scene.own(tilemap).insert((TilemapAnchor::TopLeft, NavTilemap::default().with_empty(ground('.'))));
    let flag = scene.game.world().spawn(Transform::from_xyz(168.0, -24.0, 0.0)).id();
    let agent = scene.add((0, 1), Target::entity(flag));
    scene.game.frames(40);
    scene.game.set_height(tilemap, 8);
    scene.game.frames(300);
    assert!(
        scene.state(agent) == AgentState::Arrived && scene.game.drawn_at(agent).distance(Vec2::new(168.0, -24.0)) < 1.0
    );
}
