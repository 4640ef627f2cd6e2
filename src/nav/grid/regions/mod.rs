//! Which cells walls leave connected, so that a sealed goal is refused without a search.
//!
//! A diagonal step needs both cells beside it, so straight neighbours alone decide a region. Each
//! row is kept as its intervals of open cells, so the work follows the walls and not the area.

mod split;

use std::{collections::BTreeSet, ops::Range};

use super::{CellId, Grid, Layout};
use crate::nav::{Cell, Ground};

type Label = u32;

/// Open cells side by side, from `start` up to `end`.
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
struct OpenInterval {
    start: u16,
    end: u16,
    label: Label,
}

impl OpenInterval {
    fn len(self) -> u32 {
        (self.end - self.start).into()
    }
}

/// An interval's row, and its place among that row's intervals.
type IntervalId = (usize, usize);

#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
pub(super) struct Regions {
    /// With an empty row above the map and one below.
    rows: Vec<Vec<OpenInterval>>,
    /// The number of cells with each label.
    sizes: Vec<u32>,
    unused: Vec<Label>,
    /// Memory for an edit to reuse.
    spare: Vec<IntervalId>,
}

impl Regions {
    /// The regions of a grid that is all wall.
    pub fn walled(layout: &Layout) -> Self {
        Self { rows: vec![Vec::new(); layout.height as usize + 2], ..Self::default() }
    }

    pub fn new(layout: &Layout, ground: &[Ground]) -> Self {
        const UNSEEN: Label = Label::MAX;
        let intervals_of = |row: &[Ground]| {
            let (mut intervals, mut end) = (Vec::new(), 0);
            for alike in row[1..].chunk_by(|a, b| a.is_open() == b.is_open()) {
                let start = end;
                end += alike.len() as u16;
                intervals.extend(alike[0].is_open().then_some(OpenInterval { start, end, label: UNSEEN }));
            }
            intervals
        };
        let mut regions =
            Self { rows: ground.chunks(layout.width as usize + 2).map(intervals_of).collect(), ..Self::default() };
        for row in 0..regions.rows.len() {
            for index in 0..regions.rows[row].len() {
                if regions.rows[row][index].label == UNSEEN {
                    let label = regions.new_label();
                    regions.relabel((row, index), label);
                }
            }
        }
        regions
    }

    pub fn memory(&self) -> usize {
        let intervals: usize = self.rows.iter().map(|row| size_of_val(row) + size_of_val(&**row)).sum();
        intervals + size_of_val(&*self.sizes) + size_of_val(&*self.unused)
    }

    /// The label of a cell's region, or `None` for a wall.
    fn label(&self, cell: Cell) -> Option<Label> {
        let (row, x) = (&self.rows[cell.y as usize + 1], cell.x as u16);
        row.get(row.partition_point(|interval| interval.end <= x))
            .filter(|interval| interval.start <= x)
            .map(|interval| interval.label)
    }

    /// The intervals of a row that have a cell in these columns.
    #[inline]
    fn overlapping(&self, row: usize, start: u16, end: u16) -> Range<usize> {
        let first = self.rows[row].partition_point(|interval| interval.end <= start);
        first..first + self.rows[row][first..].iter().take_while(|interval| interval.start < end).count()
    }

    /// The intervals just above and below these columns of a row.
    #[inline]
    fn touching(&self, row: usize, start: u16, end: u16) -> impl Iterator<Item = IntervalId> + use<> {
        let in_row = |row| self.overlapping(row, start, end).map(move |index| (row, index));
        in_row(row - 1).chain(in_row(row + 1))
    }

