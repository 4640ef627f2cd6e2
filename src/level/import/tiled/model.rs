//! The parts of Tiled's files that bear on walls, in the shape of its JSON form.

use std::{collections::BTreeMap, fmt, marker::PhantomData};

use glam::DVec2;
use serde::{
    Deserialize, Deserializer,
    de::{
        Error, IgnoredAny, MapAccess, SeqAccess, Visitor,
        value::{MapAccessDeserializer, SeqAccessDeserializer},
    },
};

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Map {
    pub orientation: String,
    pub width: u32,
    pub height: u32,
    pub tilewidth: u32,
    pub tileheight: u32,
    pub infinite: bool,
    pub layers: Box<[Layer]>,
    pub tilesets: Box<[Tileset]>,
}

/// A layer of tiles or of objects, a group of layers, or a chunk of a layer.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Layer {
    pub name: Box<str>,
    pub class: Box<str>,
    pub properties: List<Property>,
    /// In cells.
    pub x: i32,
    pub y: i32,
    pub width: u32,
    pub height: u32,
    /// In pixels.
    pub offsetx: f64,
    pub offsety: f64,
    pub compression: Option<Box<str>>,
    pub data: Option<Data>,
    pub chunks: Box<[Layer]>,
    pub layers: Box<[Layer]>,
    pub objects: Box<[Object]>,
}

/// An object on an object layer. A field that is `None` comes from the object's template, if it has one.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Object {
    pub name: Option<Box<str>>,
    #[serde(rename = "type")]
    pub sort: Option<Box<str>>,
    /// Tiled 1.9, and no other version, wrote `type` under this name.
    pub class: Option<Box<str>>,
    pub template: Option<Box<str>>,
    pub properties: List<Property>,
    pub x: f64,
    pub y: f64,
    pub width: Option<f64>,
    pub height: Option<f64>,
    /// In degrees, clockwise about `x` and `y`.
    pub rotation: Option<f64>,
    pub gid: Option<u32>,
    pub ellipse: bool,
    pub capsule: bool,
    pub polygon: Option<Box<[Point]>>,
    pub polyline: Option<Box<[Point]>>,
    pub text: Option<IgnoredAny>,
}

