//! Fingerprints of a level and of a run, which stay the same across machines and releases.

use bevy::prelude::*;

use super::{Board, Cart, Run};
use crate::{level::Level, plugin::Position};

/// FNV-1a. The standard library's hasher may change between Rust versions.
fn fingerprint(bytes: impl IntoIterator<Item = u8>) -> String {
    let mix = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    format!("{:016x}", bytes.into_iter().fold(0xcbf2_9ce4_8422_2325, mix))
}

/// Covers everything that affects play, and so neither the name, the hints nor the file's layout.
pub(super) fn level_digest(level: &Level) -> String {
    let nameless = Level { name: String::new(), hint: String::new(), idea: String::new(), ..level.clone() };
    fingerprint(nameless.to_ron().bytes().filter(|byte| !byte.is_ascii_whitespace()))
}

/// Covers the clock, the score, the map and where everyone stands.
pub(crate) fn state_hash(world: &mut World) -> String {
    let mut units: Vec<_> = world
        .query::<(&Position, Option<&Cart>)>()
        .iter(world)
        .map(|(position, cart)| {
            [position.on_line().x.to_bits(), position.on_line().y.to_bits(), cart.map_or(0, |cart| cart.crates)]
        })
        .collect();
    units.sort_unstable();

    let (run, board) = (world.resource::<Run>(), world.resource::<Board>());
    let robberies = run.robberies().flat_map(|entry| [entry.tick, entry.cell.x as u32, entry.cell.y as u32]);
    let ground = run.level.map.cells().map(|cell| board.tile(cell).ground).flat_map(|ground| {
        [(ground.cost().unwrap_or(0.0) as f32).to_bits(), ground.arrow().map_or(4, |arrow| arrow as u32)]
    });
    let words = [run.tick, run.delivered, run.pieces_used]
        .into_iter()
        .chain(robberies)
        .chain(units.into_flattened())
        .chain(ground);
    fingerprint(words.flat_map(u32::to_le_bytes))
}
