//! One side of the lab: a method, what came of it, and the words for that.

use std::time::Duration;

use bevy_egui::egui::{self, Ui};

use crate::{
    debug::explored::{Explored, Visit},
    lab::{Method, OpenListKind, Searcher, Strategy},
    nav::{Answer, Cell, Grid, Request, Route, Source, Trace},
    platform::Instant,
    view::palette::{self, for_egui},
};

/// The most expansions with a sorted or unsorted open list, which would hang the window on a large map.
const SLOW_LIST_LIMIT: u64 = 50_000;
/// A browser's clock may count only whole milliseconds, so a search is repeated for this long, a slice in each frame.
const TIMED_FOR: Duration = Duration::from_millis(60);
const TIMING_SLICE: Duration = Duration::from_millis(4);
/// Two ranks that differ by less than this are a tie.
const TIE: f32 = 1e-3;

pub(super) struct Pane {
    pub method: Method,
    pub explored: Explored,
    /// The cached picture of the map with the explored cells. Dropped when either changes.
    pub picture: Option<egui::TextureHandle>,
    /// The search and its result, or `None` while the start or the goal is in a wall.
    answer: Option<(Request, Answer)>,
    /// The time of so many repeats of the search.
    timing: (Duration, u32),
    cheapest: Option<f64>,
}

impl Pane {
    pub fn new(method: Method) -> Self {
        let timing = (Duration::ZERO, 0);
        Self { method, explored: Explored::default(), picture: None, answer: None, timing, cheapest: None }
    }

    pub fn forget_picture(&mut self) {
        self.picture = None;
    }

    pub fn has_run(&self) -> bool {
        self.answer.is_some()
    }

    pub fn expansions(&self) -> u64 {
        self.answer.as_ref().map_or(0, |answer| answer.1.expanded)
    }

    /// The answer, once the search has been played to its end.
    fn outcome(&self) -> Option<&Answer> {
        self.answer.as_ref().map(|answer| &answer.1).filter(|_| self.explored.next().is_none())
    }

    pub fn route(&self) -> Option<&Route> {
        self.outcome()?.result.as_ref().ok()
    }

    /// The share by which the route is dearer than the cheapest, or zero if there is no route yet.
    pub fn excess(&self) -> f64 {
        let excess = self.route().zip(self.cheapest).map(|(route, best)| (route.cost() - best) / best.max(1e-9));
        excess.filter(|&excess| excess > 1e-5).unwrap_or(0.0)
    }

    pub fn seek(&mut self, step: usize) {
        if self.explored.seek(step) {
            self.forget_picture();
        }
    }

    pub fn run(&mut self, searcher: &mut Searcher, grid: &Grid, [start, goal]: [Cell; 2], cheapest: Option<f64>) {
        *self = Self { cheapest, ..Self::new(self.method) };
        if !grid.ground(start).is_open() || !grid.ground(goal).is_open() {
            return;
        }
        let is_slow = self.method.strategy.takes_open_list()
            && matches!(self.method.open_list, OpenListKind::Unsorted | OpenListKind::Sorted);
        let (request, mut trace) =
            (Request { limit: is_slow.then_some(SLOW_LIST_LIMIT), ..Request::new(start, goal) }, Trace::default());
        self.answer = Some((request, searcher.search(grid, self.method, request, &mut trace)));
        self.explored = Explored::new(trace);
    }

    /// Shows an answer that took no search.
    pub fn recall(&mut self, request: Request, answer: Answer) {
        *self = Self { answer: Some((request, answer)), ..Self::new(self.method) };
    }

    /// Spends a slice of time on repeating the search, with no trace, unless it has been timed for long enough.
    pub fn time(&mut self, searcher: &mut Searcher, grid: &Grid) {
        let Some(&(request, _)) = self.answer.as_ref().filter(|_| self.timing.0 < TIMED_FOR) else { return };
        let began = Instant::now();
        // The batches grow, since reading a browser's clock can take as long as a short search.
        for batch in (0..20).map(|doublings| 1 << doublings).take_while(|_| began.elapsed() < TIMING_SLICE) {
            (0..batch).for_each(|_| _ = searcher.search(grid, self.method, request, &mut ()));
            self.timing.1 += batch;
        }
        self.timing.0 += began.elapsed();
    }

    /// The name and value of what the method ranks open cells by. `None` if it goes by the order that they were opened in.
    pub fn rank(&self, Visit { g, h, .. }: Visit) -> Option<(&'static str, f32)> {
        match self.method.strategy {
            Strategy::Bfs | Strategy::Dfs => None,
            Strategy::Dijkstra => Some(("cost", g)),
            Strategy::Greedy => Some(("h", h)),
            _ => Some(("f", g + h)),
        }
    }

