//! Searches to learn from and to measure against. The game uses none of them.
//!
//! All but the bidirectional one are the engine's own loop with another [`OpenList`](crate::nav::search::OpenList).

mod bidirectional;
mod heuristic;
mod open_list;
pub(crate) mod reference;
#[cfg(test)]
mod tests;

use strum::{EnumMessage, VariantArray};

pub(crate) use heuristic::{Heuristic, estimates};
pub(crate) use open_list::OpenListKind;

use crate::nav::{Algorithm, Answer, Grid, Observer, Pathfinder, Request, Search};
use open_list::Chosen;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, EnumMessage, VariantArray)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub(crate) enum Strategy {
    /// What the game uses: JPS with landmarks
    #[default]
    Auto,
    Astar,
    Jps,
    Dijkstra,
    /// A* from both ends
    Bidirectional,
    /// Breadth-first: the fewest steps, whatever they cost
    Bfs,
    /// Depth-first: any route
    Dfs,
    /// Greedy best-first: follows the heuristic alone
    Greedy,
}

impl Strategy {
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => Algorithm::Auto.name(),
            Self::Astar => "A*",
            Self::Jps => "JPS",
            Self::Dijkstra => "Dijkstra",
            Self::Bidirectional => "Bidirectional A*",
            Self::Bfs => "Breadth-first",
            Self::Dfs => "Depth-first",
            Self::Greedy => "Greedy best-first",
        }
    }

    pub fn takes_heuristic(self) -> bool {
        matches!(self, Self::Astar | Self::Jps | Self::Bidirectional | Self::Greedy)
    }

    pub fn takes_open_list(self) -> bool {
        self.takes_heuristic() || self == Self::Dijkstra
    }
}

/// A search strategy and its options. Options that the strategy does not use are ignored.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Method {
    pub strategy: Strategy,
    pub heuristic: Heuristic,
    /// Multiplies the heuristic.
    pub weight: f64,
    /// Whether the weight falls to 1 as the search gets deeper.
    pub decays: bool,
    pub open_list: OpenListKind,
}

impl From<Algorithm> for Method {
    fn from(algorithm: Algorithm) -> Self {
        Self::of(match algorithm {
            Algorithm::Auto => Strategy::Auto,
            Algorithm::Jps => Strategy::Jps,
            Algorithm::AStar => Strategy::Astar,
            Algorithm::Dijkstra => Strategy::Dijkstra,
        })
    }
}

impl Method {
    pub fn of(strategy: Strategy) -> Self {
        Self { strategy, heuristic: Heuristic::Distance, weight: 1.0, decays: false, open_list: OpenListKind::Engine }
    }

    /// The engine algorithm that this method is the same as, if any.
    pub fn as_algorithm(self) -> Option<Algorithm> {
        let plain = if self.strategy == Strategy::Auto { Self::of(Strategy::Auto) } else { self };
        Algorithm::ALL.into_iter().find(|&algorithm| Self::from(algorithm) == plain)
    }

    pub fn uses_landmarks(self) -> bool {
        self.strategy == Strategy::Auto || (self.strategy.takes_heuristic() && self.heuristic == Heuristic::Engine)
    }

    /// Whether the method is sure to find the cheapest route on this map.
    pub fn is_exact(self, grid: &Grid) -> bool {
        match self.strategy {
            Strategy::Auto | Strategy::Dijkstra => true,
            Strategy::Bfs | Strategy::Dfs | Strategy::Greedy => false,
            Strategy::Astar | Strategy::Jps | Strategy::Bidirectional => {
                self.heuristic == Heuristic::Zero || (self.weight <= 1.0 && self.heuristic.never_overestimates(grid))
            }
        }
    }
}

/// The memory for searching by any method.
#[derive(Default)]
pub(crate) struct Searcher {
    engine: Search,
    textbook: Search<Chosen>,
    both_ends: bidirectional::Sides,
}

impl Searcher {
    /// Answers as a pathfinder does, from the map or the cache if it can. An inexact method's
    /// routes are kept out of the cache.
    pub fn answer(
        &mut self,
        pathfinder: &mut Pathfinder,
        method: Method,
        request: Request,
        observer: &mut impl Observer,
    ) -> Answer {
        if let Some(algorithm) = method.as_algorithm() {
            let request = Request { algorithm, ..request };
            return pathfinder.answer_by(&request, |grid, search| search.run(grid, request, observer));
        }
        if method.uses_landmarks() {
            pathfinder.prepare();
        }
        let bypass_cache = request.bypass_cache || !method.is_exact(pathfinder.grid());
        let request = Request { algorithm: Algorithm::AStar, bypass_cache, ..request };
        pathfinder.answer_by(&request, |grid, _| self.search(grid, method, request, observer))
    }

    /// Searches between two open cells, even if the map or a cache could answer.
    pub fn search(&mut self, grid: &Grid, method: Method, request: Request, observer: &mut impl Observer) -> Answer {
        if let Some(algorithm) = method.as_algorithm() {
            return self.engine.run(grid, Request { algorithm, ..request }, observer);
        }
        let mut expanded = 0;
        if method.strategy == Strategy::Bidirectional {
            let answer = self.both_ends.search(grid, method, request, observer);
            if answer.result.is_ok() || !request.partial {
                return answer;
            }
            expanded = answer.expanded;
        }
        self.textbook.open_list_mut().method = method;
        let algorithm = if method.strategy == Strategy::Jps { Algorithm::Jps } else { Algorithm::AStar };
        let answer = self.textbook.run(grid, Request { algorithm, ..request }, observer);
        Answer { expanded: expanded + answer.expanded, ..answer }
    }
}
