//! The *ideal map*: each cell with the easiest ground that it has had since the landmarks were last measured.
//! Costs on the ideal map stay lower bounds however many walls go up and come down again.

use std::num::NonZeroU32;

use serde_big_array::Array;

use super::{CellId, Grid, Penalties};
use crate::nav::{Cell, Ground};

const PAGE: usize = 256;

#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
pub(super) struct Ideal {
    /// The easiest ground of each cell that has since been made harder. Pages are allocated on first use.
    pages: Vec<Option<Box<Array<Option<NonZeroU32>, PAGE>>>>,
    /// How many cells are harder than their ideal ground.
    pub raised: usize,
    version: u64,
}

impl Ideal {
    #[inline]
    fn under(&self, id: CellId) -> Option<Ground> {
        self.pages.get(id as usize / PAGE)?.as_ref()?[id as usize % PAGE].map(Ground::from_bits)
    }

    /// Notes an edit to a grid of this many cells, and returns whether the ideal map got easier.
    #[inline]
    pub fn note(&mut self, cells: usize, id: CellId, [before, after]: [Ground; 2], bare: Ground) -> bool {
        let was_under = self.under(id);
        let old = was_under.unwrap_or(before);
        let new = old.easiest_with(bare);
        let under = Some(new).filter(|&new| new != after);
        if under != was_under {
            self.pages.resize(cells.div_ceil(PAGE), None);
            let page = self.pages[id as usize / PAGE].get_or_insert_with(|| Box::new(Array([None; PAGE])));
            page[id as usize % PAGE] = under.and_then(Ground::to_bits);
            self.raised = self.raised + usize::from(under.is_some()) - usize::from(was_under.is_some());
        }
        self.version += u64::from(new != old);
        new != old
    }

    pub fn memory(&self) -> usize {
        size_of_val(&*self.pages) + self.pages.iter().flatten().map(|page| size_of_val(&**page)).sum::<usize>()
    }
}

impl Grid {
    #[inline]
    pub(super) fn ideal_at(&self, id: CellId) -> Ground {
        self.ideal.under(id).unwrap_or(self.ground_at(id))
    }

    /// Resets the ideal map to the present ground, without penalties.
    pub(super) fn reset_ideal(&mut self) {
        self.ideal = Ideal { version: self.ideal.version + u64::from(self.ideal.raised > 0), ..Ideal::default() };
        for (id, bare) in self.penalties.iter() {
            self.ideal.note(self.layout.len(), id, [bare, self.ground[id as usize]], bare);
        }
    }

    /// A number that changes whenever the ideal ground of any cell does.
    pub(in crate::nav) fn ideal_version(&self) -> u64 {
        self.ideal.version
    }

    pub(in crate::nav) fn is_easier_than_ideal(&self, cell: Cell, ground: Ground) -> bool {
        ground.is_ever_easier_than(self.ideal_at(self.layout.id(cell)))
    }

    pub(in crate::nav) fn is_ideal(&self) -> bool {
        self.ideal.raised == 0
    }

    /// The same map with each cell at its easiest.
    pub(in crate::nav) fn ideal_copy(&self) -> Self {
        let mut ideal = Self { penalties: Penalties::default(), ..self.clone() };
        let pages = (0..).step_by(PAGE).zip(&self.ideal.pages).filter(|(_, page)| page.is_some());
        let ids = pages.flat_map(|(first, _)| first..first + PAGE as CellId);
        ideal.set_all(ids.filter_map(|id| Some((self.layout.cell(id), self.ideal.under(id)?))));
        ideal
    }
}
