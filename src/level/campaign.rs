//! Levels in order: a folder of them, or a file that lists them.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::{Document, Message, Report, Source, bounded::at_most, builtin, limits::LONGEST_LIST};

const VERSION: u32 = 1;
/// What a folder's list is called, if it has one.
const LIST: &str = "campaign.ron";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    version: u32,
    name: String,
    #[serde(default, deserialize_with = "at_most::<LONGEST_LIST, _, _>")]
    levels: Vec<PathBuf>,
    #[serde(default, deserialize_with = "at_most::<100, _, _>")]
    chapters: Vec<Chapter<PathBuf>>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Chapter<T> {
    pub title: String,
    pub levels: Vec<T>,
    /// Those of the levels that the main road passes by.
    #[serde(default)]
    pub side_roads: Vec<T>,
}

#[derive(Clone, Debug)]
pub(crate) struct Campaign {
    pub name: String,
    /// The campaign's folder or list file. `None` for the built-in campaign.
    pub path: Option<PathBuf>,
    pub chapters: Vec<Chapter<Source>>,
}

impl Campaign {
    pub fn built_in() -> Self {
        let file = parse(&builtin::list()).expect("a test reads it");
        Self::of(file, None, |name| Source::new(name.with_extension("")))
    }

    /// Whether this is a folder or a list of levels, and not a level.
    pub fn is_at(path: &Path) -> bool {
        let lists_levels =
            |file: Document| file.first_field_of(&["map", "levels", "chapters"]).is_some_and(|name| name != "map");
        path.is_dir() || (is_ron(path) && path.is_file() && Document::read(path).is_ok_and(lists_levels))
    }

    pub fn open(path: &Path) -> Result<Self, Report> {
        let unreadable =
            |error| Message::error(format!("cannot open the campaign: {error}")).in_file(path.display().to_string());
        let path = path.canonicalize().map_err(unreadable)?;
        let list = if path.is_dir() { path.join(LIST) } else { path.clone() };
        let file =
            if list.exists() { parse(&Document::read(&list)?)? } else { listing_of(&path).map_err(unreadable)? };
        let campaign = Self::of(file, Some(path), |name| Source::new(list.with_file_name(name)));
        if campaign.chapters.is_empty() {
            let message = Message::error("this campaign has no levels")
                .hint(format!("put .ron levels in a folder, or list them in {LIST}"));
            return Err(message.in_file(list.with_file_name("").display().to_string()));
        }
        Ok(campaign)
    }

    fn of(file: File, path: Option<PathBuf>, source: impl Fn(PathBuf) -> Source) -> Self {
        let all = [Chapter { title: file.name.clone(), levels: file.levels, side_roads: Vec::new() }]
            .into_iter()
            .chain(file.chapters);
        let resolve = |chapter: Chapter<PathBuf>| Chapter {
            title: chapter.title,
            levels: chapter.levels.into_iter().map(&source).collect(),
            side_roads: chapter.side_roads.into_iter().map(&source).collect(),
        };
        Self {
            name: file.name,
            path,
            chapters: all.filter(|chapter| !chapter.levels.is_empty()).map(resolve).collect(),
        }
    }

    pub fn levels(&self) -> impl Iterator<Item = &Source> {
        self.chapters.iter().flat_map(|chapter| &chapter.levels)
    }

    pub fn is_side_road(&self, level: &Source) -> bool {
        self.chapters.iter().any(|chapter| chapter.side_roads.contains(level))
    }

    /// The key that a level's stars are saved under. It omits the campaign's folder, so a campaign can be moved.
    pub fn key(&self, level: &Source) -> String {
        let Some(path) = &self.path else { return level.path.display().to_string() };
        let folder = if path.is_dir() { path } else { path.parent().unwrap_or(path) };
        format!("{}/{}", self.name, level.path.strip_prefix(folder).unwrap_or(&level.path).display())
    }
}

fn parse(document: &Document) -> Result<File, Report> {
    let file = document.versioned_ron(VERSION, |file: &File| file.version);
    let file = file.map_err(|message| message.in_file(&document.name))?;
    for chapter in &file.chapters {
        if let Some(stray) = chapter.side_roads.iter().find(|name| !chapter.levels.contains(name)) {
            let message = Message::error(format!(
                "the side road {:?} is not one of its chapter's levels",
                stray.to_string_lossy()
            ));
            return Err(message.hint("list it under `levels` too, where it branches off").in_file(&document.name));
        }
    }
    Ok(file)
}

fn is_ron(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ron"))
}

/// A folder's levels by name, with 2 before 10.
fn listing_of(folder: &Path) -> std::io::Result<File> {
    let mut names: Vec<_> = folder.read_dir()?.flatten().map(|entry| entry.file_name()).collect();
    names.retain(|name| {
        is_ron(name.as_ref()) && !name.as_encoded_bytes().starts_with(b".") && !Campaign::is_at(&folder.join(name))
    });
    names.sort_by_cached_key(|name| {
        let name = name.to_string_lossy().to_lowercase();
        let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
        runs.flat_map(|run| {
            std::iter::repeat_n(b'0', if run[0].is_ascii_digit() { 20_usize.saturating_sub(run.len()) } else { 0 })
                .chain(run.iter().copied())
        })
        .collect::<Vec<_>>()
    });
    let name = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
    Ok(File {
        version: VERSION,
        name,
        levels: names.into_iter().take(LONGEST_LIST).map(PathBuf::from).collect(),
        chapters: Vec::new(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_is_in_the_order_of_its_names_until_a_list_says_otherwise() {
        let folder = tempfile::tempdir().unwrap();
        let folder = folder.path().join("Mine");
        std::fs::create_dir(&folder).unwrap();
        assert!(Campaign::open(&folder).unwrap_err().to_string().contains("no levels"));
        for name in ["10.ron", "2.RON", "notes.txt", ".2.ron"] {
            std::fs::write(folder.join(name), "").unwrap();
        }
        let keys = |path: &Path| {
            Campaign::open(path)
                .map(|campaign| campaign.levels().map(|level| campaign.key(level)).collect::<Vec<_>>())
                .unwrap()
        };
        assert_eq!(keys(&folder), ["Mine/2.RON", "Mine/10.ron"]);
        std::fs::write(folder.join(LIST), include_str!("../../tests/v1/campaign.ron")).unwrap();
        assert_eq!([keys(&folder), keys(&folder.join(LIST))], [["Tour/10.ron", "Tour/2.RON"]; 2]);
        assert!(Campaign::is_at(&folder.join(LIST)) && !Campaign::is_at(&folder.join("10.ron")));
    }

    #[test]
    fn a_side_road_must_be_a_level_of_its_chapter() {
        let with_side_road = |name: &str| {
            let chapter = format!(r#"(title: "", levels: ["a.ron", "b.ron"], side_roads: ["{name}"])"#);
            let text = format!(r#"(version: 1, name: "", chapters: [{chapter}])"#);
            parse(&Document { name: String::new(), text }).map(|file| Campaign::of(file, None, Source::new))
        };
        let campaign = with_side_road("b.ron").unwrap();
        assert_eq!(campaign.levels().map(|level| campaign.is_side_road(level)).collect::<Vec<_>>(), [false, true]);
        assert!(with_side_road("c.ron").unwrap_err().to_string().contains("c.ron"));
    }
}
