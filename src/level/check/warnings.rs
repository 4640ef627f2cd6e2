//! Warnings: the level loads, but probably cannot be played as its author meant.

use std::f64::consts::SQRT_2;

use super::{Checker, Step::Field, entry};
use crate::nav::{Line, Navigator};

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
        let Some(king) = level.king.filter(|_| !level.convoys.is_empty()) else { return };
        let mut navigator = Navigator::new(level.grid_with_gates_open());
        let mut arrivals = Vec::new();
        for (index, convoy) in level.convoys.iter().enumerate() {
            if let Ok(route) = navigator.route(convoy.depot, king) {
                let cost = Line::new(navigator.grid(), &route).cost();
                arrivals.push((
                    convoy.leaves + (cost - self.most_that_roads_save()).max(0.0) / convoy.speed,
                    convoy.crates,
                ));
            } else {
                let text = format!("the depot at {} cannot reach the King, even with every gate open", convoy.depot);
                self.note(&entry("convoys", index, "depot"), Some(convoy.depot), text, "open a way, or turn an arrow");
            }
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

    /// Each road laid corner to corner on the dearest ground.
    fn most_that_roads_save(&self) -> f64 {
        let dearest = self.legend.iter().filter_map(|(_, tile)| tile.ground.cost()).fold(0.0, f64::max);
        let saving = SQRT_2 * (dearest - self.legend.road().ground.cost().unwrap_or(dearest));
        saving * f64::from(self.level.stock.map_or(u32::MAX, |stock| stock.roads))
    }
}
