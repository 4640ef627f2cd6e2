//! What a map's tilesets say about each tile that it uses.

use std::{
    collections::{BTreeMap, HashMap},
    path::{Path, PathBuf},
    rc::Rc,
};

use glam::UVec2;

use super::{
    ID_BITS,
    figure::Figure,
    grid::Grid,
    model::{Tile, Tileset},
    parse,
    picture::Picture,
    project::Usage,
    properties::{Holder, Resolver},
    xml,
};
use crate::level::{
    Document, Message,
    import::{
        Layers, Matcher, TileImage,
        files::{Allowance, Linked, beside},
        layers::PartId,
        marking::{Marking, is_walkable},
    },
};

const MOST_TILESETS: usize = 10_000;
/// The most tiles whose pictures are noted, and the longest name of a picture's file.
const MOST_IMAGES: usize = 10_000;
const LONGEST_NAME: usize = 1000;

pub(super) struct Tilesets {
    grid: Grid,
    by_first_id: BTreeMap<u32, Rc<Tileset>>,
    first_ids: HashMap<PathBuf, u32>,
    /// By first id: the file that the tileset is written in.
    files: HashMap<u32, PathBuf>,
}

/// Sorts the tiles by id, gives each the properties that an older file keeps apart, and keeps only real shapes.
fn indexed(mut tileset: Tileset) -> Tileset {
    let mut tiles: BTreeMap<_, _> = tileset.tiles.0.into_iter().map(|tile| (tile.id, tile)).collect();
    for (id, properties) in std::mem::take(&mut tileset.tileproperties) {
        tiles.entry(id).or_insert_with(|| Tile { id, ..Tile::default() }).properties = properties;
    }
    // A point marks a place such as a lamp's flame, and stops nobody.
    for shapes in tiles.values_mut().filter_map(|tile| tile.objectgroup.as_mut()) {
        let all = std::mem::take(&mut shapes.objects).into_iter();
        shapes.objects =
            all.filter(|shape| shape.template.is_some() || !Figure::of(shape, shape).is_marker()).collect();
    }
    tileset.tiles.0 = tiles.into_values().collect();
    tileset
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
        let mut tilesets =
            Self { grid, by_first_id: BTreeMap::new(), first_ids: HashMap::new(), files: HashMap::new() };
        let mut files = Linked::new(|file, allowance| parse(file, allowance, xml::tileset).map(indexed));
        let mut unread = None;
        for tileset in listed {
            let first_id = tileset.firstgid;
            let path = tileset.source.as_ref().map(|name| beside(&map.name, name));
            tilesets.files.insert(first_id, path.clone().unwrap_or_else(|| PathBuf::from(&map.name)));
            let is_new = path.as_ref().is_none_or(|path| tilesets.first_ids.insert(path.clone(), first_id).is_none());
            let read = path.map_or_else(|| Ok(Rc::new(indexed(tileset))), |path| files.get(path, allowance));
            let tileset = read.inspect_err(|cause| _ = unread.get_or_insert_with(|| cause.clone())).unwrap_or_default();
            // A rule may name what a tileset has, even if this map does not use that tile.
            if is_new {
                for tile in &tileset.tiles.0 {
                    describe(tile, Layers::NOTHING, false, resolver, layers)?;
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
        let id = id & ID_BITS;
        let (first_id, tileset) = self.by_first_id.range(..=id).next_back()?;
        let index = tileset.tiles.0.binary_search_by_key(&(id - first_id), |tile| tile.id);
        Some((tileset, index.ok().map(|index| &tileset.tiles.0[index])))
    }

    /// What the tileset says of this tile, if anything.
    pub fn described(&self, id: u32) -> Option<&Tile> {
        self.find(id)?.1
    }

    pub fn picture(&self, id: u32) -> Picture {
        let unknown = Tileset::default();
        let (tileset, tile) = self.find(id).unwrap_or((&unknown, None));
        Picture::new(id, tileset, tile, self.grid)
    }

    fn image(&self, id: u32) -> Option<TileImage> {
        let ((&first_id, _), (tileset, tile)) = (self.by_first_id.range(..=id).next_back()?, self.find(id)?);
        let file = |name: &str| (name.len() < LONGEST_NAME).then(|| beside(&self.files[&first_id], name));
        let pixels = |x: f64, y: f64| UVec2::new(x as u32, y as u32);
        Some(match tile.and_then(|tile| Some((tile, tile.image.as_ref()?))) {
            Some((tile, name)) => {
                let size = tile.width.zip(tile.height).map(|(width, height)| pixels(width, height));
                TileImage { file: file(name)?, size, origin: pixels(tile.x, tile.y), spacing: 0, index: 0 }
            }
            None => TileImage {
                file: file(tileset.image.as_ref()?)?,
                size: Some(pixels(tileset.tilewidth, tileset.tileheight)),
                origin: pixels(tileset.margin, tileset.margin),
                spacing: tileset.spacing as u32,
                index: id - first_id,
            },
        })
    }

    /// Labels a part with all that a tile is, apart from its properties, which an object may override.
    pub fn label(
        &self,
        picture: &Picture,
        part: PartId,
        resolver: &mut Resolver,
        layers: &mut Layers,
    ) -> Result<(), Message> {
        let id = picture.id & ID_BITS;
        layers.label(part, Matcher::tile(id), Marking::Silent)?;
        if layers.images.len() < MOST_IMAGES && !layers.images.contains_key(&id) {
            layers.images.extend(self.image(id).map(|image| (id, image)));
        }
        self.described(picture.id).map_or(Ok(()), |tile| describe(tile, part, picture.is_large(), resolver, layers))
    }
}

fn describe(
    tile: &Tile,
    part: PartId,
    is_large: bool,
    resolver: &mut Resolver,
    layers: &mut Layers,
) -> Result<(), Message> {
    layers.name(part, Matcher::Class, &tile.class)?;
    layers.parts[part].denies_wall |= part != Layers::NOTHING && is_walkable(&tile.class);
    if !tile.shapes().is_empty() {
        // A large tree may be solid only at its trunk, so its footprint is drawn apart from the picture.
        layers.parts[part].outgrows_shapes = is_large;
        layers.label(part, Matcher::Shape, if is_large { Marking::Unclear } else { Marking::Wall })?;
        layers.label(if is_large { Layers::NOTHING } else { part }, Matcher::Footprint, Marking::Silent)?;
    }
    for shape in tile.shapes() {
        layers.spend_cells(1 + shape.class().len())?;
        let holder = Holder { class: shape.class(), usages: &[Usage::Object], properties: &[&shape.properties.0] };
        resolver.add(&holder, part, layers)?;
    }
    Ok(())
}
