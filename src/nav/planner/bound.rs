//! How far a route may be from the cheapest.

use std::sync::Arc;

use crate::nav::{chain::Chain, cost::Cost};

#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
pub(super) struct Bound {
    /// The most that the route can cost above the cheapest, on the map as it is.
    pub gap: Cost,
    pub floor: Option<FloorRoute>,
}

/// The cheapest route on the floor, where each cell is at its easiest. Its cost stays a lower bound as walls come and
/// go, and it is the best route to go back to.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub(super) struct FloorRoute {
    pub route: Arc<Chain>,
    /// The most that the walked route costs above the floor route. No edit can widen `Bound::gap` past this.
    pub gap: Cost,
}

impl Bound {
    /// The bound after the route's cost changes from `old` to `new`.
    pub fn moved(mut self, old: Cost, new: Cost) -> Self {
        for gap in self.floor.iter_mut().map(|floor| &mut floor.gap).chain([&mut self.gap]) {
            *gap = (*gap + new).saturating_sub(old);
        }
        self
    }

    /// Narrows the gaps by leaving out the detours that lie behind the start of `route`.
    pub fn tighten(&mut self, route: &Chain) {
        self.gap = self.gap.min(route.cost());
        if let Some(floor) = &mut self.floor
            && let Some(rest) = floor.route.rest_from_corner(route.start())
        {
            *floor = FloorRoute { gap: route.cost().saturating_sub(rest.cost()), route: Arc::new(rest) };
            self.gap = self.gap.min(floor.gap);
        }
    }

    /// The widest that an easier cell could make the gap.
    pub fn widest(&self) -> Cost {
        self.floor.as_ref().map_or(Cost::MAX, |floor| floor.gap)
    }
}
