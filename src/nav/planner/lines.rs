//! The lines along shared stretches, each smoothed once for all who will walk it.

use std::sync::Arc;

use glam::Vec2;

use super::{
    batch::Batch,
    path::{LINE_REACH, Path, Style},
};
use crate::nav::{Area, Cell, Grid, Pool, Route, line::Mark};

#[derive(Clone)]
struct SharedLine {
    head: Route,
    area: Area,
    line: Arc<[Mark]>,
    /// Whether the map had penalties when the line was drawn. Any penalty changes how costs are rounded.
    has_penalties: bool,
}

/// The shared lines, by the start and end of the head that each is drawn along.
#[derive(Clone, Default)]
pub(super) struct Lines(Pool<[Cell; 2], SharedLine>);

/// The path that an agent takes up at the end of its line.
pub(super) struct Sequel {
    pub path: Path,
    /// Whether the path's line was newly drawn, and could be shared with other agents.
    is_worth_keeping: bool,
}

impl Lines {
    /// The path that an agent follows once it reaches the end of its line, or `None` if its route has no tail. Call
    /// [`Self::forget`] for every edit first.
    pub fn sequel(&self, grid: &Grid, path: &Path, point: Vec2, style: Style) -> Option<Sequel> {
        let (mut route, mut bound) = (path.route().after_head()?.with_head_of(grid, style.spans), path.bound.clone());
        let is_usual = style.is_smooth && point == route.start().centre();
        let fits =
            |known: &&SharedLine| known.head.is_same_as(&route.head) && known.has_penalties == grid.has_penalties();
        let Some(known) = self.0.get(&ends(&route.head)).filter(|_| is_usual).filter(fits) else {
            let path = Path::draw_head(grid, point, route, style, bound);
            return Some(Sequel { path, is_worth_keeping: is_usual });
        };
        route.head = known.head.clone();
        bound.tighten(&route);
        Some(Sequel { path: Path::new(route, Arc::clone(&known.line), bound), is_worth_keeping: false })
    }

    pub fn keep(&mut self, grid: &Grid, Sequel { path, is_worth_keeping }: &Sequel) {
        if *is_worth_keeping {
            let (head, line) = (path.route().head.clone(), Arc::clone(&path.line));
            let shared = SharedLine { area: head.area(), head, line, has_penalties: grid.has_penalties() };
            self.0.insert(ends(&shared.head), shared, |shared| Arc::strong_count(&shared.line) > 1);
        }
    }

    /// Drops the lines that these edits could change.
    pub fn forget(&mut self, batch: &Batch) {
        self.0.retain(|shared| !batch.areas().any(|area| shared.area.is_near(area, LINE_REACH)));
    }
}

fn ends(route: &Route) -> [Cell; 2] {
    [route.start(), route.goal()]
}
