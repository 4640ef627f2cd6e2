use std::ops::{Deref, DerefMut};

use super::SavedPathfinder;
use crate::nav::{Cell, Grid, GridError, Ground, Pathfinder, Portal};

/// A [`Grid`] with a cache and reusable search memory. Every route that it returns is the cheapest
/// on the grid as it stands.
///
/// The questions that it answers are [`Pathfinder`]'s methods.
#[derive(Clone)]
pub struct Navigator(Pathfinder);

#[derive(serde::Serialize, serde::Deserialize)]
#[serde(remote = "Navigator")]
pub(in crate::nav) struct SavedNavigator(#[serde(with = "SavedPathfinder")] Pathfinder);

impl Navigator {
    /// A navigator with an empty cache.
    pub fn new(grid: Grid) -> Self {
        Self(Pathfinder::new(grid))
    }

    /// Changes one cell, and drops the cached routes that this could affect. Does nothing off the map.
    pub fn set(&mut self, cell: Cell, ground: Ground) {
        self.set_all([(cell, ground)]);
    }

    /// Like [`Self::set`] for each, and quicker.
    pub fn set_all(&mut self, changes: impl IntoIterator<Item = (Cell, Ground)>) {
        self.change(changes);
    }

    /// Replaces these cells' penalties: what routes pay for each tile there, on top of its ground. A penalty changes
    /// neither speed nor walls. A negative one is zero, and ground and penalty together count as at most 100.
    pub fn set_penalties(&mut self, penalties: impl IntoIterator<Item = (Cell, f64)>) {
        self.change_penalties(penalties);
    }

    /// See [`Grid::set_see_through`].
    pub fn set_see_through(&mut self, cell: Cell, is_see_through: Option<bool>) {
        self.0.grid.set_see_through(cell, is_see_through);
    }

    /// Replaces the portals, and drops the cached routes that this could affect.
    ///
    /// # Errors
    ///
    /// If a portal is out of range. Nothing then changes.
    pub fn set_portals(&mut self, portals: impl IntoIterator<Item = Portal>) -> Result<(), GridError> {
        self.edit_portals(portals.into_iter().collect()).map(drop)
    }
}

impl Deref for Navigator {
    type Target = Pathfinder;

    fn deref(&self) -> &Pathfinder {
        &self.0
    }
}

impl DerefMut for Navigator {
    fn deref_mut(&mut self) -> &mut Pathfinder {
        &mut self.0
    }
}
