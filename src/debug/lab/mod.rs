//! The search lab: two searches side by side, on a map that can be painted.

mod controls;
mod pane;
mod picture;

use bevy::prelude::*;
use bevy_egui::{EguiContexts, EguiPrimaryContextPass, egui};

use crate::{
    level::{
        Level,
        generate::{Kind, Recipe},
    },
    nav::{
        Cell, Navigator,
        study::{Method, Searcher, Strategy},
    },
    view::{Action, Menu, Notice, Offer, Screen, panels},
};
use pane::Pane;

/// On a map with more cells than this, the lab's searches wait for the end of a drag.
const PROMPT_CELLS: u32 = 128 * 128;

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
    panes: [Pane; 2],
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
        Self::new(generated(Kind::Rooms, 1))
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
            panes: [Strategy::Astar, Strategy::Jps].map(|strategy| Pane::new(Method::of(strategy))),
            is_stale: true,
            step: f64::MAX,
            is_playing: false,
            brush: '#',
            seed: 1,
            view: default(),
        }
    }

    /// Moves to another map, and keeps the methods.
    fn load(&mut self, level: Level) {
        *self = Self {
            panes: self.panes.each_ref().map(|pane| Pane::new(pane.method)),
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
        let was_at_end = self.step >= self.last_step();
        if self.panes.iter().any(|pane| pane.method.uses_landmarks()) {
            self.navigator.prepare();
        }
        let cheapest = self.navigator.route(self.ends[0], self.ends[1]).ok().map(|route| route.cost());
        for pane in &mut self.panes {
            pane.run(&mut self.searcher, self.navigator.grid(), self.ends, cheapest);
        }
        self.step = if was_at_end { self.last_step() } else { self.step.min(self.last_step()) };
        self.is_stale = false;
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
    if lab.is_stale && (is_small || !context.input(|input| input.pointer.any_down())) {
        lab.run_searches();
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
            controls::map(ui, &mut lab);
        });
    });
    egui::Panel::bottom("transport").show(&mut ui, |ui| controls::transport(ui, &mut lab));
    egui::CentralPanel::default_margins().show(&mut ui, |ui| {
        ui.columns(2, |columns| {
            for (side, ui) in columns.iter_mut().enumerate() {
                let step = lab.step as usize;
                lab.is_stale |= controls::method(ui, side, &mut lab.panes[side].method);
                lab.panes[side].seek(step);
                lab.panes[side].figures(ui, lab.navigator.grid());
                picture::show(ui, &mut lab, side);
            }
        });
    });
    Ok(())
}
