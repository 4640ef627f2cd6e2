//! Groups that march, and itineraries.

use super::{scene::*, *};

const WEDGE: [(i32, i32); 5] = [(2, 0), (0, 2), (0, -2), (-1, 1), (-1, -1)];

/// A wedge of agents round a cell, of which the first is the slowest.
fn wedge(scene: &mut Scene, (x, y): (i32, i32), is_solid: bool, order: &(impl Bundle + Clone)) -> Vec<Entity> {
    let add = |((dx, dy), speed)| {
        let agent = scene.add((x + dx, y + dy), (Agent::with_speed(speed), order.clone()));
        scene.set_solid(agent, is_solid);
        agent
    };
    WEDGE.into_iter().zip([2.0, 3.0, 4.0, 5.0, 6.0]).map(add).collect()
}

fn shape(scene: &Scene, group: &[Entity], (x, y): (i32, i32)) -> Vec<(i32, i32)> {
    group.iter().map(|&agent| (scene.cell(agent).0 - x, scene.cell(agent).1 - y)).collect()
}

#[test]
fn a_group_keeps_its_shape_at_the_pace_of_its_slowest_and_is_quick_again_alone() {
    for is_solid in [false, true] {
        let mut scene = Scene::open(40, 20);
        let order = scene.to(0, (28, 11)).together();
        let group = wedge(&mut scene, (4, 4), is_solid, &order);
        for _ in 0..75 {
            scene.ticks(10);
            let offset = |index: usize| scene.point(group[index]) - Cell::from(WEDGE[index]).centre();
            assert!((1..5).all(|index| offset(index).distance(offset(0)) < 0.3), "{}", scene.picture());
        }
        assert!(scene.rest(100) < 15);
        assert_eq!(shape(&scene, &group, (28, 11)), WEDGE);

        let alone = scene.to(0, (27, 0));
        scene.own(group[4]).insert(alone);
        assert!(scene.rest(200) <= 103);
    }
}

#[test]
fn a_group_files_through_a_door_and_arrives_in_its_shape_or_on_the_shore() {
    let wall = format!("{0}#{0}#..", ".".repeat(12));
    let rows = [&wall[..]; 9].join("/");
    let mut scene = Scene::drawn(&rows);
    scene.set(0, Cell::new(12, 1), '.');
    let order = scene.to(0, (20, 5)).together();
    let group = wedge(&mut scene, (4, 5), true, &order);
    scene.rest(1200);
    assert_eq!(shape(&scene, &group, (20, 5)), WEDGE);

    let island = scene.to(0, (27, 4)).together().or_nearest();
    for &agent in &group {
        scene.own(agent).insert(island);
    }
    scene.rest(600);
    assert!(
        group.iter().all(|&agent| scene.state(agent) == AgentState::Arrived && scene.cell(agent).0 >= 23),
        "{}",
        scene.picture()
    );
}

#[test]
fn an_itinerary_is_walked_with_no_halt_and_an_arrival_at_each_stop() {
    for is_solid in [false, true] {
        let mut scene = Scene::open(12, 12);
        let stops = [(10, 1), (10, 10), (1, 10)].map(|cell| scene.to(0, cell));
        let agent = scene.add((1, 1), Itinerary::new(stops));
        scene.set_solid(agent, is_solid);
        while scene.state(agent) != AgentState::Arrived {
            let before = scene.walked[0];
            let is_at_pace = scene.tick() && (!is_solid || scene.walked[0] - before > 0.06);
            assert!(is_at_pace || scene.cell(agent) == (1, 10), "{}", scene.picture());
        }
        assert_eq!((scene.cell(agent), scene.game.heard().arrivals.len()), ((1, 10), 3));

        let home = scene.to(0, (1, 1));
        scene.own(agent).get_mut::<Itinerary>().unwrap().push(home);
        scene.rest(200);
        assert_eq!((scene.cell(agent), scene.game.heard().arrivals.len()), ((1, 1), 4));
    }
}

#[test]
fn a_patrol_goes_round_in_its_shape_until_any_other_order_or_its_removal() {
    let mut scene = Scene::open(30, 9);
    let patrol = Itinerary::new([(24, 4), (4, 4)].map(|cell| scene.to(0, cell).together())).looped();
    let group = wedge(&mut scene, (4, 4), true, &patrol);
    scene.ticks(1500);
    assert_eq!(scene.game.heard().arrivals.len(), 10);
    let lead = scene.cell(group[0]);
    let strays = shape(&scene, &group, (lead.0 - 2, lead.1)).into_iter().zip(WEDGE);
    assert!({ strays }.all(|(own, place)| Cell::from(own).steps_to(place.into()) <= 1), "{}", scene.picture());

    let corner = scene.to(0, (0, 0));
    scene.own(group[0]).insert(corner);
    scene.own(group[1]).insert(Destination::new(Cell::new(0, 8)));
    scene.own(group[2]).insert(Follows::new(group[0], Vec2::NEG_X));
    scene.own(group[3]).remove::<Target>();
    scene.own(group[4]).remove::<Itinerary>();
    scene.rest(900);
    assert!(group.iter().all(|&agent| !scene.own(agent).contains::<Itinerary>()));
    assert_eq!((scene.cell(group[0]), scene.cell(group[1])), ((0, 0), (0, 8)));
    assert_eq!([3, 4].map(|index| scene.state(group[index])), [AgentState::Idle; 2]);
}

#[test]
fn a_stop_whose_entity_has_gone_is_passed_over() {
    let mut scene = Scene::open(20, 3);
    let quarry = scene.game.world().spawn(Position::at(Cell::new(19, 1))).id();
    let agent = scene.add((5, 1), Itinerary::new([Target::entity(quarry), scene.to(0, (0, 1))]));
    scene.ticks(30);
    scene.game.world().despawn(quarry);
    scene.rest(200);
    assert_eq!((scene.cell(agent), &scene.game.heard().lost[..]), ((0, 1), &[quarry][..]));
}
