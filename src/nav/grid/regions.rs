//! Which cells walls leave connected, so that a sealed goal is refused without a search.
//!
//! A diagonal step needs both cells beside it, so straight neighbours alone decide a region.

use std::collections::BTreeSet;

use super::{CellId, Grid, Layout};
use crate::nav::{
    Cell, Ground,
    direction::{Direction, Directions},
};

type Label = u32;
const WALL: Label = 0;

#[derive(Clone, Default)]
pub(super) struct Regions {
    labels: Vec<Label>,
    sizes: Vec<u32>,
    unused: Vec<Label>,
}

/// One side of a new wall, while it is unknown whether the sides still meet.
struct Flood {
    label: Label,
    cells: Vec<CellId>,
    visited: usize,
    /// Floods that have met share a group.
    group: usize,
}

impl Regions {
    pub fn new(layout: &Layout, ground: &[Ground]) -> Self {
        const UNSEEN: Label = Label::MAX;
        let labels = ground.iter().map(|ground| if ground.is_open() { UNSEEN } else { WALL }).collect();
        let mut regions = Self { labels, sizes: vec![0], unused: Vec::new() };
        for id in 0..layout.len() as CellId {
            if regions.label(id) == UNSEEN {
                let label = regions.new_label();
                regions.relabel(layout, id, label);
            }
        }
        regions
    }

    pub fn memory(&self) -> usize {
        size_of::<Label>() * (self.labels.len() + self.sizes.len() + self.unused.len())
    }

    fn label(&self, id: CellId) -> Label {
        self.labels[id as usize]
    }

    fn new_label(&mut self) -> Label {
        self.unused.pop().unwrap_or_else(|| {
            self.sizes.push(0);
            self.sizes.len() as Label - 1
        })
    }

    fn shrink(&mut self, label: Label, cells: u32) {
        self.sizes[label as usize] -= cells;
        if self.sizes[label as usize] == 0 {
            self.unused.push(label);
        }
    }

    /// Gives the region of `seed` another label, and returns its size.
    fn relabel(&mut self, layout: &Layout, seed: CellId, label: Label) -> u32 {
        let old = std::mem::replace(&mut self.labels[seed as usize], label);
        let (mut stack, mut size) = (vec![seed], 0);
        while let Some(id) = stack.pop() {
            size += 1;
            for next in Direction::STRAIGHT.map(|way| layout.step(id, way)) {
                if self.label(next) == old {
                    self.labels[next as usize] = label;
                    stack.push(next);
                }
            }
        }
        self.sizes[label as usize] += size;
        size
    }

    /// Joins the regions around a cell that has opened. The largest keeps its label.
    pub fn open(&mut self, layout: &Layout, id: CellId) {
        if self.label(id) != WALL {
            return;
        }
        let sides = Direction::STRAIGHT.map(|way| layout.step(id, way));
        let open_sides = sides.iter().map(|&side| self.label(side)).filter(|&label| label != WALL);
        let kept = open_sides.max_by_key(|&label| self.sizes[label as usize]).unwrap_or_else(|| self.new_label());
        for side in sides {
            let label = self.label(side);
            if label != WALL && label != kept {
                let moved = self.relabel(layout, side, kept);
                self.shrink(label, moved);
            }
        }
        self.labels[id as usize] = kept;
        self.sizes[kept as usize] += 1;
    }

    /// Splits the regions that these cells held together. Cells whose neighbours plainly still meet
    /// go first, which leaves few of a solid block to flood round.
    pub fn close_all(&mut self, layout: &Layout, mut cells: Vec<CellId>) {
        loop {
            let count = cells.len();
            cells.retain(|&id| !self.close(layout, id, false));
            cells.reverse();
            if cells.len() * 8 >= count * 7 {
                break;
            }
        }
        for id in cells {
            _ = self.close(layout, id, true);
        }
    }

