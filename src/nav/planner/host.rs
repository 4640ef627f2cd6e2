//! What the planner borrows from the program that it runs in: threads and a clock.

/// A piece of a tick's work that can run beside the others.
pub type Task<'a> = Box<dyn FnOnce() + Send + 'a>;

#[derive(Clone, Copy)]
pub(crate) struct Host<'a> {
    /// Runs every task, and returns when all are done.
    pub spread: &'a dyn Fn(Vec<Task<'_>>),
    /// Called as each phase of the work ends, for timing.
    pub lap: &'a dyn Fn(Phase),
}

impl Host<'_> {
    /// Keeps to the calling thread, and reads no clock.
    pub const ALONE: Self = Self { spread: &|tasks| tasks.into_iter().for_each(|task| task()), lap: &|_| {} };

    /// A parallel `filter_map` that keeps the order. Up to `least` items stay on the calling thread.
    pub(super) fn filter_map<T: Sync, R: Send>(
        self,
        items: &[T],
        least: usize,
        find: impl Fn(&T) -> Option<R> + Sync,
    ) -> Vec<R> {
        if items.len() <= least {
            return items.iter().filter_map(find).collect();
        }
        let mut parts: Vec<_> = items.chunks(share(items.len(), least)).map(|items| (items, Vec::new())).collect();
        self.each(parts.iter_mut(), |(items, found)| found.extend(items.iter().filter_map(&find)));
        parts.into_iter().flat_map(|part| part.1).collect()
    }

    /// Runs `work` on each job, in parallel if there are several.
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

/// How many of these items to give each task. There are more tasks than threads, so that the threads end together.
pub(super) fn share(items: usize, least: usize) -> usize {
    (items / 16).max(least)
}

/// The parts of a tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Phase {
    /// Copying changed tiles to the grid, and evicting cached routes.
    GridSync,
    /// Finding the agents that edits affect, and new orders.
    Invalidation,
    /// Repairing paths that edits have touched.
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
    /// Writing transforms, which is done once a frame.
    Transforms,
}

impl Phase {
    pub const ALL: [Self; 10] = [
        Self::GridSync,
        Self::Invalidation,
        Self::Detours,
        Self::Cache,
        Self::Search,
        Self::Smoothing,
        Self::Landmarks,
        Self::Movement,
        Self::Separation,
        Self::Transforms,
    ];
}

/// A blocked agent that has got going again.
#[derive(Clone, Copy)]
pub(crate) struct Restart {
    pub passes_waited: u64,
    /// Whether the agent's new line has yet to be proved the cheapest.
    pub has_gap: bool,
}
