//! The form for the selected thing, and the list that reaches those with no place on the map.

use bevy_egui::egui::{self, Ui};

use super::{
    forms::{number, optional},
    kinds_form,
    things::{self, Handle, Kind},
};
use crate::{
    level::{Convoy, Cycle, Event, Gate, Level, MAX_PLAYED_SIDE, Occurrence, Patrol, Townsfolk, Trigger, limits},
    nav::{Cell, Portal},
    view::panels,
};

pub(super) fn show(ui: &mut Ui, level: &mut Level, selected: &mut Option<Handle>) {
    if let Some(handle @ Handle { kind, index, .. }) = *selected {
        panels::heading(ui, format!("{kind:?}"));
        let names: Vec<_> = level.gates.iter().map(|gate| gate.name.clone()).filter(|name| !name.is_empty()).collect();
        let (kinds, convoys): (Vec<_>, _) = (level.kinds.keys().cloned().collect(), level.convoys.len());
        if kind == Kind::Gate && index < level.gates.len() {
            gate_name(ui, level, index);
        }
        let is_there = match kind {
            Kind::King => level.king.map(drop),
            Kind::Captain => level.captain.map(drop),
            Kind::Convoy => level.convoys.get_mut(index).map(|thing| convoy(ui, thing, &kinds)),
            Kind::Patrol => level.patrols.get_mut(index).map(|thing| patrol(ui, thing, &kinds)),
            Kind::Townsfolk => level.townsfolk.get_mut(index).map(|thing| townsfolk(ui, thing)),
            Kind::Gate => level.gates.get_mut(index).map(|thing| gate(ui, thing)),
            Kind::Portal => level.portals.get_mut(index).map(|thing| portal(ui, thing)),
            Kind::Event => level.events.get_mut(index).map(|thing| event(ui, thing, &names, convoys)),
        };
        let own = things::handles(level).filter(|(other, _)| (other.kind, other.index) == (kind, index));
        for (_, cell) in own {
            ui.horizontal(|ui| {
                [("x", &mut cell.x), ("y", &mut cell.y)]
                    .map(|(name, at)| number(ui, name, at, 0..=MAX_PLAYED_SIDE as i32 - 1))
            });
        }
        if is_there.is_none() || ui.button("Remove (Delete)").clicked() {
            things::remove(level, handle);
            *selected = None;
        }
        ui.separator();
    }
    ui.collapsing("Everything on the map", |ui| {
        let counts = [
            level.king.iter().len(),
            level.captain.iter().len(),
            level.convoys.len(),
            level.patrols.len(),
            level.townsfolk.len(),
            level.gates.len(),
            level.portals.len(),
            level.events.len(),
        ];
        for (kind, index) in
            Kind::ALL.into_iter().zip(counts).flat_map(|(kind, count)| (0..count).map(move |index| (kind, index)))
        {
            ui.selectable_value(selected, Some(Handle { kind, index, part: 0 }), format!("{kind:?} {}", index + 1));
        }
    });
}

fn convoy(ui: &mut Ui, convoy: &mut Convoy, kinds: &[String]) {
    kinds_form::choice(ui, &mut convoy.kind, kinds);
    let beside = Cell::new(convoy.depot.x + 1, convoy.depot.y);
    optional(ui, "A destination of its own", &mut convoy.to, beside, |ui, _| _ = ui.weak("Drag it with Select."));
    optional(ui, "A deadline", &mut convoy.by, 30.0, |ui, by| number(ui, "seconds", by, limits::DURATIONS));
    number(ui, "seconds until it leaves", &mut convoy.leaves, limits::TIMES);
    number(ui, "crates", &mut convoy.crates, limits::CRATES);
    number(ui, "escorts", &mut convoy.escorts, limits::ESCORTS);
    number(ui, "speed", &mut convoy.speed, limits::SPEEDS);
}

fn patrol(ui: &mut Ui, patrol: &mut Patrol, kinds: &[String]) {
    kinds_form::choice(ui, &mut patrol.kind, kinds);
    number(ui, "seconds until it sets out", &mut patrol.leaves, limits::TIMES);
    number(ui, "bandits", &mut patrol.bandits, limits::BANDITS);
    number(ui, "tiles of sight", &mut patrol.sight, limits::DISTANCES);
    number(ui, "speed", &mut patrol.speed, limits::SPEEDS);
    number(ui, "seconds at each stop", &mut patrol.rest, limits::TIMES);
}

