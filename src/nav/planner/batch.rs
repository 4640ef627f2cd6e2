//! The edits of one pass, grouped by block, so that a large edit such as a flood is checked a block at a time.

use std::ops::Range;

use super::index::Scale;
use crate::nav::{Edit, area::Area};

pub(super) struct Batch {
    edits: Vec<Edit>,
    groups: Vec<(Area, Range<usize>)>,
}

impl Batch {
    pub fn new(mut edits: Vec<Edit>, scale: Scale) -> Self {
        edits.sort_by_key(|edit| scale.number(edit.cell));
        let mut done = 0;
        let group = |edits: &[Edit]| {
            let area = edits.iter().map(|edit| edit.cell).fold(Area::of(edits[0].cell), Area::with);
            done += edits.len();
            (area, done - edits.len()..done)
        };
        let groups = edits.chunk_by(|a, b| scale.number(a.cell) == scale.number(b.cell)).map(group).collect();
        Self { edits, groups }
    }

    pub fn edits(&self) -> &[Edit] {
        &self.edits
    }

    /// The edits in each block of the index, with the area round them.
    pub fn groups(&self) -> impl Iterator<Item = (Area, &[Edit])> {
        self.groups.iter().map(|(area, range)| (*area, &self.edits[range.clone()]))
    }
}
