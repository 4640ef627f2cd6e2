//! Turns an answer into a line and a bound. The map may have changed, or the agent moved, since the search began.

use std::sync::Arc;

use super::{
    bound::Bound,
    detour::Detours,
    history::History,
    lane::Job,
    path::{Path, Style},
    shared::Layer,
    trip::Course,
    walker::Walker,
};
use crate::nav::{Chain, Cost, Grid, NoRoute, Tail};

/// How far along an answer an agent that has walked on may join it, in steps.
const JOINING_STEPS: usize = 64;

pub(super) enum Found {
    /// The cheapest route from the job's start.
    Route(Chain),
    /// The cheapest cost from the last corner that the agent has passed, and a tail with that cost, unless the agent's
    /// own tail is as cheap.
    Tail(Cost, Option<Tail>),
}

pub(super) enum Verdict {
    Follow(Path),
    /// The agent's present path is as cheap as the answer, so only its bound changes.
    Keep(Bound),
    Fail(NoRoute),
    /// The answer is for a cell that the agent has left.
    AskAgain,
    /// The answer cannot be fitted to where the agent is, on the map as it is.
    Stale,
}

pub(super) struct Judge<'a, 'b> {
    pub detours: &'a mut Detours<'b>,
    pub history: &'a History,
    pub job: &'a Job,
    pub course: &'a Course,
    pub walker: &'a Walker,
    pub style: Style,
}

impl<'a, 'b> Judge<'a, 'b> {
    pub fn verdict(mut self, found: &mut Result<Found, NoRoute>) -> Verdict {
        match found {
            Ok(Found::Route(route)) => self.on_route(route.clone().with_head_of(self.grid(), self.style.own_spans())),
            Ok(Found::Tail(cheapest, tail)) => self.on_tail(*cheapest, tail.take()).unwrap_or(Verdict::Stale),
            Err(_) if self.job.layer == Layer::Ideal => Verdict::Stale,
            Err(_) if self.walker.cell() != self.job.request.start && self.present().is_none() => Verdict::AskAgain,
            Err(failure) => Verdict::Fail(*failure),
        }
    }

    fn grid(&self) -> &'b Grid {
        self.detours.pathfinder.grid()
    }

    fn present(&self) -> Option<&'a Path> {
        self.course.path().filter(|_| self.walker.is_under_way())
    }

    fn is_fresh(&self) -> bool {
        self.job.layer == Layer::Live && self.job.version == self.history.version
    }

    fn on_tail(&mut self, cheapest: Cost, tail: Option<Tail>) -> Option<Verdict> {
        let (grid, old) = (self.grid(), self.present()?);
        let tail = match tail {
            Some(tail) if !self.is_fresh() => Some(self.detours.mend(tail.to_vec(), None)?.into()),
            tail => tail,
        };
        let route = tail.map(|tail| Chain::new(old.route().head.clone(), tail));
        let new = route.filter(|route| route.cost() < old.route().cost()).map(|route| old.with_route(route));
        let path = new.as_ref().unwrap_or(old);

        let ((anchor, cost), mut bound) = (path.anchor(self.walker), path.bound.clone());
        let new_way = self.history.cheapest_new_way(grid, self.job.version, anchor, path.route().goal());
        bound.gap = bound.gap.min(cost.saturating_sub(cheapest.min(new_way.unwrap_or(Cost::MAX))));
        bound.doubt = bound.gap.saturating_sub(cost.saturating_sub(cheapest));
        let is_on_ideal = self.is_fresh() && grid.is_ideal();
        if let Some(rest) = is_on_ideal.then(|| path.route().rest_from_corner(anchor)).flatten() {
            (bound.ideal, bound.widest) = (Some(Arc::new(rest)), bound.gap);
        }
        let Some(mut new) = new else { return Some(Verdict::Keep(bound)) };
        new.bound = bound;
        Some(Verdict::Follow(new))
    }

    fn on_route(&mut self, found: Chain) -> Verdict {
        let (grid, here, Job { version, goals_of, layer, .. }) = (self.grid(), self.walker.cell(), *self.job);
        // The route's end may no longer satisfy the goals, if a wall has blocked its view since the search began.
        if self.course.goals().is_some_and(|goals| !goals.accepts(grid, found.goal()) && !goals.is_best_effort()) {
            return Verdict::Stale;
        }
        let is_ideal = layer == Layer::Ideal;
        // A legal route from here, a lower bound on the cheapest, and how much edits since the search have lowered that.
        let (route, lower, doubt) = if let Some(rest) = self.is_fresh().then(|| found.rest_from(grid, here)).flatten() {
            let cost = rest.cost();
            (Some(rest), cost, 0)
        } else {
            let new_way = match goals_of {
                // With several goals, an easier cell may shorten the way to any of them, so the only known lower bound
                // is zero.
                Some(_) => self.history.has_eased_since(grid, version).then_some(0),
                None if is_ideal => None,
                None => self.history.cheapest_new_way(grid, version, found.start(), found.goal()),
            };
            let from_start = found.cost().min(new_way.unwrap_or(Cost::MAX));
            let lead = self.detours.cost_between(found.start(), here);
            let lower = lead.map_or(0, |lead| from_start.saturating_sub(lead));
            (self.detours.refit(here, &found, JOINING_STEPS), lower, found.cost() - from_start)
        };
        let old = self.present().filter(|present| present.route().goal() == found.goal()).and_then(|present| {
            let (anchor, from_anchor) = present.anchor(self.walker);
            let on_route = present.route().rest_from(grid, here).map(|rest| rest.cost());
            let cost =
                on_route.or_else(|| Some(from_anchor.saturating_sub(self.detours.cost_between(anchor, here)?)))?;
            Some((cost, present.bound.clone()))
        });
        let ideal = (is_ideal || (grid.is_ideal() && self.is_fresh())).then(|| Arc::new(found));
        let bound_for = |cost: Cost, known: Option<Bound>| {
            let gap = cost.saturating_sub(lower);
            let known = known.unwrap_or(Bound::of(gap));
            let doubt = if is_ideal { known.doubt } else { doubt.saturating_sub(gap.saturating_sub(known.gap)) };
            let widest = if ideal.is_some() { gap } else { known.widest };
            Bound { gap: gap.min(known.gap), doubt, ideal: ideal.or(known.ideal), widest }
        };
        // On a tie the old line stays, so that an agent does not flip between equal routes.
        match (route, old) {
            (Some(route), old) if old.as_ref().is_none_or(|old| route.cost() < old.0) => {
                let bound = bound_for(route.cost(), old.map(|(cost, bound)| bound.moved(cost, route.cost())));
                Verdict::Follow(Path::draw(grid, self.walker.point(), route, self.style, bound))
            }
            (route, Some((cost, bound))) if route.is_some() || is_ideal => Verdict::Keep(bound_for(cost, Some(bound))),
            _ => Verdict::Stale,
        }
    }
}
