//! The game that `docs/tutorial.md` builds, with a module for each step.

mod cart;
mod guards;
mod map;
mod saving;
mod status;
mod walls;

use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::*;
use escort::prelude::*;

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, TilemapPlugin, NavPlugin::default(), NavDebugPlugin::default()))
        .add_plugins(map::plugin)
        .add_plugins(cart::plugin)
        .add_plugins(walls::plugin)
        .add_plugins(status::plugin)
        .add_plugins(guards::plugin)
        .add_plugins(saving::plugin)
        .run();
}
