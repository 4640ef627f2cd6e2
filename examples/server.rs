//! A server with no window: one agent walks round a wall, at 60 ticks a second.

use std::time::Duration;

use bevy::{app::ScheduleRunnerPlugin, prelude::*};
use bevy_ecs_tilemap::prelude::*;
use escort::prelude::*;

fn main() {
    App::new()
        .add_plugins((
            MinimalPlugins.set(ScheduleRunnerPlugin::run_loop(Duration::from_secs(1) / 60)),
            NavPlugin::default(),
        ))
        .add_systems(Startup, spawn)
        .add_observer(|arrived: On<Arrived>, mut exit: MessageWriter<AppExit>| {
            println!("arrived at {}", arrived.cell);
            exit.write(AppExit::Success);
        })
        .run();
}

fn spawn(mut commands: Commands) {
    let mut tiles = TileStorage::empty(TilemapSize::new(9, 5));
    for place in (0..9).flat_map(|x| (0..5).map(move |y| TilePos::new(x, y))) {
        let ground = if place.x == 4 && place.y > 0 { Ground::WALL } else { Ground::GRASS };
        tiles.set(&place, commands.spawn((place, TileGround(ground))).id());
    }
    // With nothing to draw, a tilemap needs only its storage, and agents are placed in cells.
    commands.spawn((tiles, NavTilemap::default()));
    commands.spawn((Agent::with_speed(8.0), Position::at(Cell::new(0, 0)), Destination::new(Cell::new(8, 0))));
}
