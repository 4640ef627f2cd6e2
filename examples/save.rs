//! Saves a crowd as JSON, loads it into a second app, and checks that the two go on alike. It opens no window.

use std::time::{Duration, Instant};

use bevy::{prelude::*, time::TimeUpdateStrategy};
use bevy_ecs_tilemap::prelude::*;
use escort::prelude::*;

const SIDE: i32 = 256;
const AGENTS: i32 = 10_000;

/// A component of the game's own, saved with the rest.
#[derive(Component, Clone, serde::Serialize, serde::Deserialize)]
struct Deliveries(u32);

/// An app with the map and no agents. A real game would load its tiles from the same save.
fn new_game() -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, NavPlugin::default()))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / 64))
        .save_component::<Deliveries>("deliveries")
        .add_observer(|arrived: On<Arrived>, mut haulers: Query<&mut Deliveries>| {
            haulers.get_mut(arrived.entity).into_iter().for_each(|mut deliveries| deliveries.0 += 1);
        });
    let mut storage = TileStorage::empty(TilemapSize::new(SIDE as u32, SIDE as u32));
    for place in (0..SIDE as u32).flat_map(|y| (0..SIDE as u32).map(move |x| TilePos::new(x, y))) {
        let ground = if place.x % 16 < 5 && place.y % 12 < 4 { Ground::WALL } else { Ground::GRASS };
        storage.set(&place, app.world_mut().spawn((place, TileGround(ground))).id());
    }
    let sizes = (TilemapGridSize::new(16.0, 16.0), TilemapTileSize::new(16.0, 16.0));
    app.world_mut().spawn((NavTilemap::default(), storage, sizes));
    app.update();
    app
}

fn timed<T>(what: &str, work: impl FnOnce() -> T) -> T {
    let began = Instant::now();
    let result = work();
    println!("{what}: {:.1?}", began.elapsed());
    result
}

fn main() -> Result {
    let mut game = new_game();
    for number in 0..AGENTS {
        let cell = |step: i32| Cell::new(number * step % SIDE, number * step / 7 % SIDE);
        let order = Destination::new(cell(101));
        game.world_mut().spawn((Agent::with_speed(4.0), Position::at(cell(37)), order, Deliveries(0)));
    }
    (0..300).for_each(|_| game.update());

    let snapshot = timed("take", || Snapshot::take(game.world_mut()));
    let file = timed("write", || serde_json::to_string(&snapshot))?;
    println!("size: {:.1} MB", file.len() as f64 / 1e6);

    let mut loaded = new_game();
    timed("read and load", || -> Result {
        serde_json::from_str::<Snapshot>(&file)?.load(loaded.world_mut(), default())?;
        Ok(())
    })?;
    (0..20).for_each(|_| game.update());
    timed("roll back", || snapshot.restore(game.world_mut()))?;

    let [first, second] = [game, loaded].map(|mut app| {
        (0..100).for_each(|_| app.update());
        Snapshot::checksum(app.world_mut())
    });
    assert_eq!(first, second);
    Ok(())
}
