//! The levels inside the binary.

use super::{
    Crowd, Document, Level,
    generate::{Kind, Recipe},
};

macro_rules! levels {
    ($($name:literal),*) => {
        &[$([
            $name,
            include_str!(concat!("../../levels/", $name, ".ron")),
            include_str!(concat!("../../levels/solutions/", $name, ".ron")),
        ]),*]
    };
}

/// The name, text and solution of each level that `campaign.ron` lists.
const LEVELS: &[[&str; 3]] = levels![
    "ford",
    "greenwood",
    "gatehouse",
    "market",
    "stones",
    "flood",
    "harvest",
    "pass",
    "wagon",
    "needle",
    "curfew",
    "lure",
    "woodsmen",
    "sluice",
    "ferry",
    "hedges",
    "tolls",
    "bolthole",
    "fold",
    "crown"
];

pub(super) fn list() -> Document {
    Document { name: "campaign.ron".to_owned(), text: include_str!("../../levels/campaign.ron").to_owned() }
}

pub(crate) fn campaign() -> impl Iterator<Item = &'static str> {
    LEVELS.iter().map(|level| level[0])
}

pub(crate) fn names() -> impl Iterator<Item = &'static str> {
    campaign().chain(["sandbox", "crowd"])
}

fn in_campaign(name: &str) -> Option<&'static [&'static str; 3]> {
    LEVELS.iter().find(|level| level[0] == name)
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