fn townsfolk(ui: &mut Ui, group: &mut Townsfolk) {
    number(ui, "people", &mut group.people, limits::PEOPLE);
    number(ui, "speed", &mut group.speed, limits::SPEEDS);
}

/// A gate's name while it is being typed. On its way the text may be empty, or the name of another gate.
#[derive(Clone)]
struct Renaming {
    typed: String,
    /// The gate's name and its events when the typing began.
    before: String,
    events: Vec<usize>,
}

/// The field for a gate's name. The gate's events follow the name, and a name that they could not go by is not taken.
fn gate_name(ui: &mut Ui, level: &mut Level, index: usize) {
    let id = egui::Id::new(("gate name", index));
    let begun = ui.data(|data| data.get_temp(id)).filter(|_| ui.memory(|memory| memory.has_focus(id)));
    let mut renaming = begun.unwrap_or_else(|| {
        let name = &level.gates[index].name;
        Renaming { typed: name.clone(), before: name.clone(), events: things::events_of_gate(level, index) }
    });
    let field = ui.add(egui::TextEdit::singleline(&mut renaming.typed).id(id).hint_text("A name, for events"));
    let objection = if renaming.typed.is_empty() {
        (!renaming.events.is_empty()).then_some("Its events need it to have a name.")
    } else {
        let mut others = level.gates.iter().enumerate().filter(|other| other.0 != index);
        others.any(|other| other.1.name == renaming.typed).then_some("Another gate has this name.")
    };
    if let Some(objection) = objection {
        ui.colored_label(ui.visuals().warn_fg_color, objection);
    }
    if field.changed() {
        let name = if objection.is_some() { &renaming.before } else { &renaming.typed };
        level.gates[index].name.clone_from(name);
        for (_, event) in level.events.iter_mut().enumerate().filter(|event| renaming.events.contains(&event.0)) {
            if let Occurrence::OpenGate(gate) | Occurrence::ShutGate(gate) = &mut event.what {
                gate.clone_from(name);
            }
        }
    }
    ui.data_mut(|data| _ = data.insert_temp(id, renaming));
}

fn gate(ui: &mut Ui, gate: &mut Gate) {
    ui.checkbox(&mut gate.open, "Starts open");
    ui.checkbox(&mut gate.locked, "Only events work it");
    number(ui, "seconds of cooldown", &mut gate.cooldown, limits::TIMES);
    optional(ui, "Works itself", &mut gate.cycle, Cycle { open: 5.0, shut: 5.0 }, |ui, cycle| {
        number(ui, "seconds open", &mut cycle.open, limits::DURATIONS);
        number(ui, "seconds shut", &mut cycle.shut, limits::DURATIONS);
    });
}

fn portal(ui: &mut Ui, portal: &mut Portal) {
    number(ui, "cost", &mut portal.cost, Portal::COSTS);
    ui.checkbox(&mut portal.two_way, "Two-way");
}

fn event(ui: &mut Ui, event: &mut Event, gates: &[String], convoys: usize) {
    let [from, to] = event.what.area().unwrap_or([Cell::default(); 2]);
    let plate = event.plate().unwrap_or(Cell::new((from.x - 2).max(0), from.y));
    number(ui, "seconds after", &mut event.at, limits::TIMES);
    ui.radio_value(&mut event.when, None, "The start");
    ui.radio_value(&mut event.when, Some(Trigger::Plate { at: plate }), "A step on a plate")
        .on_hover_text("Drag the plate with Select");
    for convoy in 0..convoys {
        ui.radio_value(&mut event.when, Some(Trigger::Delivery { convoy }), format!("Convoy {} arrives", convoy + 1));
    }
    ui.separator();
    ui.radio_value(&mut event.what, Occurrence::Landslide { from, to }, "Landslide");
    ui.radio_value(&mut event.what, Occurrence::Flood { from, to }, "Flood");
    ui.radio_value(&mut event.what, Occurrence::Clear { from, to }, "Clear rock and water");
    for name in gates {
        ui.radio_value(&mut event.what, Occurrence::OpenGate(name.clone()), format!("Open {name}"));
        ui.radio_value(&mut event.what, Occurrence::ShutGate(name.clone()), format!("Shut {name}"));
    }
    if gates.is_empty() {
        ui.weak("Name a gate to open or shut it here.");
    }
}
