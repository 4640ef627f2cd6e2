//! Formations and chases, solid or not.

use super::{
    scene::{SPEED, Scene},
    *,
};
use crate::{dice::Dice, nav::Kind};

const SQUARE: [(f32, f32); 4] = [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)];
const CROSS: [(f32, f32); 4] = [(1.5, 0.0), (0.0, 1.0), (0.0, -1.0), (-1.5, 0.0)];

impl Scene {
    fn escort(&mut self, leader: Entity, place: impl Into<Vec2>, heading: Vec2, is_solid: bool) -> Entity {
        let place = place.into();
        let at = Position::at_point(self.point(leader) + heading * place.x + heading.perp() * place.y);
        let follower = self.add((0, 0), (at, Agent::with_speed(1.5 * SPEED), Follows::new(leader, place)));
        if !is_solid {
            self.own(follower).remove::<Solid>();
        }
        follower
    }
}

#[test]
fn solid_escorts_keep_their_places_in_any_direction_and_never_delay_their_leader() {
    for (places, goal) in [SQUARE, CROSS]
        .into_iter()
        .flat_map(|places| [(45, 25), (44, 36), (40, 40), (25, 4), (6, 17)].map(|goal| (places, Cell::from(goal))))
    {
        let mut scene = Scene::open(50, 50);
        let (start, leader) = (Vec2::splat(25.0), scene.add((25, 25), Destination::new(goal)));
        let escorts = places.map(|place| scene.escort(leader, place, (goal.centre() - start).normalize(), true));
        let (alone, mut in_formation) = ((goal.centre().distance(start) / SPEED * 60.0).ceil() as usize, 0);
        for _ in 0..=alone {
            scene.tick();
            in_formation += escorts.iter().filter(|&&escort| scene.state(escort) == AgentState::InFormation).count();
        }
        assert_eq!(scene.state(leader), AgentState::Arrived, "{goal}\n{}", scene.picture());
        assert!(in_formation * 100 >= 4 * alone * 95, "{places:?} to {goal}: {in_formation} of {}", 4 * alone);
    }
}

#[test]
fn escorts_keep_out_of_the_way_of_a_leader_who_turns_about() {
    for places in [SQUARE, CROSS] {
        let mut scene = Scene::open(40, 11);
        let leader = scene.add((20, 5), Destination::new(Cell::new(39, 5)));
        let escorts = places.map(|place| scene.escort(leader, place, Vec2::X, true));
        scene.ticks(60);
        scene.own(leader).insert(Destination::new(Cell::new(4, 5)));
        // Alone, the leader would take 300 ticks. The escort behind needs a moment to get out of the way.
        scene.ticks(315);
        assert_eq!(scene.state(leader), AgentState::Arrived, "{}", scene.picture());
        scene.rest(200);
        assert_eq!(escorts.map(|escort| scene.state(escort)), [AgentState::InFormation; 4], "{}", scene.picture());
    }
}

#[test]
fn solid_escorts_file_through_a_door_and_form_again() {
    let wall = format!("{0}#{0}", ".".repeat(14));
    let mut scene =
        Scene::drawn(&[&wall, &wall, &wall, &".".repeat(29), &wall, &wall, &wall].map(String::as_str).join("/"));
    let leader = scene.add((3, 3), Destination::new(Cell::new(26, 3)));
    let escorts = SQUARE.map(|place| scene.escort(leader, place, Vec2::X, true));
    assert!(scene.rest(900) < 500);
    assert_eq!(escorts.map(|escort| scene.state(escort)), [AgentState::InFormation; 4], "{}", scene.picture());
}

#[test]
fn followers_come_to_rest_when_their_leader_stops_by_a_wall_or_the_edge() {
    for (goal, is_solid) in
        [(9, 5), (9, 0), (0, 5), (5, 5), (0, 0)].into_iter().flat_map(|goal| [(goal, true), (goal, false)])
    {
        let mut scene = Scene::open(10, 6);
        let leader = scene.add((7, 3), Destination::new(goal.into()));
        let followers =
            [(-1.0, 1.0), (-2.0, 0.0), (1.0, -1.0)].map(|place| scene.escort(leader, place, Vec2::X, is_solid));
        scene.rest(500);
        assert_eq!((scene.cell(leader), scene.state(leader)), (goal, AgentState::Arrived));
        for follower in followers {
            assert!(
                matches!(scene.state(follower), AgentState::InFormation | AgentState::OutOfPlace),
                "{}",
                scene.picture()
            );
            assert!(scene.gap(leader, follower) < 4.0, "{}", scene.picture());
        }
    }
}

#[test]
fn a_plain_follower_with_no_room_for_its_place_stands_still() {
    for size in [1, 2] {
        let mut scene = Scene::drawn("..#../..#../.....");
        let leader = scene.add((0, 0), Kind::sized(size).unwrap());
        let follower = scene.add((1, 2), Follows::new(leader, Vec2::new(2.0, 0.0)));
        for agent in [leader, follower] {
            scene.own(agent).remove::<Solid>();
        }
        scene.rest(200);
        assert_eq!(scene.state(follower), AgentState::OutOfPlace);
    }
}

