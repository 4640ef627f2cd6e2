//! A snapshot's stored form. Each part is RON inside it, so that any serde format holds every float and key exactly.

use bevy::prelude::*;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use super::{Part, Snapshot, registry::GAME, scenery::Scenery};
use crate::digest::digest;

const VERSION: u32 = 2;
/// The part that holds [`Snapshot::scenery`]. A new field in [`Stored`] would stop binary formats from reading old files.
const SCENERY: &str = "scenery";
/// The plugin's own parts in version 1, which put nothing before the names of a game's.
const OWN_IN_VERSION_1: &str = "disabled maps agent kind on_map destination desired_velocity position membership \
    journey follows trail target aim translation solid penalty settings stats";

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    /// Catches damage on loading, since a damaged planner would panic later. In hex, since JSON rounds large numbers.
    checksum: String,
    entities: Vec<Entity>,
    tilemaps: Vec<Entity>,
    /// Each registered type's name, and its value as RON.
    parts: Vec<(String, String)>,
}

impl Stored {
    fn digest(&self) -> String {
        let entities = self.entities.iter().chain(&self.tilemaps).flat_map(|entity| entity.to_bits().to_le_bytes());
        let parts = self.parts.iter().flat_map(|(name, ron)| name.bytes().chain(ron.bytes()));
        format!("{:016x}", digest(entities.chain(parts)))
    }
}

impl Serialize for Snapshot {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let part = |part: &Part| match part {
            Part::Taken(registered, value) => Ok((registered.name().to_owned(), registered.write(&**value)?)),
            Part::Text { name, ron } => Ok((name.clone(), ron.clone())),
        };
        let mut parts = self.parts.iter().map(part).collect::<Result<Vec<_>, String>>().map_err(ser::Error::custom)?;
        parts.push((SCENERY.to_owned(), ron::to_string(&self.scenery).map_err(ser::Error::custom)?));
        let (entities, tilemaps) = (self.entities.clone(), self.tilemaps.clone());
        let stored = Stored { version: VERSION, checksum: String::new(), entities, tilemaps, parts };
        Stored { checksum: stored.digest(), ..stored }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Snapshot {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let stored = Stored::deserialize(deserializer)?;
        if stored.version > VERSION {
            return Err(de::Error::custom(format_args!(
                "the snapshot is version {}, from a newer Escort",
                stored.version
            )));
        }
        if stored.checksum != stored.digest() {
            return Err(de::Error::custom("the snapshot is damaged: its checksum does not match"));
        }
        let (mut parts, mut scenery) = (Vec::new(), None::<Scenery>);
        for (name, ron) in stored.parts {
            if stored.version == 1 && !OWN_IN_VERSION_1.split(' ').any(|own| own == name) {
                parts.push(Part::Text { name: format!("{GAME}{name}"), ron });
            } else if name == SCENERY {
                scenery = ron::from_str(&ron).map_err(de::Error::custom)?;
            } else {
                parts.push(Part::Text { name, ron });
            }
        }
        Ok(Self { entities: stored.entities, tilemaps: stored.tilemaps, scenery, parts })
    }
}
