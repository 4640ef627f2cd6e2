//! Putting agents on lines, and taking them past their waypoints.

use std::sync::Arc;

use glam::Vec2;

use super::{
    AgentId, Host, Planner, Priority, Reason, Restart, Stride,
    lines::Sequel,
    path::{FEWEST_SPANS, Path},
    trip::PathState,
    walker::Walker,
};
use crate::nav::{Cell, Waypoint, pieces};

/// All agents' lines together cover about this many spans of their routes, which bounds their memory.
const SPANS_DRAWN: usize = 1 << 16;
/// How near an agent that the game moves must come to a waypoint to have passed it, in tiles. With more slack, the
/// agent could cut a wall's corner.
const TRACKING_REACH: f32 = 0.2;
/// An agent that has strayed from its line looks at this many waypoints for one that it can walk straight to.
const REJOINED_WITHIN: usize = 8;

impl Planner {
    /// In place of [`Self::walk`], for an agent that something else moves: notes where it now is, and
    /// drops the waypoints that it has come within 0.2 tiles of.
    pub fn track(&mut self, agent: AgentId, point: Vec2) -> Stride {
        self.locate(agent, point);
        let mut stride = Stride::default();
        while let Some(next) =
            self.walkers[agent.index()].next().filter(|next| next.point.distance(point) <= TRACKING_REACH)
        {
            let walker = &mut self.walkers[agent.index()];
            walker.set_remaining(walker.remaining() - next.cost);
            stride = Stride { hopped: stride.hopped || next.hop, arrived: self.pass_waypoint(agent) };
        }
        stride
    }

    /// Notes where something else has put an agent. The planner then leaves the agent there even if it is in a wall.
    /// A point that is NaN or far off the map is ignored.
    pub(crate) fn locate(&mut self, agent: AgentId, point: Vec2) {
        let walker = &mut self.walkers[agent.index()];
        let point = if Cell::tamed(point) == point { point } else { walker.point() };
        let (has_left, next) = (Cell::containing(point) != walker.cell(), walker.next());
        walker.start_from(point, next);
        self.index.add_segment(agent, [point, next.map_or(point, |next| next.point)]);
        self.details[agent.index()].is_tracked = true;
        let is_open = |cell| self.grid().ground(cell).is_open();
        let is_behind_wall = |next: Waypoint| {
            !next.hop
                && is_open(Cell::containing(point))
                && pieces(point, next.point).any(|(cell, length)| length > f64::from(TRACKING_REACH) && !is_open(cell))
        };
        // An agent that had no route may have been moved to a cell that has one.
        if has_left
            && (matches!(self.courses[agent.index()].path_state, PathState::Failed(_))
                || next.is_some_and(is_behind_wall))
        {
            self.ask_afresh(agent, Reason::Displaced);
        }
    }

    /// Whether the agent has been [located](Self::locate) since it was last placed.
    pub(crate) fn is_tracked(&self, agent: AgentId) -> bool {
        self.details[agent.index()].is_tracked
    }

    /// Teleports an agent: to the nearest open cell, if `point` is in a wall or off the map. With a NaN, it stays.
    pub fn place(&mut self, agent: AgentId, point: Vec2) {
        self.place_because(agent, point, Reason::Displaced);
    }

    pub(in crate::nav) fn place_because(&mut self, agent: AgentId, point: Vec2, reason: Reason) {
        let mut point = if point.is_nan() { self.walkers[agent.index()].point() } else { Cell::tamed(point) };
        if !self.grid().ground(Cell::containing(point)).is_open() {
            match self.grid().nearest_open(Cell::containing(point)) {
                Some(refuge) => point = refuge.centre(),
                None => self.walled_in.insert(agent),
            }
        }
        self.walkers[agent.index()] = Walker::at(point);
        self.index.set_segment(agent, [point; 2]);
        let (course, details) = (&mut self.courses[agent.index()], &mut self.details[agent.index()]);
        (details.interrupted, details.is_tracked) = (None, false);
        if !matches!(course.path_state, PathState::Failed(_)) {
            course.path_state = PathState::None;
        }
        self.changed.insert(agent);
        if course.order.is_some() {
            self.enqueue(agent, reason, Priority::High);
        }
    }

    /// Moves an agent some or all of the way to its next waypoint, by a walk that something else has timed.
    pub(in crate::nav) fn take_step(&mut self, agent: AgentId, step: Waypoint) {
        let walker = &mut self.walkers[agent.index()];
        let Some(next) = walker.next() else { return };
        walker.set_remaining(walker.remaining() - step.cost);
        walker.start_from(step.point, Some(Waypoint { cost: next.cost - step.cost, ..next }));
        if step.point == next.point {
            self.pass_waypoint(agent);
        }
    }

