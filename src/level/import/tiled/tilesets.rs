//! What a map's tilesets say about each tile that it uses.

use std::{
    collections::{BTreeMap, HashMap},
    path::{Path, PathBuf},
    rc::Rc,
};

use glam::DVec2;

use super::{
    Grid,
    model::{Object, Tile, Tileset},
    parse,
    project::Usage,
    properties::{Holder, Resolver},
    xml,
};
use crate::level::{
    Document, Message,
    import::{
        Layers, Matcher,
        files::{Allowance, Linked, beside},
        layers::PartId,
        marking::{Marking, is_walkable},
    },
};

const MOST_TILESETS: usize = 10_000;

/// A tile that the map uses.
#[derive(Clone, Copy)]
pub(super) struct UsedTile {
    /// In pixels, as drawn on a tile layer.
    pub size: DVec2,
    pub offset: DVec2,
    /// The point of a tile object that its position names, from (0, 0) at the top left to (1, 1).
    pub anchor: DVec2,
}

pub(super) struct Tilesets {
    grid: Grid,
    by_first_id: BTreeMap<u32, Rc<Tileset>>,
    first_ids: HashMap<PathBuf, u32>,
}

/// Sorts the tiles by id, and gives each the properties that an older file keeps apart.
fn indexed(mut tileset: Tileset) -> Tileset {
    let mut tiles: BTreeMap<_, _> = tileset.tiles.0.into_iter().map(|tile| (tile.id, tile)).collect();
    for (id, properties) in std::mem::take(&mut tileset.tileproperties) {
        tiles.entry(id).or_insert_with(|| Tile { id, ..Tile::default() }).properties = properties;
    }
    tileset.tiles.0 = tiles.into_values().collect();
    tileset
}

/// Without points, which mark places such as a lamp's flame and stop nobody.
fn shapes(tile: &Tile) -> impl Iterator<Item = &Object> {
    let has_extent = |shape: &&Object| {
        [shape.width, shape.height].into_iter().flatten().any(|side| side != 0.0)
            || shape.polygon.is_some()
            || shape.polyline.is_some()
            || shape.template.is_some()
    };
    tile.objectgroup.iter().flat_map(|shapes| shapes.objects.iter()).filter(has_extent)
}

impl Tilesets {
    pub fn open(
        listed: Box<[Tileset]>,
        map: &Document,
        grid: Grid,
        allowance: &mut Allowance,
        resolver: &mut Resolver,
        layers: &mut Layers,
    ) -> Result<Self, Message> {
        if listed.len() > MOST_TILESETS {
            return Err(Message::error(format!("the map has more than the limit of {MOST_TILESETS} tilesets")));
        }
        let mut tilesets = Self { grid, by_first_id: BTreeMap::new(), first_ids: HashMap::new() };
        let mut files = Linked::new(|file, allowance| parse(file, allowance, xml::tileset).map(indexed));
        let mut unread = None;
        for tileset in listed {
            let first_id = tileset.firstgid;
            let path = tileset.source.as_ref().map(|name| beside(&map.name, name));
            let is_new = path.as_ref().is_none_or(|path| tilesets.first_ids.insert(path.clone(), first_id).is_none());
            let read = path.map_or_else(|| Ok(Rc::new(indexed(tileset))), |path| files.get(path, allowance));
            let tileset = read.inspect_err(|cause| _ = unread.get_or_insert_with(|| cause.clone())).unwrap_or_default();
            // A rule may name what a tileset has, even if this map does not use that tile.
            if is_new {
                for tile in &tileset.tiles.0 {
                    describe(tile, Layers::NOTHING, Marking::Silent, resolver, layers)?;
                    resolver.add(
                        &Holder { class: "", usages: &[Usage::Tile], properties: &[&tile.properties.0] },
                        Layers::NOTHING,
                        layers,
                    )?;
                }
            }
            tilesets.by_first_id.insert(first_id, tileset);
        }
        layers.doubts.extend(unread.map(|cause| format!("left out a tileset's shapes and properties: {cause}")));
        Ok(tilesets)
    }

