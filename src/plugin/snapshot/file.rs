//! A snapshot's stored form. Each part is RON inside it, so that any serde format holds every float and key exactly.

use bevy::prelude::*;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use super::{Part, Snapshot};
use crate::level::digest;

const VERSION: u32 = 1;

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
        let parts = self.parts.iter().map(part).collect::<ron::Result<_>>().map_err(ser::Error::custom)?;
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
        let parts = stored.parts.into_iter().map(|(name, ron)| Part::Text { name, ron }).collect();
        Ok(Self { entities: stored.entities, tilemaps: stored.tilemaps, parts })
    }
}