    fn ranks(&self) -> impl Iterator<Item = (Cell, f32)> {
        self.explored.open().filter_map(|(cell, visit)| Some((cell, self.rank(visit)?.1)))
    }

    /// Whether a cell is open, and no other ranks lower.
    pub fn ranks_first(&self, cell: Cell) -> bool {
        let own = self.ranks().find(|open| open.0 == cell);
        own.is_some_and(|own| self.ranks().all(|other| other.1 > own.1 - TIE))
    }

    /// Why the search takes the cell that it does next.
    pub fn reason(&self) -> Option<String> {
        let next = self.explored.next()?;
        let Some(visit) = self.explored.visit(next).filter(|_| self.explored.expanded > 0) else {
            return Some("The start comes first: it is the only open cell.".to_owned());
        };
        let why = match (self.method.strategy, self.rank(visit)) {
            (Strategy::Bfs, _) => "it has been open the longest".to_owned(),
            (_, None) => "it was opened last".to_owned(),
            (Strategy::Bidirectional, Some((_, f))) => format!("its f of {} is the lowest on its side", figure(f)),
            (_, Some((name, value))) => {
                let ties = self.ranks().filter(|other| (other.1 - value).abs() < TIE).count().saturating_sub(1);
                let tie = if ties > 0 { format!(", tied with {ties} more") } else { String::new() };
                format!("its {name} of {} is the lowest of {} open cells{tie}", figure(value), self.ranks().count())
            }
        };
        Some(format!("{next} is next: {why}."))
    }

    /// The counts so far and, once the search has ended, its result. Until then, `reason` stands in its place.
    pub fn figures(&self, ui: &mut Ui, reason: Option<String>) {
        ui.add(egui::Label::new(self.explored.counts()).truncate());
        let (spent, repeats) = self.timing;
        let took = if spent < TIMED_FOR { String::new() } else { format!(" It takes {:.1?}.", spent / repeats.max(1)) };
        let (words, colour) = match self.outcome() {
            _ if self.answer.is_none() => ("The start or the goal is in a wall.".to_owned(), palette::CREAM),
            None => (reason.unwrap_or_default(), palette::SKY),
            Some(Answer { result: Err(reason), .. }) => (format!("No route: {reason}."), palette::CREAM),
            Some(Answer { result: Ok(route), source: Source::Cache, .. }) => {
                (format!("Cost {:.2}, from the cache.", route.cost()), palette::GOLD)
            }
            Some(Answer { result: Ok(route), .. }) if self.excess() > 0.0 => (
                format!("Cost {:.2}: {:.1}% above the cheapest.{took}", route.cost(), self.excess() * 100.0),
                palette::CORAL,
            ),
            Some(Answer { result: Ok(route), .. }) => {
                (format!("Cost {:.2}: the cheapest.{took}", route.cost()), palette::GREEN)
            }
        };
        // Two lines' room, so that the map below keeps still.
        let room = egui::vec2(ui.available_width(), 2.0 * ui.text_style_height(&egui::TextStyle::Body));
        ui.allocate_ui(room, |ui| {
            ui.set_min_size(room);
            ui.colored_label(for_egui(colour), words);
        });
    }
}

/// A cost to one decimal place, or none if that would be zero.
pub(super) fn figure(cost: f32) -> String {
    ((cost * 10.0).round() / 10.0).to_string()
}

#[cfg(test)]
mod tests {
    use strum::VariantArray;

    use super::*;
    use crate::debug::Lab;

    #[test]
    fn the_next_cell_is_the_lowest_as_claimed_and_no_result_shows_early() {
        let mut lab = Lab::free_play();
        lab.navigator.prepare();
        for &strategy in Strategy::VARIANTS {
            let mut pane = Pane::new(Method::of(strategy));
            pane.run(&mut lab.searcher, lab.navigator.grid(), lab.ends, None);
            for step in 0..pane.expansions() as usize {
                pane.seek(step);
                let (next, is_ranked) = (pane.explored.next().unwrap(), pane.reason().unwrap().contains("lowest of"));
                assert!(pane.outcome().is_none() && (!is_ranked || pane.ranks_first(next)), "{strategy:?} at {step}");
            }
            pane.seek(usize::MAX);
            assert!(pane.route().is_some() && pane.reason().is_none());
        }
    }
}
