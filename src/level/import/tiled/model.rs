//! The parts of Tiled's files that bear on walls, in the shape of its JSON form.

use std::{collections::BTreeMap, fmt, marker::PhantomData};

use glam::DVec2;
use serde::{
    Deserialize, Deserializer,
    de::{Error, MapAccess, SeqAccess, Visitor, value::SeqAccessDeserializer},
};
use serde_json::value::RawValue;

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
    pub text: Option<serde::de::IgnoredAny>,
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
    pub tileoffset: Point,
    pub objectalignment: Box<str>,
    pub tilerendersize: Box<str>,
    pub tiles: List<Tile>,
    /// Where Tiled kept tiles' properties before 1.2.
    pub tileproperties: BTreeMap<u32, List<Property>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Tile {
    pub id: u32,
    #[serde(rename = "type", alias = "class")]
    pub class: Box<str>,
    pub properties: List<Property>,
    pub objectgroup: Option<Shapes>,
    /// The part of its own image that the tile shows, in a tileset that is a collection of images.
    pub width: Option<f64>,
    pub height: Option<f64>,
    pub imagewidth: Option<f64>,
    pub imageheight: Option<f64>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Shapes {
    pub objects: Box<[Object]>,
}

#[derive(Deserialize)]
pub(super) struct Property {
    pub name: Box<str>,
    #[serde(default)]
    pub value: Truth,
}

/// A property's value, if it is true or false in any of the ways that people type those.
#[derive(Default)]
pub(super) struct Truth(pub Option<bool>);

impl Truth {
    pub fn of(text: &str) -> Self {
        let is_any = |words: &[&str]| words.iter().any(|word| text.trim().eq_ignore_ascii_case(word));
        Self(
            is_any(&["true", "1", "yes"])
                .then_some(true)
                .or(is_any(&["false", "0", "no", "none", ""]).then_some(false)),
        )
    }
}

impl<'de> Deserialize<'de> for Truth {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&RawValue>::deserialize(deserializer).map(|value| Self::of(value.get().trim_matches('"')))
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
    type Value = Truth;

    fn from_pair(name: Box<str>, value: Truth) -> Self {
        Self { name, value }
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