impl Object {
    pub fn class(&self) -> &str {
        self.sort.as_deref().filter(|class| !class.is_empty()).or(self.class.as_deref()).unwrap_or_default()
    }
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
pub(super) struct Point {
    pub x: f64,
    pub y: f64,
}

impl Point {
    pub fn vector(self) -> DVec2 {
        DVec2::new(self.x, self.y)
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Template {
    pub tileset: Option<Tileset>,
    pub object: Object,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Tileset {
    pub firstgid: u32,
    pub source: Option<Box<str>>,
    pub tilewidth: f64,
    pub tileheight: f64,
    pub image: Option<Box<str>>,
    pub margin: f64,
    pub spacing: f64,
    pub tileoffset: Point,
    pub objectalignment: Box<str>,
    pub tilerendersize: Box<str>,
    pub fillmode: Box<str>,
    pub grid: TileGrid,
    pub tiles: List<Tile>,
    /// Where Tiled kept tiles' properties before 1.2.
    pub tileproperties: BTreeMap<u32, List<Property>>,
}

/// The grid on which a tileset's collision shapes were drawn.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct TileGrid {
    pub orientation: Box<str>,
    pub width: u32,
    pub height: u32,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Tile {
    pub id: u32,
    #[serde(rename = "type", alias = "class")]
    pub class: Box<str>,
    pub properties: List<Property>,
    pub objectgroup: Option<Shapes>,
    pub image: Option<Box<str>>,
    /// The part of its own image that the tile shows, in a tileset that is a collection of images.
    pub x: f64,
    pub y: f64,
    pub width: Option<f64>,
    pub height: Option<f64>,
    pub imagewidth: Option<f64>,
    pub imageheight: Option<f64>,
}

impl Tile {
    pub fn shapes(&self) -> &[Object] {
        self.objectgroup.as_ref().map_or(&[], |shapes| &shapes.objects)
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Shapes {
    pub objects: Box<[Object]>,
}

#[derive(Deserialize, PartialEq)]
pub(super) struct Property {
    pub name: Box<str>,
    /// The name of a custom class or enum. JSON gives none for the members of a class.
    #[serde(default, alias = "propertyType")]
    pub propertytype: Box<str>,
    #[serde(default)]
    pub value: Value,
}

#[derive(Default, PartialEq)]
pub(super) enum Value {
    /// A truth value, a number or a string, as TMX writes it.
    Text(Box<str>),
    /// The members of a custom class that are set. The rest keep the class's defaults.
    Members(Box<[Property]>),
    /// A list, or nothing.
    #[default]
    Other,
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Forms;

        impl<'de> Visitor<'de> for Forms {
            type Value = Value;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a property's value")
            }

            fn visit_str<E: Error>(self, text: &str) -> Result<Value, E> {
                Ok(Value::Text(text.into()))
            }

            fn visit_bool<E: Error>(self, truth: bool) -> Result<Value, E> {
                self.visit_str(&truth.to_string())
            }

            fn visit_u64<E: Error>(self, number: u64) -> Result<Value, E> {
                self.visit_str(&number.to_string())
            }

            fn visit_i64<E: Error>(self, number: i64) -> Result<Value, E> {
                self.visit_str(&number.to_string())
            }

            fn visit_f64<E: Error>(self, number: f64) -> Result<Value, E> {
                self.visit_str(&number.to_string())
            }

            fn visit_unit<E: Error>(self) -> Result<Value, E> {
                Ok(Value::Other)
            }

            fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Value, A::Error> {
                IgnoredAny.visit_seq(list).map(|_| Value::Other)
            }

            fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Value, A::Error> {
                List::deserialize(MapAccessDeserializer::new(table)).map(|members| Value::Members(members.0))
            }
        }

        deserializer.deserialize_any(Forms)
    }
}

/// An item that Tiled stores in a list, but before version 1.2 stored in a table keyed by name or id.
pub(super) trait Keyed<'de>: Deserialize<'de> {
    type Key: Deserialize<'de>;
    type Value: Deserialize<'de>;

    fn from_pair(key: Self::Key, value: Self::Value) -> Self;
}

impl Keyed<'_> for Property {
    type Key = Box<str>;
    type Value = Value;

    fn from_pair(name: Box<str>, value: Value) -> Self {
        Self { name, propertytype: Box::default(), value }
    }
}

impl Keyed<'_> for Tile {
    type Key = u32;
    type Value = Self;

    fn from_pair(id: u32, tile: Self) -> Self {
        Self { id, ..tile }
    }
}

/// A list, in either of the forms of [`Keyed`].
pub(super) struct List<T>(pub Box<[T]>);

impl<T> Default for List<T> {
    fn default() -> Self {
        Self(Box::default())
    }
}

impl<'de, T: Keyed<'de>> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Forms<T>(PhantomData<T>);

        impl<'de, T: Keyed<'de>> Visitor<'de> for Forms<T> {
            type Value = Box<[T]>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a list or a table")
            }

            fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Self::Value, A::Error> {
                Deserialize::deserialize(SeqAccessDeserializer::new(list))
            }

            fn visit_map<A: MapAccess<'de>>(self, mut table: A) -> Result<Self::Value, A::Error> {
                let pairs = std::iter::from_fn(|| table.next_entry().transpose());
                pairs.map(|pair| pair.map(|(key, value)| T::from_pair(key, value))).collect()
            }
        }

        deserializer.deserialize_any(Forms(PhantomData)).map(Self)
    }
}

pub(super) enum Data {
    Ids(Box<[u32]>),
    Base64(Box<str>),
}

// Written by hand, since serde's `untagged` would buffer 32 bytes for each id.
impl<'de> Deserialize<'de> for Data {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Forms;

        impl<'de> Visitor<'de> for Forms {
            type Value = Data;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a list of tile ids, or Base64")
            }

            fn visit_str<E: Error>(self, text: &str) -> Result<Data, E> {
                Ok(Data::Base64(text.into()))
            }

            fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Data, A::Error> {
                Deserialize::deserialize(SeqAccessDeserializer::new(list)).map(Data::Ids)
            }
        }

        deserializer.deserialize_any(Forms)
    }
}
