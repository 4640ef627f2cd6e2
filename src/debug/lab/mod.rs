//! The search lab: guided lessons, and two searches side by side on a map that can be painted.

mod controls;
mod lessons;
mod pane;
mod picture;

use bevy::prelude::*;
use bevy_egui::{EguiContexts, EguiPrimaryContextPass, egui};

use crate::{
    lab::{Method, Searcher, Strategy},
    level::{
        Level,
        generate::{Kind, Recipe},
    },
    nav::{Algorithm, Cell, Navigator, Request, Source},
    view::{Action, Menu, Notice, Offer, Screen, panels},
};
use lessons::{Activity, Course};
use pane::Pane;

/// On a map with more cells than this, the lab's searches wait for the end of a drag.
const PROMPT_CELLS: u32 = 128 * 128;
const SIDE_PANEL: f32 = 270.0;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(OnEnter(Screen::Lab), |mut commands: Commands| commands.init_resource::<Lab>())
        .add_observer(take_offer)
        .add_systems(EguiPrimaryContextPass, show.run_if(in_state(Screen::Lab)));
}

#[derive(Resource)]
pub(crate) struct Lab {
    level: Level,
    navigator: Navigator,
    searcher: Searcher,
    /// The start and the goal.
    ends: [Cell; 2],
    panes: Vec<Pane>,
    /// The lesson in progress, if any.
    course: Option<Course>,
    /// Whether the map, its ends or a method has changed since the searches ran.
    is_stale: bool,
    /// How many expansions are shown.
    step: f64,
    is_playing: bool,
    brush: char,
    seed: u64,
    view: picture::View,
}

impl Default for Lab {
    fn default() -> Self {
        Self::lesson(0)
    }
}

fn generated(kind: Kind, seed: u64) -> Level {
    Recipe::new(kind, 41, 29, seed).level()
}

impl Lab {
    pub fn new(level: Level) -> Self {
        let grid = level.grid();
        let corners = [Cell::default(), Cell::new(i32::MAX, i32::MAX)]
            .map(|corner| grid.nearest_open(corner).unwrap_or_default());
        Self {
            ends: [level.convoys.first().map_or(corners[0], |convoy| convoy.depot), level.king.unwrap_or(corners[1])],
            navigator: Navigator::new(grid),
            level,
            searcher: Searcher::default(),
            panes: [Strategy::Astar, Strategy::Jps].map(|strategy| Pane::new(Method::of(strategy))).into(),
            course: None,
            is_stale: true,
            step: f64::MAX,
            is_playing: false,
            brush: '#',
            seed: 1,
            view: default(),
        }
    }

    fn free_play() -> Self {
        Self::new(generated(Kind::Rooms, 1))
    }

    /// Moves to another map, and keeps the methods.
    fn load(&mut self, level: Level) {
        if self.course.is_some() {
            return *self = Self::new(level);
        }
        *self = Self {
            panes: self.panes.iter().map(|pane| Pane::new(pane.method)).collect(),
            seed: self.seed,
            brush: self.brush,
            ..Self::new(level)
        };
    }

    fn paint(&mut self, cell: Cell, symbol: char) {
        if self.level.map.get(cell).is_some_and(|old| old != symbol) && !self.ends.contains(&cell) {
            self.level.map.set(cell, symbol);
            self.navigator.set(cell, self.level.legend().ground(Some(symbol)));
            self.is_stale = true;
            self.panes.iter_mut().for_each(Pane::forget_picture);
        }
    }

    fn last_step(&self) -> f64 {
        self.panes.iter().map(Pane::expansions).max().unwrap_or(0) as f64
    }

