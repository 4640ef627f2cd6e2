//! One agent's order, and its path for that order.

use std::sync::Arc;

use glam::Vec2;

use super::{
    AgentId, AgentState, Destination, LastAnswer, Reason, Unchecked,
    path::{Damage, Fault, Path},
    walker::Walker,
};
use crate::nav::{Algorithm, Cell, Goals, NoRoute, Request, Route, Waypoint, cost, line::Mark};

#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
pub(super) enum PathState {
    #[default]
    None,
    Sound(Path),
    /// An edit has made the path illegal or mispriced, and it awaits a repair. The agent walks on while its line is legal.
    Broken(Path, Damage),
    Failed(NoRoute),
}

impl PathState {
    pub fn of(path: Path, damage: Damage) -> Self {
        if damage == Damage::NONE { Self::Sound(path) } else { Self::Broken(path, damage) }
    }

    /// The path, whether sound or broken, with any damage to it.
    pub fn parts(&self) -> Option<(&Path, Damage)> {
        match self {
            Self::Sound(path) => Some((path, Damage::NONE)),
            Self::Broken(path, damage) => Some((path, *damage)),
            Self::None | Self::Failed(_) => None,
        }
    }
}

/// Whether the end of a route to several goals is one of them.
#[derive(Clone, Copy, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(super) enum Ending {
    #[default]
    AtGoal,
    /// No goal can be reached, and the route ends at the best place that can.
    Short,
    /// The goals have moved. The agent walks on towards the old end until its request is answered.
    Outdated,
}

/// An agent's order and path: the state that changes on a planning decision, and not with each step.
#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct Course {
    /// With `goals`, the order's cell is where the route ends.
    pub(super) order: Option<Destination>,
    pub(super) goals: Option<Arc<Goals>>,
    pub(super) ending: Ending,
    /// Counts the orders that the agent has been given.
    pub(super) orders: u32,
    pub(super) path_state: PathState,
    /// Why the agent wants an answer, and since which pass.
    pub(super) asking: Option<(Reason, u64)>,
    pub(super) last_answer: Option<LastAnswer>,
    /// Counts the paths that the agent has been put on.
    pub(super) revision: u32,
}

impl Course {
    /// Copies the parts of `course` that a [`Trip`] reads. The path is cloned only if it has changed, which it seldom
    /// has.
    pub(crate) fn copy_from(&mut self, course: &Self) {
        let is_same = |own: &Path, path: &Path| {
            self.revision == course.revision
                && own.route().start() == path.route().start()
                && Arc::ptr_eq(&own.line, &path.line)
        };
        let path_state = match (std::mem::take(&mut self.path_state), course.path_state.parts()) {
            (PathState::Sound(mut own) | PathState::Broken(mut own, _), Some((path, damage)))
                if is_same(&own, path) =>
            {
                (own.bound.gap, own.bound.widest) = (path.bound.gap, path.bound.widest);
                PathState::of(own, damage)
            }
            (_, Some((path, damage))) => PathState::of(path.published(), damage),
            (_, None) => course.path_state.clone(),
        };
        *self = Self { path_state, goals: course.goals.clone(), ..*course };
    }

    /// The agent's goals, or `None` if its order is for one cell.
    pub(super) fn goals(&self) -> Option<&Arc<Goals>> {
        self.goals.as_ref()
    }

    /// The agent's request from `start`, with the order's number if the order has several goals.
    pub(super) fn request(&self, start: Cell, algorithm: Algorithm) -> Option<(Request, Option<u32>)> {
        let for_one = (self.order?.request(start, algorithm), None);
        Some(self.goals().map_or(for_one, |_| (Request::for_goals(start), Some(self.orders))))
    }

    /// The path whose line the agent may walk, even if the rest of the path awaits a repair.
    #[inline]
    pub(super) fn walked_path(&self) -> Option<&Path> {
        self.path_state.parts().filter(|(_, damage)| damage.leaves_line_legal()).map(|(path, _)| path)
    }

