//! The distinct jump rules of a map's cells. Maps have few, so the table stays in the processor's cache.

use crate::nav::{
    Cost, Direction, Directions, Grid,
    grid::{
        CellId,
        patch::{Onward, Patch},
    },
};

/// All that a jump needs to know about an open cell.
#[derive(Clone, Copy, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[repr(align(16))]
pub(in crate::nav) struct Rules {
    pub(super) onward: Onward,
    half_tile: u32,
    pub steps: Directions,
}

impl Rules {
    #[inline]
    pub(super) fn new(grid: &Grid, id: CellId, patch: &Patch) -> Self {
        let mut onward = patch.onward(grid.movement);
        // A portal halts every jump.
        if grid.has_portal(id) {
            onward = Direction::ALL.map(|way| onward[way as usize].with(way.opposite()));
        }
        Self::with(grid, id, onward)
    }

    #[inline]
    pub(super) fn with(grid: &Grid, id: CellId, onward: Onward) -> Self {
        Self { onward, half_tile: grid.ground_at(id).half_tile() as u32, steps: grid.steps_from(id) }
    }

    /// The steps worth taking after arriving in this direction. Includes the step back if a jump
    /// must halt here for another reason.
    #[inline]
    pub fn onward(&self, arrival: Direction) -> Directions {
        self.onward[arrival as usize]
    }

    #[inline]
    pub fn half_tile(&self) -> Cost {
        self.half_tile.into()
    }
}

/// A hash table that never moves an entry, so a slot's number can stand for its rules.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub(super) struct Palette(Vec<Rules>);

impl Palette {
    pub const BITS: u32 = 11;
    /// The index given to rules that found no room in the palette.
    pub const UNLISTED: u16 = (1 << Self::BITS) - 1;
    /// How many slots are tried.
    const PROBES: usize = 16;

    pub fn new(cells: usize) -> Self {
        Self(vec![Rules::default(); (cells / 2).clamp(Self::PROBES, Self::UNLISTED.into())])
    }

    #[inline]
    pub fn get(&self, number: u16) -> Option<&Rules> {
        self.0.get(usize::from(number))
    }

    pub fn number(&mut self, rules: Rules) -> u16 {
        const MIX: u64 = 0x9e37_79b9_7f4a_7c15;
        let onward = u64::from_le_bytes(rules.onward.map(|ways| ways.0)).wrapping_mul(MIX);
        let hash = (onward ^ onward >> 32 ^ rules.half_tile()).wrapping_mul(MIX) >> 32;
        let first = ((hash * (self.0.len() - Self::PROBES + 1) as u64) >> 32) as usize;
        // No open cell costs zero, so a zero cost marks an empty slot.
        let fits = |&slot: &usize| self.0[slot] == rules || self.0[slot].half_tile == 0;
        (first..first + Self::PROBES).find(fits).map_or(Self::UNLISTED, |slot| {
            self.0[slot] = rules;
            slot as u16
        })
    }

    pub fn memory(&self) -> usize {
        size_of_val(&*self.0)
    }
}
