//! Ranges and views, and orders that cannot quite be met.

use super::{scene::*, *};
use crate::nav::{Ground, Kind};

fn mark(scene: &mut Scene, cells: impl IntoIterator<Item = Cell>, marker: impl Bundle + Clone) {
    for cell in cells {
        let tile = scene.game.tile(cell);
        scene.game.world().entity_mut(tile).insert(marker.clone());
    }
}

#[test]
fn an_archer_of_any_kind_shoots_across_water_and_moves_when_smoke_comes() {
    for kind in [Kind::default(), Kind::sized(2).unwrap(), Kind::default().with('#', Ground::WALL)] {
        let mut scene = Scene::drawn(&["...........##......."; 9].join("/"));
        let archer = scene.add((0, 4), (kind, scene.to(0, (15, 4)).within(7.0).in_sight()));
        scene.rest(100);
        assert_eq!(scene.state(archer), AgentState::NoRoute(NoRoute::Unreachable));

        mark(&mut scene, Cell::rectangle(Cell::new(11, 0), Cell::new(12, 8)), SeeThrough);
        scene.rest(400);
        let edge = scene.cell(archer).0 + scene.size(archer) as i32 - 1;
        assert_eq!((scene.state(archer), edge, scene.cell(archer).1), (AgentState::Arrived, 8, 4));

        mark(&mut scene, [Cell::new(13, 4)], BlocksSight);
        scene.rest(400);
        assert!(scene.state(archer) == AgentState::Arrived && scene.cell(archer).1 != 4, "{}", scene.picture());
    }
}

#[test]
fn a_door_that_is_closed_to_a_kind_does_not_block_its_view() {
    let mut scene = Scene::drawn("....#..../....:..../....#....");
    let archer =
        scene.add((0, 1), (Kind::default().with(':', Ground::WALL), scene.to(0, (7, 1)).within(5.0).in_sight()));
    scene.rest(200);
    assert_eq!((scene.state(archer), scene.cell(archer)), (AgentState::Arrived, (2, 1)));
}

#[test]
fn a_forgiving_click_on_a_wall_an_island_or_the_void_goes_as_near_as_it_can() {
    let picture = "......#####/......#...#/......#...#/......#####/........... S........../.....###.../.....###...";
    let with_stairs = picture.replacen('.', "S", 1);
    for (floors, is_solid) in
        [(picture.split(' ').next().unwrap(), false), (picture.split(' ').next().unwrap(), true), (&with_stairs, true)]
    {
        for (goal, range, end) in
            [((6, 1), 0.0, (5, 1)), ((9, 2), 0.0, (9, 4)), ((9, 2), 1.0, (9, 4)), ((30, 4), 0.0, (10, 4))]
        {
            let mut scene = Scene::drawn(floors);
            let agent = scene.add((1, 1), scene.to(0, goal).within(range).or_nearest());
            scene.set_solid(agent, is_solid);
            scene.rest(400);
            assert!(
                scene.cell(agent) == end && scene.game.heard().failures.is_empty(),
                "{goal:?}\n{}",
                scene.picture()
            );
        }
    }
    let mut scene = Scene::drawn(&with_stairs);
    let climber = scene.add((1, 1), scene.to(1, (5, 2)).or_nearest());
    scene.rest(400);
    assert_eq!((scene.floor(climber), scene.cell(climber)), (1, (4, 2)));
}

#[test]
fn one_that_settled_for_the_shore_goes_on_when_a_way_opens() {
    for range in [0.0, 1.0] {
        let mut scene = Scene::drawn("....#......");
        let agent = scene.add((0, 0), scene.to(0, (10, 0)).within(range).or_nearest());
        scene.rest(200);
        assert_eq!((scene.state(agent), scene.cell(agent)), (AgentState::AsNearAsPossible, (3, 0)));
        scene.set(0, Cell::new(4, 0), '.');
        scene.rest(300);
        assert_eq!((scene.state(agent), scene.cell(agent).0), (AgentState::Arrived, 10 - range as i32));
    }
}

#[test]
fn attackers_surround_a_building_within_their_range_of_its_edge() {
    for order in 0..3 {
        let mut scene = Scene::open(24, 14);
        let (low, high) = (Cell::new(14, 5), Cell::new(17, 8));
        Cell::rectangle(low, high).for_each(|cell| scene.set(0, cell, '#'));
        let building = scene.game.world().spawn((Kind::sized(4).unwrap(), Position::at(low))).id();
        let set = scene.game.world().spawn(TargetSet::entities([building])).id();
        let target =
            [Target::entity(building), Target::entity(set), Target::entity(building).spread_out()][order].within(1.5);
        let attackers: Vec<_> =
            Cell::rectangle(Cell::new(0, 4), Cell::new(2, 9)).map(|cell| scene.add(cell, target)).collect();
        scene.rest(2500);
        for attacker in attackers {
            let at = scene.point(attacker);
            assert!(at.distance(at.clamp(low.centre(), high.centre())) <= 1.5, "order {order}\n{}", scene.picture());
        }
        assert_eq!(scene.game.heard().arrivals.len(), 18);
    }
}
