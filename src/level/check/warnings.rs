//! Warnings: the level loads, but probably cannot be played as its author meant.

use super::{Checker, entry};
use crate::{
    level::{Event, Occurrence},
    nav::Cell,
};

impl Checker<'_> {
    pub(super) fn suspects(&mut self) {
        let level = self.level;
        for (index, portal) in level.portals.iter().enumerate() {
            for (name, end) in [("from", portal.from), ("to", portal.to)] {
                if !self.is_open(end) || level.gates.iter().any(|gate| gate.at == end && !gate.open) {
                    let text = format!("this portal starts out dormant: its end at {end} is blocked");
                    self.note(&entry("portals", index, name), Some(end), text, "it wakes when both ends are open");
                }
            }
        }
        self.idle_events();
        self.trips();
    }

    fn idle_events(&mut self) {
        let level = self.level;
        for (index, event) in level.events.iter().enumerate() {
            let corner = level.area_of(event).map(|area| area[0]);
            if let Some(goal) = level.goal.filter(|goal| event.at >= goal.seconds) {
                let text = format!("this event comes after the time limit of {} s", goal.seconds);
                self.note(&entry("events", index, "at"), corner, text, "bring it forward, or remove it");
            }
            let covers_it = |other: &Event| {
                let is_earlier = other.when.is_some() || event.when.is_some() || other.at <= event.at;
                is_earlier
                    && !other.clears()
                    && other.what.area().zip(event.what.area()).is_some_and(|(a, b)| overlap(a, b).is_some())
            };
            if event.clears() && !level.events.iter().any(covers_it) {
                let hint = "it lifts only what a Landslide or a Flood has laid there, and not what the map has";
                self.note(&entry("events", index, "what"), corner, "this `Clear` does nothing", hint);
            }
        }
    }
}

impl Event {
    pub(super) fn clears(&self) -> bool {
        matches!(self.what, Occurrence::Clear { .. })
    }
}

/// The part that two areas share, each given by opposite corners.
pub(super) fn overlap([a, b]: [Cell; 2], [c, d]: [Cell; 2]) -> Option<[Cell; 2]> {
    let low = Cell::new(a.x.min(b.x).max(c.x.min(d.x)), a.y.min(b.y).max(c.y.min(d.y)));
    let high = Cell::new(a.x.max(b.x).min(c.x.max(d.x)), a.y.max(b.y).min(c.y.max(d.y)));
    (low.x <= high.x && low.y <= high.y).then_some([low, high])
}
