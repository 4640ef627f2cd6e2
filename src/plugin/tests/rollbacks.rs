//! What a snapshot holds besides agents, and what a game may do between taking one and putting it back.

use std::collections::{HashMap, HashSet};

use bevy::ecs::{
    entity::{EntityHashMap, MapEntities},
    entity_disabling::Disabled,
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::*;
use crate::{
    dice::Dice,
    nav::{Kind, Question},
};

#[derive(Component, Clone, Serialize, Deserialize)]
struct Store;

fn at(x: i32, y: i32) -> Transform {
    Transform::from_xyz(x as f32 * 16.0, y as f32 * 16.0, 0.0)
}

fn through_a_file(snapshot: &Snapshot) -> Snapshot {
    postcard::from_bytes(&postcard::to_allocvec(snapshot).unwrap()).unwrap()
}

/// The checksum and the events of each of the next ticks.
fn run(game: &mut TestGame, ticks: usize) -> Vec<String> {
    let tick = |_| {
        *game.world().resource_mut() = Heard::default();
        game.frames(1);
        let (checksum, heard) = (Snapshot::checksum(game.world()), game.heard());
        format!("{checksum} {:?}", (heard.arrivals.len(), &heard.failures, heard.changes, heard.lost.len()))
    };
    (0..ticks).map(tick).collect()
}

/// A game that changes its public components at random.
struct Monkey {
    game: TestGame,
    maps: [Entity; 2],
    dice: Dice,
    agents: Vec<Entity>,
    /// Entities that are not agents. Navigation reads each of them.
    things: Vec<Entity>,
}

impl Monkey {
    fn empty(seed: u64) -> Self {
        let mut game = TestGame::drawn(
            "............/...#....~~../...#....~~../...#......../............/....==....../............",
        );
        game.app.save_component::<Store>("store");
        let maps = [game.tilemap, spawn_map(game.world(), &Drawing::open(12, 7))];
        Self { game, maps, dice: Dice::new(seed), agents: Vec::new(), things: Vec::new() }
    }

    fn new(seed: u64) -> Self {
        let mut monkey = Self::empty(seed);
        (0..8).for_each(|_| monkey.spawn_thing());
        (0..8).for_each(|_| monkey.spawn_agent());
        monkey
    }

    fn cell(&mut self) -> Cell {
        Cell::new(self.dice.below(12) as i32, self.dice.below(7) as i32)
    }

    fn pick<T: Copy>(&mut self, all: &[T]) -> T {
        all[self.dice.below(all.len() as u32) as usize]
    }

    fn portal(&mut self) -> MapPortal {
        MapPortal::new((self.maps[0], self.cell()), (self.maps[1], self.cell())).two_way()
    }

    fn set(&mut self) -> TargetSet {
        match self.dice.below(3) {
            0 => TargetSet::with::<Store>(),
            1 => TargetSet::cells(self.maps[1], [self.cell(), self.cell()]),
            _ => TargetSet::entities(self.things.iter().copied().take(2)),
        }
    }

    fn target(&mut self) -> Target {
        let named = [&self.things[..], &self.agents].concat();
        let (entity, cell) = (Target::entity(self.pick(&named)), Target::cell(self.maps[1], self.cell()));
        self.pick(&[entity, entity.within(2.0), entity.flee(4.0), entity.in_sight(), cell, cell.spread_out()])
    }

    fn spawn_thing(&mut self) {
        let (cell, portal, set) = (self.cell(), self.portal(), self.set());
        let (sort, is_marked) = (self.dice.below(4), self.dice.below(2) == 0);
        let mut thing = self.game.world().spawn(at(cell.x, cell.y));
        if is_marked {
            thing.insert(InSnapshot::default());
        }
        match sort {
            0 => thing.insert(portal),
            1 => thing.insert(set),
            2 => thing.insert((Penalty::cell(1.0), Store)),
            _ => thing.insert(Penalty::circle(1.5, 9.0)),
        };
        self.things.push(thing.id());
    }

    fn spawn_agent(&mut self) {
        let own = (Agent::with_speed(9.0), Position::at(self.cell()), self.target());
        self.agents.push(self.game.world().spawn(own).id());
    }

    fn meddle(&mut self) {
        let (agent, other) = (self.pick(&self.agents.clone()), self.pick(&self.agents.clone()));
        let (thing, cell) = (self.pick(&self.things.clone()), self.cell());
        let (portal, set, target, choice) = (self.portal(), self.set(), self.target(), self.dice.below(32));
        let (tile, upstairs, is_on) = (self.game.tile(cell), self.maps[1], self.dice.below(2) == 0);
        let world = self.game.app.world_mut();
        let is_there = |entity| world.get_entity(entity).is_ok();
        if !(is_there(agent) && is_there(other) && is_there(thing)) {
            return;
        }
        let mut own = world.entity_mut(if matches!(choice, 0..14 | 27 | 28) { agent } else { thing });
        match choice {
            0 => _ = own.insert(target),
            1 => _ = own.insert(Destination::new(cell)),
            2 => _ = own.remove::<(Target, Destination, Follows)>(),
            3 if other != agent => _ = own.insert(Follows::new(other, Vec2::NEG_X)),
            4 => _ = own.insert(Position::at(cell)),
            5 => _ = own.insert(Solid { holds_ground: is_on }),
            6 => _ = own.remove::<(Solid, Kind, Penalty, OnMap, Disabled)>(),
            7 => _ = own.insert(Kind::sized(1 + u32::from(is_on)).unwrap().fearing('f')),
            8 | 22 => _ = own.insert(OnMap(upstairs)),
            9 => _ = own.insert(Agent { held: is_on, smooth: false, ..Agent::with_speed(5.0) }),
            10 => {
                _ = own.insert((
                    Agent { manual: true, ..Agent::with_speed(5.0) },
                    DesiredVelocity::default(),
                    at(cell.x, 0),
                ));
            }
            11 | 14 => _ = own.insert(Penalty::circle(2.0, 5.0).of('f')),
            12 | 15 => _ = own.insert(Disabled),
            13 | 16 => own.despawn(),
            17 => _ = own.insert(at(cell.x, cell.y)),
            18 => _ = own.insert(portal),
            19 => _ = own.insert(set),
            20 => _ = own.remove::<(MapPortal, TargetSet, Store, OnMap)>().insert_if_new(Penalty::cell(2.0)),
            21 => _ = own.insert(Store),
            23 => _ = own.insert((ChildOf(agent), at(1, 0))),
            24 => _ = own.insert(TilePos::new(cell.x as u32, cell.y as u32)),
            25 if is_on => _ = world.entity_mut(tile).insert(Penalty::cell(20.0)),
            25 => _ = world.entity_mut(tile).remove::<Penalty>(),
            26 => self.game.settings().expansions_per_tick = if is_on { 300 } else { 20_000 },
            27 => _ = own.insert((Solid::default(), NavTeam(is_on.into()))),
            28 => {
                _ = own.insert(Itinerary::new([target.or_nearest(), Target::cell(upstairs, cell).together()]).looped());
            }
            29 => self.spawn_agent(),
            _ => self.spawn_thing(),
        }
    }

    fn play(&mut self, ticks: usize) {
        for _ in 0..ticks {
            self.meddle();
            self.game.frames(1);
        }
        self.meddle();
    }
}

#[test]
fn whatever_changes_after_a_snapshot_a_rollback_or_a_load_gives_the_same_run() {
    for seed in 0..60 {
        let [mut unbroken, mut monkey] = [(); 2].map(|()| Monkey::new(seed));
        unbroken.play(25);
        monkey.play(25);
        let (snapshot, checksum) = (Snapshot::take(monkey.game.world()), Snapshot::checksum(unbroken.game.world()));
        let expected = run(&mut unbroken.game, 30);

        let mut loader = Monkey::empty(seed).game;
        through_a_file(&snapshot).load(loader.world(), default()).unwrap();
        assert_eq!(Snapshot::checksum(loader.world()), checksum, "seed {seed}, as loaded");
        assert_eq!(run(&mut loader, 30), expected, "seed {seed}, loaded");

        for ticks in [0, 40] {
            monkey.play(ticks);
            snapshot.restore(monkey.game.world()).unwrap();
            assert_eq!(Snapshot::checksum(monkey.game.world()), checksum, "seed {seed}, as restored after {ticks}");
            assert_eq!(run(&mut monkey.game, 30), expected, "seed {seed}, rolled back {ticks}");
        }
        assert_eq!(Snapshot::unregistered(monkey.game.world()), []);
    }
}

#[test]
fn a_tower_and_a_target_come_back_where_they_were_whether_or_not_they_are_marked() {
    for (is_marked, is_despawned) in [(false, false), (false, true), (true, false), (true, true)] {
        let [mut game, mut loader] = [(); 2].map(|()| TestGame::new(Drawing::open(12, 7)));
        let hill = game.world().spawn(at(4, 0)).id();
        let tower = game.world().spawn((at(1, 3), ChildOf(hill), Penalty::circle(1.0, 50.0))).id();
        let flag = game.world().spawn(at(11, 3)).id();
        let agent =
            game.world().spawn((Agent::with_speed(9.0), Position::at(Cell::new(0, 3)), Target::entity(flag))).id();
        for entity in [tower, flag].into_iter().filter(|_| is_marked) {
            game.world().entity_mut(entity).insert(InSnapshot::default());
        }
        game.frames(2);
        let snapshot = Snapshot::take(game.world());
        for entity in [hill, flag] {
            game.world().entity_mut(entity).insert(at(0, 0));
            if is_despawned {
                game.world().despawn(entity);
            }
        }
        game.frames(2);
        let tables = [snapshot.restore(game.world()), through_a_file(&snapshot).load(loader.world(), default())];
        for (mut game, table) in [game, loader].into_iter().zip(tables.map(Result::unwrap)) {
            game.until_arrived(table[&agent]);
            assert_eq!(game.point(table[&agent]), Vec2::new(11.0, 3.0));
            assert_eq!([5, 0].map(|x| game.plain().grid().penalty(Cell::new(x, 3)).round()), [50.0, 0.0]);
        }
    }
}

#[test]
fn stairs_and_towers_that_a_game_spawns_again_before_a_load_are_not_doubled() {
    let [mut saver, mut loader] = [1, 2].map(Monkey::empty);
    loader.game.world().spawn_empty();
    let [saved, own] = [&mut saver, &mut loader].map(|Monkey { game, maps, .. }| {
        let stairs = game.world().spawn(MapPortal::new((maps[0], Cell::new(1, 1)), (maps[1], Cell::new(1, 1)))).id();
        [stairs, game.world().spawn((at(5, 5), Penalty::cell(3.0))).id()]
    });
    let later = loader.game.world().spawn((at(6, 6), Penalty::cell(3.0))).id();
    let table = through_a_file(&Snapshot::take(saver.game.world())).load(loader.game.world(), default()).unwrap();
    assert_eq!(saved.map(|entity| table[&entity]), own);
    assert_eq!(loader.game.get::<MapPortal>(own[0]).to.0, loader.maps[1]);
    assert!(!loader.game.world().entity(later).contains::<Penalty>());
}

#[test]
fn an_old_entity_that_became_an_agent_is_changed_back_and_keeps_its_children() {
    let mut game = TestGame::drawn("......");
    game.app.save_component::<Name>("name");
    let statue = game.world().spawn((Name::new("statue"), at(1, 0), children![Name::new("hat")])).id();
    let (hat, coat) = (game.get::<Children>(statue)[0], game.world().spawn_empty().id());
    game.frames(1);
    let (snapshot, checksum) = (Snapshot::take(game.world()), Snapshot::checksum(game.world()));
    game.world().entity_mut(statue).insert((Agent::with_speed(9.0), Destination::new(Cell::new(5, 0))));
    let thief = game.world().spawn(Agent::with_speed(1.0)).add_child(coat).id();
    game.frames(9);
    snapshot.restore(game.world()).unwrap();
    let world = game.app.world();
    assert!(!world.entity(statue).contains::<Agent>() && !world.entity(statue).contains::<Destination>());
    assert_eq!((game.get::<Name>(statue).as_str(), *game.get::<Transform>(statue)), ("statue", at(1, 0)));
    assert_eq!([hat, coat, thief].map(|entity| world.get_entity(entity).is_ok()), [true, true, false]);
    assert_eq!(Snapshot::checksum(game.world()), checksum);
}

#[test]
fn a_target_that_went_just_before_a_save_is_reported_lost_once() {
    let [mut game, mut loader] = [(); 2].map(|()| TestGame::drawn("......"));
    let flag = game.world().spawn(at(5, 0)).id();
    game.world().spawn((Agent::with_speed(1.0), Position::at(Cell::new(0, 0)), Target::entity(flag)));
    game.frames(2);
    game.world().despawn(flag);
    let snapshot = Snapshot::take(game.world());
    snapshot.restore(game.world()).unwrap();
    through_a_file(&snapshot).load(loader.world(), default()).unwrap();
    for mut game in [game, loader] {
        game.frames(5);
        assert_eq!(game.heard().lost.len(), 1);
    }
}

#[test]
fn one_peers_questions_change_neither_its_run_nor_its_checksum() {
    for seed in 0..12 {
        let [mut quiet, mut curious] = [(); 2].map(|()| Monkey::new(seed));
        let mut dice = Dice::new(seed);
        for tick in 0..90 {
            let [from, to] = [(); 2].map(|()| Cell::new(dice.below(12) as i32, dice.below(7) as i32));
            let kind =
                [Kind::default(), Kind::sized(2).unwrap().fearing('f'), Kind::sized(3).unwrap()][tick % 3].clone();
            if let Some(grid) = curious.game.map().get_mut(curious.maps[tick % 2], &kind) {
                let by_question = grid.ask(&Question::new(from, [to])).result.map(|route| route.cost());
                assert_eq!(grid.route(from, to).ok().map(|route| route.cost()), by_question.ok());
            }
            let [expected, got] = [&mut quiet, &mut curious].map(|peer| {
                peer.play(1);
                let cached: Vec<_> = peer.game.map().grids().map(|grid| grid.cached_routes().count()).collect();
                (Snapshot::checksum(peer.game.world()), format!("{:?}", peer.game.stats()), cached)
            });
            assert_eq!(got, expected, "seed {seed}, tick {tick}");
        }
    }
}

#[test]
fn a_grid_that_was_only_asked_about_follows_edits_and_keeps_its_pins() {
    let mut game = TestGame::drawn("...../.....");
    game.frames(1);
    let (tilemap, wagon, ends) = (game.tilemap, Kind::sized(2).unwrap(), (Cell::new(0, 0), Cell::new(3, 0)));
    for (symbol, is_open) in [('.', true), ('#', false), ('.', true)] {
        game.set((2, 1), symbol);
        game.frames(1);
        assert_eq!(game.map().get_mut(tilemap, &wagon).unwrap().can_reach(ends.0, ends.1), is_open);
    }
    game.map().get_mut(tilemap, &wagon).unwrap().pin(ends.0, ends.1);
    Snapshot::take(game.world()).restore(game.world()).unwrap();
    assert_eq!(game.map().get(tilemap, &wagon).unwrap().cached_routes().count(), 1);
}

#[derive(Resource, Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Own<T>(T);

fn game_with<T: Clone + Serialize + DeserializeOwned + Send + Sync + 'static>(value: T) -> TestGame {
    let mut game = TestGame::drawn("..");
    game.app.save_resource::<Own<T>>("stats").insert_resource(Own(value));
    game
}

