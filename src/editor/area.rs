//! What is done to a rectangle of the map, with the things that stand on it.

use std::collections::HashSet;

use super::things::{self, Handle, Kind};
use crate::{
    level::{
        Level, Map, Occurrence, Trigger,
        limits::{LONGEST_LIST, MOST_PORTALS},
    },
    nav::{Area, Cell},
};

fn plus(cell: Cell, by: Cell) -> Cell {
    Cell::new(cell.x.saturating_add(by.x), cell.y.saturating_add(by.y))
}

pub(super) fn minus(cell: Cell, by: Cell) -> Cell {
    Cell::new(cell.x.saturating_sub(by.x), cell.y.saturating_sub(by.y))
}

pub(super) fn moved(area: Area, by: Cell) -> Area {
    Area { low: plus(area.low, by), high: plus(area.high, by) }
}

/// Copies the area as a level of its own: the ground, and the things that are wholly inside.
pub(super) fn copy(area: Area, level: &Level) -> Level {
    let mut clip =
        Level { terrain: level.terrain.clone(), kinds: level.kinds.clone(), ..Level::new("", Map::default()) };
    (clip.king, clip.captain) = (level.king, level.captain);
    clip.portals.clone_from(&level.portals);
    clip.convoys.clone_from(&level.convoys);
    clip.patrols.clone_from(&level.patrols);
    clip.townsfolk.clone_from(&level.townsfolk);
    clip.gates.clone_from(&level.gates);
    clip.events.clone_from(&level.events);
    things::retain(&mut clip, |cells| cells.iter().all(|&cell| area.contains(cell)));
    let names: Vec<_> = clip.gates.iter().map(|gate| gate.name.as_str()).collect();
    clip.events.retain(|event| event.what.gate().is_none_or(|gate| names.contains(&gate)));
    things::handles(&mut clip).for_each(|(_, cell)| *cell = minus(*cell, area.low));
    let row = |y| (area.low.x..=area.high.x).map(|x| level.map.get(Cell::new(x, y)).unwrap_or('.')).collect();
    Level { map: Map { rows: (area.low.y..=area.high.y).map(row).collect() }, ..clip }
}

/// Fills the area with grass, and removes the things that [`copy`] would copy.
pub(super) fn clear(area: Area, level: &mut Level) {
    things::retain(level, |cells| !cells.iter().all(|&cell| area.contains(cell)));
    area.cells().for_each(|cell| level.map.set(cell, '.'));
}

/// Moves the ground and every cell of a thing that is inside, and leaves grass.
pub(super) fn shift(area: Area, level: &mut Level, by: Cell) {
    let ground: Vec<_> = area.cells().filter_map(|cell| Some((cell, level.map.get(cell)?))).collect();
    area.cells().for_each(|cell| level.map.set(cell, '.'));
    for (cell, symbol) in ground {
        level.map.set(plus(cell, by), symbol);
    }
    things::handles(level).filter(|handle| area.contains(*handle.1)).for_each(|(_, cell)| *cell = plus(*cell, by));
}

pub(super) fn flip(area: Area, level: &mut Level, is_sideways: bool) {
    // A large walker stands at its top left cell, so the mirror of its far side is its new place.
    let mirror = |cell: Cell, size: i32| {
        if is_sideways {
            Cell::new(area.low.x + area.high.x - cell.x - (size - 1), cell.y)
        } else {
            Cell::new(cell.x, area.low.y + area.high.y - cell.y - (size - 1))
        }
    };
    let [one, other] = if is_sideways { ['<', '>'] } else { ['^', 'v'] };
    let turned =
        |symbol| [(one, other), (other, one)].into_iter().find(|pair| pair.0 == symbol).map_or(symbol, |pair| pair.1);
    let ground: Vec<_> =
        area.cells().filter_map(|cell| Some((mirror(cell, 1), turned(level.map.get(cell)?)))).collect();
    for (cell, symbol) in ground {
        level.map.set(cell, symbol);
    }

    let size = |kind: &Option<String>| level.kind(kind.as_ref()).size() as i32;
    let convoys: Vec<_> = level.convoys.iter().map(|convoy| size(&convoy.kind)).collect();
    let patrols: Vec<_> = level.patrols.iter().map(|patrol| size(&patrol.kind)).collect();
    for (Handle { kind, index, .. }, cell) in things::handles(level).filter(|handle| area.contains(*handle.1)) {
        *cell = mirror(
            *cell,
            match kind {
                Kind::Convoy => convoys[index],
                Kind::Patrol => patrols[index],
                _ => 1,
            },
        );
    }
}

