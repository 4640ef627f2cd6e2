//! An LDtk level whose IntGrid has tiles only for walls and mud. Click to send the walker.

use bevy::prelude::*;
use bevy_ecs_ldtk::prelude::*;
use escort::prelude::*;

fn main() {
    escort_editors::app(Vec2::new(128.0, 72.0))
        .add_plugins(LdtkPlugin)
        .insert_resource(LevelSelection::index(0))
        .add_systems(Startup, |mut commands: Commands, assets: Res<AssetServer>| {
            commands.spawn(LdtkWorldBundle { ldtk_handle: assets.load("yard.ldtk").into(), ..default() });
        })
        .add_observer(mark_layer)
        .add_observer(mark_tile)
        .run();
}

fn mark_layer(added: On<Add, LayerMetadata>, mut commands: Commands, layers: Query<&LayerMetadata>) {
    if layers.get(added.entity).is_ok_and(|layer| layer.identifier == "Ground") {
        commands.entity(added.entity).insert(NavTilemap::default().with_empty(Ground::GRASS));
    }
}

fn mark_tile(added: On<Add, IntGridCell>, mut commands: Commands, cells: Query<&IntGridCell>) {
    let ground = cells.get(added.entity).ok().and_then(|cell| match cell.value {
        1 => Some(Ground::WALL),
        2 => Ground::with_cost(4.0),
        _ => None,
    });
    if let Some(ground) = ground {
        commands.entity(added.entity).insert(TileGround(ground));
    }
}