#[test]
fn a_game_may_use_the_plugins_names_and_hash_maps() {
    let ledger = |keys: &mut dyn Iterator<Item = u32>| {
        let entries = keys.map(|key| (Cell::new(key as i32, 0), (0..key).collect::<HashSet<_>>()));
        entries.collect::<HashMap<_, _>>()
    };
    let mut peers = [ledger(&mut (0..40)), ledger(&mut (0..40).rev()), ledger(&mut (0..39))].map(game_with);
    let [first, same, other] = peers.each_mut().map(|peer| Snapshot::checksum(peer.world()));
    assert!(first == same && first != other);
    through_a_file(&Snapshot::take(peers[0].world())).load(peers[2].world(), default()).unwrap();
    assert_eq!(Snapshot::checksum(peers[2].world()), first);

    let [ordered, reversed] = [vec![1, 2], vec![2, 1]].map(|list| Snapshot::checksum(game_with(list).world()));
    assert_ne!(ordered, reversed);
}

#[test]
fn a_value_that_would_not_load_the_same_is_refused_when_it_is_saved() {
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(untagged)]
    enum Loot {
        Coins(u8),
        Gems(u64),
        Chest(Result<u8, u8>),
    }
    for (loot, is_sound) in [(Loot::Coins(3), true), (Loot::Gems(3), false), (Loot::Chest(Ok(3)), false)] {
        let mut game = game_with(loot.clone());
        match serde_json::to_string(&Snapshot::take(game.world())) {
            Ok(file) => {
                let mut loader = game_with(Loot::Coins(0));
                serde_json::from_str::<Snapshot>(&file).unwrap().load(loader.world(), default()).unwrap();
                assert_eq!(loader.world().resource::<Own<Loot>>().0, loot);
            }
            Err(refusal) => assert!(!is_sound && refusal.to_string().contains("`stats` cannot be saved"), "{refusal}"),
        }
    }
}

