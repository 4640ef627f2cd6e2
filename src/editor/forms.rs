//! The form for the level as a whole, and the fields that every form uses.

use std::ops::RangeInclusive;

use bevy_egui::egui::{self, Ui, emath::Numeric};
use strum::VariantArray;

use super::{Draft, kinds_form};
use crate::{
    level::{Challenge, Crowd, Goal, Level, Look, MAX_PLAYED_SIDE, Means, Part, Stock, Terrain, Tuning, limits},
    nav::{Area, Cell, Ground, Movement},
    view::panels,
};

pub(super) fn number<T: Numeric>(ui: &mut Ui, name: &str, value: &mut T, range: RangeInclusive<T>) {
    // Text such as "nan" parses as a number but fits no range, so it is refused.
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
    panels::heading(ui, "Level");
    ui.add(egui::TextEdit::singleline(&mut level.name).hint_text("Name"));
    ui.add(egui::TextEdit::multiline(&mut level.hint).hint_text("A line of teaching").desired_rows(2));
    ui.add(egui::TextEdit::multiline(&mut level.idea).hint_text("The idea, for a player who asks").desired_rows(1));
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
            number(ui, "orders to escorts", &mut stock.orders, 0..=999);
            optional(ui, "Limited holds", &mut stock.holds, 0, |ui, holds| number(ui, "holds", holds, 0..=999));
        },
    );
    optional(ui, "A challenge", &mut level.challenge, Challenge::AtStart, challenge);
    ui.collapsing("The King's thanks, and hints by part", |ui| words(ui, level));
    ui.collapsing("Ground of your own", |ui| terrain(ui, level));
    ui.collapsing("Kinds of walker", |ui| kinds_form::show(ui, level));
    ui.collapsing("Tuning", |ui| tuning(ui, &mut level.tuning));
    optional(ui, "A crowd", &mut level.crowd, Crowd::default(), |ui, crowd| {
        number(ui, "agents", &mut crowd.agents, limits::AGENTS);
        number(ui, "shared goals", &mut crowd.shared_goals, 0..=1000);
        number(ui, "speed", &mut crowd.speed, limits::SPEEDS);
        number(ui, "seed", &mut crowd.seed, 0..=u64::MAX);
        ui.checkbox(&mut crowd.rocks, "Falling rocks");
    });
}

fn challenge(ui: &mut Ui, challenge: &mut Challenge) {
    let time = if let Challenge::HomeBy(seconds) = *challenge { seconds } else { 20.0 };
    let others = [Challenge::HomeBy(time), Challenge::AtStart, Challenge::Unseen, Challenge::Rout];
    egui::ComboBox::from_id_salt("challenge").selected_text(challenge.to_string()).show_ui(ui, |ui| {
        for choice in others.into_iter().chain(Means::VARIANTS.iter().copied().map(Challenge::Without)) {
            ui.selectable_value(challenge, choice, choice.to_string());
        }
    });
    if let Challenge::HomeBy(seconds) = challenge {
        number(ui, "seconds", seconds, limits::DURATIONS);
    }
}

fn words(ui: &mut Ui, level: &mut Level) {
    ui.add(egui::TextEdit::multiline(&mut level.thanks).hint_text("What the King says to three stars").desired_rows(1));
    let convoys = level.convoys.len();
    level.parts.retain_mut(|part| {
        ui.separator();
        let mut counted = part.convoy.saturating_add(1);
        number(ui, "is the convoy that it brings home", &mut counted, 1..=convoys.max(1));
        part.convoy = counted - 1;
        number(ui, "commands of the solution", &mut part.commands, 0..=limits::LONGEST_LIST);
        ui.add(egui::TextEdit::multiline(&mut part.idea).hint_text("The part's idea").desired_rows(1));
        !ui.button("Remove this part").clicked()
    });
    if level.parts.len() < convoys && ui.button("Add a part").clicked() {
        level.parts.push(Part { convoy: level.parts.len(), commands: 1, idea: String::new() });
    }
}

fn tuning(ui: &mut Ui, tuning: &mut Tuning) {
    number(ui, "escorts' pace", &mut tuning.escort_pace, limits::SPEEDS);
    number(ui, "pace of a chase", &mut tuning.chase_pace, limits::SPEEDS);
    number(ui, "captain's speed", &mut tuning.captain_speed, limits::SPEEDS);
    number(ui, "captain's strength", &mut tuning.captain_strength, 0..=99);
    number(ui, "guards' reach", &mut tuning.guard_reach, limits::DISTANCES);
    number(ui, "stones' reach", &mut tuning.stone_reach, limits::DISTANCES);
    number(ui, "seconds to rob", &mut tuning.robbery, limits::TIMES);
    number(ui, "seconds of patience", &mut tuning.patience, limits::TIMES);
    number(ui, "seconds lying low", &mut tuning.lie_low, limits::TIMES);
    number(ui, "seconds to break", &mut tuning.breaking, limits::TIMES);
    number(ui, "seconds to force a post", &mut tuning.forcing, limits::TIMES);
    number(ui, "bandits' fear of a post", &mut tuning.fear, 0.0..=100.0);
}

/// The form for the map's size. Resizing waits for a click, so that nothing is cropped while a number is being typed.
pub(super) fn size(ui: &mut Ui, draft: &mut Draft) {
    let (width, height, most) =
        (draft.level().map.width() as i32, draft.level().map.height() as i32, MAX_PLAYED_SIDE as i32);
    egui::CollapsingHeader::new(format!("Size: {width} × {height}")).id_salt("size").show(ui, |ui| {
        let mut added: [i32; 4] = ui.data(|data| data.get_temp(ui.id())).unwrap_or_default();
        ui.weak("Add this many, or crop below zero:");
        for (side, count) in ["on the left", "at the top", "on the right", "at the bottom"].into_iter().zip(&mut added)
        {
            number(ui, side, count, -most..=most);
        }
        let [left, top, right, bottom] = added;
        let sides = [width + left + right, height + top + bottom];
        let button = egui::Button::new(format!("Resize to {} × {}", sides[0], sides[1]));
        if ui.add_enabled(added != [0; 4] && sides.iter().all(|side| (1..=most).contains(side)), button).clicked() {
            draft.reframe(Area::between(Cell::new(-left, -top), Cell::new(width - 1 + right, height - 1 + bottom)));
            added = [0; 4];
        }
        ui.data_mut(|data| data.insert_temp(ui.id(), added));
    });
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
    let unused =
        ('a'..='z').filter(|&symbol| legend.get(symbol).is_none()).map(|symbol| (symbol, 1.5, Some(Look::Wheat)));
    let built_in = legend.iter().filter(|tile| tile.0 != '#' && !level.terrain.contains_key(&tile.0));
    let built_in =
        built_in.map(|(symbol, tile)| (symbol, (tile.ground.cost().unwrap_or(1.0) * 1e3).round() / 1e3, None));
    let choices: Vec<_> =
        unused.take(3).chain(built_in).filter(|_| level.terrain.len() < limits::LONGEST_LIST).collect();
    ui.menu_button("Add or reprice a symbol", |ui| {
        for (symbol, cost, look) in choices {
            if ui.button(format!("{symbol}  {}", legend.get(symbol).map_or("new", |tile| tile.look.name()))).clicked() {
                level.terrain.insert(symbol, Terrain { cost, look, stony: false });
            }
        }
    });
}
