//! Sharing work between threads.

use bevy::tasks::{ComputeTaskPool, TaskPool};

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
