use bevy::ecs::{entity::EntityHashMap, entity_disabling::Disabled};

use super::*;
use crate::{
    dice::Dice,
    nav::{Kind, Portal},
};

fn with_upper_floor(drawing: Drawing) -> (TestGame, Entity) {
    let mut game = TestGame::new(drawing);
    let ends = [game.tilemap, spawn_map(game.world(), &Drawing::open(8, 4))];
    game.world().spawn(MapPortal::new((ends[0], Cell::new(12, 12)), (ends[1], Cell::new(0, 0))).costing(4.0));
    (game, ends[1])
}

/// Some of every sort of agent and order, on a budget so small that work is always pending.
fn colony() -> TestGame {
    let (mut game, upstairs) = with_upper_floor(Drawing::open(28, 20));
    (game.settings().expansions_per_tick, game.settings().preparation_per_tick) = (400, 300);
    let haulers: Vec<_> =
        (0..50).map(|n| game.send((n % 28, n % 7), (27, if n < 40 { 19 } else { n - 40 }), 6.0)).collect();
    let (world, start) = (game.world(), Position::at(Cell::new(3, 3)));
    world.entity_mut(haulers[1]).insert(Kind::sized(2).unwrap());
    let guards = [(); 3].map(|()| world.spawn((Agent::with_speed(9.0), start)).id());
    for guard in guards.into_iter().rev() {
        world.entity_mut(guard).insert(Follows::new(haulers[0], Vec2::new(0.0, 9.0)));
    }
    world.spawn((Agent::with_speed(9.0), start, Target::entity(haulers[2])));
    world.spawn((Agent::with_speed(9.0), start, Target::entity(haulers[3]).within(3.0)));
    for &hauler in haulers.iter().skip(5).step_by(3) {
        world.entity_mut(hauler).insert(Solid { holds_ground: hauler == haulers[8] });
    }
    world.entity_mut(haulers[2]).insert(Penalty::circle(2.0, 3.0));
    for target in [Target::entity(haulers[2]).flee(9.0), Target::entity(haulers[3]).within(4.0).in_sight()] {
        world.spawn((Agent::with_speed(7.0), start, target));
    }
    for _ in 0..4 {
        world.spawn((Agent::with_speed(9.0), start, Target::cell(upstairs, Cell::new(5, 2)).spread_out()));
    }
    world.spawn((
        Agent { manual: true, ..Agent::with_speed(1.0) },
        Transform::from_xyz(40.0, 90.0, 0.0),
        DesiredVelocity::default(),
    ));
    game
}

/// What the game does between ticks. It depends only on the tick and the order of spawning.
fn meddle(game: &mut TestGame, tick: u64) {
    let (dice, agents) = (&mut Dice::new(tick), game.agents());
    let mut cell = || Cell::new(dice.below(28) as i32, dice.below(20) as i32);
    let (wall, goal, agent, tilemap) = (cell(), cell(), agents[4 + tick as usize % 40], game.tilemap);
    game.set(wall, ['#', '~', '.', '='][tick as usize % 4]);
    match tick % 40 {
        7 => game.map().set_portals(tilemap, [Portal::new(wall, goal)]).unwrap(),
        11 => _ = game.world().despawn(agent),
        13 => {
            _ = game.world().spawn((
                Agent::with_speed(5.0),
                Transform::from_xyz(99.0, 99.0, 0.0),
                Destination::new(goal),
            ));
        }
        17 => _ = game.world().entity_mut(agent).insert(Position::at(goal)),
        19 => game.plain().pin(wall, goal),
        23 => _ = game.world().entity_mut(agent).remove::<Destination>(),
        _ => game.order(agent, Destination::new(goal)),
    }
}

/// The checksum, the queue's counts and the events of each tick. The meddling for the first has been done.
fn play(game: &mut TestGame, ticks: std::ops::Range<u64>) -> Vec<String> {
    let tick = |tick: u64| {
        *game.world().resource_mut() = Heard::default();
        game.frames(1);
        meddle(game, tick + 1);
        let (checksum, heard) = (Snapshot::checksum(game.world()), game.heard());
        format!(
            "{checksum} {:?} {:?}",
            game.stats(),
            (heard.arrivals.len(), &heard.failures, heard.changes, heard.lost.len(), &heard.displacements)
        )
    };
    ticks.map(tick).collect()
}

impl TestGame {
    pub(super) fn agents(&mut self) -> Vec<Entity> {
        let mut marks = self.world().query::<(Entity, &InSnapshot)>();
        marks.iter(self.world()).sort_by_key::<&InSnapshot, _>(|mark| mark.serial).map(|found| found.0).collect()
    }

    fn redraw(&mut self, drawing: &Drawing) {
        for cell in Cell::rectangle(Cell::new(0, 0), Cell::new(27, 19)) {
            let symbol = drawing.rows[cell.y as usize][cell.x as usize];
            if self.drawing.rows[cell.y as usize][cell.x as usize] != symbol {
                self.set(cell, symbol);
            }
        }
    }
}

