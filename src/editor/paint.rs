//! Changes to the map's rows.

use crate::{level::Map, nav::Cell};

/// Replaces the patch of one symbol that `seed` is in. Patches do not join at corners.
pub(super) fn fill(map: &mut Map, seed: Cell, symbol: char) {
    let Some(old) = map.get(seed).filter(|&old| old != symbol) else { return };
    let mut stack = vec![seed];
    while let Some(cell) = stack.pop() {
        if map.get(cell) == Some(old) {
            map.set(cell, symbol);
            stack.extend(cell.with_neighbours().into_iter().take(8).step_by(2));
        }
    }
}