    /// The path, if it is sound.
    pub(super) fn path(&self) -> Option<&Path> {
        if let PathState::Sound(path) = &self.path_state { Some(path) } else { None }
    }

    pub(super) fn path_mut(&mut self) -> Option<&mut Path> {
        if let PathState::Sound(path) = &mut self.path_state { Some(path) } else { None }
    }

    /// The path that the agent has yet to walk, whether sound or broken, with any damage to it.
    pub(super) fn unfinished_path(&self, walker: &Walker) -> Option<(&Path, Damage)> {
        self.path_state.parts().filter(|&(_, damage)| walker.is_under_way() || damage != Damage::NONE)
    }

    /// Whether the agent's route ends somewhere other than its goal.
    pub(super) fn falls_short(&self) -> bool {
        self.walked_path()
            .zip(self.order)
            .is_some_and(|(path, order)| path.route().goal() != order.cell || self.ending != Ending::AtGoal)
    }

    /// Whether the agent cannot reach its goal until the map gets easier.
    pub(super) fn is_shut_out(&self) -> bool {
        matches!(self.path_state, PathState::Failed(_)) || self.falls_short()
    }
}

/// An agent's route and progress, as [`Planner::trip`](super::Planner::trip) shows them.
#[derive(Clone, Copy)]
pub struct Trip<'a> {
    pub(crate) walker: &'a Walker,
    pub(crate) course: &'a Course,
    /// Used in place of [`Walker::spent`], since `walker` may be a copy in which that is out of date.
    pub(crate) spent: f64,
    /// The edits that the planner may have yet to check the course against, and the agent's id there.
    pub(crate) unchecked: Option<(&'a Arc<Unchecked>, AgentId)>,
}

impl<'a> Trip<'a> {
    /// The agent's path with all the damage to it, and whether an edit that has yet to be checked may shorten the trip.
    fn checked_path(self) -> Option<(&'a Path, Damage, bool)> {
        let (path, damage) = self.course.path_state.parts()?;
        let unchecked = self.unchecked.filter(|_| self.walker.is_under_way());
        let (tail, may_be_beaten) = unchecked.map(|(edits, agent)| edits.effect_on(agent, path)).unwrap_or_default();
        Some((path, damage.and(Damage { tail, ..Damage::NONE }), may_be_beaten))
    }

