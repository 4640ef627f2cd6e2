use serde::{Deserialize, Serialize};

use crate::nav::{Cell, Route};

/// How to search. All of these find the cheapest route on any ground.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
#[cfg_attr(feature = "plugin", derive(bevy::prelude::Reflect))]
pub enum Algorithm {
    /// The fastest that this release has: at present, JPS guided by landmarks.
    #[default]
    Auto,
    /// Jump point search: A* that skips every cell where there is nothing to decide.
    Jps,
    /// A*, cell by cell.
    AStar,
    /// A* with no heuristic.
    Dijkstra,
}

impl Algorithm {
    pub(crate) const ALL: [Self; 4] = [Self::Auto, Self::AStar, Self::Jps, Self::Dijkstra];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Auto => "JPS with landmarks",
            Self::Jps => "JPS",
            Self::AStar => "A*",
            Self::Dijkstra => "Dijkstra",
        }
    }
}

/// A question for a [`Navigator`](crate::nav::Navigator).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Request {
    /// Where the route begins.
    pub start: Cell,
    /// Where the route should end.
    pub goal: Cell,
    /// How to search.
    pub algorithm: Algorithm,
    /// Neither read the cache nor add to it.
    pub bypass_cache: bool,
    /// If the goal is a wall or cannot be reached, go to the reachable cell nearest to it in a
    /// straight line; of several, to the one that is cheapest to reach.
    pub partial: bool,
    /// Give up with [`NoRoute::LimitReached`] after expanding this many nodes.
    pub limit: Option<u64>,
}

impl Request {
    /// A request for the whole route, with the cache on and no limit.
    pub fn new(start: Cell, goal: Cell) -> Self {
        Self { start, goal, algorithm: Algorithm::default(), bypass_cache: false, partial: false, limit: None }
    }
}

/// Why there is no route.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, thiserror::Error, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum NoRoute {
    /// The start or the goal is off the map.
    #[error("the start or the goal is off the map")]
    OutOfBounds,
    /// The start is a wall.
    #[error("the start is a wall")]
    BlockedStart,
    /// The goal is a wall.
    #[error("the goal is a wall")]
    BlockedGoal,
    /// No legal route joins the start and the goal.
    #[error("the goal cannot be reached")]
    Unreachable,
    /// The search used up [`Request::limit`].
    #[error("the search reached its limit")]
    LimitReached,
    /// No route costs as little as [`Question::at_most`](crate::nav::Question::at_most) allows.
    #[error("every route costs too much")]
    TooDear,
    /// The list of goals is empty, as for a `TargetSet` with no members.
    #[error("there is no goal")]
    NoGoal,
    /// The goal is on another map, and no chain of `MapPortal`s leads there.
    #[error("no portal leads to the goal's map")]
    NoWayToMap,
}

/// Where an [`Answer`] came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Source {
    /// The map alone gave the answer: a blocked or walled-off end, or a goal one step away.
    Map,
    /// An earlier search.
    Cache,
    /// A search for this request.
    Search,
}

/// The result of a [`Request`], and the work that it took.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Answer {
    /// The route, or why there is none.
    pub result: Result<Route, NoRoute>,
    /// Where the answer came from.
    pub source: Source,
    /// The nodes expanded to find the answer.
    pub expanded: u64,
}
