//! The work that one pass may do, in nodes expanded.

/// Repairs and the queue each get at least the budget divided by this, however much else has taken.
pub(super) const LEAST_PARTS: u64 = 10;

#[derive(Clone, Copy)]
pub(super) struct Budget {
    pub whole: u64,
    /// The planner's count of work when the pass began.
    pub began_at: u64,
    /// The work spent on new orders and edits since the last pass. That work cannot wait, so it comes out of this
    /// pass's budget.
    pub intake: u64,
}

impl Budget {
    /// What is left of `most`, once the planner's count of work has reached `now`.
    pub fn left_of(self, most: u64, now: u64) -> u64 {
        most.saturating_sub(self.intake + now - self.began_at).max(self.whole.div_ceil(LEAST_PARTS))
    }
}
