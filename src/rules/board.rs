//! What lies on each tile: the level's ground, the player's pieces, shut gates, water and rock.
//! Changing any of it rewrites the tile's `TileGround`, and navigation follows from there.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    level::{Legend, Level, Look, Tile},
    nav::{Arrow, Cell, Ground, pieces},
    plugin::{NavTilemap, TileGround, tile_pos},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Piece {
    Barricade,
    Road,
    Sign(Arrow),
}

/// A piece as the stock counts it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PieceKind {
    Barricade,
    Road,
    Sign,
}

impl PieceKind {
    pub const ALL: [Self; 3] = [Self::Barricade, Self::Road, Self::Sign];

    /// How many the level gives the player, or `None` if there is no limit.
    pub fn given_in(self, level: &Level) -> Option<u32> {
        level.stock.map(|stock| match self {
            Self::Barricade => stock.barricades,
            Self::Road => stock.roads,
            Self::Sign => stock.signs,
        })
    }
}

impl Piece {
    pub fn kind(self) -> PieceKind {
        match self {
            Self::Barricade => PieceKind::Barricade,
            Self::Road => PieceKind::Road,
            Self::Sign(_) => PieceKind::Sign,
        }
    }
}

/// Triggered when a tile has changed.
#[derive(Event)]
pub(crate) struct Retiled(pub Cell);

#[derive(Resource)]
pub(crate) struct Board {
    pub tilemap: Entity,
    level: Arc<Level>,
    legend: Legend,
    pieces: BTreeMap<Cell, Piece>,
    /// Pieces that were smashed, drowned or buried, and so never return to the stock.
    wrecked: Vec<PieceKind>,
    covers: BTreeMap<Cell, Look>,
    shut_gates: BTreeSet<Cell>,
}

impl Board {
    fn new(tilemap: Entity, level: &Arc<Level>) -> Self {
        Self {
            tilemap,
            level: Arc::clone(level),
            legend: level.legend(),
            pieces: BTreeMap::new(),
            wrecked: Vec::new(),
            covers: BTreeMap::new(),
            shut_gates: level.gates.iter().filter(|gate| !gate.open).map(|gate| gate.at).collect(),
        }
    }

    /// The tile as the level's map has it.
    pub fn natural(&self, cell: Cell) -> Tile {
        self.legend.tile(self.level.map.get(cell))
    }

    pub fn tile(&self, cell: Cell) -> Tile {
        self.tile_with(cell, self.piece(cell))
    }

    /// What the tile would be with this piece on it, or with none.
    pub fn tile_with(&self, cell: Cell, piece: Option<Piece>) -> Tile {
        let natural = self.natural(cell);
        match (self.covers.get(&cell), piece) {
            (Some(&look), _) => Tile::solid(look),
            (_, Some(Piece::Barricade)) => Tile::solid(natural.look),
            (_, Some(Piece::Road)) => self.legend.road(),
            (_, Some(Piece::Sign(arrow))) => Tile { ground: natural.ground.one_way(arrow), look: Look::OneWay },
            _ if self.shut_gates.contains(&cell) => Tile { ground: Ground::WALL, ..natural },
            _ => natural,
        }
    }

    pub fn piece(&self, cell: Cell) -> Option<Piece> {
        self.pieces.get(&cell).copied()
    }

    pub fn pieces(&self) -> impl Iterator<Item = (Cell, Piece)> {
        self.pieces.iter().map(|(&cell, &piece)| (cell, piece))
    }

    /// How many the player has left, or `None` if there is no limit.
    pub fn in_stock(&self, kind: PieceKind) -> Option<u32> {
        let given = kind.given_in(&self.level)?;
        let gone = self.pieces.values().map(|piece| piece.kind()).chain(self.wrecked.iter().copied());
        Some(given.saturating_sub(gone.filter(|&other| other == kind).count() as u32))
    }

    /// Whether nothing tall stands between two points within `range` of each other.
    pub fn in_view(&self, eye: Vec2, target: Vec2, range: f64) -> bool {
        f64::from(eye.distance(target)) <= range
            && pieces(eye, target).all(|(cell, _)| !self.tile(cell).look.blocks_sight())
    }

