//! Solid agents on stairs and in portals.

use super::{scene::*, *};
use crate::nav::Portal;

#[test]
fn those_who_meet_on_stairs_to_a_dead_end_all_arrive() {
    for (count, is_one_map) in [(1, false), (3, false), (1, true), (3, true)] {
        let portals = vec![Portal::new(Cell::new(2, 1), Cell::new(4, 0)).two_way()];
        let mut scene = if is_one_map {
            Scene::new(vec![Drawing { portals, ..Drawing::drawn("...#..../...#####/...#####") }])
        } else {
            Scene::drawn(".../..S/... S...")
        };
        let (floor, left) = if is_one_map { (0, 4) } else { (1, 0) };
        let ends = (0..count)
            .flat_map(|n| [((0, (0, n)), (floor, (left + 3 - n, 0))), ((floor, (left + 1 + n, 0)), (0, (0, n)))]);
        let trips: Vec<_> = ends.map(|(from, to)| (scene.add_on(from.0, from.1, scene.to(to.0, to.1)), to)).collect();
        scene.rest(2500);
        for (agent, to) in trips {
            assert_eq!(
                (scene.state(agent), (scene.floor(agent), scene.cell(agent))),
                (AgentState::Arrived, to),
                "{}",
                scene.picture()
            );
        }
    }
}

#[test]
fn a_climber_waits_downstairs_for_the_guards_on_the_landing() {
    let mut scene = Scene::drawn("..S.... .S#....");
    let guards = [0, 1].map(|x| scene.add_on(1, (x, 0), Solid::holding_ground()));
    let climber = scene.add((6, 0), scene.to(1, (0, 0)));
    scene.rest(200);
    assert_eq!((scene.state(climber), scene.floor(climber), scene.cell(climber)), (AgentState::Blocked, 0, (2, 0)));
    assert_eq!(scene.game.world().resource::<Blockings>().0, [climber]);
    for guard in guards {
        scene.own(guard).despawn();
    }
    scene.rest(200);
    assert_eq!((scene.state(climber), scene.floor(climber), scene.cell(climber)), (AgentState::Arrived, 1, (0, 0)));
}

#[test]
fn other_stairs_lead_round_a_guard_on_a_landing_or_in_the_only_door() {
    for (floors, guard, goal) in [
        (".S......S. .S......S./..........", (1, (1, 0)), (1, (0, 1))),
        ("..S.#.S../........./....#.... S.......S", (0, (4, 1)), (0, (8, 1))),
    ] {
        let mut scene = Scene::drawn(floors);
        scene.add_on(guard.0, guard.1, Solid::holding_ground());
        let climber = scene.add((0, 0), scene.to(goal.0, goal.1));
        scene.rest(400);
        assert_eq!(
            (scene.state(climber), (scene.floor(climber), scene.cell(climber))),
            (AgentState::Arrived, goal),
            "{}",
            scene.picture()
        );
        assert_eq!(scene.walked[0], 0.0);
    }
}

#[test]
fn a_lone_solid_climber_takes_the_time_that_a_plain_one_does() {
    let [plain, solid] = [false, true].map(|is_solid| {
        let mut scene = Scene::drawn("........../........../.......S.. ........../........../........../S.........");
        let climber = scene.add((0, 0), scene.to(1, (9, 0)));
        if !is_solid {
            scene.own(climber).remove::<Solid>();
        }
        scene.rest(400)
    });
    assert!(solid.abs_diff(plain) <= 3, "{solid} against {plain}");
}

#[test]
fn escorts_follow_their_leader_up_the_stairs_and_form_again() {
    for is_solid in [false, true] {
        let floor = "............/............/.....S....../............/............";
        let mut scene = Scene::drawn(&format!("{floor} {floor}"));
        let leader = scene.add((2, 2), scene.to(1, (10, 2)));
        let escorts = [-1, 1].map(|side| scene.add((1, 2 + side), Follows::new(leader, Vec2::new(-1.0, side as f32))));
        for escort in escorts.into_iter().filter(|_| !is_solid) {
            scene.own(escort).remove::<Solid>();
        }
        scene.rest(500);
        assert_eq!(
            escorts.map(|escort| (scene.floor(escort), scene.state(escort))),
            [(1, AgentState::InFormation); 2],
            "{}",
            scene.picture()
        );
        assert_eq!((&scene.game.heard().arrivals[..], scene.game.heard().failures.len()), (&[leader][..], 0));
        assert!(!scene.own(escorts[0]).contains::<Target>());
    }
}
