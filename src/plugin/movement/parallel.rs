//! Sharing work between threads.

use bevy::{
    ecs::system::SystemParam,
    prelude::*,
    tasks::{ComputeTaskPool, TaskPool},
};

use crate::{nav::Task, plugin::Background};

/// How many agents of a table make one job.
pub(in crate::plugin) const ROWS: usize = 4096;

#[derive(SystemParam)]
pub(in crate::plugin) struct Threads<'w> {
    background: Option<Res<'w, Background>>,
}

impl Threads<'_> {
    fn pool(&self) -> Option<&'static TaskPool> {
        self.background.is_none().then(|| &**ComputeTaskPool::get_or_init(TaskPool::default))
    }

    /// Runs `work` on each job, in parallel if there are several.
    pub fn each<T: Send>(&self, jobs: Vec<T>, work: impl Fn(T) + Sync) {
        let Some(pool) = (jobs.len() > 1).then(|| self.pool()).flatten() else {
            return jobs.into_iter().for_each(work);
        };
        let work = &work;
        pool.scope(|scope| jobs.into_iter().for_each(|job| scope.spawn(async move { work(job) })));
    }

    /// [`Self::each`] for jobs that cover this many agents in all. Few agents stay on the calling thread.
    pub fn each_of_many<T: Send>(&self, agents: usize, jobs: &mut [T], work: impl Fn(&mut T) + Sync) {
        if agents > ROWS { self.each(jobs.iter_mut().collect(), work) } else { jobs.iter_mut().for_each(work) }
    }

    pub fn run(&self, tasks: Vec<Task>) {
        self.each(tasks, |task| task());
    }
}
