//! A search as it stood after some number of expansions, for the overlay and for the lab.

use bevy::{platform::collections::HashMap, prelude::*};

use super::{
    legend::{Legend, Mark},
    pen::{bytes, ramp},
};
use crate::{
    nav::{Cell, SearchEvent, Trace},
    view::palette,
};

const OPEN: Color = Color::srgba(0.2, 0.85, 0.95, 0.85);
const FIRST: Color = Color::srgba(1.0, 0.9, 0.3, 0.85);
const LAST: Color = Color::srgba(0.85, 0.1, 0.35, 0.85);
pub(super) const SCAN: Color = palette::NAVY;

pub(super) const LEGEND: Legend = &[
    (Mark::Fill, OPEN, "Open"),
    (Mark::Fill, FIRST, "Closed first"),
    (Mark::Fill, LAST, "Closed last"),
    (Mark::Tick, palette::INK, "Towards its parent"),
    (Mark::Line, SCAN, "A scan of JPS"),
];

#[derive(Clone, Copy)]
pub(super) struct Visit {
    parent: Cell,
    pub g: f32,
    pub h: f32,
    /// How many nodes were expanded before this one, or `None` while the node is open.
    closed: Option<usize>,
}

#[derive(Default)]
pub(super) struct Explored {
    trace: Trace,
    /// How much of the trace has been played.
    played: usize,
    pub expanded: usize,
    pub generated: usize,
    /// The cells that jump point search has passed over.
    pub scanned: usize,
    /// The cell that was expanded last.
    pub latest: Option<Cell>,
    visits: HashMap<Cell, Visit>,
}

impl Explored {
    /// The search before its first step.
    pub fn new(trace: Trace) -> Self {
        Self { trace, ..default() }
    }

    /// Winds the search forwards or back to this many expansions, and returns whether that changed anything.
    pub fn seek(&mut self, expansions: usize) -> bool {
        let before = self.played;
        if expansions < self.expanded {
            *self = Self::new(std::mem::take(&mut self.trace));
        }
        while let Some(&event) = self.trace.0.get(self.played) {
            match event {
                SearchEvent::Closed(_) if self.expanded == expansions => break,
                SearchEvent::Closed(cell) => {
                    self.visits.entry(cell).and_modify(|visit| visit.closed = Some(self.expanded));
                    (self.expanded, self.latest) = (self.expanded + 1, Some(cell));
                }
                SearchEvent::Opened { cell, parent, g, h } => {
                    self.visits.insert(cell, Visit { parent, g, h, closed: None });
                    self.generated += 1;
                }
                SearchEvent::Scanned(from, to) => self.scanned += from.steps_to(to) as usize,
            }
            self.played += 1;
        }
        self.played != before
    }

    /// The cell that the search expands next, if it goes on.
    pub fn next(&self) -> Option<Cell> {
        if let Some(&SearchEvent::Closed(cell)) = self.trace.0.get(self.played) { Some(cell) } else { None }
    }

    pub fn visit(&self, cell: Cell) -> Option<Visit> {
        self.visits.get(&cell).copied()
    }

    pub fn open(&self) -> impl Iterator<Item = (Cell, Visit)> {
        self.visits.iter().filter(|entry| entry.1.closed.is_none()).map(|(&cell, &visit)| (cell, visit))
    }

    /// The counts so far, in words.
    pub fn counts(&self) -> String {
        let scanned = if self.scanned > 0 { format!(", {} cells scanned", self.scanned) } else { String::new() };
        format!("{} expanded{scanned}, {} generated", self.expanded, self.generated)
    }

    pub fn colours(&self) -> impl Iterator<Item = (Cell, [u8; 4])> {
        let (open, closed) = (bytes(OPEN), ramp(FIRST, LAST));
        let colour =
            move |visit: &Visit| visit.closed.map_or(open, |order| closed(order as f32 / self.expanded.max(2) as f32));
        self.visits.iter().map(move |(&cell, visit)| (cell, colour(visit)))
    }

    /// A short line from the middle of a cell towards its parent.
    pub fn tick_at(&self, cell: Cell) -> Option<[Vec2; 2]> {
        Some([cell.centre(), cell.centre().move_towards(self.visits.get(&cell)?.parent.centre(), 0.45)])
    }

    /// The lines that the search scanned, latest first, capped because more could not be told apart.
    pub fn scans(&self) -> impl Iterator<Item = [Vec2; 2]> {
        let scan = |event: &SearchEvent| {
            if let SearchEvent::Scanned(from, to) = event { Some([from.centre(), to.centre()]) } else { None }
        };
        self.trace.0[..self.played].iter().rev().take(20_000).filter_map(scan)
    }

    pub fn describe(&self, cell: Cell) -> Option<String> {
        let Visit { g, h, closed, .. } = self.visits.get(&cell)?;
        let state = closed.map_or("open".to_owned(), |order| format!("expansion {}", order + 1));
        Some(format!("g {g:.2} + h {h:.2} = f {:.2}, {state}", g + h))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        lab::{Method, Searcher, Strategy},
        nav::{Request, testing::Drawing},
    };

    #[test]
    fn scrubbing_back_shows_what_stepping_forwards_did() {
        let (drawing, mut trace) = (Drawing::drawn("S.#../..#../....G"), Trace::default());
        let request = Request::new(drawing.find('S'), drawing.find('G'));
        let answer = Searcher::default().search(&drawing.grid(), Method::of(Strategy::Dijkstra), request, &mut trace);
        let mut explored = Explored::new(trace);
        let mut state_at = |step| {
            explored.seek(step);
            (explored.expanded, explored.generated, explored.describe(Cell::new(1, 0)))
        };
        let [early, whole, again] = [1, usize::MAX, 1].map(&mut state_at);
        assert_eq!(early, (1, 4, Some("g 1.00 + h 0.00 = f 1.00, open".to_owned())));
        assert_eq!((whole.0 as u64, again), (answer.expanded, early));
    }
}
