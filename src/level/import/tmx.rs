//! Tiled's XML forms. The `tiled` crate is not used, since it unpacks a layer with no limit.

use std::str::FromStr;

use roxmltree::{Document, Node as Element, ParsingOptions};

use super::tiled::{Data, Map, Node, Property, Shapes, Tile, Tileset};
use crate::level::Message;

/// The parser calls itself for each level.
const MAX_DEPTH: i32 = 64;

fn parse<'a>(text: &'a str, root: &str) -> Result<Document<'a>, Message> {
    let mut depth = 0;
    for tag in text.split('<').skip(1).filter(|tag| !tag.starts_with(['?', '!'])) {
        let is_closed = tag.trim_end().ends_with("/>") && tag.matches('>').count() == 1;
        depth = if tag.starts_with('/') { (depth - 1).max(0) } else { depth + i32::from(!is_closed) };
        if depth > MAX_DEPTH {
            return Err(
                Message::error(format!("this is nested deeper than the limit of {MAX_DEPTH} levels")).on(text, tag)
            );
        }
    }
    // Older releases of Tiled name a DTD. One that defines entities could unpack without end.
    let options = ParsingOptions { allow_dtd: !text.contains("<!ENTITY"), ..ParsingOptions::default() };
    let document = Document::parse_with_options(text, options).map_err(|error| {
        let line = text.lines().nth(error.pos().row as usize - 1).unwrap_or(&text[text.len()..]);
        let column = line.char_indices().nth(error.pos().col as usize - 1).map_or(line.len(), |found| found.0);
        Message::error(format!("this is not well-formed XML: {error}")).on(text, &line[column..])
    })?;
    if !document.root_element().has_tag_name(root) {
        return Err(Message::error(format!("this is not a Tiled {root}")));
    }
    Ok(document)
}

fn children<'a, 'input>(element: Element<'a, 'input>, tag: &'static str) -> impl Iterator<Item = Element<'a, 'input>> {
    element.children().filter(move |child| child.has_tag_name(tag))
}

fn text(element: Element, name: &str) -> String {
    element.attribute(name).unwrap_or_default().to_owned()
}

fn fault(element: Element, cause: String) -> Message {
    Message::error(cause).at(element.document().input_text(), element.range())
}

/// Zero if it is left out.
fn number<T: FromStr + Default>(element: Element, name: &str) -> Result<T, Message> {
    let parse = |value: &str| value.trim().parse().map_err(|_| fault(element, format!("{name} cannot be {value:?}")));
    element.attribute(name).map_or_else(|| Ok(T::default()), parse)
}

fn properties(element: Element) -> Vec<Property> {
    let all = children(element, "properties").flat_map(|list| children(list, "property"));
    all.map(|property| Property { name: text(property, "name"), value: text(property, "value").into() }).collect()
}

pub(super) fn map(source: &str) -> Result<Map, Message> {
    let document = parse(source, "map")?;
    let map = document.root_element();
    Ok(Map {
        orientation: text(map, "orientation"),
        width: number(map, "width")?,
        height: number(map, "height")?,
        infinite: text(map, "infinite") == "1",
        layers: layers(map)?,
        tilesets: children(map, "tileset").map(tileset_in).collect::<Result<_, _>>()?,
    })
}

pub(super) fn tileset(source: &str) -> Result<Tileset, Message> {
    tileset_in(parse(source, "tileset")?.root_element())
}

fn tileset_in(element: Element) -> Result<Tileset, Message> {
    let tile = |tile: Element| {
        let objects = children(tile, "objectgroup")
            .flat_map(|group| children(group, "object"))
            .map(|_| serde::de::IgnoredAny)
            .collect();
        let class = text(tile, "type") + &text(tile, "class");
        Ok(Tile { id: number(tile, "id")?, class, properties: properties(tile), objectgroup: Shapes { objects } })
    };
    let tiles = children(element, "tile").map(tile).collect::<Result<_, Message>>()?;
    Ok(Tileset {
        firstgid: number(element, "firstgid")?,
        source: element.attribute("source").map(str::to_owned),
        tiles,
    })
}

fn layers(parent: Element) -> Result<Vec<Node>, Message> {
    let layer = |element: Element| {
        let sort = element.tag_name().name().to_owned();
        let mut node = Node {
            name: text(element, "name"),
            properties: properties(element),
            layers: layers(element)?,
            sort,
            ..Node::default()
        };
        if let Some(data) = children(element, "data").next() {
            let encoding = text(data, "encoding");
            let chunk =
                |chunk| Ok(Node { x: number(chunk, "x")?, y: number(chunk, "y")?, ..block(chunk, chunk, &encoding)? });
            node.chunks = children(data, "chunk").map(chunk).collect::<Result<_, Message>>()?;
            let is_blank = data.children().all(|child| child.text().is_some_and(|text| text.trim().is_empty()));
            if node.chunks.is_empty() && !is_blank {
                node.chunks.push(block(element, data, &encoding)?);
            }
            node.compression = text(data, "compression");
        }
        Ok(node)
    };
    parent
        .children()
        .filter(|child| matches!(child.tag_name().name(), "layer" | "group" | "objectgroup"))
        .map(layer)
        .collect()
}

/// A rectangle of tiles, with its size on one element and its ids in another.
fn block(sized: Element, holder: Element, encoding: &str) -> Result<Node, Message> {
    let body = holder.text().unwrap_or_default();
    let id = |id: &str| id.trim().parse().map_err(|_| fault(holder, format!("{:?} is no tile id", id.trim())));
    let data = match encoding {
        "base64" => Data::Base64(body.to_owned()),
        "csv" => Data::Ids(body.trim().split_terminator(',').map(id).collect::<Result<_, _>>()?),
        "" => Data::Ids(children(holder, "tile").map(|tile| number(tile, "gid")).collect::<Result<_, _>>()?),
        other => return Err(fault(holder, format!("the encoding {other:?} is not csv or base64"))),
    };
    Ok(Node { width: number(sized, "width")?, height: number(sized, "height")?, data: Some(data), ..Node::default() })
}
