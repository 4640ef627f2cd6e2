//! One side of the lab: a method, and what came of it.

use std::time::Duration;

use bevy_egui::egui::{self, Ui};

use crate::{
    debug::explored::Explored,
    nav::{
        Answer, Cell, Grid, Request, Route, Trace,
        study::{Method, OpenListKind, Searcher},
    },
    platform::Instant,
    view::palette::{self, for_egui},
};

/// The most expansions with a sorted or unsorted open list, which would hang the window on a large map.
const SLOW_LIST_LIMIT: u64 = 50_000;

pub(super) struct Pane {
    pub method: Method,
    pub explored: Explored,
    /// The cached picture of the map with the explored cells. Dropped when either changes.
    pub picture: Option<egui::TextureHandle>,
    /// The search's result, or `None` while the start or the goal is in a wall.
    answer: Option<Answer>,
    took: Duration,
    cheapest: Option<f64>,
}

impl Pane {
    pub fn new(method: Method) -> Self {
        Self {
            method,
            explored: Explored::default(),
            picture: None,
            answer: None,
            took: Duration::ZERO,
            cheapest: None,
        }
    }

    pub fn forget_picture(&mut self) {
        self.picture = None;
    }

    pub fn expansions(&self) -> u64 {
        self.answer.as_ref().map_or(0, |answer| answer.expanded)
    }

    /// The route, once the search has been played to its end.
    pub fn route(&self) -> Option<&Route> {
        self.answer.as_ref().filter(|answer| answer.expanded == self.explored.expanded as u64)?.result.as_ref().ok()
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
        searcher.search(grid, self.method, request, &mut trace);
        self.explored = Explored::new(trace);
        // The search is run again for timing, so that recording the trace is not counted.
        let began = Instant::now();
        self.answer = Some(searcher.search(grid, self.method, request, &mut ()));
        self.took = began.elapsed();
    }

    pub fn figures(&self, ui: &mut Ui, grid: &Grid) {
        let (expanded, generated) = (self.explored.expanded, self.explored.generated);
        ui.label(format!("{expanded} expanded, {generated} generated. The whole search took {:.1?}.", self.took));
        ui.horizontal(|ui| {
            match self.answer.as_ref().map(|answer| &answer.result) {
                Some(Ok(route)) => {
                    let excess = self.cheapest.map_or(0.0, |best| (route.cost() - best) / best.max(1e-9));
                    let (verdict, colour) = if excess > 1e-5 {
                        (format!("{:.1}% above the cheapest", excess * 100.0), palette::CORAL)
                    } else {
                        ("the cheapest".to_owned(), palette::GREEN)
                    };
                    ui.colored_label(for_egui(colour), format!("Cost {:.2}: {verdict}.", route.cost()))
                }
                Some(Err(reason)) => ui.label(format!("No route: {reason}.")),
                None => ui.label("The start or the goal is in a wall."),
            };
            if !self.method.is_exact(grid) {
                ui.colored_label(for_egui(palette::GOLD), "Can miss the cheapest route.");
            }
        });
    }
}
