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
    /// How many bodies that hold their ground are too near for another to stand here.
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

    /// The first body other than `own` that has a claim of some sort on the cells covered from a place.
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

    /// The one of `others` that a body would come too near by moving to `point`.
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

    /// Whether a body that will not move for `id` is too near for `id` to stand on `place`.
    pub(super) fn is_walled(&self, id: BodyId, place: Place) -> bool {
        let body = &self.bodies[id];
        let superior = body.conduct.defers_to.filter(|&other| self.bodies.get(other).is_some_and(Body::is_resting));
        let is_own = |cell: Place| {
            let within = |[low, high]: [Cell; 2]| {
                (low.x..=high.x).contains(&cell.cell.x) && (low.y..=high.y).contains(&cell.cell.y)
            };
            cell.map == body.place.map && body.held.is_some_and(within)
        };
        (self.holders > 0 || superior.is_some())
            && place.covered(body.size).any(|cell| {
                let claim = &self.claims[cell];
                claim.holders > u32::from(is_own(cell)) || (superior.is_some() && claim.owner == superior)
            })
    }

    /// The body that [walls](Self::is_walled) a place or, failing that, one beside the place.
    pub(super) fn wall_at(&self, id: BodyId, place: Place) -> Option<BodyId> {
        let body = &self.bodies[id];
        let is_wall = |&other: &BodyId| self.bodies[other].held.is_some() || body.conduct.defers_to == Some(other);
        let gap =
            |&other: &BodyId| body.gap(place.cell.centre(), &self.bodies[other], self.bodies[other].point).to_bits();
        self.near(id, place, 2).into_iter().filter(is_wall).min_by_key(gap)
    }

    pub(super) fn move_to_place(&mut self, id: BodyId, place: Place) {
        let body = &mut self.bodies[id];
        let old = std::mem::replace(&mut body.place, place);
        self.claims.change(old, body.size, |claim| _ = claim.owner.take_if(|owner| *owner == id));
        self.claims.change(place, body.size, |claim| claim.owner = Some(id));
    }

    /// Makes others go round a body, or stops that.
    pub(super) fn set_holding(&mut self, id: BodyId, is_holding: bool) {
        let body = &mut self.bodies[id];
        if body.held.is_some() == is_holding {
            return;
        }
        let (own, reach) = (body.place.cell.centre(), GAP / 2.0);
        let corners = [(body.point - reach).min(own), (body.point + reach).max(own) + (body.size - 1) as f32];
        let [low, high] = body.held.unwrap_or(corners.map(Cell::containing));
        body.held = is_holding.then_some([low, high]);
        for cell in Cell::rectangle(low, high) {
            let holders = &mut self.claims[body.place.at(cell)].holders;
            *holders = if is_holding { *holders + 1 } else { *holders - 1 };
        }
        self.holders = if is_holding { self.holders + 1 } else { self.holders - 1 };
        // A body's own stopping and starting is no news to it.
        self.bodies[id].looked.1 += 1;
        self.wall_changes += 1;
    }
}
