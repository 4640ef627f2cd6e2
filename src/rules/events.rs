//! What the level does to the map by itself: by the clock, on a delivery, or when a plate is stepped on.

use bevy::prelude::*;

use super::{Band, Board, Captain, Cart, Gateway, Happening, Incident, Run, run::ticks};
use crate::{
    level::{Level, Occurrence, Trigger},
    nav::{Cell, Kind},
    plugin::Position,
};

/// The ticks at which events go by the clock, each with its event's index.
pub(super) fn by_the_clock(level: &Level) -> Vec<(u32, usize)> {
    let timed = level.events.iter().enumerate().filter(|(_, event)| event.when.is_none());
    timed.map(|(index, event)| (ticks(event.at), index)).collect()
}

impl Run {
    /// Sets off the events that wait for this.
    pub(super) fn trigger(&mut self, trigger: Trigger) {
        for (index, event) in self.level.events.iter().enumerate().filter(|(_, event)| event.when == Some(trigger)) {
            self.due.push((self.tick + 1 + ticks(event.at), index));
        }
    }
}

pub(super) fn press_plates(
    mut commands: Commands,
    mut run: ResMut<Run>,
    walkers: Query<(&Position, Option<&Kind>), Or<(With<Cart>, With<Band>, With<Captain>)>>,
) {
    let is_under = |plate: &Cell| {
        walkers
            .iter()
            .any(|(at, kind)| kind.unwrap_or(&Kind::default()).cells_under(at.cell()).any(|cell| cell == *plate))
    };
    let mut pressed: Vec<_> = run.level.events.iter().filter_map(crate::level::Event::plate).filter(is_under).collect();
    pressed.sort_unstable();
    pressed.dedup();
    let before = std::mem::replace(&mut run.pressed, pressed.clone());
    for at in pressed.into_iter().filter(|plate| !before.contains(plate)) {
        run.trigger(Trigger::Plate { at });
        commands.trigger(Happening(Incident::PlatePressed, at));
    }
}

pub(super) fn fire_events(
    mut commands: Commands,
    mut run: ResMut<Run>,
    mut board: ResMut<Board>,
    mut gates: Query<&mut Gateway>,
) {
    let Run { level, tick, due, .. } = &mut *run;
    for (_, index) in due.extract_if(.., |due| due.0 <= *tick) {
        let mut cover = |from, to, symbol, incident| {
            for cell in Cell::rectangle(from, to) {
                if board.natural(cell).ground.is_open() && level.king != Some(cell) {
                    board.cover(&mut commands, cell, symbol);
                    commands.trigger(Happening(incident, cell));
                }
            }
        };
        match &level.events[index].what {
            &Occurrence::Landslide { from, to } => cover(from, to, 'R', Incident::RocksFell),
            &Occurrence::Flood { from, to } => cover(from, to, 'W', Incident::Flooded),
            &Occurrence::Clear { from, to } => {
                Cell::rectangle(from, to).for_each(|cell| board.uncover(&mut commands, cell));
                commands.trigger(Happening(Incident::Cleared, from));
            }
            what @ (Occurrence::OpenGate(name) | Occurrence::ShutGate(name)) => {
                for mut gate in gates.iter_mut().filter(|gate| gate.plan.name == *name) {
                    gate.should_be_open = matches!(what, Occurrence::OpenGate(_));
                }
            }
        }
    }
}
