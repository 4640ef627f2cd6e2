//! How far a route may be from the cheapest.

use std::sync::Arc;

use crate::nav::{Chain, Cost};

/// An easier cell seldom shortens any one route, so the queue counts only one part in this many of a gap that such
/// cells have caused.
const DOUBT_PARTS: Cost = 16;

#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub(super) struct Bound {
    /// The most that the route can cost above the cheapest, on the map as it is.
    pub gap: Cost,
    /// The part of `gap` that is there only because an easier cell somewhere may have opened a shortcut.
    pub doubt: Cost,
    /// The cheapest route on the ideal map, where each cell is at its easiest. Its cost stays a lower bound as walls come
    /// and go, and it is the best route to go back to.
    pub ideal: Option<Arc<Chain>>,
    /// The most that the route costs above the ideal route, or `Cost::MAX` if there is none. No edit can widen `gap`
    /// past this.
    pub widest: Cost,
}

impl Bound {
    /// A bound with no ideal route.
    pub fn of(gap: Cost) -> Self {
        Self { gap, doubt: 0, ideal: None, widest: Cost::MAX }
    }

    /// Raises the gap to allow for a cell that has become easier, and so may have opened a shortcut.
    pub fn widen(&mut self, gap: Cost) {
        (self.gap, self.doubt) = (gap, self.doubt.min(self.gap) + gap.saturating_sub(self.gap));
    }

    /// A guess at the cost that a new search would save the agent. The guess is zero only if the gap is.
    pub fn likely_gain(&self) -> Cost {
        let doubt = self.doubt.min(self.gap);
        self.gap - doubt + doubt.div_ceil(DOUBT_PARTS)
    }

    /// The bound after the route's cost changes from `old` to `new`.
    pub fn moved(self, old: Cost, new: Cost) -> Self {
        let moved = |gap: Cost| (gap + new).saturating_sub(old);
        Self { gap: moved(self.gap), widest: self.ideal.as_ref().map_or(Cost::MAX, |_| moved(self.widest)), ..self }
    }

    /// Narrows the gaps by leaving out the detours that lie behind the start of `route`.
    pub fn tighten(&mut self, route: &Chain) {
        self.gap = self.gap.min(route.cost());
        if let Some(rest) = self.ideal.as_ref().and_then(|ideal| ideal.rest_from_corner(route.start())) {
            self.widest = route.cost().saturating_sub(rest.cost());
            (self.gap, self.ideal) = (self.gap.min(self.widest), Some(Arc::new(rest)));
        }
    }
}
