//! Sharing work over agents between threads.

use bevy::{
    ecs::query::IterQueryData,
    prelude::*,
    tasks::{ComputeTaskPool, TaskPool},
    utils::Parallel,
};

/// Fewer agents than this are not worth waking a thread for.
const WORTH_SHARING: usize = 1024;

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
