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
#[rustfmt::skip]
const LEVELS: &[[&str; 3]] = levels![
    "ford", "sentry", "greenwood", "gatehouse", "numbers", "market", "stones", "gap", "northsouth",
    "flood", "harvest", "recall", "pass", "wagon", "needle", "crossroads", "curfew", "fords", "company",
    "lure", "between", "funnel", "woodsmen", "halt", "delay", "sluice", "marsh", "turnabout", "lockkeeper",
    "herd", "ferry", "hedges", "decoy", "tolls", "drover", "castaways",
    "balance", "bolthole", "fold", "rounds", "crown", "roundup", "procession"
];

macro_rules! earlier {
    ($($file:literal),*) => {
        &[$([$file, include_str!(concat!("../../levels/earlier/", $file, ".ron"))]),*]
    };
}

/// Levels as they were in an earlier release, for the replays that were made on them. `NAME-2` is a level's second version.
#[rustfmt::skip]
const EARLIER: &[[&str; 2]] = earlier![
    "between", "curfew", "flood", "flood-2", "greenwood", "harvest", "harvest-2", "hedges", "lure", "market", "needle",
    "pass", "sentry", "sluice", "stones", "woodsmen"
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

pub(crate) fn earlier_versions(name: &str) -> impl Iterator<Item = Document> {
    let versions = EARLIER.iter().filter(move |level| level[0].split('-').next() == Some(name));
    versions.map(|[file, text]| Document { name: format!("earlier/{file}.ron"), text: (*text).to_owned() })
}

pub(crate) fn solution(name: &str) -> Option<Document> {
    Some(Document { name: format!("solutions/{name}.ron"), text: in_campaign(name)?[2].to_owned() })
}

/// The crowd level. It is generated, since its map is too large to be worth a file.
fn crowd() -> Level {
    Level {
        name: "The Crowd".to_owned(),
        hint: "Rocks keep falling on the travellers' ways. Each colour is bound for its diamond. Ask for more, and zoom in.".to_owned(),
        king: None,
        convoys: Vec::new(),
        crowd: Some(Crowd { agents: 3125, ..Crowd::default() }),
        ..Recipe::new(Kind::Countryside, 512, 512, 1).level()
    }
}