    /// Moves an agent to the end of its line.
    pub(in crate::nav) fn skip_to_end(&mut self, agent: AgentId) {
        while let Some(next) = self.walkers[agent.index()].next() {
            self.take_step(agent, next);
        }
    }

    /// Puts an agent that has strayed to `point` back on its line, with no search, if a waypoint just ahead is a
    /// straight walk away. Returns whether one is.
    pub(in crate::nav) fn rejoin(&mut self, agent: AgentId, point: Vec2) -> bool {
        let (trip, grid) = (self.trip(agent), self.grid());
        let strayed =
            f64::from(point.distance(trip.point())) * grid.ground(Cell::containing(point)).cost().unwrap_or(0.0);
        let (mut along, mut best) = (0.0, None::<(f64, usize, f64)>);
        for (passed, next) in trip.ahead().take(REJOINED_WITHIN).enumerate() {
            along += next.cost;
            let is_landing = next.hop && next.point == point;
            let is_allowed = self.is_smooth(agent) || grid.is_along_cells(point, next.point);
            let cost = grid.walk_cost(point, next.point).filter(|&cost| {
                is_allowed
                    && (is_landing || !next.hop)
                    && cost <= along + 1.5 * strayed + 1e-3
                    && !grid.has_penalty_between(point, next.point)
            });
            // Beyond a portal, only the portal's exit is a candidate. If walking straight to a later waypoint were as
            // cheap, the route would not use the portal.
            if let Some(cost) = cost.filter(|cost| best.is_none_or(|best| cost - along < best.0 - 0.05)) {
                best = Some((cost - along, passed, cost));
            } else if best.is_some() {
                break;
            }
        }
        let Some((_, passed, cost)) = best else { return false };
        let revision = self.courses[agent.index()].revision;
        for _ in 0..passed {
            self.walkers[agent.index()].next().into_iter().for_each(|next| self.take_step(agent, next));
            if self.courses[agent.index()].revision != revision {
                return self.rejoin(agent, point);
            }
        }
        let walker = &mut self.walkers[agent.index()];
        let Some(next) = walker.next().filter(|next| self.navigator.grid().walk_cost(point, next.point).is_some())
        else {
            return false;
        };
        walker.set_remaining(walker.remaining() - next.cost + cost);
        walker.start_from(point, Some(Waypoint::walked(next.point, cost)));
        self.index.add_segment(agent, [point, next.point]);
        true
    }

    pub(crate) fn is_smooth(&self, agent: AgentId) -> bool {
        !self.details[agent.index()].keeps_to_cells
    }

    /// Whether an agent may walk straight between two points with no route, and cross nothing dearer than they are.
    pub(in crate::nav) fn can_cut_across(&self, agent: AgentId, from: Vec2, to: Vec2) -> bool {
        let is_short = Cell::containing(from) == Cell::containing(to);
        (self.is_smooth(agent) || is_short || self.grid().is_along_cells(from, to))
            && self.grid().is_even_between(from, to)
    }

    /// Ends the agent's order, if any, and sends it straight to the point `to`, which takes `cost` to reach.
    pub(crate) fn steer(&mut self, agent: AgentId, to: Vec2, cost: f64) {
        if self.courses[agent.index()].order.is_some() {
            self.cancel(agent);
        }
        let walker = &mut self.walkers[agent.index()];
        walker.make_for(Some(Waypoint::walked(to, cost)));
        walker.set_remaining(cost);
        self.index.set_segment(agent, [walker.point(), to]);
    }

    /// Advances the agent to the next waypoint of its line. Returns whether the waypoint that it passed was the end of
    /// a complete route.
    pub(super) fn pass_waypoint(&mut self, agent: AgentId) -> bool {
        let (course, walker) = (&self.courses[agent.index()], &mut self.walkers[agent.index()]);
        let path = course.walked_path();
        if let Some(mark) = path.and_then(|path| path.line.get(walker.index as usize + 1)) {
            walker.pass_on_to(mark);
            self.aim_at_point(agent);
            return false;
        }
        if path.is_some_and(|path| path.route().has_tail() || course.path().is_none()) {
            self.invalidate(Host::ALONE);
            self.check_now(agent);
            match self.sequel(agent, self.walkers[agent.index()].point()) {
                Some(sequel) => self.take_up(agent, sequel),
                None => self.stop_for_repair(agent),
            }
            return false;
        }
        let has_arrived = path.is_some() && !course.falls_short();
        let reached = walker.next().map(|last| Waypoint { cost: 0.0, hop: false, ..last });
        walker.make_for(reached);
        if self.aim_at_point(agent) {
            return false;
        }
        self.walkers[agent.index()].make_for(None);
        if has_arrived {
            self.withdraw(agent);
        }
        has_arrived
    }