#[test]
fn a_sets_marker_is_named_until_it_is_registered_and_a_portal_maps_its_ends() {
    let mut game = TestGame::drawn("..");
    game.world().spawn(Store);
    game.world().spawn(TargetSet::with::<Store>());
    assert_eq!(Snapshot::unregistered(game.world()), [game.world().register_component::<Store>()]);
    game.app.save_component::<Store>("store");
    assert_eq!(Snapshot::unregistered(game.world()), []);

    let [old, new] = [(); 2].map(|()| game.world().spawn_empty().id());
    let mut portal = MapPortal::new((old, Cell::default()), (old, Cell::default()));
    MapEntities::map_entities(&mut portal, &mut EntityHashMap::from([(old, new)]));
    assert_eq!((portal.from.0, portal.to.0), (new, new));
}

#[test]
fn a_group_moves_off_a_place_whose_terrain_is_closed_to_it() {
    let mut game = TestGame::drawn(".....");
    let own = (Kind::default().with('W', ground('#')), Target::cell(game.tilemap, Cell::new(4, 0)).spread_out());
    let pair =
        [0, 1].map(|x| game.world().spawn((Agent::with_speed(9.0), Position::at(Cell::new(x, 0)), own.clone())).id());
    game.frames(2);
    let tile = game.tile(Cell::new(4, 0));
    game.world().entity_mut(tile).insert(Terrain::from('W'));
    game.frames(60);
    assert_eq!(HashSet::from(pair.map(|agent| game.get::<Position>(agent).cell().x)), HashSet::from([2, 3]));
}

#[test]
fn a_portal_keeps_its_tile_when_the_map_grows_just_after_a_rollback() {
    let Monkey { mut game, maps, .. } = Monkey::empty(0);
    let stairs = game.world().spawn(MapPortal::new((maps[0], Cell::new(1, 1)), (maps[1], Cell::new(1, 1)))).id();
    game.frames(2);
    Snapshot::take(game.world()).restore(game.world()).unwrap();
    game.set_height(maps[0], 9);
    game.frames(1);
    assert_eq!(game.get::<MapPortal>(stairs).from.1, Cell::new(1, 3));
}
