//! The form for a level's kinds of walker.

use bevy_egui::egui::{self, Ui};

use super::forms::number;
use crate::{
    level::{KindEntry, Legend, Level, Vehicle, limits::LONGEST_LIST},
    nav::{Ground, Kind},
};

/// The kinds that a button adds: a name, a size, a look, costs, and what it avoids.
const PRESETS: [(&str, u32, Vehicle, &[(char, f64)], &str); 4] = [
    ("wagon", 2, Vehicle::Wagon, &[('~', 12.0)], ""),
    ("mule", 1, Vehicle::Mule, &[('R', 1.5)], ""),
    ("barge", 1, Vehicle::Barge, &[('W', 0.7), ('+', 0.7)], ".=:~<>^v"),
    ("woodsman", 1, Vehicle::Cart, &[('T', 1.5)], ""),
];

pub(super) fn show(ui: &mut Ui, level: &mut Level) {
    let legend = level.legend();
    let used: Vec<_> = level
        .convoys
        .iter()
        .map(|convoy| &convoy.kind)
        .chain(level.patrols.iter().map(|patrol| &patrol.kind))
        .flatten()
        .collect();
    level.kinds.retain(|name, kind| {
        let section = ui.collapsing(name, |ui| {
            entry(ui, kind, &legend);
            ui.add_enabled(!used.contains(&name), egui::Button::new("Remove"))
                .on_disabled_hover_text("Someone is of this kind")
                .clicked()
        });
        section.body_returned != Some(true)
    });
    ui.horizontal_wrapped(|ui| {
        for (name, size, look, costs, avoids) in PRESETS {
            if level.kinds.len() < LONGEST_LIST
                && !level.kinds.contains_key(name)
                && ui.button(format!("+ {name}")).clicked()
            {
                let kind = KindEntry {
                    size,
                    costs: costs.iter().copied().collect(),
                    avoids: avoids.to_owned(),
                    look: Some(look),
                };
                level.kinds.insert(name.to_owned(), kind);
            }
        }
    });
}

fn entry(ui: &mut Ui, kind: &mut KindEntry, legend: &Legend) {
    number(ui, "tiles a side", &mut kind.size, Kind::SIZES);
    ui.horizontal_wrapped(|ui| {
        for look in [Vehicle::Cart, Vehicle::Wagon, Vehicle::Mule, Vehicle::Barge, Vehicle::King] {
            ui.selectable_value(&mut kind.look, Some(look), format!("{look:?}"));
        }
    });
    for (symbol, tile) in legend.iter().filter(|tile| tile.0 != '#') {
        let usual = tile.ground.cost().map(|cost| (cost * 1e3).round() / 1e3);
        let before = kind.costs.get(&symbol).copied().or(usual).filter(|_| !kind.avoids.contains(symbol));
        let (mut crosses, mut cost) = (before.is_some(), before.or(usual).unwrap_or(1.0));
        ui.horizontal(|ui| {
            ui.checkbox(&mut crosses, format!("{symbol} {}", tile.look.name()));
            if crosses {
                number(ui, "", &mut cost, Ground::COSTS);
            }
        });
        let after = crosses.then_some(cost);
        if after != before {
            kind.avoids.retain(|avoided| avoided != symbol);
            kind.costs.remove(&symbol);
            match after {
                _ if after == usual => {}
                Some(cost) => _ = kind.costs.insert(symbol, cost),
                None => kind.avoids.push(symbol),
            }
        }
    }
}

/// Chooses one of `names`, or the plain kind.
pub(super) fn choice(ui: &mut Ui, kind: &mut Option<String>, names: &[String]) {
    ui.horizontal_wrapped(|ui| {
        ui.label("Kind:");
        ui.selectable_value(kind, None, "plain");
        for name in names {
            ui.selectable_value(kind, Some(name.clone()), name);
        }
    });
}