    /// The path that an agent follows from `point`, which is the end of its present line.
    pub(super) fn sequel(&self, agent: AgentId, point: Vec2) -> Option<Sequel> {
        let style = self.details[agent.index()].style(self.spans_to_draw());
        let path = self.courses[agent.index()].path().filter(|path| !self.is_broken_unnoticed(agent, path))?;
        self.lines.sequel(self.grid(), path, point, style)
    }

    pub(super) fn take_up(&mut self, agent: AgentId, sequel: Sequel) {
        self.lines.keep(self.navigator.grid(), &sequel);
        self.follow(agent, sequel.path);
        self.reconsider(agent);
    }

    /// On the last leg, aims the agent at its order's exact point if the way is clear. Returns whether the aim changed.
    fn aim_at_point(&mut self, agent: AgentId) -> bool {
        let (course, walker, grid) =
            (&self.courses[agent.index()], &mut self.walkers[agent.index()], self.navigator.grid());
        let mut aim = || {
            let point = course.order?.resting_point(grid).filter(|_| !self.details[agent.index()].keeps_to_cells)?;
            let is_last = |path: &&Path| walker.index as usize + 1 == path.line.len() && !path.route().has_tail();
            course.walked_path().filter(is_last).filter(|_| !course.falls_short())?;
            let last = walker.next().filter(|last| !last.hop && last.point != point)?;
            let cost = grid.walk_cost(walker.point(), point)?;
            walker.set_remaining(walker.remaining() + cost - last.cost);
            walker.make_for(Some(Waypoint::walked(point, cost)));
            Some(())
        };
        aim().is_some()
    }

    /// While the planner is behind, lines are short: those are quick to draw, and edits seldom touch them.
    pub(super) fn spans_to_draw(&self) -> usize {
        if self.is_behind { FEWEST_SPANS } else { (SPANS_DRAWN / self.len().max(1)).max(FEWEST_SPANS) }
    }

    pub(super) fn stop(&mut self, agent: AgentId) {
        let walker = &mut self.walkers[agent.index()];
        if let Some(next) = walker.next() {
            self.details[agent.index()].interrupted = Some(next);
        }
        walker.make_for(None);
    }

    /// Puts the agent on a path. If the line is unchanged the agent keeps its progress; otherwise it starts afresh.
    pub(super) fn follow(&mut self, agent: AgentId, mut path: Path) {
        let has_stood = !self.walkers[agent.index()].is_under_way();
        self.stop(agent);
        let (course, walker) = (&mut self.courses[agent.index()], &mut self.walkers[agent.index()]);
        let interrupted = self.details[agent.index()].interrupted.take();
        if let PathState::Sound(old) | PathState::Broken(old, _) = &course.path_state
            && Arc::ptr_eq(&old.line, &path.line)
            && interrupted.is_some()
        {
            walker.make_for(interrupted);
            walker.set_remaining(walker.remaining() - old.route().tail.time() + path.route().tail.time());
            self.index.add_tail(agent, &path);
        } else {
            // Keep the progress made in a portal, or an agent whose goal keeps changing would never get through.
            if let Some((old, new)) = interrupted.zip(Arc::get_mut(&mut path.line).and_then(|line| line.get_mut(1)))
                && (old.hop, new.hop, old.point) == (true, true, new.point)
            {
                new.cost = new.cost.min(old.cost);
            }
            walker.index = 0;
            walker.make_for(Some(path.line[0].waypoint()));
            let drawn: f64 = path.line.iter().map(|mark| mark.cost).sum();
            walker.set_remaining(drawn + path.route().tail.time());
            self.index.set_path(agent, walker, &path);
        }
        if let Some((Reason::Blocked, since)) = course.asking.filter(|_| course.path().is_none()) {
            let passes_waited = if has_stood { self.stats.passes - since } else { 0 };
            self.restarts.push(Restart { passes_waited, has_gap: path.bound.gap > 0 });
        }
        (course.path_state, course.revision) = (PathState::Sound(path), course.revision.wrapping_add(1));
        self.changed.insert(agent);
        self.summarise_route(agent);
        self.aim_at_point(agent);
    }
}
