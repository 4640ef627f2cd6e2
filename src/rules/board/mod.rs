//! What lies on each tile: the level's ground, the player's pieces and posts, shut gates, water and rock.
//! Changing any of it rewrites the tile's `TileGround` and `Terrain`, and navigation follows from there.

pub(super) mod events;
pub(super) mod gates;
pub(super) mod piece;
pub(super) mod tilemap;

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use bevy::prelude::*;

use super::{
    Piece, PieceKind,
    units::posts::{POST, Post},
};
use crate::{
    level::{Legend, Level, Look, Tile},
    nav::{Cell, Ground, Portal, Terrain, is_view_clear},
    plugin::{NavMap, Registration},
};

pub(super) fn plugin(app: &mut App) {
    let mut board = Registration::resource::<Board>("board");
    board.put =
        |world, _, boards| boards.into_iter().flatten().for_each(|board| tilemap::swap_board(world, board, Vec::new()));
    app.add_plugins(board);
}

/// Triggered when a tile has changed.
#[derive(Event)]
pub(crate) struct Retiled(pub Cell);

#[derive(Resource, Clone, serde::Serialize)]
pub(crate) struct Board {
    #[serde(skip)]
    pub tilemap: Entity,
    #[serde(skip)]
    pub(super) level: Arc<Level>,
    #[serde(skip)]
    legend: Arc<Legend>,
    #[serde(skip)]
    pub(super) cheapest_cost: f32,
    pieces: BTreeMap<Cell, Piece>,
    posts: BTreeMap<Cell, Post>,
    /// Stones pair off in the order that they are placed, and one that is left over waits for the next.
    pairs: Vec<Vec<Cell>>,
    /// Orders that were given, and pieces that were smashed, drowned or buried. They never return to the stock.
    pub(super) spent: Vec<PieceKind>,
    /// The symbol of the water or rock that covers each cell.
    covers: BTreeMap<Cell, char>,
    shut_gates: BTreeSet<Cell>,
}

impl Board {
    pub(super) fn new(tilemap: Entity, level: &Arc<Level>) -> Self {
        Self {
            tilemap,
            level: Arc::clone(level),
            legend: Arc::new(level.legend()),
            cheapest_cost: level.cheapest_cost() as f32,
            pieces: BTreeMap::new(),
            posts: BTreeMap::new(),
            pairs: Vec::new(),
            spent: Vec::new(),
            covers: BTreeMap::new(),
            shut_gates: level.gates.iter().filter(|gate| !gate.open).map(|gate| gate.at).collect(),
        }
    }

    /// The tile as the level's map has it.
    pub fn natural(&self, cell: Cell) -> Tile {
        self.legend.tile(self.level.map.get(cell))
    }

    pub fn is_stony(&self, cell: Cell) -> bool {
        self.level.map.get(cell).and_then(|symbol| self.level.terrain.get(&symbol)).is_some_and(|terrain| terrain.stony)
    }

    pub fn tile(&self, cell: Cell) -> Tile {
        self.tile_with(cell, self.piece(cell))
    }

    /// What the tile would be with this piece on it, or with none.
    pub fn tile_with(&self, cell: Cell, piece: Option<Piece>) -> Tile {
        let natural = self.natural(cell);
        match (self.covers.get(&cell), piece) {
            (Some('W'), _) => Tile::solid(Look::Water),
            (Some(_), _) => Tile::solid(Look::Boulders),
            (_, Some(Piece::Barricade)) => Tile::solid(natural.look),
            (_, Some(Piece::Road)) => self.legend.road(),
            (_, Some(Piece::Sign(arrow))) => Tile { ground: natural.ground.one_way(arrow), look: Look::OneWay },
            _ if self.shut_gates.contains(&cell) => Tile { ground: Ground::WALL, ..natural },
            _ => natural,
        }
    }

    /// A cell's ground and terrain for navigation, with this piece on it. A barricade or a shut gate stops every kind.
    pub(super) fn footing_with(&self, cell: Cell, piece: Option<Piece>) -> (Ground, Terrain) {
        if self.posts.get(&cell).is_some_and(|post| post.is_manned) && self.tile(cell).ground.is_open() {
            return (Ground::WALL, POST);
        }
        self.footing_without_post(cell, piece)
    }

    pub(super) fn footing_without_post(&self, cell: Cell, piece: Option<Piece>) -> (Ground, Terrain) {
        let symbol = self.covers.get(&cell).copied().or_else(|| match piece {
            Some(Piece::Barricade) => None,
            Some(Piece::Road) => Some('='),
            _ => self.level.map.get(cell).filter(|_| !self.shut_gates.contains(&cell)),
        });
        (self.tile_with(cell, piece).ground, symbol.unwrap_or('#').into())
    }

