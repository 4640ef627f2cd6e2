//! Guided lessons. In each the learner does one thing on a map made for it, and is then told why that came out so.

use bevy_egui::egui::{self, Ui};

use super::{Lab, Pane};
use crate::{
    lab::{Heuristic, Method, Strategy},
    level::{Level, Map},
    nav::{Cell, Movement, Portal, Source},
    view::{
        palette::{self, for_egui},
        panels,
    },
};

/// The one thing that a lesson lets the learner do, besides playing the search.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Activity {
    Step,
    /// Picks the cell that comes next.
    Guess,
    Weigh,
    Paint,
    /// Paints, while a cache answers if it can.
    EditCached,
    MoveEnds,
}

pub(super) struct Lesson {
    pub title: &'static str,
    /// `S` and `G` are the ends, and the two `P` a portal.
    map: &'static [&'static str],
    movement: Movement,
    searches: &'static [(Strategy, Heuristic)],
    pub activity: Activity,
    /// How many expansions are shown at first.
    step: f64,
    lead: &'static str,
    task: &'static str,
    is_done: fn(&Lab) -> bool,
    why: &'static str,
}

const ASTAR: (Strategy, Heuristic) = (Strategy::Astar, Heuristic::Distance);

pub(super) const LESSONS: [Lesson; 6] = [
    Lesson {
        title: "Open and closed",
        map: &[".........", "...#.....", ".S.#...G.", "...#.....", "........."],
        movement: Movement::Four,
        searches: &[(Strategy::Dijkstra, Heuristic::Distance)],
        activity: Activity::Step,
        step: 0.0,
        lead: "A search spreads out from S. Each number is the cost of getting there. An open cell has been found, but not yet looked round.",
        task: "Press Step six times.",
        is_done: |lab| lab.step >= 6.0,
        why: "Each step closes the cheapest open cell and opens its neighbours. Nothing found later can be cheaper, so a closed cell's cost is final. Play on, to G.",
    },
    Lesson {
        title: "g, h and f",
        map: &[".........", "..~#.....", ".S~#...G.", "...#.....", "........."],
        movement: Movement::Four,
        searches: &[ASTAR],
        activity: Activity::Guess,
        step: 1.0,
        lead: "A* adds a guess. g is the cost so far, and h is the distance left, as if nothing were in the way. Each cell shows f, and under it g + h.",
        task: "Pick the open cell that A* should close next.",
        is_done: |lab| {
            lab.course.as_ref().and_then(|course| course.guess).is_some_and(|cell| lab.panes[0].ranks_first(cell))
        },
        why: "f is the least that a route through a cell could cost. A* always takes the lowest, so it leans towards G and still misses nothing cheaper.",
    },
    Lesson {
        title: "Guessing too high",
        map: &[
            "...............",
            "...............",
            "......~~.......",
            "......~~.......",
            "......~~.......",
            ".S....~~.....G.",
            "......~~.......",
            "......~~.......",
            "......~~.......",
            "......~~.......",
            "......~~.......",
        ],
        movement: Movement::Eight,
        searches: &[ASTAR, ASTAR],
        activity: Activity::Weigh,
        step: f64::MAX,
        lead: "Both sides run A*. On the right, h is multiplied by a weight.",
        task: "Raise the weight until the route changes.",
        is_done: |lab| lab.panes[1].excess() > 0.0,
        why: "An h that overestimates makes any step away from G look worse than the marsh. The search expands fewer cells, and stops before it has tried the cheaper way.",
    },
    Lesson {
        title: "What JPS skips",
        map: &[
            "...............",
            "...............",
            "...............",
            ".............G.",
            "...............",
            "...............",
            "...............",
            ".S.............",
            "...............",
            "...............",
            "...............",
        ],
        movement: Movement::Eight,
        searches: &[ASTAR, (Strategy::Jps, Heuristic::Distance)],
        activity: Activity::Paint,
        step: f64::MAX,
        lead: "On even ground, many routes cost the same. Jump point search, on the right, scans along just one of them.",
        task: "Draw a wall across the route.",
        is_done: |lab| lab.panes[1].expansions() >= 3,
        why: "A cheapest route turns only at a corner, so JPS opens only the cells beside corners. A* opens all the ground before the wall, for a route of the same cost.",
    },
    Lesson {
        title: "A cache",
        map: &[
            "...............",
            "....#..........",
            "....#.....#....",
            ".S..#.....#..G.",
            "....#.....#....",
            "..........#....",
            "...............",
            "...............",
            "...............",
        ],
        movement: Movement::Eight,
        searches: &[ASTAR],
        activity: Activity::EditCached,
        step: f64::MAX,
        lead: "A route that has been found is kept. After each edit, it is asked for again.",
        task: "Put a wall away from the route, and then one on it.",
        is_done: |lab| {
            lab.course
                .iter()
                .any(|course| course.sources.windows(2).any(|pair| pair == [Source::Cache, Source::Search]))
        },
        why: "A wall elsewhere makes no other way cheaper, so the kept route is still the best and nothing is searched. A wall on the route evicts it.",
    },
    Lesson {
        title: "A portal",
        map: &[
            "...............",
            "..............P",
            "...............",
            "...............",
            "...............",
            "...S...G.......",
            "...............",
            "P..............",
            "...............",
        ],
        movement: Movement::Eight,
        searches: &[(Strategy::Astar, Heuristic::Octile), ASTAR],
        activity: Activity::MoveEnds,
        step: f64::MAX,
        lead: "The rings are a portal. On the left, h is the plain distance. On the right, h may also go by the portal.",
        task: "Drag G up to the far ring.",
        is_done: |lab| lab.panes[0].excess() > 0.0,
        why: "The near ring lies away from G, so plain distance overestimates there and the search never looks. An h that counts the portal stays low enough.",
    },
];

