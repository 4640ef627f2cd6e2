//! The edits of one pass, grouped by block, so that a large edit such as a flood is checked a block at a time.

use std::ops::Range;

use super::{
    index::{Blocks, Scale},
    path::Fault,
};
use crate::nav::{Area, Chain, Edit};

#[derive(serde::Serialize, serde::Deserialize)]
pub(super) struct Batch {
    edits: Vec<Edit>,
    groups: Vec<Group>,
    /// The blocks that have edits.
    pub blocks: Blocks,
    /// Whether any of the edits made a move possible or cheaper.
    pub eases: bool,
    /// The worst fault that any of the edits could cause in a path.
    pub worst: Fault,
}

/// The edits in one block of the index.
#[derive(serde::Serialize, serde::Deserialize)]
struct Group {
    block: usize,
    area: Area,
    edits: Range<usize>,
}

impl Batch {
    pub fn new(mut edits: Vec<Edit>, scale: Scale) -> Self {
        edits.sort_by_key(|edit| scale.number(edit.cell));
        let mut done = 0;
        let group = |edits: &[Edit]| {
            let area = edits.iter().map(|edit| edit.cell).fold(Area::of(edits[0].cell), Area::with);
            done += edits.len();
            Group { block: scale.number(area.low), area, edits: done - edits.len()..done }
        };
        let groups: Vec<_> = edits.chunk_by(|a, b| scale.number(a.cell) == scale.number(b.cell)).map(group).collect();
        let (mut blocks, eases) = (Blocks::default(), edits.iter().any(|edit| edit.eases));
        for group in &groups {
            blocks.insert(group.block);
        }
        Self { worst: edits.iter().map(Fault::by).max().unwrap_or_default(), edits, groups, blocks, eases }
    }

    /// The worst fault that the edits cause in the tail of a route.
    pub fn fault_in_tail(&self, route: &Chain) -> Fault {
        let faults = self.groups.iter().flat_map(|group| {
            let breaks = move |edit: &&Edit| route.tail_near(group.area).any(|piece| piece.is_broken_by(edit));
            let is_near = route.tail_near(group.area).next().is_some();
            self.edits[group.edits.clone()].iter().take_while(move |_| is_near).filter(breaks).map(Fault::by)
        });
        faults.max().unwrap_or_default()
    }

    pub fn edits(&self) -> &[Edit] {
        &self.edits
    }

    /// The area round each block's edits.
    pub fn areas(&self) -> impl Iterator<Item = Area> {
        self.groups.iter().map(|group| group.area)
    }

    /// The edits in each of these blocks, with the area round them.
    pub fn within<'a>(&'a self, blocks: &'a Blocks) -> impl Iterator<Item = (Area, &'a [Edit])> + Clone {
        let groups = self.groups.iter().filter(|group| blocks.has(group.block));
        groups.map(|group| (group.area, &self.edits[group.edits.clone()]))
    }
}
