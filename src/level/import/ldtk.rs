//! LDtk projects: IntGrid values, tiles with their enum tags, and entities.

use std::collections::HashMap;

use glam::DVec2;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{
    Layers, Matcher,
    files::{Allowance, beside},
    layers::{PartId, stretches},
    marking::{Marking, is_named_open, is_passable},
};
use crate::level::{Document, Message};

/// LDtk writes four JSON objects and lists for each tile, so this is as many as a file of the largest size holds.
const MOST_ELEMENTS: usize = 4_000_000;

#[derive(Deserialize)]
struct Project {
    defs: Definitions,
    #[serde(default)]
    levels: Vec<Level>,
    #[serde(default)]
    worlds: Vec<World>,
}

#[derive(Deserialize)]
struct World {
    levels: Box<[Level]>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Definitions {
    layers: Vec<LayerDefinition>,
    tilesets: Vec<Tileset>,
    entities: Vec<Named>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct LayerDefinition {
    uid: i64,
    int_grid_values: Box<[Named]>,
    int_grid_values_groups: Box<[Named]>,
    tile_pivot_x: f64,
    tile_pivot_y: f64,
}

/// An IntGrid value, a group of them, or a sort of entity.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Named {
    identifier: Option<String>,
    value: Option<u32>,
    uid: i64,
    group_uid: Option<i64>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Tileset {
    uid: i64,
    tile_grid_size: u32,
    enum_tags: Box<[EnumTag]>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct EnumTag {
    enum_value_id: String,
    tile_ids: Box<[u32]>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Level {
    identifier: String,
    external_rel_path: Option<String>,
    layer_instances: Option<Box<[Layer]>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Layer {
    #[serde(rename = "__identifier")]
    name: String,
    #[serde(rename = "__type")]
    sort: String,
    #[serde(rename = "__cWid")]
    width: u32,
    #[serde(rename = "__cHei")]
    height: u32,
    #[serde(rename = "__gridSize")]
    grid: u32,
    #[serde(default, rename = "__pxTotalOffsetX")]
    offset_x: f64,
    #[serde(default, rename = "__pxTotalOffsetY")]
    offset_y: f64,
    #[serde(rename = "__tilesetDefUid")]
    tileset: Option<i64>,
    #[serde(rename = "layerDefUid")]
    definition: Option<i64>,
    #[serde(default)]
    int_grid_csv: Box<[u32]>,
    #[serde(default)]
    grid_tiles: Box<[Tile]>,
    #[serde(default, rename = "autoLayerTiles")]
    auto_tiles: Box<[Tile]>,
    #[serde(default)]
    entity_instances: Box<[Entity]>,
}

#[derive(Deserialize)]
struct Tile {
    px: DVec2,
    #[serde(rename = "t")]
    id: Option<u32>,
}

#[derive(Deserialize)]
struct Entity {
    #[serde(rename = "__identifier")]
    name: String,
    px: DVec2,
    #[serde(default, rename = "__pivot")]
    pivot: DVec2,
    width: Option<f64>,
    height: Option<f64>,
    #[serde(default, rename = "__tags")]
    tags: Box<[Box<str>]>,
    #[serde(default, rename = "fieldInstances")]
    fields: Box<[Field]>,
}

#[derive(Deserialize)]
struct Field {
    #[serde(rename = "__identifier")]
    name: String,
    #[serde(rename = "__value")]
    value: Box<RawValue>,
}

pub(super) fn read(document: &Document, wanted: Option<&str>) -> Result<Layers, Message> {
    let mut allowance = Allowance::new(MOST_ELEMENTS);
    let Project { defs, mut levels, worlds } = allowance.json(&document.text)?;
    levels.extend(worlds.into_iter().flat_map(|world| world.levels));
    let Some(index) = levels.iter().position(|level| wanted.is_none_or(|name| level.identifier == name)) else {
        let names: Vec<_> = levels.iter().map(|level| &level.identifier).collect();
        return Err(Message::error("the project has no such level").hint(format!("its levels are {names:?}")));
    };
    let (others, mut level) = (levels.len() - 1, levels.swap_remove(index));
    if let (None, Some(name)) = (&level.layer_instances, &level.external_rel_path) {
        let read = allowance
            .open(&beside(&document.name, name))
            .and_then(|file| allowance.json(&file.text).map_err(|message| message.in_file(&file.name).to_string()));
        level = read.map_err(|cause| Message::error(format!("the level is in a file of its own: {cause}")))?;
    }
    let stack: Vec<_> = level.layer_instances.iter().flatten().filter(|layer| layer.grid > 0).collect();
    // Cells are those of the finest IntGrid, since that is where a map's meaning is.
    let finest = stack.iter().min_by_key(|layer| (layer.sort != "IntGrid", layer.sort == "Entities", layer.grid));
    let finest = finest.ok_or_else(|| Message::error("the level has no layers"))?;
    let mut layers = Layers::sized(finest.width.into(), finest.height.into())?;
    if wanted.is_none() && others > 0 {
        let name = &level.identifier;
        layers.notes.push(format!("took the level \"{name:.60}\". --ldtk-level names one of the other {others}"));
    }
    for name in defs.entities.iter().filter_map(|entity| entity.identifier.as_ref()) {
        layers.name(Layers::NOTHING, Matcher::Object, name)?;
    }
    let mut reader = Reader {
        tagged: tagged_tiles(&defs.tilesets, &mut layers)?,
        layers,
        cell: finest.grid.into(),
        definitions: defs.layers.iter().map(|layer| (layer.uid, layer)).collect(),
        tile_sizes: defs.tilesets.iter().map(|tileset| (tileset.uid, tileset.tile_grid_size)).collect(),
    };
    stack.into_iter().try_for_each(|layer| reader.layer(layer))?;
    Ok(reader.layers)
}

/// A part for each tile that has enum tags, by its tileset and id. A tag counts as a true property.
fn tagged_tiles(tilesets: &[Tileset], layers: &mut Layers) -> Result<HashMap<(i64, u32), PartId>, Message> {
    let mut tagged = HashMap::new();
    for tileset in tilesets {
        for tag in &tileset.enum_tags {
            layers.property(Layers::NOTHING, &tag.enum_value_id, "true")?;
            for &id in &tag.tile_ids {
                let tile = *tagged.entry((tileset.uid, id)).or_insert_with(|| layers.add_part(Layers::NOTHING));
                layers.property(tile, &tag.enum_value_id, "true")?;
            }
        }
    }
    Ok(tagged)
}

struct Reader<'a> {
    layers: Layers,
    /// The side of a cell, in pixels.
    cell: f64,
    definitions: HashMap<i64, &'a LayerDefinition>,
    tile_sizes: HashMap<i64, u32>,
    tagged: HashMap<(i64, u32), PartId>,
}

impl Reader<'_> {
    /// Covers a rectangle whose `corner` and `size` are in the layer's pixels.
    fn cover(&mut self, layer: &Layer, corner: DVec2, size: DVec2, parts: [PartId; 2]) -> Result<(), Message> {
        let start = corner + DVec2::new(layer.offset_x, layer.offset_y);
        self.layers.cover_rectangle(start / self.cell, (start + size) / self.cell, parts)
    }

    fn layer(&mut self, layer: &Layer) -> Result<(), Message> {
        let undefined = LayerDefinition::default();
        let definition = layer.definition.and_then(|uid| self.definitions.get(&uid).copied()).unwrap_or(&undefined);
        let part = self.layers.add_part(Layers::NOTHING);
        let marking = match (layer.sort.as_str(), Marking::of_name(&layer.name)) {
            ("IntGrid", marking) => self.int_grid(layer, definition, part, marking)?,
            // An auto layer is art drawn from an IntGrid, and may spill over the cells that it depicts.
            ("AutoLayer", Marking::Wall) => Marking::Unclear,
            ("AutoLayer", _) => Marking::Silent,
            (_, marking) => marking,
        };
        self.layers.label(part, Matcher::Layer(layer.name.clone()), marking)?;
        self.layers.parts[part].is_named_open = layer.sort == "AutoLayer" || is_named_open(&layer.name);

        let grid = DVec2::splat(layer.grid.into());
        let size = layer
            .tileset
            .and_then(|uid| self.tile_sizes.get(&uid))
            .map_or(grid, |&side| grid.max(DVec2::splat(side.into())));
        let overhang = (size - grid) * DVec2::new(definition.tile_pivot_x, definition.tile_pivot_y);
        // An IntGrid layer is its values, and its art counts only for the tags.
        let owner = if layer.sort == "IntGrid" { Layers::NOTHING } else { part };
        for tile in layer.grid_tiles.iter().chain(&layer.auto_tiles) {
            let tags = layer.tileset.zip(tile.id).and_then(|key| self.tagged.get(&key).copied());
            self.cover(layer, tile.px - overhang, size, [owner, tags.unwrap_or(Layers::NOTHING)])?;
        }
        for entity in &layer.entity_instances {
            let object = self.layers.add_part(part);
            self.layers.parts[object].is_object = true;
            self.layers.name(object, Matcher::Object, &entity.name)?;
            entity.tags.iter().try_for_each(|tag| self.layers.property(object, tag, "true"))?;
            for field in &entity.fields {
                self.layers.property(object, &field.name, field.value.get().trim_matches('"'))?;
            }
            let size = DVec2::new(entity.width.unwrap_or(grid.x), entity.height.unwrap_or(grid.y));
            self.cover(layer, entity.px - entity.pivot * size, size, [object, Layers::NOTHING])?;
        }
        Ok(())
    }

    /// Draws an IntGrid layer, and returns the layer's marking. If it has several values, they are marked instead.
    fn int_grid(
        &mut self,
        layer: &Layer,
        definition: &LayerDefinition,
        part: PartId,
        marking: Marking,
    ) -> Result<Marking, Message> {
        let (found, expected) = (layer.int_grid_csv.len() as u64, u64::from(layer.width) * u64::from(layer.height));
        if found != expected {
            return Err(Message::error(format!(
                "the layer {:?} has {found} values, and should have {expected}",
                layer.name
            )));
        }
        self.layers.spend_cells(64 * definition.int_grid_values_groups.len())?;
        let groups: HashMap<_, _> =
            definition.int_grid_values_groups.iter().map(|group| (group.uid, &group.identifier)).collect();
        let mut values = HashMap::new();
        let (mut markings, mut has_open_value) = (Vec::new(), false);
        let mut add = |layers: &mut Layers, number: u32, name: Option<&str>, group: Option<&str>| {
            let value = layers.add_part(Layers::NOTHING);
            layers.label(value, Matcher::tile(number), Marking::Silent)?;
            let own = |name: &str| Matcher::Value(format!("{:.100}/{name}", layer.name));
            for name in name.into_iter().chain(group) {
                layers.label(value, own(name), Marking::of_name(name))?;
            }
            if number != 0 {
                let names = || name.into_iter().chain(group);
                let is_explained = names().any(|name| is_passable(name) || Marking::of_name(name) == Marking::Wall);
                layers.parts[value].denies_wall = names().any(is_passable);
                has_open_value |= layers.parts[value].denies_wall;
                markings.push((value, own(name.unwrap_or(&number.to_string())), is_explained));
            }
            Ok::<_, Message>(value)
        };
        for (rank, named) in (1..).zip(&definition.int_grid_values) {
            let group = named.group_uid.and_then(|uid| groups.get(&uid)?.as_deref());
            let number = named.value.unwrap_or(rank);
            values.insert(number, add(&mut self.layers, number, named.identifier.as_deref(), group)?);
        }
        let grid = f64::from(layer.grid);
        for (columns, y, number) in stretches(&layer.int_grid_csv, layer.width as usize) {
            let value = match values.get(&number) {
                Some(&value) => value,
                None => *values.entry(number).or_insert(add(&mut self.layers, number, None, None)?),
            };
            let corner = DVec2::new(columns.start as f64, y as f64) * grid;
            let size = DVec2::new((columns.end - columns.start) as f64, 1.0) * grid;
            self.cover(layer, corner, size, [if number == 0 { Layers::NOTHING } else { part }, value])?;
        }
        let is_mixed = markings.len() > 1;
        for (value, matcher, is_explained) in markings {
            let is_unclear = is_mixed && marking != Marking::Silent && !is_explained;
            self.layers.label(value, matcher, if is_unclear { Marking::Unclear } else { Marking::Silent })?;
        }
        Ok(match marking {
            _ if is_mixed => Marking::Silent,
            Marking::Wall if has_open_value => Marking::Unclear,
            marking => marking,
        })
    }
}