    fn run_searches(&mut self) {
        let was_at_end = self.step >= self.last_step() && self.panes.iter().any(Pane::has_run);
        if self.panes.iter().any(|pane| pane.method.uses_landmarks()) {
            self.navigator.prepare();
        }
        let uses_cache = self.activity() == Some(Activity::EditCached);
        let algorithm = if uses_cache { Algorithm::AStar } else { Algorithm::Auto };
        let request = Request { algorithm, ..Request::new(self.ends[0], self.ends[1]) };
        let answer = self.navigator.answer(&request);
        self.course.iter_mut().for_each(|course| course.sources.push(answer.source));
        for pane in &mut self.panes {
            if uses_cache && answer.source == Source::Cache {
                pane.recall(request, answer.clone());
            } else {
                let cheapest = answer.result.as_ref().ok().map(crate::nav::Route::cost);
                pane.run(&mut self.searcher, self.navigator.grid(), self.ends, cheapest);
            }
        }
        self.step = if was_at_end { self.last_step() } else { self.step.min(self.last_step()) };
        self.is_stale = false;
    }

    /// Brings the panes and the lesson to the present step.
    fn catch_up(&mut self) {
        self.panes.iter_mut().for_each(|pane| pane.seek(self.step as usize));
        self.mark_lesson();
    }
}

fn take_offer(offer: On<Offer>, mut commands: Commands, lab: Option<ResMut<Lab>>, screen: Res<State<Screen>>) {
    if let Some(mut lab) = lab.filter(|_| *screen == Screen::Lab) {
        match offer.source.read_playable() {
            Ok(level) => lab.load(level),
            Err(report) => commands.trigger(Notice::of(&report)),
        }
    }
}

fn show(mut contexts: EguiContexts, mut commands: Commands, mut lab: ResMut<Lab>, time: Res<Time<Real>>) -> Result {
    let context = contexts.ctx_mut()?;
    let is_small = lab.level.map.width() * lab.level.map.height() <= PROMPT_CELLS;
    let (lab, is_dragging) = (&mut *lab, context.input(|input| input.pointer.any_down()));
    if lab.is_stale && (is_small || !is_dragging) {
        lab.run_searches();
    } else if !is_dragging && lab.course.is_none() {
        lab.panes.iter_mut().for_each(|pane| pane.time(&mut lab.searcher, lab.navigator.grid()));
    }
    if lab.is_playing {
        // Playing back a whole search takes about eight seconds, unless the search is very short.
        lab.step = (lab.step + time.delta_secs_f64() * (lab.last_step() / 8.0).max(5.0)).min(lab.last_step());
        lab.is_playing = lab.step < lab.last_step();
    }

    // Escape closes an open menu, and leaves the lab only if there is none.
    let wants_out = !egui::Popup::is_any_open(context) && context.input(|input| input.key_pressed(egui::Key::Escape));
    let mut ui = panels::surface(context, context.viewport_rect());
    egui::Panel::top("map").show(&mut ui, |ui| {
        ui.horizontal_wrapped(|ui| {
            if ui.button("Leave").on_hover_text("Escape").clicked() || wants_out {
                commands.trigger(Action::Go(Screen::Title, Menu::Main));
            }
            controls::lessons(ui, lab);
        });
    });
    egui::Panel::left("guide").exact_size(SIDE_PANEL).resizable(false).show(&mut ui, |ui| {
        egui::ScrollArea::vertical().show(ui, |ui| {
            lessons::show(ui, lab);
            controls::ground(ui, lab);
            controls::legend(ui, lab);
        });
    });
    // A button above may have begun another lesson.
    if !lab.panes.iter().any(Pane::has_run) {
        lab.run_searches();
    }
    egui::Panel::bottom("transport").show(&mut ui, |ui| {
        ui.add_enabled_ui(!lab.awaits_guess(), |ui| controls::transport(ui, lab));
    });
    lab.catch_up();
    egui::CentralPanel::default_margins().show(&mut ui, |ui| {
        ui.columns(lab.panes.len(), |columns| {
            for (side, ui) in columns.iter_mut().enumerate() {
                controls::method(ui, lab, side);
                lab.panes[side].figures(ui, lab.panes[side].reason().filter(|_| !lab.awaits_guess()));
                picture::show(ui, lab, side);
            }
        });
    });
    Ok(())
}
