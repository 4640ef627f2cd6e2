//! Tiled's XML forms, read in one pass into the same types as its JSON.

use std::{borrow::Cow, str::FromStr};

use quick_xml::{
    XmlVersion,
    events::{BytesStart, Event},
};

use super::model::{Data, Layer, List, Map, Object, Point, Property, Shapes, Template, Tile, TileGrid, Tileset, Value};
use crate::level::{
    Message,
    import::{files::Allowance, marking::truth},
};

const MAX_DEPTH: usize = 64;

pub(super) fn map(text: &str, allowance: &mut Allowance) -> Result<Map, Message> {
    Parser::root(text, "map", allowance, Parser::map)
}

pub(super) fn tileset(text: &str, allowance: &mut Allowance) -> Result<Tileset, Message> {
    Parser::root(text, "tileset", allowance, Parser::tileset)
}

pub(super) fn template(text: &str, allowance: &mut Allowance) -> Result<Template, Message> {
    Parser::root(text, "template", allowance, Parser::template)
}

/// An element's opening tag.
struct Tag<'a> {
    start: BytesStart<'a>,
    file: &'a str,
    /// The byte of the file at which the tag begins.
    place: usize,
}

impl Tag<'_> {
    fn name(&self) -> &[u8] {
        self.start.name().into_inner()
    }

    fn fault(&self, cause: String) -> Message {
        Message::error(cause).at(self.file, self.place..self.place + self.start.len() + 1)
    }

    fn text(&self, name: &str) -> Result<Option<Box<str>>, Message> {
        let value = self.start.try_get_attribute(name).map_err(quick_xml::Error::from).and_then(|found| {
            found.map(|attribute| attribute.normalized_value(XmlVersion::Implicit1_0).map(Box::from)).transpose()
        });
        value.map_err(|error| self.fault(format!("this is not well-formed XML: {error}")))
    }

    fn text_or_empty(&self, name: &str) -> Result<Box<str>, Message> {
        Ok(self.text(name)?.unwrap_or_default())
    }

    fn number<T: FromStr>(&self, name: &str) -> Result<Option<T>, Message> {
        self.text(name)?.map(|value| self.parse(name, &value)).transpose()
    }

    fn number_or_zero<T: FromStr + Default>(&self, name: &str) -> Result<T, Message> {
        Ok(self.number(name)?.unwrap_or_default())
    }

    fn parse<T: FromStr>(&self, name: &str, value: &str) -> Result<T, Message> {
        // Rust would read `NaN` and `inf` as numbers.
        let number = value.trim().parse().ok().filter(|_| !value.contains(['n', 'N']));
        number.ok_or_else(|| self.fault(format!("{name} cannot be {:?}", value.trim())))
    }
}

struct Parser<'a, 'b> {
    file: &'a str,
    events: quick_xml::Reader<&'a [u8]>,
    depth: usize,
    allowance: &'b mut Allowance,
}

impl<'a, 'b> Parser<'a, 'b> {
    fn root<T>(
        file: &'a str,
        name: &str,
        allowance: &'b mut Allowance,
        read: fn(&mut Self, &Tag) -> Result<T, Message>,
    ) -> Result<T, Message> {
        let mut events = quick_xml::Reader::from_str(file);
        events.config_mut().expand_empty_elements = true;
        let mut root = None;
        Self { file, events, depth: 0, allowance }.children(|parser, tag| {
            if tag.name() == name.as_bytes() {
                root = Some(read(parser, tag)?);
            }
            Ok(())
        })?;
        root.ok_or_else(|| Message::error(format!("this is not a Tiled {name}")))
    }