#[test]
fn a_game_goes_on_tick_for_tick_after_a_rollback_and_after_a_load_into_a_new_app() {
    let (mut game, mut unbroken) = (colony(), colony());
    let expected = play(&mut unbroken, 0..330);
    for now in (0..300).step_by(13) {
        let (snapshot, drawing) = (Snapshot::take(game.world()), game.drawing.clone());
        let mut other = with_upper_floor(drawing.clone()).0;
        other.world().spawn_batch([(), (), ()]);
        other.send((0, 0), (1, 1), 1.0);
        let file: Snapshot = serde_json::from_str(&serde_json::to_string(&snapshot).unwrap()).unwrap();
        file.load(other.world(), default()).unwrap();
        if now > 0 {
            assert_eq!(play(&mut other, now..now + 30), expected[now as usize..][..30], "loaded at {now}");
        }
        play(&mut game, now..now + 20);
        game.redraw(&drawing);
        snapshot.restore(game.world()).unwrap();
        assert_eq!(play(&mut game, now..now + 13), expected[now as usize..][..13], "rolled back to {now}");
    }
    assert_eq!(Snapshot::unregistered(game.world()), []);
}

#[test]
fn a_load_keeps_the_entities_that_it_is_given_and_maps_their_references() {
    let mut games = [(); 2].map(|()| TestGame::drawn("......"));
    games[1].world().spawn_empty();
    let [flag, new_flag] = games.each_mut().map(|game| game.world().spawn(Transform::from_xyz(80.0, 0.0, 0.0)).id());
    let [saver, loader] = &mut games;
    let agent = saver.world().spawn((Agent::with_speed(9.0), Target::entity(flag))).id();
    saver.frames(3);
    let body = loader.world().spawn(Name::new("body")).id();
    let table = EntityHashMap::from([(flag, new_flag), (agent, body)]);
    Snapshot::take(saver.world()).load(loader.world(), table).unwrap();
    loader.until_arrived(body);
    assert_eq!((loader.point(body).x, Snapshot::unregistered(loader.world()).len()), (5.0, 1));
}

#[test]
fn a_damaged_or_foreign_snapshot_is_refused() {
    let mut game = TestGame::drawn("..");
    game.app.save_component::<Name>("name");
    let file = serde_json::to_string(&Snapshot::take(game.world())).unwrap();
    for (from, to, cause) in [("Some", "Sum", "damaged"), (r#""version":2"#, r#""version":3"#, "newer")] {
        let refusal = serde_json::from_str::<Snapshot>(&file.replace(from, to)).err().unwrap();
        assert!(refusal.to_string().contains(cause), "{refusal}");
    }
    let loaded = serde_json::from_str::<Snapshot>(&file).unwrap().load(TestGame::drawn("..").world(), default());
    assert!(matches!(loaded, Err(SnapshotError::Unregistered(name)) if name == "name"));
}

/// The file has an agent that has arrived, one on its way to a portal, and planners of an older layout.
#[test]
fn a_version_1_snapshot_loads() {
    let (mut game, file) = (TestGame::drawn("....#.."), include_str!("../../../tests/v1/snapshot.json"));
    serde_json::from_str::<Snapshot>(file).unwrap().load(game.world(), default()).unwrap();
    let agents = game.agents();
    assert!((119..=122).contains(&game.until_arrived(agents[1])));
    assert_eq!((game.state(agents[0]), &game.heard().arrivals[..]), (AgentState::Arrived, &agents[1..]));
}

#[test]
fn an_agent_is_disabled_after_a_load_just_if_it_was_when_saved() {
    let [mut saver, mut loader] = [(); 2].map(|()| TestGame::drawn("S...G"));
    let agents = [(); 2].map(|()| saver.walker(9.0));
    saver.frames(1);
    saver.world().entity_mut(agents[0]).insert(Disabled);
    let snapshot = Snapshot::take(saver.world());
    saver.world().entity_mut(agents[0]).remove::<Disabled>();
    saver.world().entity_mut(agents[1]).insert(Disabled);
    let same = snapshot.restore(saver.world()).unwrap();
    let stored: Snapshot = serde_json::from_str(&serde_json::to_string(&snapshot).unwrap()).unwrap();
    let new = stored.load(loader.world(), EntityHashMap::new()).unwrap();
    for (mut game, entities) in [(saver, same), (loader, new)] {
        game.frames(40);
        assert_eq!(agents.map(|agent| game.get::<Position>(entities[&agent]).cell().x), [0, 4]);
    }
}

/// The file has six agents on their way, one of each sort of order, and a resource of the game's own. Its stairs are not
/// in it, and its game's name for the resource is one that the plugin has since taken.
#[test]
fn a_version_1_snapshot_with_every_order_and_a_games_own_part_loads() {
    #[derive(Resource, Clone, serde::Serialize, serde::Deserialize)]
    struct Score(u32);

    let mut game = TestGame::new(Drawing::open(12, 7));
    let maps = [game.tilemap, spawn_map(game.world(), &Drawing::open(12, 7))];
    game.app.save_resource::<Score>("place");
    game.world().spawn(MapPortal::new((maps[0], Cell::new(6, 6)), (maps[1], Cell::new(0, 0))).two_way());
    let file = include_str!("../../../tests/v1/snapshot-orders.json");
    serde_json::from_str::<Snapshot>(file).unwrap().load(game.world(), default()).unwrap();
    game.frames(400);
    let cells: Vec<(i32, i32)> = game.agents().iter().map(|&agent| game.get::<Position>(agent).cell().into()).collect();
    assert_eq!(cells, [(9, 2), (7, 2), (5, 5), (8, 4), (11, 6), (4, 5)]);
    assert_eq!((game.world().resource::<Score>().0, game.heard().arrivals.len()), (7, 5));
}
