mod cache;
mod known;
mod properties;

use super::{Algorithm, Cell, Request};

const ALGORITHMS: [Algorithm; 3] = [Algorithm::Jps, Algorithm::AStar, Algorithm::Dijkstra];

/// A request that only a search can answer.
fn bare(start: Cell, goal: Cell, algorithm: Algorithm) -> Request {
    Request { algorithm, bypass_cache: true, ..Request::new(start, goal) }
}
