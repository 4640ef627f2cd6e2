//! Carts: leaving the depot, stopping when told or robbed, and delivering.

use bevy::prelude::*;

use super::{Band, Happening, Incident, Mood, Run, Transient, guards, run::ticks};
use crate::{
    level::{Convoy, Level},
    nav::Grid,
    plugin::{Agent, AgentState, Destination, Followers, Journey, NavMap, Position},
};

/// In a sandbox, the wait before a convoy that has delivered sets out again.
const TURNAROUND: f64 = 2.0;

#[derive(Component)]
#[require(Transient)]
pub(crate) struct Cart {
    /// Its place in the level's list.
    pub index: usize,
    pub plan: Convoy,
    pub crates: u32,
    pub leaves_at: u32,
    /// By the player.
    pub held: bool,
    pub being_robbed: bool,
    /// Once it has, bandits can see it.
    pub has_left: bool,
}

pub(super) fn spawn(world: &mut World, level: &Level) {
    world.resource_scope(|world, map: Mut<NavMap>| {
        for (index, convoy) in level.convoys.iter().enumerate() {
            spawn_convoy(&mut world.commands(), map.grid(), level, index, ticks(convoy.leaves));
        }
    });
    world.flush();
}

fn spawn_convoy(commands: &mut Commands, grid: &Grid, level: &Level, index: usize, leaves_at: u32) {
    let (plan, Some(king)) = (level.convoys[index], level.king) else { return };
    let cart = Cart { index, plan, crates: plan.crates, leaves_at, held: false, being_robbed: false, has_left: false };
    let agent = Agent { held: true, radius: 0.5, ..Agent::with_speed(plan.speed as f32) };
    let cart = commands.spawn((cart, agent, Position::at(plan.depot), Destination::new(king))).id();
    guards::spawn_escorts(commands, grid, cart, &plan, &level.tuning);
}

pub(super) fn release(run: Res<Run>, mut carts: Query<(Entity, &mut Cart, &mut Agent)>, bands: Query<&Band>) {
    for (entity, mut cart, mut agent) in &mut carts {
        cart.being_robbed = bands.iter().any(|band| matches!(band.mood, Mood::Robbing { cart, .. } if cart == entity));
        agent.held = cart.held || cart.being_robbed || run.tick < cart.leaves_at;
        cart.has_left |= !agent.held && !run.is_planning();
    }
}

pub(super) fn deliver(
    mut commands: Commands,
    mut run: ResMut<Run>,
    map: Res<NavMap>,
    carts: Query<(Entity, &Cart, &Position, &Journey, Option<&Followers>)>,
) {
    let mut arrived: Vec<_> = carts.iter().filter(|cart| cart.3.state() == AgentState::Arrived).collect();
    arrived.sort_by_key(|cart| cart.1.index);
    for (entity, cart, position, _, escorts) in arrived {
        run.delivered = run.delivered.saturating_add(cart.crates);
        commands.trigger(Happening(Incident::Delivered(cart.crates), position.cell()));
        for unit in escorts.into_iter().flat_map(Followers::iter).chain([entity]) {
            commands.entity(unit).despawn();
        }
        if run.level.goal.is_none() {
            spawn_convoy(&mut commands, map.grid(), &run.level, cart.index, run.after(TURNAROUND));
        }
    }
}