    fn sound_path(self) -> Option<&'a Path> {
        self.checked_path().filter(|found| found.1 == Damage::NONE).map(|found| found.0)
    }

    /// Where the agent stands, in tiles.
    #[inline]
    pub fn point(self) -> Vec2 {
        self.walker.point()
    }

    /// What the agent is doing or, if it is not moving, why not.
    #[inline]
    pub fn state(self) -> AgentState {
        if let Some(next) = self.walker.next() {
            return if next.hop { AgentState::InPortal } else { AgentState::Moving };
        }
        match self.course.path_state {
            PathState::Failed(reason) => AgentState::NoRoute(reason),
            _ if self.course.ending == Ending::Outdated => AgentState::Waiting,
            _ if self.course.falls_short() => AgentState::AsNearAsPossible,
            _ if self.course.order.is_none() => AgentState::Idle,
            PathState::Sound(_) => AgentState::Arrived,
            PathState::None | PathState::Broken(..) => AgentState::Waiting,
        }
    }

    /// The cell that the agent is bound for. With several goals, `None` until the agent has a route.
    pub fn goal(self) -> Option<Cell> {
        let is_chosen = self.course.goals().is_none()
            || matches!(self.course.path_state, PathState::Sound(_) | PathState::Broken(..));
        self.course.order.filter(|_| is_chosen).map(|order| order.cell)
    }

    /// Whether the agent's order is this very destination.
    pub(crate) fn is_sent_to(self, destination: Destination) -> bool {
        self.course.goals.is_none() && self.course.order == Some(destination)
    }

    pub(crate) fn has_order(self) -> bool {
        self.course.order.is_some()
    }

    /// Whether the agent's route ends somewhere other than its goal.
    pub(crate) fn falls_short(self) -> bool {
        self.course.falls_short()
    }

    /// Whether the agent's trip goes on beyond this map, from the end of its route.
    pub(crate) fn is_bound_for_exit(self) -> bool {
        self.onward_cost() > 0.0
    }

    /// The cost of the trip beyond the map.
    pub(crate) fn onward_cost(self) -> f64 {
        self.course.goals().zip(self.goal()).map_or(0.0, |(goals, end)| cost::to_tiles(goals.onward_from(end)))
    }

    pub(crate) fn goals(self) -> Option<&'a Goals> {
        self.course.goals.as_deref()
    }

    /// A number that changes with each new order to the agent.
    pub(crate) fn order_number(self) -> u32 {
        self.course.orders
    }

    /// The route of cells that the agent's line is drawn from. While the agent walks, the route is legal on the present
    /// map, and may begin some way behind the agent. In a crowd, it is `None` for the few ticks that it awaits a repair.
    pub fn route(self) -> Option<&'a Route> {
        self.sound_path().map(Path::whole_route)
    }

    /// Where the agent's route ends, if it has one. Cheaper than joining the route's pieces.
    pub(crate) fn route_end(self) -> Option<Cell> {
        self.course.walked_path().map(|path| path.route().goal())
    }

    /// The route from the last of its corners that the agent has passed, while it walks.
    pub(crate) fn rest_of_route(self) -> Option<Route> {
        let path = self.sound_path().filter(|_| self.walker.is_under_way())?;
        Some(path.trimmed(self.walker).as_ref().unwrap_or(path).route().whole())
    }

    /// The waypoints that the agent has yet to reach. The first one's cost is the cost that remains to reach it.
    ///
    /// In a crowd only the part just ahead is smoothed, and the rest are the route's corners. Those are left out while
    /// an edit blocks them.
    pub fn ahead(self) -> impl Iterator<Item = Waypoint> + 'a {
        let (next, after) = (self.next(), self.walker.index as usize + 1);
        let line = next.and(self.course.walked_path()).into_iter().flat_map(move |path| &path.line[after..]);
        // Most callers want only a waypoint or two, so the tail is not checked until it is reached.
        let tail =
            next.into_iter().filter_map(move |_| self.checked_path().filter(|found| found.1.tail != Fault::Illegal));
        let corners = tail.flat_map(|found| found.0.route().tail.iter()).flat_map(|stretch| stretch.corners());
        next.into_iter().chain(line.map(Mark::waypoint)).chain(corners)
    }

    /// The waypoint that the agent is making for.
    #[inline]
    pub(crate) fn next(self) -> Option<Waypoint> {
        self.walker.next_after(self.spent)
    }

    /// The cost of the waypoints ahead. Divided by the agent's speed, this is the time to arrival, which later
    /// smoothing can only shorten.
    pub fn remaining_cost(self) -> f64 {
        if self.walker.is_under_way() { self.walker.remaining_after(self.spent).max(0.0) } else { 0.0 }
    }

    /// The most that the agent's route can cost above the cheapest, or `None` if it has no [route](Self::route). Zero
    /// for a route that is known to be cheapest, as all are once the map has been still for a while.
    pub fn excess_bound(self) -> Option<f64> {
        let (path, _, may_be_beaten) = self.checked_path().filter(|found| found.1 == Damage::NONE)?;
        let widest = cost::to_tiles(path.bound.widest).min(cost::to_tiles(path.route().cost()) + self.onward_cost());
        let gap = cost::to_tiles(path.bound.gap).max(if may_be_beaten { widest } else { 0.0 });
        Some(if self.walker.is_under_way() { gap } else { 0.0 })
    }

    /// How the agent's latest request was answered.
    pub(crate) fn last_answer(self) -> Option<LastAnswer> {
        self.course.last_answer
    }

    /// A number that changes with each new path that the agent is put on.
    pub(crate) fn revision(self) -> Option<u32> {
        self.course.walked_path().map(|_| self.course.revision)
    }

    /// Why the agent is waiting for an answer, and since which planning pass.
    pub(crate) fn waiting(self) -> Option<(Reason, u64)> {
        self.course.asking
    }
}
