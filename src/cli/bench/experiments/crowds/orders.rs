//! What penalties and each kind of order add to a tick, for 1,000 agents on 256 x 256 countryside.

use std::time::Instant;

use bevy::prelude::*;

use super::{Crowd, SPEED, Table, summary};
use crate::{
    nav::{Destination, NavSettings},
    plugin::{Agent, Penalty, Position, Target, TargetSet},
};

const AGENTS: usize = 1000;
const ZONES: usize = 20;
const ORDERED: usize = 200;

pub(in crate::cli::bench) fn orders(seed: u64) -> Table {
    let columns = [("tick, ms", 2), ("p99", 2), ("longest", 2), ("ticks", 0), ("excess, %", 2)];
    let mut table = Table::new("1,000 agents on 256 x 256 countryside", &columns);
    let crowd = || Crowd::on(256, seed, AGENTS, 0, 1);
    let usual = NavSettings::default().expansions_per_tick;
    for (zones, budget) in [(0, usual), (ZONES, usual), (ZONES, usual / 6)] {
        let mut crowd = crowd();
        crowd.world.set_budget(budget);
        (0..zones).for_each(|zone| crowd.world.insert(zone, Penalty::circle(4.0, 5.0)));
        crowd.run(120, None, false);
        crowd.run(900, None, true);
        let [mean, p99, longest] = summary(crowd.measured.milliseconds);
        let excess = summary(crowd.measured.route_excess)[0];
        table.row(format!("{zones} moving zones, a budget of {budget}"), &[mean, p99, longest, 900.0, excess]);
    }

    let orders: [(&str, fn(Entity, Entity) -> Target); 4] = [
        ("200 to the cheapest of 50", |set, _| Target::entity(set)),
        ("200 to within 8 and in sight", |_, one| Target::entity(one).within(8.0).in_sight()),
        ("200 to 20 from all of 50", |set, _| Target::entity(set).flee(20.0)),
        ("200 to spread out", |_, one| Target::entity(one).spread_out()),
    ];
    for (name, target) in orders {
        let mut crowd = crowd();
        let spawn = |_| {
            let cell = crowd.any_cell();
            crowd.world.spawn((Agent::with_speed(SPEED), Position::at(cell), Destination::new(cell)))
        };
        let members: Vec<_> = (0..50).map(spawn).collect();
        let set = crowd.world.spawn(TargetSet::entities(members.clone()));
        (0..ORDERED).for_each(|agent| crowd.world.insert(agent, target(set, members[0])));
        let mut milliseconds = Vec::new();
        while milliseconds.is_empty() || !crowd.world.planner().is_settled() {
            let began = Instant::now();
            crowd.world.tick();
            milliseconds.push(began.elapsed().as_secs_f64() * 1e3);
        }
        let (ticks, [mean, p99, longest]) = (milliseconds.len() as f64, summary(milliseconds));
        table.row(name, &[mean, p99, longest, ticks]);
    }
    table
}
