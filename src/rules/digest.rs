//! Digests of a level and of a run, the same on every machine. A level's is the same in every release too.

use bevy::prelude::*;

use crate::{
    level::{Level, digest},
    plugin::Snapshot,
};

/// Covers everything that affects play, and so neither the name, the hints nor the file's layout.
pub(super) fn level_digest(level: &Level) -> String {
    let nameless = Level { name: String::new(), hint: String::new(), idea: String::new(), ..level.clone() };
    format!("{:016x}", digest(nameless.to_ron().bytes().filter(|byte| !byte.is_ascii_whitespace())))
}

/// Covers all that has been registered for snapshots.
pub(crate) fn state_hash(world: &mut World) -> String {
    format!("{:016x}", Snapshot::checksum(world))
}