/// How far the learner has got with a lesson.
pub(super) struct Course {
    pub number: usize,
    pub is_done: bool,
    pub guess: Option<Cell>,
    /// Where each answer so far has come from.
    pub sources: Vec<Source>,
}

impl Lesson {
    fn cells_of(&self, wanted: char) -> impl Iterator<Item = Cell> {
        let cells =
            (0..).zip(self.map).flat_map(|(y, row)| (0..).zip(row.chars()).map(move |(x, own)| (Cell::new(x, y), own)));
        cells.filter(move |cell| cell.1 == wanted).map(|cell| cell.0)
    }
}

impl Lab {
    pub(super) fn lesson(number: usize) -> Self {
        let lesson = &LESSONS[number];
        let rows = lesson.map.iter().map(|row| row.replace(['S', 'G', 'P'], ".").chars().collect()).collect();
        let rings: Vec<_> = lesson.cells_of('P').collect();
        let portals =
            rings.chunks(2).map(|ends| Portal { from: ends[0], to: ends[1], cost: 1.0, two_way: true }).collect();
        let pane = |&(strategy, heuristic): &_| Pane::new(Method { heuristic, ..Method::of(strategy) });
        Self {
            ends: ['S', 'G'].map(|end| lesson.cells_of(end).next().unwrap_or_default()),
            panes: lesson.searches.iter().map(pane).collect(),
            step: lesson.step,
            course: Some(Course { number, is_done: false, guess: None, sources: Vec::new() }),
            ..Self::new(Level { movement: lesson.movement, portals, ..Level::new("", Map { rows }) })
        }
    }

    /// `None` outside the lessons, where anything may be done.
    pub(super) fn activity(&self) -> Option<Activity> {
        self.course.as_ref().map(|course| LESSONS[course.number].activity)
    }

    /// Whether the learner has yet to pick the next cell, which nothing may then give away.
    pub(super) fn awaits_guess(&self) -> bool {
        self.activity() == Some(Activity::Guess) && self.course.as_ref().is_some_and(|course| !course.is_done)
    }

    pub(super) fn mark_lesson(&mut self) {
        let is_done = self.course.as_ref().is_some_and(|course| (LESSONS[course.number].is_done)(self));
        self.course.iter_mut().for_each(|course| course.is_done |= is_done);
    }
}

