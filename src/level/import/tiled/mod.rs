//! Tiled's maps. The `tiled` crate is not used: it reads no JSON, and unpacks a layer with no limit on its size.

mod figure;
mod grid;
mod model;
mod objects;
mod picture;
mod project;
mod properties;
mod tilesets;
mod xml;

use std::{borrow::Cow, collections::HashMap, io::Read, path::Path};

use base64::Engine;
use glam::{DAffine2, DVec2};

use self::{
    grid::Grid,
    model::{Data, Layer, Map, Template},
    picture::Picture,
    project::{Project, Usage},
    properties::{Holder, Resolver},
    tilesets::Tilesets,
};
use super::{
    Layers, Matcher,
    files::{Allowance, Linked},
    layers::{PartId, stretches},
};
use crate::level::{Document, Message};

/// The bits of a tile id. The bits above these flip and turn the tile.
pub(super) const ID_BITS: u32 = 0x0fff_ffff;
/// The most layers, objects, points, properties and described tiles, in the map and the files that it names.
const MOST_ELEMENTS: usize = 1_000_000;
const MOST_LAYERS: usize = 50_000;
/// The most tiles in all layers together: 64 MiB, at 4 bytes each.
const MOST_TILES: u64 = 16 << 20;

fn parse<T: serde::de::DeserializeOwned>(
    file: &Document,
    allowance: &mut Allowance,
    from_xml: fn(&str, &mut Allowance) -> Result<T, Message>,
) -> Result<T, Message> {
    if file.text.trim_start().starts_with('<') { from_xml(&file.text, allowance) } else { allowance.json(&file.text) }
}

pub(super) fn read(document: &Document) -> Result<Layers, Message> {
    let mut allowance = Allowance::new(MOST_ELEMENTS);
    let mut map: Map = parse(document, &mut allowance, xml::map)?;
    if matches!(map.orientation.as_str(), "hexagonal" | "staggered") {
        return Err(Message::error(format!("this map is {}", map.orientation))
            .hint("only orthogonal and isometric maps have a square grid"));
    }
    let mut layers =
        if map.infinite { Layers::unbounded() } else { Layers::sized(map.width.into(), map.height.into())? };
    let grid = Grid::new(&map.orientation, map.tilewidth, map.tileheight);
    let mut resolver = Resolver::new(Project::of(Path::new(&document.name), &mut allowance), &mut layers)?;
    let listed = std::mem::take(&mut map.tilesets);
    let tilesets = Tilesets::open(listed, document, grid, &mut allowance, &mut resolver, &mut layers)?;
    let templates = Linked::new(|file, allowance| parse(file, allowance, xml::template));
    let mut reader = Reader {
        document,
        layers,
        grid,
        tilesets,
        templates,
        resolver,
        tile_parts: HashMap::new(),
        shared_parts: HashMap::new(),
        footprints: [None; 2],
        allowance,
        tiles_left: MOST_TILES,
    };

    let mut placed = Vec::new();
    reader.flatten(&map.layers, Layers::NOTHING, DVec2::ZERO, &mut placed)?;
    for layer in &placed {
        let in_layer =
            |cause: Message| Message::error(format!("in the layer {:.60}, {}", layer.layer.name, cause.text));
        reader.draw_tiles(layer).map_err(in_layer)?;
    }
    // An infinite map is as large as its tiles, whatever its header says, or as its objects if it has no tiles.
    let has_tiles = !reader.layers.spans.is_empty();
    if map.infinite && has_tiles {
        reader.layers.fit()?;
    }
    reader.draw_objects(&placed)?;
    if map.infinite && !has_tiles {
        reader.layers.fit()?;
    }
    reader.resolver.doubt_undefined(&mut reader.layers);
    Ok(reader.layers)
}

/// A layer, with its own offset and those of its groups added up, in cells.
struct Placed<'a> {
    layer: &'a Layer,
    part: PartId,
    offset: DVec2,
}

struct Reader<'a> {
    document: &'a Document,
    layers: Layers,
    grid: Grid,
    tilesets: Tilesets,
    templates: Linked<Template>,
    resolver: Resolver,
    /// The part for each tile that lies on a tile layer, by its id and whether it is large there.
    tile_parts: HashMap<(u32, bool), PartId>,
    /// The part that holds the tile and the properties of objects that set none of their own.
    shared_parts: HashMap<objects::Origins, PartId>,
    /// The parts for the footprints of large tiles: of those that are not said to be open, and of those that are.
    footprints: [Option<PartId>; 2],
    allowance: Allowance,
    tiles_left: u64,
}

