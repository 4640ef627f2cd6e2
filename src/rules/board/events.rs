//! What the level does to the map by itself: by the clock, on a delivery, or when a plate is stepped on.

use bevy::prelude::*;

use crate::{
    level::{Level, Occurrence, Trigger},
    nav::{Cell, Kind},
    plugin::{Agent, Position},
    rules::{
        Band, Board, Captain, Cart, GateState, Incident, IncidentKind, Run, middle, simulation::skip::before, ticks,
    },
};

/// The ticks of the timed events, each with its event's index.
pub(in crate::rules) fn by_the_clock(level: &Level) -> Vec<(u32, usize)> {
    let timed = level.events.iter().enumerate().filter(|(_, event)| event.when.is_none());
    timed.map(|(index, event)| (ticks(event.at), index)).collect()
}

impl Run {
    /// Schedules the events that wait for this trigger.
    pub(in crate::rules) fn trigger(&mut self, trigger: Trigger) {
        for (index, event) in self.level.events.iter().enumerate().filter(|(_, event)| event.when == Some(trigger)) {
            self.due.push((self.tick + 1 + ticks(event.at), index));
        }
    }
}

type Walkers<'w, 's> = Query<
    'w,
    's,
    (&'static Position, Option<&'static Kind>, &'static Agent),
    Or<(With<Cart>, With<Band>, With<Captain>)>,
>;

fn plates_underfoot(level: &Level, walkers: &Walkers) -> Vec<Cell> {
    let is_under = |plate: &Cell| {
        walkers
            .iter()
            .any(|(at, kind, _)| kind.unwrap_or(&Kind::default()).cells_under(at.cell()).any(|cell| cell == *plate))
    };
    let mut pressed: Vec<_> = level.events.iter().filter_map(crate::level::Event::plate).filter(is_under).collect();
    pressed.sort_unstable();
    pressed.dedup();
    pressed
}

pub(in crate::rules) fn alarm(run: Res<Run>, board: Res<Board>, walkers: Walkers) -> u32 {
    if plates_underfoot(&run.level, &walkers) != run.pressed {
        return run.tick;
    }
    let mut until = before(run.due.iter().map(|due| due.0));
    for plate in run.level.events.iter().filter_map(crate::level::Event::plate) {
        for (position, kind, agent) in &walkers {
            let apart = (middle(position, kind) - plate.centre()).abs().max_element();
            let to_edge = (apart - 0.5 - kind.map_or(0.0, Kind::to_middle)).abs();
            until = until.min(run.tick.saturating_add(board.ticks_to_close(to_edge, [agent])));
        }
    }
    until
}

pub(in crate::rules) fn press_plates(mut commands: Commands, mut run: ResMut<Run>, walkers: Walkers) {
    let pressed = plates_underfoot(&run.level, &walkers);
    let earlier = std::mem::replace(&mut run.pressed, pressed.clone());
    for at in pressed.into_iter().filter(|plate| !earlier.contains(plate)) {
        run.trigger(Trigger::Plate { at });
        commands.trigger(Incident(IncidentKind::PlatePressed, at));
    }
}

pub(in crate::rules) fn fire_events(
    mut commands: Commands,
    mut run: ResMut<Run>,
    mut board: ResMut<Board>,
    mut gates: Query<&mut GateState>,
) {
    let Run { level, tick, due, .. } = &mut *run;
    for (_, index) in due.extract_if(.., |due| due.0 <= *tick) {
        let mut cover = |from, to, symbol, incident| {
            for cell in Cell::rectangle(from, to) {
                if board.natural(cell).ground.is_open() && level.king != Some(cell) {
                    board.cover(&mut commands, cell, symbol);
                    commands.trigger(Incident(incident, cell));
                }
            }
        };
        match &level.events[index].what {
            &Occurrence::Landslide { from, to } => cover(from, to, 'R', IncidentKind::RocksFell),
            &Occurrence::Flood { from, to } => cover(from, to, 'W', IncidentKind::Flooded),
            &Occurrence::Clear { from, to } => {
                Cell::rectangle(from, to).for_each(|cell| board.uncover(&mut commands, cell));
                commands.trigger(Incident(IncidentKind::Cleared, from));
            }
            what @ (Occurrence::OpenGate(name) | Occurrence::ShutGate(name)) => {
                for mut gate in gates.iter_mut().filter(|gate| gate.spec.name == *name) {
                    gate.should_be_open = matches!(what, Occurrence::OpenGate(_));
                }
            }
        }
    }
}
