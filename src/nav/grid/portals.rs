use std::ops::{Range, RangeInclusive};

use serde::{Deserialize, Serialize};

use super::{
    CellId, Grid, GridError, Layout,
    cost::{self, Cost},
};
use crate::nav::Cell;

/// An optional hop between two cells. It is dormant while either end is a wall.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
#[cfg_attr(feature = "plugin", derive(bevy::prelude::Reflect))]
pub struct Portal {
    /// The cell where the portal is entered.
    pub from: Cell,
    /// The cell that the portal leads to.
    pub to: Cell,
    /// The time that the hop takes.
    #[serde(default = "default_cost")]
    pub cost: f64,
    /// Whether the portal also leads back.
    #[serde(default)]
    pub two_way: bool,
}

fn default_cost() -> f64 {
    1.0
}

impl Portal {
    /// The costs that a portal may have.
    pub const COSTS: RangeInclusive<f64> = 0.0..=10_000.0;

    /// A one-way portal at cost 1.
    pub fn new(from: Cell, to: Cell) -> Self {
        Self { from, to, cost: default_cost(), two_way: false }
    }

    /// The same portal at another cost.
    #[must_use]
    pub fn costing(self, cost: f64) -> Self {
        Self { cost, ..self }
    }

    /// The same portal, leading back as well.
    #[must_use]
    pub fn two_way(self) -> Self {
        Self { two_way: true, ..self }
    }
}

/// One direction of a portal.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Hop {
    pub entry: CellId,
    pub exit: CellId,
    pub cost: Cost,
}

impl Hop {
    pub fn reversed(self) -> Self {
        Self { entry: self.exit, exit: self.entry, ..self }
    }
}

pub(super) fn hops(layout: &Layout, portals: &[Portal]) -> Result<Vec<Hop>, GridError> {
    let mut hops = Vec::new();
    for portal in portals {
        if let Some(end) = [portal.from, portal.to].into_iter().find(|&end| !layout.contains(end)) {
            return Err(GridError::PortalOffMap(end));
        }
        if !Portal::COSTS.contains(&portal.cost) {
            return Err(GridError::PortalCost(portal.cost));
        }
        let hop =
            Hop { entry: layout.id(portal.from), exit: layout.id(portal.to), cost: cost::from_tiles(portal.cost) };
        hops.push(hop);
        if portal.two_way {
            hops.push(hop.reversed());
        }
    }
    // Of several hops between the same two cells, only the cheapest can matter.
    hops.sort_unstable();
    hops.dedup_by_key(|hop| (hop.entry, hop.exit));
    Ok(hops)
}

pub(super) fn both_ways(hops: &[Hop]) -> Vec<Hop> {
    let mut links: Vec<_> = hops.iter().flat_map(|&hop| [hop, hop.reversed()]).collect();
    links.sort_unstable();
    links.dedup_by_key(|link| (link.entry, link.exit));
    links
}

/// The indices of the hops that start at `entry`, in a list that is sorted by entry.
#[inline]
pub(super) fn starting_at(hops: &[Hop], entry: CellId) -> Range<usize> {
    let first = hops.partition_point(|hop| hop.entry < entry);
    first..first + hops[first..].iter().take_while(|hop| hop.entry == entry).count()
}

impl Grid {
    /// The grid's portals, dormant or not.
    pub fn portals(&self) -> &[Portal] {
        &self.portals
    }

    pub(crate) fn set_portals(&mut self, portals: Vec<Portal>) -> Result<(), GridError> {
        self.replace_portals(portals).map(drop)
    }

    /// Replaces the portals, and returns the hops that were removed and the hops that were added.
    pub(in crate::nav) fn replace_portals(&mut self, portals: Vec<Portal>) -> Result<[Vec<Hop>; 2], GridError> {
        let old = std::mem::replace(&mut self.hops, hops(&self.layout, &portals)?);
        (self.portals, self.links) = (portals, both_ways(&self.hops));
        let only_in = |these: &[Hop], those: &[Hop]| {
            these.iter().copied().filter(|hop| those.binary_search(hop).is_err()).collect()
        };
        let changes: [Vec<_>; 2] = [only_in(&old, &self.hops), only_in(&self.hops, &old)];
        self.derive(changes.iter().flatten().map(|hop| hop.entry));
        // With a portal fewer, the landmarks' distances are still lower bounds.
        changes[1].iter().for_each(|hop| self.ideal_eased_at(hop.entry));
        Ok(changes)
    }

    fn hops_listed_from(&self, entry: CellId) -> &[Hop] {
        &self.hops[starting_at(&self.hops, entry)]
    }

    /// Whether a portal, dormant or not, is entered here.
    #[inline]
    pub(super) fn has_portal(&self, id: CellId) -> bool {
        self.hops.binary_search_by_key(&id, |hop| hop.entry).is_ok()
    }

    fn is_awake(&self, hop: &Hop) -> bool {
        self.ground_at(hop.entry).is_open() && self.ground_at(hop.exit).is_open()
    }

    /// The hops that can be taken now.
    pub(crate) fn hops(&self) -> impl Iterator<Item = Hop> {
        self.hops.iter().copied().filter(|hop| self.is_awake(hop))
    }

    pub(in crate::nav) fn hops_to(&self, exit: CellId) -> impl Iterator<Item = Hop> {
        let entries = self.links[starting_at(&self.links, exit)].iter().map(|link| link.exit);
        entries.flat_map(|entry| self.hops_from(entry)).filter(move |hop| hop.exit == exit)
    }

    pub(crate) fn hops_from(&self, entry: CellId) -> impl Iterator<Item = Hop> {
        self.hops_listed_from(entry).iter().copied().filter(|hop| self.is_awake(hop))
    }
}
