//! Sharing work between threads.

use bevy::{
    ecs::query::IterQueryData,
    prelude::*,
    tasks::{ComputeTaskPool, TaskPool},
    utils::Parallel,
};

/// Fewer agents than this are not worth waking a thread for.
pub(super) const WORTH_SHARING: usize = 1024;

/// Does each job, side by side if there are several.
pub(super) fn each<T: Send>(jobs: impl IntoIterator<Item = T>, work: impl Fn(T) + Sync) {
    let jobs: Vec<_> = jobs.into_iter().collect();
    if jobs.len() < 2 {
        return jobs.into_iter().for_each(work);
    }
    let work = &work;
    ComputeTaskPool::get_or_init(TaskPool::default)
        .scope(|scope| jobs.into_iter().for_each(|job| scope.spawn(async move { work(job) })));
}

/// Visits every agent, and collects what the visits return in no particular order.
pub(super) fn visit<D: IterQueryData, T: Send + 'static>(
    agents: &mut Query<D>,
    visit: impl Fn(D::Item<'_, '_>) -> Option<T> + Send + Sync,
) -> Vec<T> {
    if agents.iter().size_hint().0 < WORTH_SHARING {
        return agents.iter_mut().filter_map(visit).collect();
    }
    ComputeTaskPool::get_or_init(TaskPool::default);
    let mut found = Parallel::<Vec<T>>::default();
    agents.par_iter_mut().for_each_init(|| found.borrow_local_mut(), |found, agent| found.extend(visit(agent)));
    found.drain().collect()
}
