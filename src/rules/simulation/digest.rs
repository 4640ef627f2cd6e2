//! Digests of a level and of a run, the same on every machine. A level's digest is the same in every release too.

use bevy::prelude::*;

use crate::{digest::digest, level::Level, plugin::Snapshot};

/// A digest of everything that affects play, and so not of the name, the hints or the file's layout.
pub(in crate::rules) fn level_digest(level: &Level) -> String {
    format!("{:016x}", digest(level.bare().to_ron().bytes().filter(|byte| !byte.is_ascii_whitespace())))
}

/// A hash of all the state that is registered for snapshots.
pub(crate) fn state_hash(world: &mut World) -> String {
    format!("{:016x}", Snapshot::checksum(world))
}
