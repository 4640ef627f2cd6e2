//! Tiled's maps, in the shape of its JSON form. [`super::tmx`] reads the XML form into the same.

use std::{collections::BTreeMap, io::Read, sync::Arc};

use base64::Engine;
use serde::Deserialize;

use super::{EMPTY, Layer, Layers, MOST_TILES, TileInfo, beside, json, tmx, too_large};
use crate::level::{Document, Message};

/// The bits above these flip and turn a tile.
pub(super) const ID_BITS: u32 = 0x0fff_ffff;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Map {
    pub orientation: String,
    pub width: u32,
    pub height: u32,
    pub infinite: bool,
    pub layers: Vec<Node>,
    pub tilesets: Vec<Tileset>,
}

/// A layer, a group of layers, or a chunk of a layer.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Node {
    #[serde(rename = "type")]
    pub sort: String,
    pub name: String,
    pub properties: Vec<Property>,
    pub x: i32,
    pub y: i32,
    pub width: u32,
    pub height: u32,
    pub compression: String,
    pub data: Option<Data>,
    pub chunks: Vec<Node>,
    pub layers: Vec<Node>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a list of tile ids, or Base64")]
pub(super) enum Data {
    Ids(Vec<u32>),
    Base64(String),
}

#[derive(Deserialize)]
pub(super) struct Property {
    pub name: String,
    #[serde(default)]
    pub value: serde_json::Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Tileset {
    pub firstgid: u32,
    pub source: Option<String>,
    pub tiles: Vec<Tile>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Tile {
    pub id: u32,
    #[serde(rename = "type", alias = "class")]
    pub class: String,
    pub properties: Vec<Property>,
    pub objectgroup: Shapes,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Shapes {
    pub objects: Vec<serde::de::IgnoredAny>,
}

fn true_ones(properties: &[Property]) -> Vec<String> {
    let is_true = |value: &serde_json::Value| {
        *value == true
            || *value == 1
            || value.as_str().is_some_and(|text| text == "1" || text.eq_ignore_ascii_case("true"))
    };
    properties.iter().filter(|property| is_true(&property.value)).map(|property| property.name.clone()).collect()
}

/// A layer's tiles, each with its column and row.
type Painted = (Layer, Vec<([i32; 2], u32)>);

pub(super) fn layers(map: Map, document: &Document) -> Result<Layers, Message> {
    if matches!(map.orientation.as_str(), "hexagonal" | "staggered") {
        return Err(Message::error(format!("this map is {}", map.orientation))
            .hint("only orthogonal and isometric maps have a square grid"));
    }
    if !map.infinite {
        Layers::new(map.width.into(), map.height.into(), 1)?;
    }
    let (mut reader, mut notes) = (Reader { painted: Vec::new(), objects: Vec::new(), room: MOST_TILES }, Vec::new());
    let root = Layer { about: Arc::new(about_tiles(map.tilesets, document, &mut notes)), ..Layer::default() };
    map.layers.into_iter().try_for_each(|node| reader.node(node, &root))?;
    if !reader.objects.is_empty() {
        notes.push(format!("left out the object layers {:?}", reader.objects));
    }

    // An infinite map is as large as what is painted, whatever its header says.
    let places = reader.painted.iter().flat_map(|layer| &layer.1).map(|tile| tile.0.map(i64::from));
    let (low, high) = if map.infinite {
        let bounds = places.map(|at| (at, at)).reduce(|(low, high), (at, _)| {
            ([0, 1].map(|axis| low[axis].min(at[axis])), [0, 1].map(|axis| high[axis].max(at[axis])))
        });
        bounds.ok_or_else(|| Message::error("nothing is painted on this map"))?
    } else {
        ([0; 2], [map.width, map.height].map(|side| i64::from(side) - 1))
    };
    let mut layers = Layers { notes, ..Layers::new(high[0] - low[0] + 1, high[1] - low[1] + 1, reader.painted.len())? };
    for (mut layer, tiles) in reader.painted {
        layer.tiles = vec![EMPTY; layers.width * layers.height];
        for (at, tile) in tiles {
            let [x, y] = [0, 1].map(|axis| (i64::from(at[axis]) - low[axis]) as usize);
            if x < layers.width && y < layers.height {
                layer.tiles[y * layers.width + x] = tile;
            }
        }
        layers.stack.push(layer);
    }
    Ok(layers)
}

fn about_tiles(tilesets: Vec<Tileset>, document: &Document, notes: &mut Vec<String>) -> BTreeMap<u32, TileInfo> {
    let mut about = BTreeMap::new();
    for Tileset { firstgid, source, mut tiles } in tilesets {
        let parse = |file: &Document| {
            if file.text.trim_start().starts_with('{') { json(&file.text) } else { tmx::tileset(&file.text) }
        };
        match source.map(|name| beside(document, &name, parse)) {
            Some(Ok(external)) => tiles = external.tiles,
            Some(Err(cause)) => notes.push(format!("left out a tileset's shapes and properties: {cause}")),
            None => {}
        }
        about.extend(tiles.into_iter().map(|tile| {
            let info = TileInfo {
                properties: true_ones(&tile.properties),
                has_shape: !tile.objectgroup.objects.is_empty(),
                name: tile.class,
            };
            (firstgid.saturating_add(tile.id), info)
        }));
    }
    about
}

struct Reader {
    painted: Vec<Painted>,
    objects: Vec<String>,
    /// The tiles that may still be unpacked.
    room: usize,
}

impl Reader {
    fn node(&mut self, mut node: Node, group: &Layer) -> Result<(), Message> {
        let names = [&group.names[..], &[node.name.clone()]].concat();
        let layer = Layer {
            names,
            properties: [group.properties.clone(), true_ones(&node.properties)].concat(),
            about: Arc::clone(&group.about),
            ..Layer::default()
        };
        match node.sort.as_str() {
            "group" => return node.layers.into_iter().try_for_each(|child| self.node(child, &layer)),
            "objectgroup" => self.objects.push(node.name),
            "imagelayer" => {}
            _ => {
                let (mut tiles, chunks) = (Vec::new(), std::mem::take(&mut node.chunks));
                for part in chunks.iter().chain([&node]) {
                    let ids = self.unpack(part, &node.compression).map_err(|cause| Message {
                        text: format!("in the layer {:.60}, {}", node.name, cause.text),
                        ..cause
                    })?;
                    let place = |index: u32| {
                        [
                            part.x.saturating_add_unsigned(index % part.width),
                            part.y.saturating_add_unsigned(index / part.width),
                        ]
                    };
                    tiles.extend(
                        (0..)
                            .zip(ids)
                            .filter(|(_, id)| id & ID_BITS != 0)
                            .map(|(index, id)| (place(index), id & ID_BITS)),
                    );
                }
                self.painted.push((layer, tiles));
            }
        }
        Ok(())
    }

    fn unpack(&mut self, part: &Node, compression: &str) -> Result<Vec<u32>, Message> {
        let Some(data) = &part.data else { return Ok(Vec::new()) };
        let count = u64::from(part.width) * u64::from(part.height);
        self.room = (self.room as u64).checked_sub(count).ok_or_else(too_large)? as usize;
        let ids = match data {
            Data::Ids(ids) => ids.clone(),
            Data::Base64(text) => {
                let bytes = inflate(text, compression, 4 * count + 4)
                    .map_err(|cause| Message::error(format!("the tiles cannot be unpacked: {cause}")))?;
                bytes.as_chunks().0.iter().map(|&id| u32::from_le_bytes(id)).collect()
            }
        };
        if ids.len() as u64 != count {
            let fault = if ids.len() as u64 > count { "more" } else { "fewer" };
            return Err(Message::error(format!("there are {fault} tiles than its {} x {}", part.width, part.height)));
        }
        Ok(ids)
    }
}

/// No more than `limit` bytes.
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
