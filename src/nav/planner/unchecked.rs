//! Edits that not every path has been checked against. In a large crowd that takes some passes.
//!
//! Lines are checked at once, so nobody walks into an edit. A [`Trip`](super::Trip) checks its own tail against the
//! edits that are still listed here, so nobody is told of a route that an edit has broken.

use std::{
    collections::HashSet,
    sync::{Arc, PoisonError, RwLock},
};

use super::{
    AgentId, Host, Planner,
    batch::Batch,
    path::{Fault, Path},
};
use crate::nav::Cell;

/// How many agents are checked together. A crowd of no more than this is always checked at once.
const SLICE: usize = 2560;
/// What checking one agent costs, in eighths of a node expanded: its path, its bound, and acting on what is found.
const PATH_WORK: u64 = 6;
const BOUND_WORK: u64 = 2;
const FINDING_WORK: u64 = 8;
/// With more batches of edits than this still to check, the oldest is finished whatever that takes.
const MOST_BATCHES: usize = 8;

#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct Sweep {
    batch: Arc<Batch>,
    /// The agents from this id on have yet to be checked.
    next: u32,
}

/// The batches of edits that are still being checked, oldest first. A journey shares its planner's list.
#[derive(Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct Unchecked(RwLock<Vec<Sweep>>);

/// A planner's own list, which a clone of the planner does not share.
#[derive(Default, serde::Serialize, serde::Deserialize)]
pub(super) struct OwnUnchecked {
    pub shared: Arc<Unchecked>,
    /// The same list, to be read with no lock.
    sweeps: Vec<Sweep>,
}

impl Clone for OwnUnchecked {
    fn clone(&self) -> Self {
        Self { shared: Arc::new(Unchecked(RwLock::new(self.sweeps.clone()))), sweeps: self.sweeps.clone() }
    }
}

impl OwnUnchecked {
    pub fn is_empty(&self) -> bool {
        self.sweeps.is_empty()
    }
}

impl Unchecked {
    /// The worst that the edits which an agent has yet to be checked against do to the tail of its path, and whether
    /// any of them may have opened a shortcut.
    pub(super) fn effect_on(&self, agent: AgentId, path: &Path) -> (Fault, bool) {
        effect_on(&self.0.read().unwrap_or_else(PoisonError::into_inner), agent, path)
    }
}

fn effect_on(sweeps: &[Sweep], agent: AgentId, path: &Path) -> (Fault, bool) {
    let pending = || sweeps.iter().filter(|sweep| sweep.next <= agent.0).map(|sweep| &sweep.batch);
    (
        pending().map(|batch| batch.fault_in_tail(path.route())).max().unwrap_or_default(),
        pending().any(|batch| batch.eases),
    )
}

impl Planner {
    /// Checks paths against a new batch: as many as a part of the budget allows, and every one whose line is near.
    pub(super) fn begin_checking(&mut self, batch: Batch, closed: &HashSet<Cell>, host: Host) {
        let (batch, is_first) = (Arc::new(batch), self.unchecked.is_empty());
        let mut sweep = Sweep { batch: Arc::clone(&batch), next: 0 };
        if (is_first && !self.shared.are_recovering) || self.courses.len() <= SLICE {
            self.intake += self.advance_sweep(&mut sweep, self.settings.expansions_per_tick / 4, closed, host);
        }
        let unchecked = (sweep.next..self.courses.len() as u32).map(AgentId);
        let near: Vec<_> = unchecked.filter(|&agent| self.index.is_line_near(agent, &batch)).collect();
        self.intake += near.len() as u64;
        self.break_paths(&near, &batch, closed, host);
        self.unchecked.sweeps.push(sweep);
        if self.unchecked.sweeps.len() > MOST_BATCHES {
            let mut oldest = self.unchecked.sweeps.remove(0);
            self.intake += self.advance_sweep(&mut oldest, u64::MAX, &HashSet::new(), host);
        }
        self.publish_sweeps();
    }

    /// Goes on checking paths until `budget` is spent. Returns the work done.
    pub(super) fn go_on_checking(&mut self, budget: u64, host: Host) -> u64 {
        let mut work = 0;
        while work < budget && !self.unchecked.is_empty() {
            let mut sweep = self.unchecked.sweeps[0].clone();
            work += self.advance_sweep(&mut sweep, budget - work, &HashSet::new(), host);
            self.unchecked.sweeps[0] = sweep;
            self.publish_sweeps();
        }
        work
    }

    /// Drops the sweeps that are done, and tells the journeys how far the others have got.
    fn publish_sweeps(&mut self) {
        let OwnUnchecked { shared, sweeps } = &mut self.unchecked;
        sweeps.retain(|sweep| (sweep.next as usize) < self.courses.len());
        shared.0.write().unwrap_or_else(PoisonError::into_inner).clone_from(sweeps);
    }

    fn advance_sweep(&mut self, sweep: &mut Sweep, budget: u64, closed: &HashSet<Cell>, host: Host) -> u64 {
        let (batch, mut eighths) = (&sweep.batch, 0);
        while (sweep.next as usize) < self.courses.len() && eighths / 8 < budget.max(1) {
            let slice = sweep.next..(sweep.next + SLICE as u32).min(self.courses.len() as u32);
            sweep.next = slice.end;
            let (agents, is_near) = (slice.map(AgentId), self.index.path_passes(&batch.blocks));
            let near: Vec<_> = agents.clone().filter(move |&agent| is_near(agent)).collect();
            let improvable: Vec<_> = agents.filter(|&agent| batch.eases && self.improvable.contains(agent)).collect();
            let found =
                self.widen_bounds(&improvable, batch.edits(), host) + self.break_paths(&near, batch, closed, host);
            eighths +=
                near.len() as u64 * PATH_WORK + improvable.len() as u64 * BOUND_WORK + found as u64 * FINDING_WORK;
        }
        eighths.div_ceil(8)
    }

    /// Whether an edit has broken the tail of an agent's sound path, and the check has yet to come to the agent.
    pub(super) fn is_broken_unnoticed(&self, agent: AgentId, path: &Path) -> bool {
        effect_on(&self.unchecked.sweeps, agent, path).0 != Fault::None
    }

    /// Checks an agent's path out of turn if an edit has broken its tail, since the agent is about to walk on to that.
    pub(super) fn check_now(&mut self, agent: AgentId) {
        if self.courses[agent.index()].path().is_some_and(|path| self.is_broken_unnoticed(agent, path)) {
            for sweep in self.unchecked.sweeps.clone() {
                self.break_paths(&[agent], &sweep.batch, &HashSet::new(), Host::ALONE);
            }
        }
    }
}
