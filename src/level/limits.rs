//! The ranges of a level's numbers, for the checks and for the editor's fields.

use std::ops::RangeInclusive;

pub(crate) const TIMES: RangeInclusive<f64> = 0.0..=3600.0;
pub(crate) const DURATIONS: RangeInclusive<f64> = 0.1..=3600.0;
pub(crate) const SPEEDS: RangeInclusive<f64> = 0.1..=50.0;
pub(crate) const DISTANCES: RangeInclusive<f64> = 0.0..=32.0;
pub(crate) const CRATES: RangeInclusive<u32> = 1..=99;
pub(crate) const ESCORTS: RangeInclusive<u32> = 0..=8;
pub(crate) const BANDITS: RangeInclusive<u32> = 1..=9;
pub(crate) const AGENTS: RangeInclusive<u32> = 0..=100_000;
/// How many townsfolk a level may have in all. With more, its forecast would take too long.
pub(crate) const PEOPLE: RangeInclusive<u32> = 1..=1000;
/// The most convoys, patrols, gates or events that a level may have.
pub(crate) const LONGEST_LIST: usize = 1000;
pub(crate) const MOST_PORTALS: usize = 10_000;
pub(crate) const MOST_STOPS: usize = 100;

/// The range of a field that holds a whole number. `path` names the field, after the fields that contain it.
pub(super) fn whole_numbers(path: &[&str]) -> Option<RangeInclusive<u32>> {
    Some(match path {
        ["convoys", "crates"] => CRATES,
        ["goal", "crates"] => 1..=*CRATES.end() * LONGEST_LIST as u32,
        [.., "escorts"] => ESCORTS,
        [.., "bandits"] => BANDITS,
        [.., "people"] => PEOPLE,
        [.., "agents"] => AGENTS,
        [.., "size"] => crate::nav::Kind::SIZES,
        [.., "captain_strength"] => 0..=99,
        [.., "shared_goals" | "convoy" | "commands"] => 0..=LONGEST_LIST as u32,
        ["stock", _] | [.., "par"] => 0..=u32::MAX,
        _ => return None,
    })
}