    /// Returns false, and does nothing, if that would take a flood and `may_flood` is not set.
    fn close(&mut self, layout: &Layout, id: CellId, may_flood: bool) -> bool {
        let open = Directions::matching(|way| self.label(layout.step(id, way)) != WALL).0;
        // One straight neighbour from each arc of open cells round this one.
        let sides = Directions(open & 0b0101_0101 & !(open.rotate_right(1) & open.rotate_right(2)));
        let (label, may_split) = (self.label(id), sides.0.count_ones() > 1);
        if label == WALL || (may_split && !may_flood) {
            return label == WALL;
        }
        self.labels[id as usize] = WALL;
        self.shrink(label, 1);
        if may_split {
            self.split(layout, label, &sides.iter().map(|way| layout.step(id, way)).collect::<Vec<_>>());
        }
        true
    }

    /// Floods from all sides in step, so the work is bounded by the smaller parts or the way round.
    fn split(&mut self, layout: &Layout, old: Label, sides: &[CellId]) {
        let mut floods = Vec::new();
        for (group, &side) in sides.iter().enumerate() {
            let label = self.new_label();
            self.labels[side as usize] = label;
            floods.push(Flood { label, cells: vec![side], visited: 0, group });
        }
        let last_running = loop {
            let mut running = floods.iter().filter(|flood| flood.visited < flood.cells.len()).map(|flood| flood.group);
            let first = running.next();
            if running.all(|group| Some(group) == first) {
                break first.unwrap_or(floods[0].group);
            }
            (0..floods.len()).for_each(|index| self.spread(layout, old, &mut floods, index));
        };
        for flood in &floods {
            let label = if flood.group == last_running { old } else { floods[flood.group].label };
            flood.cells.iter().for_each(|&id| self.labels[id as usize] = label);
            self.sizes[old as usize] -= flood.cells.len() as u32;
            self.sizes[label as usize] += flood.cells.len() as u32;
            if label != flood.label {
                self.unused.push(flood.label);
            }
        }
    }

    fn spread(&mut self, layout: &Layout, old: Label, floods: &mut [Flood], index: usize) {
        let Some(&id) = floods[index].cells.get(floods[index].visited) else { return };
        floods[index].visited += 1;
        for next in Direction::STRAIGHT.map(|way| layout.step(id, way)) {
            let label = self.label(next);
            if label == old {
                self.labels[next as usize] = floods[index].label;
                floods[index].cells.push(next);
            } else if let Some(met) = floods.iter().find(|flood| flood.label == label).map(|flood| flood.group) {
                let group = floods[index].group;
                floods.iter_mut().filter(|flood| flood.group == met).for_each(|flood| flood.group = group);
            }
        }
    }
}

impl Grid {
    /// A number that two open cells share if no wall parts them, portals aside.
    pub(crate) fn region(&self, cell: Cell) -> Option<u32> {
        self.ground(cell).is_open().then(|| self.regions.label(self.layout.id(cell)))
    }

    /// A cell of the largest region.
    pub(crate) fn cell_of_largest_region(&self) -> Option<Cell> {
        let (largest, _) =
            self.regions.sizes.iter().enumerate().filter(|region| *region.1 > 0).max_by_key(|region| region.1)?;
        self.regions.labels.iter().position(|&label| label == largest as Label).map(|id| self.layout.cell(id as CellId))
    }

    /// A test for cells that walls do not cut off from `start`. Arrows may still do so.
    pub(in crate::nav) fn unwalled_from(&self, start: CellId) -> impl Fn(CellId) -> bool {
        let label = |id| self.regions.label(id);
        let links: BTreeSet<_> = self.hops().map(|hop| (label(hop.entry), label(hop.exit))).collect();
        let (mut reached, mut stack) = (BTreeSet::new(), vec![label(start)]);
        while let Some(region) = stack.pop() {
            let exits = links.range((region, 0)..=(region, Label::MAX)).map(|link| link.1);
            stack.extend(exits.filter(|&exit| reached.insert(exit)));
        }
        move |id| label(id) == label(start) || reached.contains(&label(id))
    }

    /// Whether walls alone keep one open cell from another.
    pub(in crate::nav) fn is_walled_off(&self, start: CellId, goal: CellId) -> bool {
        self.regions.label(start) != self.regions.label(goal) && !self.unwalled_from(start)(goal)
    }
}