    fn interval(&mut self, (row, index): IntervalId) -> &mut OpenInterval {
        &mut self.rows[row][index]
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
    fn relabel(&mut self, seed: IntervalId, label: Label) -> u32 {
        let old = std::mem::replace(&mut self.interval(seed).label, label);
        let (mut stack, mut size) = (vec![seed], 0);
        while let Some(id) = stack.pop() {
            let interval = *self.interval(id);
            size += interval.len();
            self.touching(id.0, interval.start, interval.end).for_each(|next| {
                if self.interval(next).label == old {
                    self.interval(next).label = label;
                    stack.push(next);
                }
            });
        }
        self.sizes[label as usize] += size;
        size
    }

    /// Opens `count` walls in a row, and joins the regions around them. The largest keeps its label.
    pub fn open(&mut self, first: Cell, count: usize) {
        let (row, start, end) = (first.y as usize + 1, first.x as u16, first.x as u16 + count as u16);
        let beside = self.overlapping(row, start.saturating_sub(1), end + 1);
        let sides = self.sides(row, start, end, beside.clone());
        let labels = sides.iter().map(|&(row, index)| self.rows[row][index].label);
        let kept = labels.max_by_key(|&label| self.sizes[label as usize]).unwrap_or_else(|| self.new_label());
        for &side in &sides {
            let label = self.interval(side).label;
            if label != kept {
                let moved = self.relabel(side, kept);
                self.shrink(label, moved);
            }
        }
        let join = |all: OpenInterval, interval: &OpenInterval| OpenInterval {
            start: all.start.min(interval.start),
            end: all.end.max(interval.end),
            ..all
        };
        let joined = self.rows[row][beside.clone()].iter().fold(OpenInterval { start, end, label: kept }, join);
        self.rows[row].splice(beside, [joined]);
        self.sizes[kept as usize] += count as u32;
        self.spare = sides;
    }

    /// Closes `count` open cells in a row, and splits their region if the new wall parts it.
    pub fn close(&mut self, first: Cell, count: usize) {
        let (row, start, end) = (first.y as usize + 1, first.x as u16, first.x as u16 + count as u16);
        let index = self.overlapping(row, start, end).start;
        let whole = self.rows[row][index];
        let pieces = [OpenInterval { end: start, ..whole }, OpenInterval { start: end, ..whole }]
            .into_iter()
            .filter(|interval| interval.len() > 0);
        let left = index..index + pieces.clone().count();
        self.rows[row].splice(index..=index, pieces);
        self.shrink(whole.label, count as u32);
        let sides = self.sides(row, start, end, left);
        if !self.plainly_meet(&sides) {
            self.split(whole.label, &sides);
        }
        self.spare = sides;
    }

    /// The intervals that touch an edit: those at `beside` in its row, and those above and below its columns.
    fn sides(&mut self, row: usize, start: u16, end: u16, beside: Range<usize>) -> Vec<IntervalId> {
        let mut sides = std::mem::take(&mut self.spare);
        sides.clear();
        sides.extend(beside.map(|index| (row, index)));
        self.touching(row, start, end).for_each(|side| sides.push(side));
        sides
    }

    /// Whether each interval touches the first, directly or through one other. This spares most new walls a flood fill.
    fn plainly_meet(&self, sides: &[IntervalId]) -> bool {
        let touch = |a: IntervalId, b: IntervalId| {
            let [one, other] = [a, b].map(|(row, index)| self.rows[row][index]);
            a.0.abs_diff(b.0) == 1 && one.start < other.end && other.start < one.end
        };
        let is_near = |side| side == sides[0] || touch(side, sides[0]);
        sides.len() <= 8
            && sides.iter().all(|&side| is_near(side) || sides.iter().any(|&via| touch(side, via) && is_near(via)))
    }
}

impl Grid {
    /// A number that two open cells share if no wall parts them, portals aside.
    pub(crate) fn region(&self, cell: Cell) -> Option<u32> {
        self.contains(cell).then(|| self.regions().label(cell)).flatten()
    }

    /// A cell of the largest region.
    pub(crate) fn cell_of_largest_region(&self) -> Option<Cell> {
        let Regions { rows, sizes, .. } = self.regions();
        let (largest, _) = (0..).zip(sizes).filter(|region| *region.1 > 0).max_by_key(|region| region.1)?;
        let first_in =
            |row: &[OpenInterval]| row.iter().find(|interval| interval.label == largest).map(|interval| interval.start);
        (-1..).zip(rows).find_map(|(y, row)| Some(Cell::new(first_in(row)?.into(), y)))
    }

    /// A test for cells that walls do not cut off from `start`. Arrows may still do so.
    pub(in crate::nav) fn unwalled_from(&self, start: Cell) -> impl Fn(Cell) -> bool {
        let region = |id: CellId| self.region(self.layout.cell(id));
        let links: BTreeSet<_> = self.hops().map(|hop| (region(hop.entry), region(hop.exit))).collect();
        let (mut reached, mut stack) = (BTreeSet::from([self.region(start)]), vec![self.region(start)]);
        while let Some(region) = stack.pop() {
            let exits = links.range((region, None)..=(region, Some(Label::MAX))).map(|link| link.1);
            stack.extend(exits.filter(|&exit| reached.insert(exit)));
        }
        move |cell| reached.contains(&self.region(cell))
    }

    /// Whether walls alone keep an open cell from another cell.
    pub(in crate::nav) fn is_walled_off(&self, start: Cell, goal: Cell) -> bool {
        self.region(start) != self.region(goal) && !self.unwalled_from(start)(goal)
    }
}
