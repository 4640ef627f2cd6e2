//! Who has a claim on each cell. The table also finds the bodies near a place.

use std::ops::{Index, IndexMut};

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::{Body, BodyId, Mover, Place, body::GAP};
use crate::nav::{Cell, Grid};

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Claim {
    pub owner: Option<BodyId>,
    /// The body that will step here next, once the owner has left.
    pub claimant: Option<BodyId>,
    /// The body that is to end its trip here.
    pub spot_of: Option<BodyId>,
    /// How many [holds](super::hold::Hold) cover this cell.
    pub holders: u32,
    /// How many guides leave this cell to the north, east, south and west.
    pub flow: [u16; 4],
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Claims(Vec<Table>);

/// One map's claims, with a border, since a body beside the edge can touch the cell beyond.
#[derive(Clone, Serialize, Deserialize)]
struct Table {
    last: Cell,
    /// Empty until a body is on the map.
    cells: Vec<Claim>,
}

impl Table {
    fn number(&self, cell: Cell) -> usize {
        ((cell.y.clamp(-1, self.last.y) + 1) * (self.last.x + 2) + cell.x.clamp(-1, self.last.x) + 1) as usize
    }
}

impl Claims {
    pub fn new<'a>(maps: impl Iterator<Item = &'a Grid>) -> Self {
        let table =
            |grid: &Grid| Table { last: Cell::new(grid.width() as i32, grid.height() as i32), cells: Vec::new() };
        Self(maps.map(table).collect())
    }

    /// Changes the claims on the cells that a body of this size covers from a place.
    pub fn change(&mut self, place: Place, size: i32, change: impl Fn(&mut Claim)) {
        place.covered(size).for_each(|cell| change(&mut self[cell]));
    }

    /// The first body other than `own` that has the chosen claim on any cell that a body of this size would cover at
    /// `place`.
    pub fn other(&self, place: Place, size: i32, own: BodyId, sort: fn(&Claim) -> Option<BodyId>) -> Option<BodyId> {
        place.covered(size).find_map(|cell| sort(&self[cell]).filter(|&other| other != own))
    }
}

impl Index<Place> for Claims {
    type Output = Claim;

    fn index(&self, place: Place) -> &Claim {
        const NONE: Claim = Claim { owner: None, claimant: None, spot_of: None, holders: 0, flow: [0; 4] };
        let table = &self.0[place.map];
        table.cells.get(table.number(place.cell)).unwrap_or(&NONE)
    }
}

impl IndexMut<Place> for Claims {
    fn index_mut(&mut self, place: Place) -> &mut Claim {
        let table = &mut self.0[place.map];
        let number = table.number(place.cell);
        if table.cells.is_empty() {
            table.cells.resize(table.number(table.last) + 1, Claim::default());
        }
        &mut table.cells[number]
    }
}

impl Mover {
    /// The bodies other than `id` that own a cell within `reach` of those that `id` would cover from `place`.
    pub(super) fn near(&self, id: BodyId, place: Place, reach: i32) -> Vec<BodyId> {
        let (table, Cell { x, y }, far) = (&self.claims.0[place.map], place.cell, reach + self.bodies[id].size - 1);
        let mut found = Vec::new();
        for y in ((y - reach).max(0)..(y + far + 1).min(table.last.y)).take_while(|_| !table.cells.is_empty()) {
            let row = &table.cells[table.number(Cell::new(x - reach, y))..=table.number(Cell::new(x + far, y))];
            for other in row.iter().filter_map(|claim| claim.owner) {
                if other != id && !found.contains(&other) {
                    found.push(other);
                }
            }
        }
        found
    }

    /// The first of `others` that a body would come too near if it moved to `point`.
    pub(super) fn obstacle(&self, body: &Body, point: Vec2, others: &[BodyId]) -> Option<BodyId> {
        others.iter().copied().find(|&other| body.gap(point, &self.bodies[other], self.bodies[other].point) < GAP)
    }

    /// Whether no other body owns or claims the cells that `id` would cover from `place`.
    pub(super) fn is_vacant(&self, id: BodyId, place: Place) -> bool {
        let is_own = |body: Option<BodyId>| body.is_none_or(|body| body == id);
        place
            .covered(self.bodies[id].size)
            .map(|cell| &self.claims[cell])
            .all(|own| is_own(own.owner) && is_own(own.claimant))
    }

    pub(super) fn move_to_place(&mut self, id: BodyId, place: Place) {
        let body = &mut self.bodies[id];
        let old = std::mem::replace(&mut body.place, place);
        self.claims.change(old, body.size, |claim| _ = claim.owner.take_if(|owner| *owner == id));
        self.claims.change(place, body.size, |claim| claim.owner = Some(id));
    }
}