    /// The map's first id for the tileset in this file.
    pub fn first_id(&self, path: &Path) -> Option<u32> {
        self.first_ids.get(path).copied()
    }

    fn find(&self, id: u32) -> Option<(&Tileset, Option<&Tile>)> {
        let (first_id, tileset) = self.by_first_id.range(..=id).next_back()?;
        let index = tileset.tiles.0.binary_search_by_key(&(id - first_id), |tile| tile.id);
        Some((tileset, index.ok().map(|index| &tileset.tiles.0[index])))
    }

    /// What the tileset says of this tile, if anything.
    pub fn described(&self, id: u32) -> Option<&Tile> {
        self.find(id)?.1
    }

    pub fn tile(&self, id: u32) -> UsedTile {
        let mut used = UsedTile { size: self.grid.cell, offset: DVec2::ZERO, anchor: DVec2::Y };
        if let Some((tileset, tile)) = self.find(id) {
            let size = DVec2::new(
                tile.and_then(|tile| tile.width.or(tile.imagewidth)).unwrap_or(tileset.tilewidth),
                tile.and_then(|tile| tile.height.or(tile.imageheight)).unwrap_or(tileset.tileheight),
            );
            if size.min_element() > 0.0 && &*tileset.tilerendersize != "grid" {
                used.size = size;
            }
            (used.offset, used.anchor) = (tileset.tileoffset.vector(), anchor(&tileset.objectalignment));
        }
        used
    }

    /// Labels a part with all that a tile is, apart from its properties, which an object may override.
    pub fn label(&self, id: u32, part: PartId, resolver: &mut Resolver, layers: &mut Layers) -> Result<(), Message> {
        layers.label(part, Matcher::tile(id), Marking::Silent)?;
        let Some(tile) = self.described(id) else { return Ok(()) };
        let is_plain = self.grid.is_isometric || is_filled(tile, self.tile(id).size, self.grid.cell, layers)?;
        describe(tile, part, if is_plain { Marking::Wall } else { Marking::Unclear }, resolver, layers)
    }
}

fn describe(
    tile: &Tile,
    part: PartId,
    shape_marking: Marking,
    resolver: &mut Resolver,
    layers: &mut Layers,
) -> Result<(), Message> {
    layers.name(part, Matcher::Class, &tile.class)?;
    layers.parts[part].denies_wall |= part != Layers::NOTHING && is_walkable(&tile.class);
    for shape in shapes(tile) {
        layers.label(part, Matcher::Shape, shape_marking)?;
        let holder = Holder { class: shape.class(), usages: &[Usage::Object], properties: &[&shape.properties.0] };
        resolver.add(&holder, part, layers)?;
    }
    Ok(())
}

/// Whether a tile's shapes reach all of its cells. A large tree may be solid only at its trunk.
fn is_filled(tile: &Tile, size: DVec2, cell: DVec2, layers: &mut Layers) -> Result<bool, Message> {
    let (mut low, mut high) = (DVec2::INFINITY, DVec2::NEG_INFINITY);
    for shape in shapes(tile) {
        let far = DVec2::new(shape.width.unwrap_or_default(), shape.height.unwrap_or_default());
        let points = shape.polygon.as_deref().or(shape.polyline.as_deref()).unwrap_or_default();
        layers.spend_cells(1 + points.len())?;
        for point in points.iter().map(|point| point.vector()).chain([DVec2::ZERO, far]) {
            let point = point + DVec2::new(shape.x, shape.y);
            (low, high) = (low.min(point), high.max(point));
        }
    }
    let reaches_both_ends = low.cmple(cell / 2.0) & high.cmpge(size - cell / 2.0);
    Ok((size.cmplt(cell * 1.5) | reaches_both_ends).all())
}

fn anchor(alignment: &str) -> DVec2 {
    let along = |start, end| {
        if alignment.contains(start) {
            0.0
        } else if alignment.contains(end) {
            1.0
        } else {
            0.5
        }
    };
    match alignment {
        "" | "unspecified" => DVec2::Y,
        _ => DVec2::new(along("left", "right"), along("top", "bottom")),
    }
}
