//! Sharing work between threads.

use bevy::{
    ecs::query::IterQueryData,
    prelude::*,
    tasks::{ComputeTaskPool, TaskPool},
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
///
/// Bevy's `par_iter` would leave the calling thread to do it alone when the pool has one thread,
/// as it does on two cores.
pub(super) fn visit<D: IterQueryData, T: Send>(
    agents: &mut Query<D>,
    visit: impl Fn(D::Item<'_, '_>) -> Option<T> + Sync,
) -> Vec<T>
where
    for<'w, 's> D::Item<'w, 's>: Send,
{
    let mut all = agents.iter_mut();
    let next_share = || Some(all.by_ref().take(WORTH_SHARING).collect::<Vec<_>>()).filter(|share| !share.is_empty());
    let shares: Vec<_> = std::iter::from_fn(next_share).collect();
    let mut found: Vec<_> = shares.iter().map(|_| Vec::new()).collect();
    each(shares.into_iter().zip(&mut found), |(share, found)| found.extend(share.into_iter().filter_map(&visit)));
    found.into_iter().flatten().collect()
}
