//! LDtk projects. Only the few fields that every version has are read.

use std::sync::Arc;

use serde::Deserialize;

use super::{EMPTY, Layer, Layers, TileInfo, beside, json};
use crate::level::{Document, Message};

/// A tile that is only a picture, and has no IntGrid value.
pub(super) const PICTURE: u32 = EMPTY - 1;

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
    levels: Vec<Level>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Definitions {
    layers: Vec<Definition>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Definition {
    uid: i64,
    int_grid_values: Vec<Value>,
}

#[derive(Deserialize)]
struct Value {
    value: Option<u32>,
    identifier: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Level {
    identifier: String,
    external_rel_path: Option<String>,
    layer_instances: Option<Vec<Instance>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Instance {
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
    layer_def_uid: i64,
    int_grid_csv: Vec<u32>,
    grid_tiles: Vec<Tile>,
    auto_layer_tiles: Vec<Tile>,
}

#[derive(Deserialize)]
struct Tile {
    px: [i64; 2],
}

pub(super) fn read(document: &Document, wanted: Option<&str>) -> Result<Layers, Message> {
    let Project { defs, mut levels, worlds } = json(&document.text)?;
    levels.extend(worlds.into_iter().flat_map(|world| world.levels));
    let Some(index) = levels.iter().position(|level| wanted.is_none_or(|name| level.identifier == name)) else {
        let names: Vec<_> = levels.iter().map(|level| &level.identifier).collect();
        return Err(Message::error("the project has no such level").hint(format!("its levels are {names:?}")));
    };
    let (others, mut level) = (levels.len() - 1, levels.swap_remove(index));
    if let (None, Some(file)) = (&level.layer_instances, &level.external_rel_path) {
        level = beside(document, file, |file| json(&file.text))
            .map_err(|cause| Message::error(format!("the level is in a file of its own: {cause}")))?;
    }
    let mut instances = level.layer_instances.unwrap_or_default();
    instances.retain(|instance| instance.sort != "Entities" && instance.grid > 0);
    // Cells are those of the finest IntGrid, since that is where a map's meaning is.
    let finest = instances.iter().min_by_key(|instance| (instance.sort != "IntGrid", instance.grid));
    let finest = finest.ok_or_else(|| Message::error("the level has no layer of tiles"))?;
    let mut layers = Layers::new(finest.width.into(), finest.height.into(), instances.len())?;
    if wanted.is_none() && others > 0 {
        layers
            .notes
            .push(format!("took the level {:?}. --ldtk-level names one of the other {others}", level.identifier));
    }
    for instance in &instances {
        let values = defs
            .layers
            .iter()
            .filter(|layer| layer.uid == instance.layer_def_uid)
            .flat_map(|layer| (1..).zip(&layer.int_grid_values));
        let about = values.map(|(rank, value)| {
            (
                value.value.unwrap_or(rank),
                TileInfo { name: value.identifier.clone().unwrap_or_default(), ..TileInfo::default() },
            )
        });
        let tiles = instance.tiles(&layers, finest.grid)?;
        layers.stack.push(Layer {
            names: vec![instance.name.clone()],
            tiles,
            blank: Some(0),
            about: Arc::new(about.collect()),
            ..Layer::default()
        });
    }
    Ok(layers)
}

impl Instance {
    /// What is at the middle of each cell of the map.
    fn tiles(&self, map: &Layers, cell: u32) -> Result<Vec<u32>, Message> {
        let (grid, expected) = (i64::from(self.grid), u64::from(self.width) * u64::from(self.height));
        if self.sort == "IntGrid" && self.int_grid_csv.len() as u64 != expected {
            return Err(Message::error(format!(
                "the layer {:?} has {} values, and should have {expected}",
                self.name,
                self.int_grid_csv.len()
            )));
        }
        let pictures: std::collections::HashSet<_> = self
            .grid_tiles
            .iter()
            .chain(&self.auto_layer_tiles)
            .map(|tile| tile.px.map(|at| at.div_euclid(grid)))
            .collect();
        let at = |index: usize| {
            let [x, y] =
                [index % map.width, index / map.width].map(|at| (2 * at as i64 + 1) * i64::from(cell) / (2 * grid));
            match self.sort.as_str() {
                "IntGrid" if x < self.width.into() && y < self.height.into() => {
                    self.int_grid_csv[(y * i64::from(self.width) + x) as usize]
                }
                _ if pictures.contains(&[x, y]) => PICTURE,
                _ => EMPTY,
            }
        };
        Ok((0..map.width * map.height).map(at).collect())
    }
}
