//! The levels inside the binary.

use super::{
    Crowd, Document, Level,
    generate::{Kind, Recipe},
};

macro_rules! levels {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../levels/", $name, ".ron")))),*] };
}

/// In the order that they are played.
const CAMPAIGN: [(&str, &str); 8] =
    levels!["ford", "greenwood", "gatehouse", "market", "stones", "flood", "harvest", "pass"];
/// Levels with no goal.
const FREE_PLAY: [(&str, &str); 1] = levels!["sandbox"];

pub(crate) fn campaign() -> impl Iterator<Item = &'static str> {
    CAMPAIGN.into_iter().map(|level| level.0)
}

pub(crate) fn names() -> impl Iterator<Item = &'static str> {
    campaign().chain(FREE_PLAY.into_iter().map(|level| level.0)).chain(["crowd"])
}

pub(crate) fn document(name: &str) -> Option<Document> {
    let written = CAMPAIGN.into_iter().chain(FREE_PLAY).find(|level| level.0 == name);
    let text = written.map(|level| level.1.to_owned()).or_else(|| (name == "crowd").then(|| crowd().to_ron()))?;
    Some(Document { name: format!("{name}.ron"), text })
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