/// Pastes a copy with its top left at a cell, and returns the area that it covers. A King or captain in the copy
/// replaces the level's own.
pub(super) fn paste(level: &mut Level, mut clip: Level, at: Cell) -> Area {
    clip.map.cells().for_each(|cell| level.map.set(plus(cell, at), clip.map.get(cell).unwrap_or('.')));
    things::handles(&mut clip).for_each(|(_, cell)| *cell = plus(*cell, at));
    let mut taken: HashSet<_> = level.gates.iter().chain(&clip.gates).map(|gate| gate.name.clone()).collect();
    let clashes = |name: &str| !name.is_empty() && level.gates.iter().any(|other| other.name == name);
    for gate in clip.gates.iter_mut().filter(|gate| clashes(&gate.name)) {
        let mut names = (2..=2 * LONGEST_LIST + 2).map(|number| format!("{} {number}", gate.name));
        let free = names.find(|name| taken.insert(name.clone())).unwrap_or_default();
        for event in &mut clip.events {
            if let Occurrence::OpenGate(name) | Occurrence::ShutGate(name) = &mut event.what
                && *name == gate.name
            {
                name.clone_from(&free);
            }
        }
        gate.name = free;
    }
    for event in &mut clip.events {
        if let Some(Trigger::Delivery { convoy }) = &mut event.when {
            *convoy = convoy.saturating_add(level.convoys.len());
        }
    }
    let names =
        clip.convoys.iter().map(|convoy| &convoy.kind).chain(clip.patrols.iter().map(|patrol| &patrol.kind)).flatten();
    let mut used: HashSet<_> = clip.map.rows.iter().flatten().copied().collect();
    // A file may not have a longer table. What is left out shows as a problem where it is used.
    let has_room = (level.kinds.len() + clip.kinds.len()).max(level.terrain.len() + clip.terrain.len()) <= LONGEST_LIST;
    for (name, kind) in names.filter_map(|name| clip.kinds.get_key_value(name)).filter(|_| has_room) {
        level.kinds.entry(name.clone()).or_insert_with(|| kind.clone());
        used.extend(kind.costs.keys().copied().chain(kind.avoids.chars()));
    }
    for (symbol, terrain) in clip.terrain.into_iter().filter(|entry| has_room && used.contains(&entry.0)) {
        level.terrain.entry(symbol).or_insert(terrain);
    }
    (level.king, level.captain) = (clip.king.or(level.king), clip.captain.or(level.captain));
    append(&mut level.portals, clip.portals, MOST_PORTALS);
    append(&mut level.convoys, clip.convoys, LONGEST_LIST);
    append(&mut level.patrols, clip.patrols, LONGEST_LIST);
    append(&mut level.townsfolk, clip.townsfolk, LONGEST_LIST);
    append(&mut level.gates, clip.gates, LONGEST_LIST);
    append(&mut level.events, clip.events, LONGEST_LIST);
    Area::between(at, plus(at, Cell::new(clip.map.width() as i32 - 1, clip.map.height() as i32 - 1)))
}

fn append<T>(list: &mut Vec<T>, more: Vec<T>, most: usize) {
    list.extend(more.into_iter().take(most.saturating_sub(list.len())));
}

/// Crops or extends the map to this rectangle, with grass in new cells. Each thing stays on its tile, even if that tile
/// is now off the map.
pub(super) fn reframe(level: &mut Level, frame: Area) {
    level.map = copy(frame, level).map;
    things::handles(level).for_each(|(_, cell)| *cell = minus(*cell, frame.low));
}
