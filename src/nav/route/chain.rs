//! A route in pieces, so that a crowd keeps one copy of each road.

use super::{stretch::Stretch, tail::Tail};
use crate::nav::{Area, Cell, Cost, Grid, Route};

/// A route as a *head* of its own, and a *tail* of shared stretches. Cloning it does not allocate.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub(in crate::nav) struct Chain {
    pub head: Route,
    pub tail: Tail,
    goal: Cell,
}

impl From<Route> for Chain {
    fn from(head: Route) -> Self {
        Self { goal: head.goal(), head, tail: Tail::default() }
    }
}

impl Chain {
    /// The tail must start where the head ends.
    pub fn new(head: Route, tail: Tail) -> Self {
        Self { goal: tail.last().map_or_else(|| head.goal(), |last| last.end), head, tail }
    }

    pub fn start(&self) -> Cell {
        self.head.start()
    }

    pub fn goal(&self) -> Cell {
        self.goal
    }

    pub fn cost(&self) -> Cost {
        self.head.fixed_cost() + self.tail.cost()
    }

    pub fn has_tail(&self) -> bool {
        !self.tail.is_empty()
    }

    /// Replaces the head and the first `stretches` of the tail with `head`, which must end at the same cell.
    pub fn with_head(&self, head: Route, stretches: usize) -> Self {
        Self { head, tail: self.tail.skip(stretches), goal: self.goal }
    }

    /// The head, and this many stretches after it, as one route.
    pub fn front(&self, stretches: usize) -> Route {
        self.head.followed_by(self.tail[..stretches].iter().map(|stretch| &stretch.route))
    }

    pub fn whole(&self) -> Route {
        self.front(self.tail.len())
    }

    /// The rest of the chain beyond the head, with the tail's first stretch as its head.
    pub fn after_head(&self) -> Option<Self> {
        Some(self.with_head(self.tail.first()?.route.clone(), 1))
    }

    /// The same route, with a head that ends at the first joint after this many spans.
    pub fn with_head_of(self, grid: &Grid, spans: usize) -> Self {
        let mut count = self.head.span_count();
        let joint = (count > spans).then(|| Stretch::joints(&self.head).find(|&joint| joint >= spans)).flatten();
        if let Some(joint) = joint.filter(|&joint| joint < count) {
            let rest = self.head.skip(joint);
            return Self::new(
                self.head.part(0..joint),
                Stretch::cut(grid, &rest).chain(self.tail.iter().cloned()).collect::<Vec<_>>().into(),
            );
        }
        let mut is_needed = |stretch: &Stretch| {
            let before = count;
            count += stretch.route.span_count();
            before < spans
        };
        match self.tail.iter().take_while(|stretch| is_needed(stretch)).count() {
            0 => self,
            more => self.with_head(self.front(more), more),
        }
    }

    /// See [`Route::rest_from`].
    pub fn rest_from(&self, grid: &Grid, cell: Cell) -> Option<Self> {
        self.rest_by(cell, |route| route.rest_from(grid, cell))
    }

    /// See [`Route::rest_from_corner`].
    pub fn rest_from_corner(&self, cell: Cell) -> Option<Self> {
        self.rest_by(cell, |route| route.rest_from_corner(cell))
    }

    fn rest_by(&self, cell: Cell, rest_of: impl Fn(&Route) -> Option<Route>) -> Option<Self> {
        let near = (1..).zip(&*self.tail).filter(|(_, stretch)| stretch.is_near(Area::of(cell)));
        let mut pieces = [(0, &self.head)].into_iter().chain(near.map(|(count, stretch)| (count, &stretch.route)));
        pieces.find_map(|(count, route)| Some(self.with_head(rest_of(route)?, count)))
    }

    /// The pieces of the tail that an edit in `area` could touch.
    pub fn tail_near(&self, area: Area) -> impl Iterator<Item = &Route> {
        self.tail.iter().filter(move |stretch| stretch.is_near(area)).map(|stretch| &stretch.route)
    }
}