#[test]
fn a_chaser_closes_at_the_difference_of_the_speeds_and_then_keeps_its_range_with_no_halt() {
    for (speed, is_solid, goal) in
        [(3.3, true, (79, 1)), (3.3, false, (79, 19)), (4.0, true, (79, 19)), (4.0, false, (79, 1))]
    {
        let mut scene = Scene::open(80, 20);
        let quarry = scene.add((5, 1), (Agent::with_speed(3.0), Destination::new(goal.into())));
        let chaser = scene.add((0, 1), (Agent::with_speed(speed), Target::entity(quarry).within(1.5)));
        if !is_solid {
            scene.own(chaser).remove::<Solid>();
        }
        scene.ticks((3.5 / (speed - 3.0) * 60.0) as usize + 20);
        for _ in 0..500 {
            let was = scene.point(chaser);
            scene.tick();
            assert!(
                scene.gap(chaser, quarry) <= 1.5 && scene.state(chaser) == AgentState::Arrived,
                "{}",
                scene.picture()
            );
            assert!((2.9..speed + 0.01).contains(&(scene.point(chaser).distance(was) * 60.0)));
        }
        scene.rest(1500);
        assert_eq!((scene.game.heard().arrivals.len(), scene.cell(quarry)), (2, goal));
        assert!(scene.gap(chaser, quarry) <= 1.5);
    }
}

#[test]
fn one_that_is_sent_to_another_stops_beside_it_and_so_do_two_sent_to_each_other() {
    for is_mutual in [false, true] {
        let mut scene = Scene::open(12, 7);
        let idler = scene.add((9, 3), ());
        let caller = scene.add((1, 2), Target::entity(idler));
        if is_mutual {
            scene.own(idler).insert(Target::entity(caller));
        }
        scene.rest(200);
        assert!(scene.gap(caller, idler) < 1.5 && scene.state(caller) == AgentState::Arrived, "{}", scene.picture());
        assert_eq!((scene.state(idler) == AgentState::Arrived, scene.walked[0] > 0.0), (is_mutual, is_mutual));
    }
}

#[test]
fn two_lines_that_charge_each_other_hardly_wait_and_come_to_rest_in_touch() {
    #[derive(Component, Default)]
    struct Side<const N: u8>;

    let mut scene = Scene::open(50, 24);
    let sets =
        [TargetSet::with::<Side<1>>(), TargetSet::with::<Side<0>>()].map(|set| scene.game.world().spawn(set).id());
    for cell in Cell::rectangle(Cell::new(0, 4), Cell::new(2, 19)) {
        scene.add(cell, (Side::<0>, Target::entity(sets[0]).within(1.5)));
        scene.add((49 - cell.x, cell.y), (Side::<1>, Target::entity(sets[1]).within(1.5)));
    }
    let mut waiting = 0;
    for _ in 0..500 {
        scene.tick();
        waiting += scene.agents.iter().filter(|&&agent| scene.state(agent) == AgentState::Waiting).count();
    }
    assert!(waiting * 50 < 500 * scene.agents.len(), "{waiting}");
    scene.rest(2500);
    assert!(
        scene
            .agents
            .iter()
            .all(|&agent| scene.state(agent) == AgentState::Arrived && (15..35).contains(&scene.cell(agent).0)),
        "{}",
        scene.picture()
    );
}

#[test]
fn escorts_who_begin_in_each_others_places_hardly_delay_their_leader() {
    let ring = [(1.6, -0.7), (1.6, 0.7), (0.7, 1.6), (-0.7, 1.6), (-1.6, 0.7), (-1.6, -0.7), (-0.7, -1.6), (0.7, -1.6)];
    for (count, seed) in [4, 8].into_iter().flat_map(|count| (0..10).map(move |seed| (count, seed))) {
        let mut scene = Scene::open(50, 11);
        let leader = scene.add((4, 5), Destination::new(Cell::new(44, 5)));
        let mut starts =
            Cell::new(4, 5).with_neighbours().into_iter().filter(|&cell| cell != Cell::new(4, 5)).collect::<Vec<_>>();
        Dice::new(seed).shuffle(&mut starts);
        let places = ring.into_iter().step_by(8 / count).zip(starts);
        let follow = |(place, start)| {
            scene.add(start, (Agent::with_speed(2.0 * SPEED), Follows::new(leader, Vec2::from(place))))
        };
        let escorts: Vec<_> = places.map(follow).collect();
        scene.ticks(300);
        let in_place = escorts.iter().filter(|&&escort| scene.state(escort) == AgentState::InFormation).count();
        // A full ring has no gap for the last of its members to slip through.
        assert!(in_place >= count.min(6) && scene.point(leader).x > 22.5, "{}", scene.picture());
    }
}