impl Reader<'_> {
    fn flatten<'a>(
        &mut self,
        stack: &'a [Layer],
        group: PartId,
        offset: DVec2,
        placed: &mut Vec<Placed<'a>>,
    ) -> Result<(), Message> {
        for layer in stack {
            if placed.len() == MOST_LAYERS {
                return Err(Message::error(format!("the map has more than the limit of {MOST_LAYERS} layers")));
            }
            let part = self.layers.add_part(group);
            self.layers.name(part, Matcher::Layer, &layer.name)?;
            self.layers.name(part, Matcher::Layer, &layer.class)?;
            let holder = Holder { class: &layer.class, usages: &[Usage::Layer], properties: &[&layer.properties.0] };
            self.resolver.add(&holder, part, &mut self.layers)?;
            let offset = self.grid.pixels_to_cells(offset).transform_point2(DVec2::new(layer.offsetx, layer.offsety));
            placed.push(Placed { layer, part, offset });
            self.flatten(&layer.layers, part, offset, placed)?;
        }
        Ok(())
    }

    fn tile_part(&mut self, picture: &Picture) -> Result<PartId, Message> {
        let key = (picture.id & ID_BITS, picture.is_large());
        if let Some(&known) = self.tile_parts.get(&key) {
            return Ok(known);
        }
        let part = self.layers.add_part(Layers::NOTHING);
        self.tilesets.label(picture, part, &mut self.resolver, &mut self.layers)?;
        if let Some(tile) = self.tilesets.described(picture.id) {
            let holder = Holder { class: &tile.class, usages: &[Usage::Tile], properties: &[&tile.properties.0] };
            self.resolver.add(&holder, part, &mut self.layers)?;
        }
        self.tile_parts.insert(key, part);
        Ok(part)
    }

    fn draw_tiles(&mut self, &Placed { layer, part, offset }: &Placed) -> Result<(), Message> {
        for block in layer.chunks.iter().chain([layer]) {
            let ids = self.unpack(block, layer.compression.as_deref().unwrap_or_default())?;
            let origin = offset + DVec2::new(block.x.into(), block.y.into());
            for (columns, y, id) in stretches(&ids, block.width as usize).filter(|stretch| stretch.2 & ID_BITS != 0) {
                let picture = self.tilesets.picture(id);
                let parts = [part, self.tile_part(&picture)?];
                let (cell, (corner, size)) = (|x: i64| origin + DVec2::new(x as f64, y as f64), picture.extent());
                self.layers.cover_rectangle(
                    cell(columns.start) + corner,
                    cell(columns.end - 1) + corner + size,
                    parts,
                )?;
                if self.layers.parts[parts[1]].outgrows_shapes {
                    // A tile stands on the bottom left corner of its cell.
                    let corner = DAffine2::from_translation(self.grid.bottom_left());
                    for x in columns {
                        self.draw_footprint(&picture, self.grid.pixels_to_cells(cell(x)) * corner, parts)?;
                    }
                }
            }
        }
        Ok(())
    }

    fn unpack<'a>(&mut self, block: &'a Layer, compression: &str) -> Result<Cow<'a, [u32]>, Message> {
        let Some(data) = &block.data else { return Ok(Cow::default()) };
        let count = u64::from(block.width) * u64::from(block.height);
        let too_many = || Message::error("the layers unpack to more than the limit of 64 MiB");
        self.tiles_left = self.tiles_left.checked_sub(count).ok_or_else(too_many)?;
        let ids = match data {
            Data::Ids(ids) => Cow::Borrowed(&**ids),
            Data::Base64(text) => {
                let bytes = inflate(text, compression, 4 * count + 4)
                    .map_err(|cause| Message::error(format!("the tiles cannot be unpacked: {cause}")))?;
                bytes.as_chunks().0.iter().map(|&id| u32::from_le_bytes(id)).collect()
            }
        };
        if ids.len() as u64 != count {
            let fault = if ids.len() as u64 > count { "more" } else { "fewer" };
            return Err(Message::error(format!("there are {fault} tiles than its {} x {}", block.width, block.height)));
        }
        Ok(ids)
    }
}

/// Unpacks no more than `limit` bytes.
fn inflate(base64: &str, compression: &str, limit: u64) -> Result<Vec<u8>, Box<dyn std::error::Error>> {
    let packed = base64::engine::general_purpose::STANDARD.decode(base64.split_whitespace().collect::<String>())?;
    let reader: Box<dyn Read> = match compression {
        "" => Box::new(&packed[..]),
        "zlib" => Box::new(flate2::read::ZlibDecoder::new(&packed[..])),
        "gzip" => Box::new(flate2::read::GzDecoder::new(&packed[..])),
        "zstd" => Box::new(ruzstd::decoding::StreamingDecoder::new(&packed[..])?),
        other => return Err(format!("{other:.20} is not zlib, gzip or zstd").into()),
    };
    let mut bytes = Vec::new();
    reader.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}
