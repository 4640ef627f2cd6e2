//! The lab's buttons: for the map, for each pane's method, and for playing the searches.

use bevy_egui::egui::{self, Key, Ui};
use strum::{EnumMessage, VariantArray};

use super::{Lab, generated};
use crate::{
    debug::{explored, panel::swatch},
    level::{Level, Map, generate::Kind},
    nav::{
        Movement,
        study::{Method, Strategy},
    },
};

const BRUSHES: [(char, &str); 9] = [
    ('#', "Wall"),
    ('.', "Grass"),
    ('=', "Road"),
    (':', "Sand"),
    ('~', "Marsh"),
    ('^', "Up"),
    ('>', "Right"),
    ('v', "Down"),
    ('<', "Left"),
];

pub(super) fn map(ui: &mut Ui, lab: &mut Lab) {
    ui.separator();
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
    ui.separator();
    for (symbol, name) in BRUSHES {
        ui.selectable_value(&mut lab.brush, symbol, name);
    }
    ui.separator();
    ui.weak("Drag S or G to move it. Left paints, right erases, the wheel or a pinch zooms, middle pans.");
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

/// Draws the controls for one pane's search method. Returns whether the user changed the method.
pub(super) fn method(ui: &mut Ui, side: usize, method: &mut Method) -> bool {
    let before = *method;
    ui.horizontal(|ui| {
        choice(ui, ("strategy", side), &mut method.strategy, |strategy: Strategy| strategy.name().to_owned());
        ui.add_enabled_ui(method.strategy.takes_open_list(), |ui| {
            choice(ui, ("list", side), &mut method.open_list, |list| format!("Open list: {}", <&str>::from(list)));
        });
    });
    ui.horizontal(|ui| {
        ui.add_enabled_ui(method.strategy.takes_heuristic(), |ui| {
            choice(ui, ("heuristic", side), &mut method.heuristic, |heuristic| {
                format!("Heuristic: {}", <&str>::from(heuristic))
            });
            ui.add(egui::Slider::new(&mut method.weight, 1.0..=5.0).step_by(0.1).show_value(false));
            ui.label(format!("× {:.1}", method.weight));
            ui.checkbox(&mut method.decays, "Decays");
        });
    });
    *method != before
}

pub(super) fn transport(ui: &mut Ui, lab: &mut Lab) {
    let last = lab.last_step();
    ui.horizontal(|ui| {
        let pressed = |ui: &mut Ui, name: &str, key: Key| {
            let button = ui.add(egui::Button::new(name).sense(egui::Sense::CLICK)).on_hover_text(key.name());
            button.clicked() || ui.input(|input| input.key_pressed(key))
        };
        if pressed(ui, if lab.is_playing { "Pause" } else { "Play" }, Key::Space) {
            lab.is_playing ^= true;
            lab.step *= f64::from(lab.step < last);
        }
        for (name, key, to) in [
            ("First", Key::Home, 0.0),
            ("-1", Key::ArrowLeft, lab.step.floor() - 1.0),
            ("+1", Key::ArrowRight, lab.step.floor() + 1.0),
            ("Last", Key::End, last),
        ] {
            if pressed(ui, name, key) {
                (lab.step, lab.is_playing) = (to.clamp(0.0, last), false);
            }
        }
        ui.spacing_mut().slider_width = (ui.available_width() - 170.0).max(20.0);
        lab.is_playing &= !ui.add(egui::Slider::new(&mut lab.step, 0.0..=last.max(1.0)).show_value(false)).dragged();
        ui.label(format!("Expansion {} of {last}", lab.step.floor()));
    });
    ui.horizontal(|ui| explored::LEGEND.iter().for_each(|&(colour, meaning)| swatch(ui, colour, meaning)));
}
