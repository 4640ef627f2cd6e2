use crate::nav::Cell;

/// A rectangle of cells, with both corners inside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Area {
    pub low: Cell,
    pub high: Cell,
}

impl Area {
    pub fn of(cell: Cell) -> Self {
        Self { low: cell, high: cell }
    }

    pub fn between(corner: Cell, opposite: Cell) -> Self {
        Self::of(corner).with(opposite)
    }

    /// The smallest area that holds both areas.
    pub fn union(self, other: Self) -> Self {
        Self {
            low: Cell::new(self.low.x.min(other.low.x), self.low.y.min(other.low.y)),
            high: Cell::new(self.high.x.max(other.high.x), self.high.y.max(other.high.y)),
        }
    }

    pub fn with(self, cell: Cell) -> Self {
        self.union(Self::of(cell))
    }

    #[expect(clippy::range_plus_one, reason = "inclusive ranges make slower loops")]
    pub fn cells(self) -> impl Iterator<Item = Cell> {
        let Self { low, high } = self;
        (low.y..high.y + 1).flat_map(move |y| (low.x..high.x + 1).map(move |x| Cell::new(x, y)))
    }

    pub fn contains(self, cell: Cell) -> bool {
        self.overlaps(Self::of(cell))
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.is_near(other, 0)
    }

    /// Whether some cell of this area is within `reach` king's moves of the other.
    #[inline]
    pub fn is_near(self, other: Self, reach: i32) -> bool {
        (self.low.x <= other.high.x.saturating_add(reach))
            & (other.low.x <= self.high.x.saturating_add(reach))
            & (self.low.y <= other.high.y.saturating_add(reach))
            & (other.low.y <= self.high.y.saturating_add(reach))
    }
}