    /// Reads to the end of the open element, and returns its text. A child that `visit` does not read is skipped.
    fn children(
        &mut self,
        mut visit: impl FnMut(&mut Self, &Tag) -> Result<(), Message>,
    ) -> Result<Cow<'a, str>, Message> {
        let (depth, mut text) = (self.depth, Cow::Borrowed(""));
        loop {
            let place = self.events.buffer_position() as usize;
            let malformed = |cause: &dyn std::fmt::Display| {
                Message::error(format!("this is not well-formed XML: {cause}")).at(self.file, place..place + 1)
            };
            match self.events.read_event().map_err(|error| malformed(&error))? {
                Event::Start(start) => {
                    let tag = Tag { start, file: self.file, place };
                    self.depth += 1;
                    if self.depth > MAX_DEPTH {
                        return Err(tag.fault(format!("this is nested deeper than the limit of {MAX_DEPTH} levels")));
                    }
                    if self.depth == depth + 1 {
                        visit(self, &tag)?;
                    }
                }
                Event::End(_) => {
                    self.depth -= 1;
                    if self.depth < depth {
                        return Ok(text);
                    }
                }
                Event::Text(part) if self.depth == depth => text += part.decode().map_err(|error| malformed(&error))?,
                Event::CData(part) if self.depth == depth => {
                    text += part.decode().map_err(|error| malformed(&error))?;
                }
                Event::Eof if self.depth == 0 => return Ok(text),
                Event::Eof => return Err(malformed(&"the file ends inside an element")),
                _ => {}
            }
        }
    }

    /// Adds an element to a list, and counts it against the limit.
    fn keep<T>(
        &mut self,
        list: &mut Vec<T>,
        tag: &Tag,
        read: fn(&mut Self, &Tag) -> Result<T, Message>,
    ) -> Result<(), Message> {
        self.allowance.spend(1)?;
        list.push(read(self, tag)?);
        Ok(())
    }

    fn map(&mut self, tag: &Tag) -> Result<Map, Message> {
        let (mut layers, mut tilesets) = (Vec::new(), Vec::new());
        self.children(|parser, child| match child.name() {
            b"layer" | b"group" | b"objectgroup" => parser.keep(&mut layers, child, Self::layer),
            b"tileset" => parser.keep(&mut tilesets, child, Self::tileset),
            _ => Ok(()),
        })?;
        Ok(Map {
            orientation: tag.text_or_empty("orientation")?.into(),
            width: tag.number_or_zero("width")?,
            height: tag.number_or_zero("height")?,
            tilewidth: tag.number_or_zero("tilewidth")?,
            tileheight: tag.number_or_zero("tileheight")?,
            infinite: truth(&tag.text_or_empty("infinite")?) == Some(true),
            layers: layers.into(),
            tilesets: tilesets.into(),
        })
    }

    fn layer(&mut self, tag: &Tag) -> Result<Layer, Message> {
        let (mut layers, mut objects, mut properties, mut tiles) =
            (Vec::new(), Vec::new(), Vec::new(), Layer::default());
        self.children(|parser, child| match child.name() {
            b"layer" | b"group" | b"objectgroup" => parser.keep(&mut layers, child, Self::layer),
            b"object" => parser.keep(&mut objects, child, Self::object),
            b"properties" => parser.properties(&mut properties),
            b"data" => parser.data(child, &child.text_or_empty("encoding")?).map(|read| tiles = read),
            _ => Ok(()),
        })?;
        Ok(Layer {
            name: tag.text_or_empty("name")?,
            class: tag.text_or_empty("class")?,
            properties: List(properties.into()),
            offsetx: tag.number_or_zero("offsetx")?,
            offsety: tag.number_or_zero("offsety")?,
            layers: layers.into(),
            objects: objects.into(),
            ..placed(tag, tiles)?
        })
    }

    /// The tiles of a `data` or `chunk` element.
    fn data(&mut self, tag: &Tag, encoding: &str) -> Result<Layer, Message> {
        let (mut chunks, mut ids) = (Vec::new(), Vec::new());
        let text = self.children(|parser, child| {
            match child.name() {
                b"chunk" => {
                    parser.allowance.spend(1)?;
                    chunks.push(placed(child, parser.data(child, encoding)?)?);
                }
                b"tile" => ids.push(child.number_or_zero("gid")?),
                _ => {}
            }
            Ok(())
        })?;
        let listed =
            || text.trim().split_terminator(',').map(|id| tag.parse("a tile id", id)).collect::<Result<_, _>>();
        let data = match encoding {
            "" | "csv" | "base64" if ids.is_empty() && text.trim().is_empty() => None,
            "" => Some(Data::Ids(ids.into())),
            "csv" => Some(Data::Ids(listed()?)),
            "base64" => Some(Data::Base64(text.into())),
            other => return Err(tag.fault(format!("the encoding {other:?} is not csv or base64"))),
        };
        Ok(Layer { data, chunks: chunks.into(), compression: tag.text("compression")?, ..Layer::default() })
    }

    fn properties(&mut self, list: &mut Vec<Property>) -> Result<(), Message> {
        self.children(|parser, child| parser.keep(list, child, Self::property)).map(drop)
    }

    fn property(&mut self, tag: &Tag) -> Result<Property, Message> {
        let mut members = Vec::new();
        let text = self.children(|parser, child| match child.name() {
            b"properties" => parser.properties(&mut members),
            _ => Ok(()),
        })?;
        let value = match &*tag.text_or_empty("type")? {
            "class" => Value::Members(members.into()),
            "list" => Value::Other,
            // A string of several lines is the element's text.
            _ => Value::Text(tag.text("value")?.unwrap_or_else(|| text.into())),
        };
        Ok(Property { name: tag.text_or_empty("name")?, propertytype: tag.text_or_empty("propertytype")?, value })
    }

    fn points(&mut self, tag: &Tag) -> Result<Box<[Point]>, Message> {
        let point = |pair: &str| {
            self.allowance.spend(1)?;
            let (x, y) = pair.split_once(',').unwrap_or((pair, ""));
            Ok(Point { x: tag.parse("x", x)?, y: tag.parse("y", y)? })
        };
        tag.text_or_empty("points")?.split_whitespace().map(point).collect()
    }

    fn object(&mut self, tag: &Tag) -> Result<Object, Message> {
        let mut object = Object {
            name: tag.text("name")?,
            sort: tag.text("type")?,
            class: tag.text("class")?,
            template: tag.text("template")?,
            x: tag.number_or_zero("x")?,
            y: tag.number_or_zero("y")?,
            width: tag.number("width")?,
            height: tag.number("height")?,
            rotation: tag.number("rotation")?,
            gid: tag.number("gid")?,
            ..Object::default()
        };
        let mut properties = Vec::new();
        self.children(|parser, child| {
            match child.name() {
                b"properties" => parser.properties(&mut properties)?,
                b"ellipse" => object.ellipse = true,
                b"capsule" => object.capsule = true,
                b"polygon" => object.polygon = Some(parser.points(child)?),
                b"polyline" => object.polyline = Some(parser.points(child)?),
                b"text" => object.text = Some(serde::de::IgnoredAny),
                _ => {}
            }
            Ok(())
        })?;
        Ok(Object { properties: List(properties.into()), ..object })
    }

    fn template(&mut self, _: &Tag) -> Result<Template, Message> {
        let mut template = Template::default();
        self.children(|parser, child| match child.name() {
            b"tileset" => parser.tileset(child).map(|read| template.tileset = Some(read)),
            b"object" => parser.object(child).map(|read| template.object = read),
            _ => Ok(()),
        })?;
        Ok(template)
    }

    fn tileset(&mut self, tag: &Tag) -> Result<Tileset, Message> {
        let (mut tiles, mut tileoffset, mut grid) = (Vec::new(), Point::default(), TileGrid::default());
        let mut image = None;
        self.children(|parser, child| {
            match child.name() {
                b"image" => image = child.text("source")?,
                b"tile" => parser.keep(&mut tiles, child, Self::tile)?,
                b"grid" => {
                    let (width, height) = (child.number_or_zero("width")?, child.number_or_zero("height")?);
                    grid = TileGrid { orientation: child.text_or_empty("orientation")?, width, height };
                }
                b"tileoffset" => tileoffset = Point { x: child.number_or_zero("x")?, y: child.number_or_zero("y")? },
                _ => {}
            }
            Ok(())
        })?;
        Ok(Tileset {
            firstgid: tag.number_or_zero("firstgid")?,
            source: tag.text("source")?,
            tilewidth: tag.number_or_zero("tilewidth")?,
            tileheight: tag.number_or_zero("tileheight")?,
            image,
            margin: tag.number_or_zero("margin")?,
            spacing: tag.number_or_zero("spacing")?,
            tileoffset,
            objectalignment: tag.text_or_empty("objectalignment")?,
            tilerendersize: tag.text_or_empty("tilerendersize")?,
            fillmode: tag.text_or_empty("fillmode")?,
            grid,
            tiles: List(tiles.into()),
            ..Tileset::default()
        })
    }

    fn tile(&mut self, tag: &Tag) -> Result<Tile, Message> {
        let mut tile = Tile {
            id: tag.number_or_zero("id")?,
            class: tag.text("type")?.or(tag.text("class")?).unwrap_or_default(),
            x: tag.number_or_zero("x")?,
            y: tag.number_or_zero("y")?,
            width: tag.number("width")?,
            height: tag.number("height")?,
            ..Tile::default()
        };
        let mut properties = Vec::new();
        self.children(|parser, child| {
            match child.name() {
                b"properties" => parser.properties(&mut properties)?,
                b"objectgroup" => tile.objectgroup = Some(Shapes { objects: parser.layer(child)?.objects }),
                b"image" => {
                    tile.image = child.text("source")?;
                    (tile.imagewidth, tile.imageheight) = (child.number("width")?, child.number("height")?);
                }
                _ => {}
            }
            Ok(())
        })?;
        Ok(Tile { properties: List(properties.into()), ..tile })
    }
}

/// Gives `tiles` the place and size that a `layer` or `chunk` tag states.
fn placed(tag: &Tag, tiles: Layer) -> Result<Layer, Message> {
    let (x, y) = (tag.number_or_zero("x")?, tag.number_or_zero("y")?);
    Ok(Layer { x, y, width: tag.number_or_zero("width")?, height: tag.number_or_zero("height")?, ..tiles })
}
