//! Layers that may hold the real walls, whatever is marked: one door named "wall" says nothing about the rest.

use std::collections::BTreeMap;

use super::{
    Layers, Matcher,
    layers::PartId,
    marking::{Marking, is_walkable},
};
use crate::level::Message;

/// Walls of this many cells or fewer could be a single door or sign.
const FEW_CELLS: usize = 4;
/// Walls are also few if they are under one cell in this many.
const FEW_SHARE: usize = 50;
/// A whole layer of walls is doubted only if it covers under one cell in this many.
const TINY_SHARE: usize = 100;

/// What one layer covers, leaving out the objects that have a name or a class to say what they are.
#[derive(Default)]
struct Contents {
    cells: usize,
    /// Cells that are neither walls nor said to be open.
    unexplained: usize,
    has_walls: bool,
    first_tile: Option<PartId>,
    has_several_tiles: bool,
}

impl Layers {
    /// Marks as unclear each layer that gives cause to doubt the plain walls.
    pub(super) fn with_suspects(mut self) -> Result<Self, Message> {
        let (walls, area) = (self.marked().walls, self.area());
        let count = walls.iter().filter(|&&is_wall| is_wall).count();
        let is_wall = self.inherited(|label| label.1 == Marking::Wall);
        let is_wall_value = self.inherited(|label| matches!(label, (Matcher::Value(_), Marking::Wall)));
        let is_named_walkable = self.inherited(|label| matches!(&label.0, Matcher::Layer(name) if is_walkable(name)));
        let (mut contents, mut has_wall_layer) = (BTreeMap::<PartId, Contents>::new(), false);
        for span in &self.spans {
            let [owner, tile] = span.parts();
            let is_object = self.parts[owner].is_object;
            let layer = if is_object { self.parts[owner].parent } else { owner };
            has_wall_layer |= is_wall[layer] || is_wall_value[tile];
            let is_named_object = is_object && !self.parts[owner].labels.is_empty();
            if layer == Self::NOTHING || is_named_object {
                continue;
            }
            let (held, cells) = (contents.entry(layer).or_default(), &walls[self.cells(span)]);
            held.cells += cells.len();
            if !self.parts[owner].denies_wall && !self.parts[tile].denies_wall {
                held.unexplained += cells.iter().filter(|&&is_wall| !is_wall).count();
            }
            held.has_walls |= is_wall[owner] || is_wall[tile] || self.parts[tile].outgrows_shapes;
            held.has_several_tiles |= *held.first_tile.get_or_insert(tile) != tile;
        }
        let are_few = count <= FEW_CELLS || count * FEW_SHARE < area;
        for (layer, held) in contents {
            let is_full = held.cells >= area;
            // One tile in every cell draws no outline of anything.
            let is_backdrop = is_full && !held.has_several_tiles && held.first_tile != Some(Self::NOTHING);
            let is_suspect = if held.has_walls {
                // In a mask with a tile in every cell, one of the tiles must stand for open ground.
                is_wall[layer] && is_full && held.has_several_tiles && count == area
            } else if is_backdrop || held.unexplained == 0 {
                false
            } else if is_named_walkable[layer] {
                // Some games paint such a layer where one can walk, and others where one cannot.
                !has_wall_layer || are_few
            } else {
                let are_unconvincing = if has_wall_layer { count * TINY_SHARE < area } else { are_few };
                are_unconvincing && (1..held.unexplained).contains(&count) && !self.parts[layer].is_named_open
            };
            if is_suspect {
                let mut own = self.parts[layer].labels.iter().map(|&label| &self.labels[label].0);
                let name = own.find(|name| matches!(name, Matcher::Layer(_)));
                self.label(layer, name.cloned().unwrap_or(Matcher::Layer(String::new())), Marking::Unclear)?;
            }
        }
        Ok(self)
    }
}
