//! Gates, worked by the player, by a timer or by events. One that should shut waits until its
//! tile is clear.

use bevy::prelude::*;

use crate::{
    level::{Gate, Level},
    plugin::{InSnapshot, Registration},
    rules::{
        Board, Incident, IncidentKind, Run,
        run::refusal::{Units, is_clear},
        simulation::skip::before,
        ticks,
    },
};

pub(in crate::rules) fn plugin(app: &mut App) {
    app.add_plugins(Registration::component::<GateState>("gate"));
}

#[derive(Component, Clone, serde::Serialize)]
#[require(InSnapshot)]
pub(crate) struct GateState {
    pub spec: Gate,
    pub open: bool,
    pub should_be_open: bool,
    /// The tick when the player may next work the gate or, if the gate has a cycle, when it next swings.
    pub ready_at: u32,
}

impl GateState {
    pub fn is_players(&self) -> bool {
        !self.spec.locked && self.spec.cycle.is_none()
    }

    /// The length in ticks of the open or shut part of the gate's cycle, whichever it is in.
    fn phase(&self) -> Option<u32> {
        self.spec.cycle.map(|cycle| ticks(if self.should_be_open { cycle.open } else { cycle.shut }))
    }
}

pub(in crate::rules) fn spawn(world: &mut World, level: &Level) {
    for spec in &level.gates {
        let gate = GateState { spec: spec.clone(), open: spec.open, should_be_open: spec.open, ready_at: 0 };
        world.spawn(GateState { ready_at: gate.phase().unwrap_or(0), ..gate });
    }
}

pub(in crate::rules) fn cycle(run: Res<Run>, mut gates: Query<&mut GateState>) {
    for mut gate in gates.iter_mut().filter(|gate| gate.spec.cycle.is_some() && run.tick >= gate.ready_at) {
        gate.should_be_open = !gate.should_be_open;
        gate.ready_at = run.tick + gate.phase().unwrap_or(0);
    }
}

pub(in crate::rules) fn swing(
    mut commands: Commands,
    mut board: ResMut<Board>,
    mut gates: Query<&mut GateState>,
    units: Units,
) {
    let mut due: Vec<_> = gates.iter_mut().filter(|gate| gate.open != gate.should_be_open).collect();
    due.sort_by_key(|gate| gate.spec.at);
    for mut gate in due.into_iter().filter(|gate| gate.should_be_open || is_clear(gate.spec.at, &units)) {
        gate.open = gate.should_be_open;
        board.set_gate(&mut commands, gate.spec.at, gate.open);
        commands.trigger(Incident(IncidentKind::GateSwung { open: gate.open }, gate.spec.at));
    }
}

pub(in crate::rules) fn alarm(run: Res<Run>, gates: Query<&GateState>, units: Units) -> u32 {
    let time = |gate: &GateState| match gate.open == gate.should_be_open {
        true => gate.spec.cycle.map(|_| gate.ready_at),
        false if is_clear(gate.spec.at, &units) || gate.should_be_open => Some(0),
        false => Some((run.tick + 2).min(gate.spec.cycle.map_or(u32::MAX, |_| gate.ready_at))),
    };
    before(gates.iter().filter_map(time))
}
