//! The custom classes of the Tiled project that a map belongs to. A map does not name its project, so it is looked for.

use std::{
    collections::{BTreeMap, btree_map::Entry},
    path::{Path, PathBuf},
};

use serde::Deserialize;

use super::model::Property;
use crate::level::import::files::{Allowance, beside};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ProjectFile {
    folders: Vec<String>,
    property_types: Vec<Class>,
    /// Where Tiled kept its classes before 1.9.
    object_types_file: String,
}

#[derive(Default, Deserialize, PartialEq)]
#[serde(default, rename_all = "camelCase")]
struct Class {
    name: Box<str>,
    #[serde(rename = "type")]
    sort: Box<str>,
    use_as: Option<Box<[Box<str>]>>,
    members: Box<[Property]>,
}

/// What a class is given to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Usage {
    Layer,
    Object,
    Tile,
    Property,
}

/// How much is known of a map's project.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Search {
    /// A class that the project does not define is only a name.
    Found,
    /// No project was found in the map's folder or above it, though one could lie elsewhere.
    NoneNearby,
    /// A project could not be read, or the map came with no folder to look in, as in a browser.
    #[default]
    Failed,
}

#[derive(Default)]
pub(super) struct Project {
    pub search: Search,
    /// `None` for a class that two projects define differently.
    classes: BTreeMap<Box<str>, Option<Class>>,
}

impl Project {
    /// Reads the projects that hold the map, from the nearest folder that has any.
    pub fn of(map: &Path, allowance: &mut Allowance) -> Self {
        let Ok(map) = map.canonicalize() else { return Self::default() };
        let mut project = Self { search: Search::NoneNearby, ..Self::default() };
        for folder in map.ancestors().skip(1) {
            for path in project_files(folder) {
                let read = allowance.open(&path).ok().and_then(|file| allowance.json::<ProjectFile>(&file.text).ok());
                let Some(file) = read else { return Self::default() };
                let lists_map = file.folders.iter().any(|listed| map.starts_with(beside(&path, listed)));
                if lists_map || map.parent() == path.parent() {
                    project.add(file);
                }
            }
            if project.search != Search::NoneNearby {
                break;
            }
        }
        project
    }

    fn add(&mut self, file: ProjectFile) {
        let mut is_whole = self.search != Search::Failed && file.object_types_file.is_empty();
        for class in file.property_types.into_iter().filter(|class| &*class.sort == "class") {
            match self.classes.entry(class.name.clone()) {
                Entry::Vacant(new) => _ = new.insert(Some(class)),
                Entry::Occupied(mut known) => is_whole &= known.get_mut().take_if(|known| *known != class).is_none(),
            }
        }
        self.search = if is_whole { Search::Found } else { Search::Failed };
    }

    /// The members of a class, with their defaults, if the project defines it for any of these usages.
    pub fn defaults(&self, class: &str, usages: &[Usage]) -> Option<&[Property]> {
        let class = self.classes.get(class)?.as_ref()?;
        let allows = |usage: &Usage| {
            let word = match usage {
                Usage::Layer => "layer",
                Usage::Object => "object",
                Usage::Tile => "tile",
                Usage::Property => return true,
            };
            class.use_as.iter().flatten().any(|allowed| &**allowed == word)
        };
        usages.iter().any(allows).then_some(&class.members)
    }

    pub fn members(&self) -> impl Iterator<Item = &Property> {
        self.classes.values().flatten().flat_map(|class| &class.members)
    }
}

/// The project files in a folder, and in any folder there with a name such as `projects` or `Tiled`.
fn project_files(folder: &Path) -> Vec<PathBuf> {
    let list = |folder: &Path| folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let inner = ["project", "projects", "tiled"];
    let inside = list(folder).filter(|path| inner.contains(&&*name(path))).flat_map(|path| list(&path));
    list(folder).chain(inside).filter(|path| name(path).ends_with(".tiled-project")).collect()
}