    pub(super) fn set_piece(&mut self, commands: &mut Commands, cell: Cell, piece: Option<Piece>) {
        match piece {
            Some(piece) => self.pieces.insert(cell, piece),
            None => self.pieces.remove(&cell),
        };
        self.publish(commands, cell);
    }

    pub(super) fn wreck_piece(&mut self, commands: &mut Commands, cell: Cell) {
        self.wrecked.extend(self.piece(cell).map(Piece::kind));
        self.set_piece(commands, cell, None);
    }

    pub(super) fn cover(&mut self, commands: &mut Commands, cell: Cell, look: Look) {
        self.covers.insert(cell, look);
        self.wreck_piece(commands, cell);
    }

    pub(super) fn uncover(&mut self, commands: &mut Commands, cell: Cell) {
        if self.covers.remove(&cell).is_some() {
            self.publish(commands, cell);
        }
    }

    pub(super) fn set_gate(&mut self, commands: &mut Commands, cell: Cell, open: bool) {
        if open {
            self.shut_gates.remove(&cell);
        } else {
            self.shut_gates.insert(cell);
        }
        self.publish(commands, cell);
    }

    fn publish(&self, commands: &mut Commands, cell: Cell) {
        let (tilemap, ground) = (self.tilemap, self.tile(cell).ground);
        commands.queue(move |world: &mut World| write_tile(world, tilemap, cell, ground));
        commands.trigger(Retiled(cell));
    }
}

fn write_tile(world: &mut World, tilemap: Entity, cell: Cell, ground: Ground) {
    let tile = world.get::<TileStorage>(tilemap).and_then(|storage| storage.checked_get(&tile_pos(cell, storage.size)));
    if let Some(tile) = tile
        && world.get(tile) != Some(&TileGround(ground))
    {
        world.entity_mut(tile).insert(TileGround(ground));
    }
}

/// Makes the tilemap match the level. One of the right size is reused, which keeps restarts quick.
pub(super) fn lay(world: &mut World, level: &Arc<Level>) {
    let size = TilemapSize::new(level.map.width(), level.map.height());
    let old = world.get_resource::<Board>().map(|board| board.tilemap);
    if old.is_some_and(|old| world.get::<TilemapSize>(old) == Some(&size)) {
        repaint(world, level);
    } else {
        if let Some(old) = old {
            let tiles = world.get_mut::<TileStorage>(old).map(|mut storage| storage.drain().collect::<Vec<_>>());
            for entity in [old].into_iter().chain(tiles.unwrap_or_default()) {
                world.despawn(entity);
            }
            world.flush();
        }
        let board = Board::new(world.spawn(size).id(), level);
        let tiles = level.map.cells().map(|cell| {
            let bundle =
                TileBundle { position: tile_pos(cell, size), tilemap_id: TilemapId(board.tilemap), ..default() };
            (bundle, TileGround(board.tile(cell).ground))
        });
        let mut storage = TileStorage::empty(size);
        for (tile, cell) in world.spawn_batch(tiles).zip(level.map.cells()) {
            storage.set(&tile_pos(cell, size), tile);
        }
        world.entity_mut(board.tilemap).insert(storage);
        world.insert_resource(board);
    }
    let tilemap = world.resource::<Board>().tilemap;
    world.entity_mut(tilemap).insert(NavTilemap::new(level.movement, level.portals.iter().copied()));
}

/// Swaps in a bare board for a level of the same size, and rewrites only the tiles that differ.
pub(crate) fn repaint(world: &mut World, level: &Arc<Level>) {
    let old = world.resource::<Board>();
    let new = Board::new(old.tilemap, level);
    let has_same_terrain = old.level.terrain == level.terrain;
    let redrawn = level.map.cells().filter(|&cell| !has_same_terrain || old.level.map.get(cell) != level.map.get(cell));
    let overlaid = old.pieces.keys().chain(old.covers.keys()).chain(&old.shut_gates).chain(&new.shut_gates).copied();
    for cell in redrawn.chain(overlaid).collect::<Vec<_>>() {
        new.publish(&mut world.commands(), cell);
    }
    world.insert_resource(new);
    world.flush();
}
