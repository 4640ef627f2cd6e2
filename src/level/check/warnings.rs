//! Warnings: the level loads, but probably cannot be played as its author meant.

use std::{collections::BTreeMap, f64::consts::SQRT_2};

use super::{Checker, Step::Field, entry};
use crate::{
    level::Occurrence,
    nav::{Cell, Ground, Kind, Line, Navigator},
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
        self.journeys();
    }

    fn journeys(&mut self) {
        let level = self.level;
        // Stones make ways of their own, and a flood makes one for a kind that floats.
        let has_stones = level.stock.is_some_and(|stock| stock.stones >= 2);
        let floods = level.events.iter().any(|event| matches!(event.what, Occurrence::Flood { .. }));
        let (mut navigators, mut arrivals) = (BTreeMap::new(), Vec::new());
        for (index, convoy) in level.convoys.iter().enumerate() {
            let (kind, Some(goal)) = (level.kind(convoy.kind.as_ref()), level.destination(convoy)) else { continue };
            if has_stones || (floods && kind.place(goal, |_| Some((Ground::WALL, 'W'.into()))).is_open()) {
                arrivals.push((convoy.leaves, convoy.crates));
                continue;
            }
            let navigator = navigators.entry(&convoy.kind).or_insert_with(|| {
                Navigator::new(level.grid_of(|place| level.drawn_place(&self.legend, &kind, place)))
            });
            let Ok(route) = navigator.route(convoy.depot, goal) else {
                let whom = if convoy.to.is_some() { "its destination" } else { "the King" };
                let text = format!("the depot at {} cannot reach {whom}, even with every gate open", convoy.depot);
                self.note(&entry("convoys", index, "depot"), Some(convoy.depot), text, "open a way, or turn an arrow");
                continue;
            };
            let cost = Line::new(navigator.grid(), &route).cost();
            let earliest = convoy.leaves + (cost - self.most_that_roads_save(&kind)).max(0.0) / convoy.speed;
            if convoy.by.is_some_and(|by| earliest > by) {
                let text = format!("this deadline cannot be met: the convoy takes until about {earliest:.0} s at best");
                self.note(
                    &entry("convoys", index, "by"),
                    Some(convoy.depot),
                    text,
                    "allow more time, or give the player roads",
                );
            }
            arrivals.push((earliest, convoy.crates));
        }

        let Some(goal) = level.goal else { return };
        arrivals.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut delivered = 0;
        let quota_met = arrivals.into_iter().find_map(|(time, crates)| {
            delivered += crates;
            (delivered >= goal.crates).then_some(time)
        });
        if let Some(earliest) = quota_met.filter(|&earliest| earliest > goal.seconds) {
            let text = format!("the time limit cannot be met: the quota takes about {earliest:.0} s at best");
            self.note(&[Field("goal"), Field("seconds")], None, text, "allow more time, or give the player roads");
        }
    }

    /// Each road laid corner to corner on the dearest ground, for as long as the walker is over it.
    fn most_that_roads_save(&self, kind: &Kind) -> f64 {
        let cost = |symbol: char, ground| kind.place(Cell::default(), |_| Some((ground, symbol.into()))).cost();
        let dearest = self.legend.iter().filter_map(|(symbol, tile)| cost(symbol, tile.ground)).fold(0.0, f64::max);
        let saving =
            SQRT_2 * f64::from(kind.size()) * (dearest - cost('=', self.legend.road().ground).unwrap_or(dearest));
        saving * f64::from(self.level.stock.map_or(u32::MAX, |stock| stock.roads))
    }
}
