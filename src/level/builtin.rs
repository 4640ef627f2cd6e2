//! The levels inside the binary.

use super::{
    Crowd, Document, Level,
    generate::{Kind, Recipe},
};

pub(crate) struct Chapter {
    pub title: &'static str,
    /// Each level's name, text and solution.
    levels: &'static [[&'static str; 3]],
}

macro_rules! chapter {
    ($title:literal: $($name:literal),*) => {
        Chapter {
            title: $title,
            levels: &[$([
                $name,
                include_str!(concat!("../../levels/", $name, ".ron")),
                include_str!(concat!("../../levels/solutions/", $name, ".ron")),
            ]),*],
        }
    };
}

/// In the order that they are played.
pub(crate) const CHAPTERS: [Chapter; 3] = [
    chapter!("The King's Road": "ford", "greenwood", "gatehouse", "market", "stones", "flood", "harvest", "pass"),
    chapter!("Wheels and Water": "wagon", "needle", "curfew", "lure", "woodsmen", "sluice"),
    chapter!("Plates and Stones": "ferry", "hedges", "tolls", "bolthole", "fold", "crown"),
];

impl Chapter {
    pub fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.levels.iter().map(|level| level[0])
    }
}

pub(crate) fn campaign() -> impl Iterator<Item = &'static str> {
    CHAPTERS.iter().flat_map(Chapter::names)
}

pub(crate) fn after(name: &str) -> Option<&'static str> {
    campaign().skip_while(|&other| other != name).nth(1)
}

pub(crate) fn names() -> impl Iterator<Item = &'static str> {
    campaign().chain(["sandbox", "crowd"])
}

fn in_campaign(name: &str) -> Option<&'static [&'static str; 3]> {
    CHAPTERS.iter().flat_map(|chapter| chapter.levels).find(|level| level[0] == name)
}

pub(crate) fn document(name: &str) -> Option<Document> {
    let text = match name {
        "sandbox" => include_str!("../../levels/sandbox.ron").to_owned(),
        "crowd" => crowd().to_ron(),
        _ => in_campaign(name)?[1].to_owned(),
    };
    Some(Document { name: format!("{name}.ron"), text })
}

pub(crate) fn solution(name: &str) -> Option<Document> {
    Some(Document { name: format!("solutions/{name}.ron"), text: in_campaign(name)?[2].to_owned() })
}

/// Its map is too large to be worth a file.
fn crowd() -> Level {
    Level {
        name: "The Crowd".to_owned(),
        hint: "Thousands of travellers, and a rock falling or cleared every tick. Start, and zoom in.".to_owned(),
        king: None,
        convoys: Vec::new(),
        crowd: Some(Crowd { agents: 2500, ..Crowd::default() }),
        ..Recipe::new(Kind::Countryside, 512, 512, 1).level()
    }
}