pub(super) fn show(ui: &mut Ui, lab: &mut Lab) {
    let Some(Course { number, is_done, guess, .. }) = lab.course else { return };
    let lesson = &LESSONS[number];
    panels::heading(ui, lesson.title);
    if is_done {
        ui.colored_label(for_egui(palette::GREEN), lesson.why);
    } else {
        ui.label(lesson.lead);
        ui.colored_label(for_egui(palette::SKY), lesson.task);
        if let Some(guess) = guess {
            let is_open = lab.panes[0].explored.open().any(|open| open.0 == guess);
            let remark = if is_open { "Another open cell has a lower f." } else { "That cell is not open." };
            ui.colored_label(for_egui(palette::CORAL), remark);
        }
    }
    if lesson.activity == Activity::Weigh {
        let weight = egui::Slider::new(&mut lab.panes[1].method.weight, 1.0..=5.0).step_by(0.1).text("Weight");
        lab.is_stale |= ui.add(weight).changed();
    }
    ui.horizontal(|ui| {
        if ui.button("Start again").clicked() {
            *lab = Lab::lesson(number);
        }
        let is_last = number + 1 == LESSONS.len();
        if is_done && ui.button(if is_last { "Free play" } else { "Next lesson" }).clicked() {
            *lab = if is_last { Lab::free_play() } else { Lab::lesson(number + 1) };
        }
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Does something in a lesson, and returns whether the lesson is then done.
    fn after(lab: &mut Lab, act: impl FnOnce(&mut Lab)) -> bool {
        act(lab);
        lab.run_searches();
        lab.catch_up();
        lab.course.as_ref().unwrap().is_done
    }

    fn begun(number: usize) -> Lab {
        let mut lab = Lab::lesson(number);
        assert!(!after(&mut lab, |_| {}));
        lab
    }

    fn guess(x: i32, y: i32) -> impl FnOnce(&mut Lab) {
        move |lab| lab.course.as_mut().unwrap().guess = Some(Cell::new(x, y))
    }

    #[test]
    fn the_first_lessons_end_after_six_steps_and_after_the_right_guess() {
        let mut lab = begun(0);
        assert!(!after(&mut lab, |lab| lab.step = 5.0) && after(&mut lab, |lab| lab.step = 6.0));
        let mut lab = begun(1);
        assert!(!after(&mut lab, guess(0, 2)) && !after(&mut lab, guess(1, 2)) && !after(&mut lab, guess(6, 2)));
        let next = lab.panes[0].explored.next().unwrap();
        assert!(after(&mut lab, guess(next.x, next.y)));
    }

    #[test]
    fn a_weight_expands_less_and_takes_the_marsh() {
        let mut lab = begun(2);
        assert!(after(&mut lab, |lab| lab.panes[1].method.weight = 5.0));
        assert!(lab.panes[1].expansions() < lab.panes[0].expansions());
        assert!(lab.panes[1].route().unwrap().cells().any(|cell| lab.level.map.get(cell) == Some('~')));
    }

    #[test]
    fn round_a_wall_jps_finds_as_cheap_a_route_with_far_fewer_expansions() {
        let mut lab = begun(3);
        assert!(after(&mut lab, |lab| (2..9).for_each(|y| lab.paint(Cell::new(7, y), '#'))));
        assert!(lab.panes[1].excess() <= 0.0 && 4 * lab.panes[1].expansions() < lab.panes[0].expansions());
        assert!(lab.panes[1].explored.scanned > lab.panes[1].explored.expanded);
    }

    #[test]
    fn the_cache_outlasts_any_wall_off_its_route_and_none_on_it() {
        let mut lab = begun(4);
        let route: Vec<_> = lab.panes[0].route().unwrap().cells().collect();
        assert!(!after(&mut lab, |lab| lab.paint(Cell::new(7, 8), '#')));
        assert_eq!((lab.panes[0].expansions(), lab.panes[0].route().unwrap().cells().collect()), (0, route.clone()));
        assert!(after(&mut lab, |lab| lab.paint(route[6], '#')) && lab.panes[0].expansions() > 0);
    }

    #[test]
    fn only_the_heuristic_that_counts_the_portal_takes_it() {
        let mut lab = begun(5);
        assert!(after(&mut lab, |lab| lab.ends[1] = Cell::new(13, 1)));
        assert!(lab.panes[1].excess() <= 0.0);
    }
}
