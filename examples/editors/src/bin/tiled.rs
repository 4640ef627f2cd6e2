//! A Tiled map with a floor, and sparse layers of mud and walls over it. Click to send the walker.

use bevy::prelude::*;
use bevy_ecs_tiled::prelude::*;
use escort::prelude::{Ground, LayerOf, NavTilemap, TileGround};

fn main() {
    escort_editors::app(Vec2::ZERO)
        .add_plugins(TiledPlugin::default())
        .add_systems(Startup, |mut commands: Commands, assets: Res<AssetServer>| {
            commands.spawn((TiledMap(assets.load("yard.tmx")), TilemapAnchor::Center));
        })
        .add_systems(Update, stack_layers)
        .run();
}

/// Each layer has a tilemap for each tileset. They are announced from the bottom up.
fn stack_layers(
    mut commands: Commands,
    mut created: MessageReader<TiledEvent<TilemapCreated>>,
    maps: Res<Assets<TiledMapAsset>>,
) {
    let mut bottom = None;
    for event in created.read() {
        let mut tilemap = commands.entity(event.origin);
        match bottom {
            Some(bottom) => _ = tilemap.insert(LayerOf(bottom)),
            None => bottom = Some(tilemap.insert(NavTilemap::default()).id()),
        }
        let ground = event.get_layer(&maps).and_then(|layer| match layer.name.as_str() {
            "walls" => Some(Ground::WALL),
            "mud" => Ground::with_cost(4.0),
            _ => None,
        });
        if let Some(ground) = ground {
            tilemap.insert(TileGround(ground));
        }
    }
}
