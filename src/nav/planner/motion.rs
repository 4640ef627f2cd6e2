//! Putting agents on lines, and moving them along.

use std::sync::Arc;

use glam::Vec2;

use super::{AgentId, Planner, Priority, Reason, Restart, path::Path, trip::Way, walker::Walker};
use crate::nav::{Cell, Waypoint};

/// All agents' lines together cover about this many runs of their routes, which bounds their memory.
const RUNS_DRAWN: usize = 1 << 16;
const FEWEST_RUNS: usize = 6;
/// How near a tracked agent must come to a waypoint. Any wider could cut a corner.
const TRACKING_REACH: f32 = 0.2;

/// What came of moving an agent.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Stride {
    /// Whether it came out of a portal.
    pub hopped: bool,
    /// Whether it has just reached its destination.
    pub arrived: bool,
}

impl Planner {
    /// Moves an agent along its line by this much cost: its speed times the time that has passed.
    #[inline]
    pub fn walk(&mut self, agent: AgentId, cost: f64) -> Stride {
        let walker = &mut self.walkers[agent.index()];
        if self.edits.is_empty() && (!walker.is_under_way() || walker.coast(cost)) {
            return Stride::default();
        }
        self.walk_on(agent, cost)
    }

    fn walk_on(&mut self, agent: AgentId, mut cost: f64) -> Stride {
        self.invalidate();
        let mut stride = Stride::default();
        while let Some(reached) = self.walkers[agent.index()].advance(self.navigator.grid(), &mut cost) {
            stride = Stride { hopped: stride.hopped || reached.hop, arrived: self.pass_waypoint(agent) };
        }
        stride
    }

    /// In place of [`Self::walk`], for an agent that something else moves: notes where it now is, and
    /// drops the waypoints that it has come within 0.2 tiles of.
    pub fn track(&mut self, agent: AgentId, point: Vec2) -> Stride {
        self.locate(agent, point);
        let mut stride = Stride::default();
        while let Some(next) =
            self.walkers[agent.index()].next().filter(|next| next.point.distance(point) <= TRACKING_REACH)
        {
            self.walkers[agent.index()].remaining -= next.cost;
            stride = Stride { hopped: stride.hopped || next.hop, arrived: self.pass_waypoint(agent) };
        }
        stride
    }

    /// Notes where something else has put an agent. It is then never moved out of a wall.
    pub(crate) fn locate(&mut self, agent: AgentId, point: Vec2) {
        let walker = &mut self.walkers[agent.index()];
        let has_left = Cell::containing(std::mem::replace(&mut walker.point, point)) != walker.cell();
        let next = walker.next();
        walker.head_for(next);
        self.index.extend(agent, self.index.scale.along([point, next.map_or(point, |next| next.point)]));
        self.details[agent.index()].is_tracked = true;
        // It may have been moved to where there is a way.
        if has_left && matches!(self.plans[agent.index()].way, Way::Failed(_)) {
            self.enqueue(agent, Reason::Displaced, Priority::High);
        }
    }

    /// Teleports an agent: to the nearest open cell, if `point` is in a wall.
    pub fn place(&mut self, agent: AgentId, mut point: Vec2) {
        if !self.grid().ground(Cell::containing(point)).is_open() {
            match self.grid().nearest_open(Cell::containing(point)) {
                Some(refuge) => point = refuge.centre(),
                None => self.walled_in.insert(agent),
            }
        }
        self.walkers[agent.index()] = Walker::at(point);
        self.index.set(agent, self.index.scale.along([point; 2]));
        let (plan, details) = (&mut self.plans[agent.index()], &mut self.details[agent.index()]);
        (details.interrupted, details.is_tracked) = (None, false);
        if !matches!(plan.way, Way::Failed(_)) {
            plan.way = Way::None;
        }
        self.changed.insert(agent);
        if plan.order.is_some() {
            self.enqueue(agent, Reason::Displaced, Priority::High);
        }
    }

    /// Ends any order, and heads straight for a point that costs this much to reach.
    pub(crate) fn steer(&mut self, agent: AgentId, to: Vec2, cost: f64) {
        if self.plans[agent.index()].order.is_some() {
            self.cancel(agent);
        }
        let walker = &mut self.walkers[agent.index()];
        walker.head_for(Some(Waypoint::walked(to, cost)));
        walker.remaining = cost;
        self.index.set(agent, self.index.scale.along([walker.point, to]));
    }