    pub(super) fn footing(&self, cell: Cell) -> (Ground, Terrain) {
        self.footing_with(cell, self.piece(cell))
    }

    /// The cells that may differ from the level's map.
    pub(super) fn overlaid(&self) -> impl Iterator<Item = Cell> {
        let watched = self.posts.values().flat_map(|post| &post.watched);
        self.pieces.keys().chain(watched).chain(self.covers.keys()).chain(&self.shut_gates).copied()
    }

    pub fn piece(&self, cell: Cell) -> Option<Piece> {
        self.pieces.get(&cell).copied()
    }

    pub fn pieces(&self) -> impl Iterator<Item = (Cell, Piece)> {
        self.pieces.iter().map(|(&cell, &piece)| (cell, piece))
    }

    pub fn posts(&self) -> impl Iterator<Item = (Cell, &Post)> {
        self.posts.iter().map(|(&cell, post)| (cell, post))
    }

    pub(super) fn set_post(&mut self, commands: &mut Commands, cell: Cell, post: Option<Post>) {
        let old = self.posts.remove(&cell);
        let manned = old.iter().chain(&post).filter(|post| post.is_manned);
        let changed: Vec<_> = manned.flat_map(|post| post.watched.clone()).collect();
        self.posts.extend(post.map(|post| (cell, post)));
        for cell in changed {
            self.write(commands, cell);
        }
    }

    /// The unpaired stone, which the next stone placed will pair with.
    pub fn lone_stone(&self) -> Option<Cell> {
        self.pairs.iter().find(|pair| pair.len() == 1).map(|pair| pair[0])
    }

    /// The level's portals, and then those between the player's stones.
    pub fn portals(&self) -> impl Iterator<Item = Portal> {
        let stones = self.pairs.iter().filter_map(|pair| Some(Portal::new(*pair.first()?, *pair.get(1)?).two_way()));
        self.level.portals.iter().copied().chain(stones)
    }

    /// How many pieces of a kind the player has left, or `None` if there is no limit.
    pub fn in_stock(&self, kind: PieceKind) -> Option<u32> {
        let given = kind.given_in(&self.level)?;
        let gone = self.pieces.values().map(|piece| piece.kind()).chain(self.spent.iter().copied());
        Some(given.saturating_sub(gone.filter(|&other| other == kind).count() as u32))
    }

    /// Whether two points are within `range` of each other, with nothing that blocks sight between them.
    pub fn in_view(&self, eye: Vec2, target: Vec2, range: f64) -> bool {
        f64::from(eye.distance(target)) <= range
            && is_view_clear(eye, target, |cell| !self.tile(cell).look.blocks_sight())
    }

    pub(super) fn set_piece(&mut self, commands: &mut Commands, cell: Cell, piece: Option<Piece>) {
        let old = match piece {
            Some(piece) => self.pieces.insert(cell, piece),
            None => self.pieces.remove(&cell),
        };
        self.publish(commands, cell);
        if [old, piece].contains(&Some(Piece::Stone)) {
            self.pair_stones(cell, piece.is_some());
            let (tilemap, portals) = (self.tilemap, self.portals().collect::<Vec<_>>());
            commands.queue(move |world: &mut World| world.resource_mut::<NavMap>().set_portals(tilemap, portals));
        }
    }

    fn pair_stones(&mut self, cell: Cell, is_placed: bool) {
        self.pairs.iter_mut().for_each(|pair| pair.retain(|&stone| stone != cell));
        self.pairs.retain(|pair| !pair.is_empty());
        match self.pairs.iter_mut().find(|pair| pair.len() == 1) {
            _ if !is_placed => {}
            Some(pair) => pair.push(cell),
            None => self.pairs.push(vec![cell]),
        }
    }

    pub(super) fn wreck_piece(&mut self, commands: &mut Commands, cell: Cell) {
        self.spent.extend(self.piece(cell).map(Piece::kind));
        self.set_piece(commands, cell, None);
    }

    /// Lays water (`W`) or boulders (`R`) over a cell.
    pub(super) fn cover(&mut self, commands: &mut Commands, cell: Cell, symbol: char) {
        self.covers.insert(cell, symbol);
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

    pub(super) fn publish(&self, commands: &mut Commands, cell: Cell) {
        self.write(commands, cell);
        commands.trigger(Retiled(cell));
    }

    fn write(&self, commands: &mut Commands, cell: Cell) {
        let (tilemap, footing) = (self.tilemap, self.footing(cell));
        let fear = self.posts_watching(cell).count() as f32 * self.level.tuning.fear as f32;
        commands.queue(move |world: &mut World| tilemap::write_tile(world, tilemap, cell, footing, fear));
    }
}
