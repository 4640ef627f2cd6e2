//! What each kind of order adds to a tick, for 1,000 agents on 256 x 256 countryside.

use bevy::prelude::*;

use super::{Crowd, SPEED, Table, summary};
use crate::{
    nav::Destination,
    plugin::{Agent, Position, Target, TargetSet},
};

const AGENTS: usize = 1000;
const ORDERED: usize = 200;

pub(in crate::cli::bench) fn orders(seed: u64) -> Table {
    let columns = [("tick, ms", 2), ("p99", 2), ("longest", 2), ("ticks", 0)];
    let mut table = Table::new("1,000 agents on 256 x 256 countryside", &columns);
    let crowd = || Crowd::on(256, seed, AGENTS, 0, 1);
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
            milliseconds.push(crowd.world.timed_tick());
        }
        let (ticks, [mean, p99, longest]) = (milliseconds.len() as f64, summary(milliseconds));
        table.row(name, &[mean, p99, longest, ticks]);
    }
    table
}
