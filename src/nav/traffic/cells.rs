//! Who owns each cell, and whose moves need it.

use std::ops::{Index, IndexMut};

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::{BodyId, moves::MoveId};
use crate::nav::{Cell, Grid, area::Area};

/// How far a body reaches from its point along each axis. Two on different cells are at least twice this apart.
const REACH: f32 = 0.305;

impl Area {
    /// The cells that a body touches at a point.
    pub(super) fn round(point: Vec2, size: i32) -> Self {
        Self::along(point, point, size)
    }

    /// The cells that a body could touch between two points.
    pub(super) fn along(from: Vec2, to: Vec2, size: i32) -> Self {
        let (low, high) = (from.min(to) - REACH, from.max(to) + (REACH + (size - 1) as f32));
        Self { low: Cell::containing(low), high: Cell::containing(high) }
    }

    pub(super) fn of_place(place: Cell, size: i32) -> Self {
        Self { low: place, high: Cell::new(place.x + size - 1, place.y + size - 1) }
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Claims {
    pub owner: Option<BodyId>,
    /// The body that is to end its trip here.
    pub spot_of: Option<BodyId>,
    /// The moves that need this cell. Some may have finished.
    pub users: Vec<MoveId>,
}

/// The claims on each cell, with a border, since a body beside the map's edge can touch the cell beyond.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Cells {
    last: Cell,
    claims: Vec<Claims>,
}

impl Cells {
    pub fn new(grid: &Grid) -> Self {
        let last = Cell::new(grid.width() as i32, grid.height() as i32);
        Self { last, claims: vec![Claims::default(); grid.layout().len()] }
    }

    fn number(&self, cell: Cell) -> usize {
        ((cell.y.clamp(-1, self.last.y) + 1) * (self.last.x + 2) + cell.x.clamp(-1, self.last.x) + 1) as usize
    }

    pub fn owner(&self, cell: Cell) -> Option<BodyId> {
        self[cell].owner
    }

    /// The bodies other than `own` that own cells of `area`, some more than once.
    pub fn others_in(&self, area: Area, own: BodyId) -> impl Iterator<Item = BodyId> {
        area.cells().filter_map(|cell| self.owner(cell)).filter(move |&owner| owner != own)
    }

    pub fn set_owner(&mut self, area: Area, owner: Option<BodyId>) {
        area.cells().for_each(|cell| self[cell].owner = owner);
    }
}

impl Index<Cell> for Cells {
    type Output = Claims;

    fn index(&self, cell: Cell) -> &Claims {
        &self.claims[self.number(cell)]
    }
}

impl IndexMut<Cell> for Cells {
    fn index_mut(&mut self, cell: Cell) -> &mut Claims {
        let number = self.number(cell);
        &mut self.claims[number]
    }
}