    /// Returns whether that was the last of a whole route.
    fn pass_waypoint(&mut self, agent: AgentId) -> bool {
        let (plan, walker) = (&self.plans[agent.index()], &mut self.walkers[agent.index()]);
        let path = plan.path();
        if let Some(mark) = path.and_then(|path| path.line.get(walker.index as usize + 1)) {
            walker.index += 1;
            walker.head_for(Some(mark.waypoint));
            self.aim_at_point(agent);
            return false;
        }
        if let Some(path) = path.filter(|path| path.drawn < path.route.run_count()) {
            let (tail, bound) = (path.tail(), path.bound.clone());
            self.follow(
                agent,
                Path::draw(
                    self.grid(),
                    tail.start().centre(),
                    tail,
                    self.details[agent.index()].style(self.runs_to_draw()),
                    bound,
                ),
            );
            self.reconsider(agent);
            return false;
        }
        let has_arrived = path.is_some() && !plan.falls_short();
        let reached = walker.next().map(|last| Waypoint { cost: 0.0, hop: false, ..last });
        walker.head_for(reached);
        if self.aim_at_point(agent) {
            return false;
        }
        self.walkers[agent.index()].head_for(None);
        if has_arrived {
            self.withdraw(agent);
        }
        has_arrived
    }

    /// On the last leg, makes for the order's own point if the way there is clear. Returns whether that is new.
    fn aim_at_point(&mut self, agent: AgentId) -> bool {
        let (plan, walker, grid) =
            (&self.plans[agent.index()], &mut self.walkers[agent.index()], self.navigator.grid());
        let mut aim = || {
            let point = plan.order?.resting_point(grid).filter(|_| !self.details[agent.index()].keeps_to_cells)?;
            let is_last =
                |path: &&Path| walker.index as usize + 1 == path.line.len() && path.drawn >= path.route.run_count();
            plan.path().filter(is_last).filter(|_| !plan.falls_short())?;
            let last = walker.next().filter(|last| !last.hop && last.point != point)?;
            let cost = grid.walk_cost(walker.point, point)?;
            walker.remaining += cost - last.cost;
            walker.head_for(Some(Waypoint::walked(point, cost)));
            Some(())
        };
        aim().is_some()
    }

    pub(super) fn runs_to_draw(&self) -> usize {
        (RUNS_DRAWN / self.len().max(1)).max(FEWEST_RUNS)
    }

    pub(super) fn stop(&mut self, agent: AgentId) {
        let walker = &mut self.walkers[agent.index()];
        if let Some(next) = walker.next() {
            self.details[agent.index()].interrupted = Some(next);
        }
        walker.head_for(None);
    }

    /// Puts the agent on a path: where it was, if the line is the one that it had, or else at its start.
    pub(super) fn follow(&mut self, agent: AgentId, mut path: Path) {
        self.stop(agent);
        let (plan, walker) = (&mut self.plans[agent.index()], &mut self.walkers[agent.index()]);
        let interrupted = self.details[agent.index()].interrupted.take();
        if matches!(&plan.way, Way::Sound(old) | Way::Broken(old, _) if Arc::ptr_eq(&old.line, &path.line)) {
            walker.head_for(interrupted);
        } else {
            // Otherwise an agent whose goal keeps changing would never get through a portal.
            if let Some((old, new)) = interrupted.zip(Arc::get_mut(&mut path.line).and_then(|line| line.get_mut(1)))
                && (old.hop, new.waypoint.hop, old.point) == (true, true, new.waypoint.point)
            {
                new.waypoint.cost = new.waypoint.cost.min(old.cost);
            }
            walker.index = 0;
            walker.head_for(Some(path.line[0].waypoint));
        }
        let later = path.line[walker.index as usize + 1..].iter().map(|mark| mark.waypoint);
        let drawn: f64 = walker.next().into_iter().chain(later).map(|next| next.cost).sum();
        walker.remaining = drawn + crate::nav::cost::to_tiles(path.route.after(path.drawn).1);
        self.index.set(agent, self.index.scale.around(walker, Some(&path)));
        if let Some((Reason::Blocked, since)) = plan.asking.filter(|_| plan.path().is_none()) {
            self.restarts.push(Restart { passes_waited: self.stats.passes - since, has_gap: path.bound.gap > 0 });
        }
        (plan.way, plan.revision) = (Way::Sound(path), plan.revision.wrapping_add(1));
        self.changed.insert(agent);
        self.aim_at_point(agent);
    }
}
