//! Moving agents along their lines: one at a time, or all at once on several threads.

use prefetch_index::prefetch_index;

use super::{AgentId, Host, Planner, host::share, lines::Sequel, walker::Walker};

/// Fewer agents than this are not worth waking a thread for.
const LEAST_SHARE: usize = 256;

/// What happened while an agent was moved.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Stride {
    /// Whether the agent came out of a portal.
    pub hopped: bool,
    /// Whether the agent has just reached its destination.
    pub arrived: bool,
}

/// An agent stopped at a waypoint during the parallel walk, since passing that waypoint changes the planner.
struct Halt {
    agent: AgentId,
    /// The cost that the agent has yet to walk in this tick.
    cost: f64,
    hopped: bool,
    sequel: Option<Sequel>,
}

impl Planner {
    /// Moves an agent along its line by this much cost: its speed times the time that has passed.
    #[inline]
    pub fn walk(&mut self, agent: AgentId, cost: f64) -> Stride {
        if self.edits.is_empty() && self.walkers[agent.index()].coast(cost) {
            return Stride::default();
        }
        self.invalidate(Host::ALONE);
        self.walk_on(agent, cost, Stride::default())
    }

    fn walk_on(&mut self, agent: AgentId, mut cost: f64, mut stride: Stride) -> Stride {
        while let Some(reached) = self.walkers[agent.index()].advance(self.navigator.grid(), &mut cost) {
            stride = Stride { hopped: stride.hopped || reached.hop, arrived: self.pass_waypoint(agent) };
        }
        stride
    }

    /// The walkers, by agent id. With no edit pending, [`Walker::coast`] does all of [`Self::walk`] on most ticks.
    pub(crate) fn walkers(&self) -> &[Walker] {
        &self.walkers
    }

    /// [`Self::walk`] for each of these agents, with no edit pending. Returns those who hopped or arrived.
    pub(crate) fn walk_each(&mut self, mut agents: Vec<(AgentId, f64)>, host: Host) -> Vec<(AgentId, Stride)> {
        if agents.len() <= LEAST_SHARE {
            let strides = agents.iter().map(|&(agent, cost)| (agent, self.walk(agent, cost)));
            return strides.filter(|(_, stride)| stride.hopped || stride.arrived).collect();
        }
        agents.sort_by_key(|agent| agent.0);
        // Each task gets its own slice of the walkers, which ends at its last agent.
        let (mut walkers, mut parts) = (std::mem::take(&mut self.walkers), Vec::new());
        let (mut left, mut first) = (&mut walkers[..], 0);
        for agents in agents.chunks(share(agents.len(), LEAST_SHARE)) {
            let end = agents[agents.len() - 1].0.index() + 1;
            parts.push((agents, first, left.split_off_mut(..end - first).unwrap_or_default(), Vec::new()));
            first = end;
        }
        host.each(parts.iter_mut(), |(agents, first, walkers, halts)| {
            self.walk_to_halts(agents, (*first, walkers), halts);
        });
        let halts: Vec<_> = parts.into_iter().map(|part| part.3).collect();
        self.walkers = walkers;

        let go_on = |Halt { agent, cost, hopped, sequel }| {
            let arrived = sequel.map(|sequel| self.take_up(agent, sequel)).is_none() && self.pass_waypoint(agent);
            let stride = self.walk_on(agent, cost, Stride { hopped, arrived });
            (stride.hopped || stride.arrived).then_some((agent, stride))
        };
        halts.into_iter().flatten().filter_map(go_on).collect()
    }

    /// Walks each agent as far as it can go by changing only its own walker. `walkers` starts at the id `first`.
    fn walk_to_halts(
        &self,
        agents: &[(AgentId, f64)],
        (first, walkers): (usize, &mut [Walker]),
        halts: &mut Vec<Halt>,
    ) {
        let line = |agent: AgentId| self.courses[agent.index()].walked_path().map_or(&[][..], |path| &path.line);
        // Cache misses take most of the time, so every agent's next mark is prefetched first.
        for &(agent, _) in agents {
            prefetch_index(line(agent), walkers[agent.index() - first].index as usize + 1);
        }
        for &(agent, mut cost) in agents {
            let walker = &mut walkers[agent.index() - first];
            if walker.coast(cost) {
                continue;
            }
            while let Some(reached) = walker.advance(self.grid(), &mut cost) {
                let ahead = line(agent).get(walker.index as usize + 1..).unwrap_or_default();
                // An order to an exact point changes the last waypoint, which only the planner can do.
                let has_point = || self.courses[agent.index()].order.is_some_and(|order| order.offset != [0; 2]);
                let Some(next) = ahead.first().filter(|_| !reached.hop && (ahead.len() > 1 || !has_point())) else {
                    let sequel = ahead.is_empty().then(|| self.sequel(agent, walker.point())).flatten();
                    halts.push(Halt { agent, cost, hopped: reached.hop, sequel });
                    break;
                };
                walker.pass_on_to(next);
            }
        }
    }
}
