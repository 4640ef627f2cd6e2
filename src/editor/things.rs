//! Everything that stands on the map, seen as handles that can be picked, moved and removed.

use crate::{
    level::{Convoy, Event, Gate, Level, Occurrence, Patrol, Townsfolk, Trigger, limits},
    nav::{Cell, Portal},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    King,
    Captain,
    Convoy,
    Patrol,
    Townsfolk,
    Gate,
    Portal,
    Event,
}

impl Kind {
    pub const ALL: [Self; 8] =
        [Self::King, Self::Captain, Self::Convoy, Self::Patrol, Self::Townsfolk, Self::Gate, Self::Portal, Self::Event];
}

/// One cell of one thing: a patrol has one for each stop, and a portal or an area has two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Handle {
    pub kind: Kind,
    pub index: usize,
    pub part: usize,
}

pub(super) fn handles(level: &mut Level) -> impl Iterator<Item = (Handle, &mut Cell)> {
    fn corners(event: &mut Event) -> Vec<&mut Cell> {
        let mut cells = match &mut event.what {
            Occurrence::Landslide { from, to } | Occurrence::Flood { from, to } | Occurrence::Clear { from, to } => {
                vec![from, to]
            }
            Occurrence::OpenGate(_) | Occurrence::ShutGate(_) => Vec::new(),
        };
        if let Some(Trigger::Plate { at }) = &mut event.when {
            cells.push(at);
        }
        cells
    }
    let lists: [Vec<Vec<&mut Cell>>; 8] = [
        level.king.iter_mut().map(|cell| vec![cell]).collect(),
        level.captain.iter_mut().map(|cell| vec![cell]).collect(),
        level
            .convoys
            .iter_mut()
            .map(|convoy| [&mut convoy.depot].into_iter().chain(&mut convoy.to).collect())
            .collect(),
        level.patrols.iter_mut().map(|patrol| patrol.stops.iter_mut().collect()).collect(),
        level.townsfolk.iter_mut().map(|group| group.stops.iter_mut().collect()).collect(),
        level.gates.iter_mut().map(|gate| vec![&mut gate.at]).collect(),
        level.portals.iter_mut().map(|portal| vec![&mut portal.from, &mut portal.to]).collect(),
        level.events.iter_mut().map(corners).collect(),
    ];
    Kind::ALL.into_iter().zip(lists).flat_map(|(kind, things)| {
        things.into_iter().enumerate().flat_map(move |(index, cells)| {
            cells.into_iter().enumerate().map(move |(part, cell)| (Handle { kind, index, part }, cell))
        })
    })
}

/// The stops of a patrol or of a group of townsfolk.
fn stops(level: &mut Level, Handle { kind, index, .. }: Handle) -> Option<&mut Vec<Cell>> {
    match kind {
        Kind::Patrol => level.patrols.get_mut(index).map(|patrol| &mut patrol.stops),
        Kind::Townsfolk => level.townsfolk.get_mut(index).map(|group| &mut group.stops),
        _ => None,
    }
}

/// Keeps the things whose cells pass the test.
pub(super) fn retain(level: &mut Level, keeps: impl Fn(&[Cell]) -> bool) {
    let all: Vec<_> = handles(level).map(|(handle, cell)| (Handle { part: 0, ..handle }, *cell)).collect();
    // Last thing first, so that a removal does not shift the indices still to come.
    for thing in all.chunk_by(|a, b| a.0 == b.0).rev() {
        if !keeps(&thing.iter().map(|part| part.1).collect::<Vec<_>>()) {
            let parts = if matches!(thing[0].0.kind, Kind::Patrol | Kind::Townsfolk) { thing.len() } else { 1 };
            (0..parts).for_each(|_| remove(level, thing[0].0));
        }
    }
}

/// Puts a new thing at `cell`, and returns the handle that a drag would go on to move. If a thing with stops is
/// selected, adding one of its kind adds a stop to it instead.
pub(super) fn add(level: &mut Level, kind: Kind, cell: Cell, selected: Option<Handle>) -> Option<Handle> {
    fn push<T>(list: &mut Vec<T>, thing: T) -> Option<usize> {
        (list.len() < limits::LONGEST_LIST).then(|| list.push(thing)).map(|()| list.len() - 1)
    }
    if let Some(handle) = selected.filter(|handle| handle.kind == kind)
        && let Some(stops) = stops(level, handle)
    {
        (stops.len() < limits::MOST_STOPS).then_some(())?;
        return Some(Handle { part: push(stops, cell)?, ..handle });
    }
    let (index, part) = match kind {
        Kind::King | Kind::Captain => {
            *(if kind == Kind::King { &mut level.king } else { &mut level.captain }) = Some(cell);
            (0, 0)
        }
        Kind::Convoy => (push(&mut level.convoys, Convoy::at(cell))?, 0),
        Kind::Patrol => (push(&mut level.patrols, Patrol::at(cell))?, 0),
        Kind::Townsfolk => (push(&mut level.townsfolk, Townsfolk::at(cell))?, 0),
        Kind::Gate => {
            let index = push(&mut level.gates, Gate::at(cell))?;
            // A gate is usually put in a wall, and needs a gap there.
            if !level.legend().ground(level.map.get(cell)).is_open() {
                level.map.set(cell, '.');
            }
            (index, 0)
        }
        Kind::Portal => (push(&mut level.portals, Portal::new(cell, cell))?, 1),
        Kind::Event => (
            push(
                &mut level.events,
                Event { when: None, at: 10.0, what: Occurrence::Landslide { from: cell, to: cell } },
            )?,
            1,
        ),
    };
    Some(Handle { kind, index, part })
}

/// The indices of the events that work this gate, and no other.
pub(super) fn events_of_gate(level: &Level, index: usize) -> Vec<usize> {
    let name = level.gates.get(index).map(|gate| gate.name.as_str());
    let is_unique = level.gates.iter().filter(|gate| Some(gate.name.as_str()) == name).count() == 1;
    (0..level.events.len()).filter(|&event| is_unique && level.events[event].what.gate() == name).collect()
}

/// Removes the thing and the events that depend on it or, if it has other stops, only that stop.
pub(super) fn remove(level: &mut Level, handle @ Handle { kind, index, part }: Handle) {
    fn take<T>(list: &mut Vec<T>, index: usize) {
        if index < list.len() {
            list.remove(index);
        }
    }
    if let Some(stops) = stops(level, handle).filter(|stops| stops.len() > 1) {
        return take(stops, part);
    }
    match kind {
        Kind::King => level.king = None,
        Kind::Captain => level.captain = None,
        Kind::Convoy => {
            take(&mut level.convoys, index);
            level.parts.retain(|part| part.convoy != index);
            level.parts.iter_mut().filter(|part| part.convoy > index).for_each(|part| part.convoy -= 1);
            level.events.retain_mut(|event| match &mut event.when {
                Some(Trigger::Delivery { convoy }) if *convoy >= index => {
                    std::mem::replace(convoy, convoy.saturating_sub(1)) != index
                }
                _ => true,
            });
        }
        Kind::Patrol => take(&mut level.patrols, index),
        Kind::Townsfolk => take(&mut level.townsfolk, index),
        Kind::Gate => {
            events_of_gate(level, index).into_iter().rev().for_each(|event| take(&mut level.events, event));
            take(&mut level.gates, index);
        }
        Kind::Portal => take(&mut level.portals, index),
        Kind::Event => take(&mut level.events, index),
    }
}
