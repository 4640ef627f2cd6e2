//! The lab's buttons: for the lessons, the map, each pane's method, and playing the searches.

use bevy_egui::egui::{self, Key, Ui};
use strum::{EnumMessage, VariantArray};

use super::{Lab, generated, lessons::LESSONS, picture};
use crate::{
    debug::{
        explored,
        legend::{self, Mark, swatch},
        pen::Stripe,
    },
    lab::Strategy,
    level::{Level, Map, generate::Kind},
    nav::Movement,
    view::{
        palette::{GOLD, for_egui},
        panels,
    },
};

const GROUNDS: [(char, &str); 5] = [('#', "Wall"), ('=', "Road"), ('.', "Grass"), (':', "Sand"), ('~', "Marsh")];
const ARROWS: [(char, &str); 4] = [('^', "↑"), ('>', "→"), ('v', "↓"), ('<', "←")];

pub(super) fn lessons(ui: &mut Ui, lab: &mut Lab) {
    let present = lab.course.as_ref().map(|course| course.number);
    ui.separator();
    for (number, lesson) in LESSONS.iter().enumerate() {
        if ui.selectable_label(present == Some(number), format!("{} {}", number + 1, lesson.title)).clicked() {
            *lab = Lab::lesson(number);
        }
    }
    ui.separator();
    if ui.selectable_label(present.is_none(), "Free play").clicked() && present.is_some() {
        *lab = Lab::free_play();
    }
}

/// The legend of the ground. Outside the lessons, its rows are the brushes.
pub(super) fn ground(ui: &mut Ui, lab: &mut Lab) {
    let is_free = lab.course.is_none();
    if is_free {
        ui.horizontal(|ui| map(ui, lab));
    }
    ui.separator();
    for (symbol, name) in GROUNDS {
        let ground = lab.level.legend().ground(Some(symbol));
        let words =
            ground.cost().map_or(name.to_owned(), |cost| format!("{name}: cost {}", super::pane::figure(cost as f32)));
        if is_free || lab.level.map.rows.iter().flatten().any(|&own| own == symbol) {
            ui.horizontal(|ui| {
                swatch(ui, Mark::Fill, picture::ground_colour(ground), Stripe::WHOLE);
                if is_free { ui.selectable_value(&mut lab.brush, symbol, words) } else { ui.label(words) }
            });
        }
    }
    if is_free {
        ui.horizontal(|ui| {
            ui.label("One-way");
            ARROWS.map(|(symbol, arrow)| ui.selectable_value(&mut lab.brush, symbol, arrow))
        });
        ui.weak("Drag S or G, or paint.");
    }
}

/// The legend of the searches' marks.
pub(super) fn legend(ui: &mut Ui, lab: &Lab) {
    let has_scans = lab.course.is_none() || lab.panes.iter().any(|pane| pane.method.strategy == Strategy::Jps);
    ui.separator();
    legend::show(ui, picture::LEGEND, Stripe::WHOLE);
    legend::show(ui, &explored::LEGEND[..explored::LEGEND.len() - usize::from(!has_scans)], Stripe::WHOLE);
}

fn map(ui: &mut Ui, lab: &mut Lab) {
    let movement = lab.level.movement;
    ui.menu_button("New map", |ui| {
        if ui.button("Empty").clicked() {
            lab.load(Level { movement, ..Level::new("", Map::filled(41, 29, '.')) });
        }
        for &kind in Kind::VARIANTS {
            if ui.button(format!("{kind:?}")).clicked() {
                lab.seed += 1;
                lab.load(Level { movement, ..generated(kind, lab.seed) });
            }
        }
    });
    let mut has_diagonals = movement == Movement::Eight;
    if ui.checkbox(&mut has_diagonals, "Diagonals").changed() {
        let ends = lab.ends;
        lab.load(Level { movement: if has_diagonals { Movement::Eight } else { Movement::Four }, ..lab.level.clone() });
        lab.ends = ends;
    }
}

fn choice<T: VariantArray + EnumMessage + Copy + PartialEq>(
    ui: &mut Ui,
    id: (&str, usize),
    value: &mut T,
    name: impl Fn(T) -> String,
) {
    egui::ComboBox::from_id_salt(id).width(120.0).height(400.0).selected_text(name(*value)).show_ui(ui, |ui| {
        for &option in T::VARIANTS {
            let button = ui.selectable_value(value, option, name(option));
            if let Some(help) = option.get_documentation() {
                button.on_hover_text(help);
            }
        }
    });
}

/// The controls for one pane's search method. In a lesson there is only its name.
pub(super) fn method(ui: &mut Ui, lab: &mut Lab, side: usize) {
    let (before, method) = (lab.panes[side].method, &mut lab.panes[side].method);
    if lab.course.is_some() {
        let weight = if method.weight > 1.0 { format!(", with h × {:.1}", method.weight) } else { String::new() };
        panels::heading(ui, format!("{}{weight}", method.strategy.name()));
        return;
    }
    ui.horizontal_top(|ui| {
        choice(ui, ("strategy", side), &mut method.strategy, |strategy: Strategy| strategy.name().to_owned());
        ui.add_enabled_ui(method.strategy.takes_open_list(), |ui| {
            choice(ui, ("list", side), &mut method.open_list, |list| format!("List: {}", <&str>::from(list)));
        });
        if !method.is_exact(lab.navigator.grid()) {
            ui.colored_label(for_egui(GOLD), "Inexact").on_hover_text("This can miss the cheapest route on this map");
        }
    });
    ui.horizontal(|ui| {
        ui.add_enabled_ui(method.strategy.takes_heuristic(), |ui| {
            choice(ui, ("heuristic", side), &mut method.heuristic, |heuristic| {
                format!("h: {}", <&str>::from(heuristic))
            });
            ui.spacing_mut().slider_width = 70.0;
            ui.add(egui::Slider::new(&mut method.weight, 1.0..=5.0).step_by(0.1).show_value(false));
            ui.label(format!("× {:.1}", method.weight));
            ui.checkbox(&mut method.decays, "Decays");
        });
    });
    lab.is_stale |= *method != before;
}

pub(super) fn transport(ui: &mut Ui, lab: &mut Lab) {
    let last = lab.last_step();
    ui.horizontal(|ui| {
        let pressed = |ui: &mut Ui, name: &str, key: Key| {
            let button = ui.add(egui::Button::new(name).sense(egui::Sense::CLICK)).on_hover_text(key.name());
            button.clicked() || (ui.is_enabled() && ui.input(|input| input.key_pressed(key)))
        };
        if pressed(ui, if lab.is_playing { "Pause" } else { "Play" }, Key::Space) {
            lab.is_playing ^= true;
            lab.step *= f64::from(lab.step < last);
        }
        for (name, key, to) in [
            ("First", Key::Home, 0.0),
            ("Back", Key::ArrowLeft, lab.step.floor() - 1.0),
            ("Step", Key::ArrowRight, lab.step.floor() + 1.0),
            ("Last", Key::End, last),
        ] {
            if pressed(ui, name, key) {
                (lab.step, lab.is_playing) = (to.clamp(0.0, last), false);
            }
        }
        ui.spacing_mut().slider_width = (ui.available_width() - 110.0).max(20.0);
        lab.is_playing &= !ui.add(egui::Slider::new(&mut lab.step, 0.0..=last.max(1.0)).show_value(false)).dragged();
        ui.label(format!("Step {}", lab.step.floor()));
    });
}
