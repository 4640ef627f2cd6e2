//! What the planner borrows from the program that it runs in: threads and a clock.

/// A piece of a tick's work that can run beside the others.
pub type Task<'a> = Box<dyn FnOnce() + Send + 'a>;

#[derive(Clone, Copy)]
pub(crate) struct Host<'a> {
    /// Runs every task, and returns when all are done.
    pub spread: &'a dyn Fn(Vec<Task<'_>>),
    /// Called as each stretch of work ends, with what it was.
    pub lap: &'a dyn Fn(Phase),
}

impl Host<'_> {
    /// Does each job, side by side if there are several.
    pub(super) fn each<T: Send>(self, jobs: impl Iterator<Item = T>, work: impl Fn(T) + Sync) {
        let work = &work;
        let tasks: Vec<_> = jobs.map(|job| Box::new(move || work(job)) as Task).collect();
        if tasks.len() > 1 {
            (self.spread)(tasks);
        } else if let Some(task) = tasks.into_iter().next() {
            task();
        }
    }
}

/// The parts of a tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Phase {
    /// With the eviction of cached routes.
    GridSync,
    /// Finding the agents that edits affect, and new orders.
    Invalidation,
    /// Repairs.
    Detours,
    /// Choosing what answers each request.
    Cache,
    /// Searches and distance fields.
    Search,
    /// Turning answers into lines, and handing them out.
    Smoothing,
    Landmarks,
    Movement,
    Separation,
}

impl Phase {
    pub const ALL: [Self; 9] = [
        Self::GridSync,
        Self::Invalidation,
        Self::Detours,
        Self::Cache,
        Self::Search,
        Self::Smoothing,
        Self::Landmarks,
        Self::Movement,
        Self::Separation,
    ];
}

/// A blocked agent that has got going again.
#[derive(Clone, Copy)]
pub(crate) struct Restart {
    pub passes_waited: u64,
    /// Whether its new line is not yet known to be the cheapest.
    pub has_gap: bool,
}
