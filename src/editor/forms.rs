//! The form for the level as a whole, and the fields that every form uses.

use std::ops::RangeInclusive;

use bevy_egui::egui::{self, Ui, emath::Numeric};

use super::{kinds_form, paint};
use crate::{
    level::{Goal, Level, Look, MAX_PLAYED_SIDE, Stock, Terrain, limits},
    nav::{Ground, Movement},
};

pub(super) fn number<T: Numeric>(ui: &mut Ui, name: &str, value: &mut T, range: RangeInclusive<T>) {
    // Text such as "nan" parses as a number, and no range holds it.
    let parse = |text: &str| text.trim().replace(',', ".").parse().ok().filter(|number: &f64| number.is_finite());
    let field = egui::DragValue::new(value).range(range).clamp_existing_to_range(false).speed(0.1).custom_parser(parse);
    ui.horizontal(|ui| (ui.add(field), ui.label(name)));
}

/// A checkbox for whether the value is there, and its form if so.
pub(super) fn optional<T>(ui: &mut Ui, name: &str, value: &mut Option<T>, new: T, form: impl FnOnce(&mut Ui, &mut T)) {
    let mut is_there = value.is_some();
    if ui.checkbox(&mut is_there, name).changed() {
        *value = is_there.then_some(new);
    }
    if let Some(value) = value {
        ui.indent(name, |ui| form(ui, value));
    }
}

pub(super) fn level(ui: &mut Ui, level: &mut Level) {
    ui.heading("Level");
    ui.add(egui::TextEdit::singleline(&mut level.name).hint_text("Name"));
    ui.add(egui::TextEdit::multiline(&mut level.hint).hint_text("A line of teaching").desired_rows(2));
    ui.add(egui::TextEdit::multiline(&mut level.idea).hint_text("The idea, for a player who asks").desired_rows(1));
    size(ui, level);
    ui.horizontal(|ui| {
        ui.radio_value(&mut level.movement, Movement::Eight, "8 directions");
        ui.radio_value(&mut level.movement, Movement::Four, "4");
    });
    let goal = Goal { crates: level.crates().max(1), seconds: 60.0, par: 3 };
    optional(ui, "A goal to win or lose by", &mut level.goal, goal, |ui, goal| {
        number(ui, "crates", &mut goal.crates, 1..=99_000);
        number(ui, "seconds", &mut goal.seconds, limits::DURATIONS);
        number(ui, "pieces for par", &mut goal.par, 0..=999);
    });
    optional(
        ui,
        "A limited stock",
        &mut level.stock,
        Stock { barricades: 3, roads: 3, ..Stock::default() },
        |ui, stock| {
            number(ui, "barricades", &mut stock.barricades, 0..=999);
            number(ui, "roads", &mut stock.roads, 0..=999);
            number(ui, "signs", &mut stock.signs, 0..=999);
            number(ui, "portal stones", &mut stock.stones, 0..=999);
            optional(ui, "Limited holds", &mut stock.holds, 0, |ui, holds| number(ui, "holds", holds, 0..=999));
        },
    );
    ui.collapsing("Ground of your own", |ui| terrain(ui, level));
    ui.collapsing("Kinds of walker", |ui| kinds_form::show(ui, level));
}

/// The size changes on a click, so that typing 100 does not crop the map to 1 on the way.
fn size(ui: &mut Ui, level: &mut Level) {
    let present = [level.map.width(), level.map.height()];
    let id = ui.id().with(present);
    let mut wanted = ui.data(|data| data.get_temp(id)).unwrap_or(present);
    ui.horizontal(|ui| {
        number(ui, "×", &mut wanted[0], 1..=MAX_PLAYED_SIDE);
        number(ui, "", &mut wanted[1], 1..=MAX_PLAYED_SIDE);
        if ui.add_enabled(wanted != present, egui::Button::new("Resize")).clicked() {
            paint::resize(&mut level.map, wanted[0], wanted[1]);
            wanted = present;
        }
    });
    ui.data_mut(|data| data.insert_temp(id, wanted));
}

fn terrain(ui: &mut Ui, level: &mut Level) {
    for (symbol, terrain) in &mut level.terrain {
        ui.horizontal(|ui| {
            ui.monospace(symbol.to_string());
            number(ui, "", &mut terrain.cost, Ground::COSTS);
            egui::ComboBox::from_id_salt(symbol)
                .width(70.0)
                .selected_text(terrain.look.map_or("look", Look::name))
                .show_ui(ui, |ui| {
                    for look in
                        [Look::Grass, Look::Road, Look::Sand, Look::Marsh, Look::Wheat, Look::Scrub, Look::Bridge]
                    {
                        ui.selectable_value(&mut terrain.look, Some(look), look.name());
                    }
                });
        });
        ui.checkbox(&mut terrain.stony, "Too stony to build on");
    }
    let legend = level.legend();
    if let Some(unused) = ('a'..='z').find(|&symbol| legend.get(symbol).is_none())
        && ui.button("Add a ground").clicked()
    {
        level.terrain.insert(unused, Terrain { cost: 1.5, look: Some(Look::Wheat), stony: false });
    }
}
