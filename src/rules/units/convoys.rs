//! Carts: leaving the depot, stopping when told or robbed, and delivering.

use bevy::prelude::*;

use super::guards;
use crate::{
    level::{Convoy, Level, Trigger},
    plugin::{Agent, AgentState, Destination, InSnapshot, Journey, Position, Registration, Solid},
    rules::{Band, Escort, GivesWay, Incident, IncidentKind, Job, Mood, Run, simulation::skip::before, ticks},
};

/// In a sandbox, the wait before a convoy that has delivered sets out again.
const TURNAROUND: f64 = 2.0;

pub(in crate::rules) fn plugin(app: &mut App) {
    app.add_plugins(Registration::component::<Cart>("cart"));
}

#[derive(Component, Clone, serde::Serialize)]
#[require(InSnapshot)]
pub(crate) struct Cart {
    /// The convoy's index in the level's list.
    pub index: usize,
    pub spec: Convoy,
    pub crates: u32,
    pub leaves_at: u32,
    /// Whether the player has told the convoy to hold.
    pub held: bool,
    pub being_robbed: bool,
    /// Whether the cart has left its depot. Bandits cannot see it until then.
    pub has_left: bool,
}

pub(in crate::rules) fn spawn(world: &mut World, level: &Level) {
    for (index, convoy) in level.convoys.iter().enumerate() {
        spawn_convoy(world, level, index, ticks(convoy.leaves));
    }
}

fn spawn_convoy(world: &mut World, level: &Level, index: usize, leaves_at: u32) {
    let spec = &level.convoys[index];
    let (kind, Some(goal)) = (level.kind(spec.kind.as_ref()), level.destination(spec)) else { return };
    let cart = Cart {
        index,
        spec: spec.clone(),
        crates: spec.crates,
        leaves_at,
        held: false,
        being_robbed: false,
        has_left: false,
    };
    let agent = Agent { held: true, personal_space: 0.5 + kind.to_middle(), ..Agent::with_speed(spec.speed as f32) };
    let mut cart = world.spawn((cart, agent, kind.clone(), Position::at(spec.depot), Destination::new(goal)));
    if level.has_townsfolk() {
        cart.insert((Solid::default(), GivesWay::default()));
    }
    let cart = cart.id();
    guards::spawn_escorts(world, level, index, cart);
}

pub(in crate::rules) fn release(
    mut commands: Commands,
    run: Res<Run>,
    mut carts: Query<(Entity, &mut Cart, &mut Agent, Option<&GivesWay>)>,
    bands: Query<&Band>,
) {
    let mut leaving = Vec::new();
    for (entity, mut cart, mut agent, gives_way) in &mut carts {
        cart.being_robbed = bands.iter().any(|band| matches!(band.mood, Mood::Robbing { cart, .. } if cart == entity));
        let waits_until = cart.leaves_at.max(gives_way.map_or(0, |gives_way| gives_way.until));
        let is_held = cart.held || cart.being_robbed || run.tick < waits_until;
        agent.reborrow().map_unchanged(|agent| &mut agent.held).set_if_neq(is_held);
        if !cart.has_left && !is_held && !run.is_planning() {
            cart.has_left = true;
            leaving.push((cart.index, cart.spec.depot));
        }
    }
    leaving.sort_unstable();
    for (convoy, depot) in leaving {
        commands.trigger(Incident(IncidentKind::Departed { convoy }, depot));
    }
}

/// Takes in the carts that have arrived, and gives up on those that are overdue.
pub(in crate::rules) fn deliver(
    mut commands: Commands,
    mut run: ResMut<Run>,
    carts: Query<(Entity, &Cart, &Position, &Journey)>,
    escorts: Query<(Entity, &Escort)>,
) {
    let is_overdue = |cart: &Cart| cart.due(&run).is_some_and(|due| run.tick + 1 >= due);
    let mut done: Vec<_> =
        carts.iter().filter(|cart| cart.3.state() == AgentState::Arrived || is_overdue(cart.1)).collect();
    done.sort_by_key(|cart| cart.1.index);
    for (entity, cart, position, journey) in done {
        let convoy = cart.index;
        let incident = if journey.state() == AgentState::Arrived {
            run.delivered = run.delivered.saturating_add(cart.crates);
            run.trigger(Trigger::Delivery { convoy });
            IncidentKind::Delivered { convoy, crates: cart.crates }
        } else {
            IncidentKind::Overdue { convoy, by: cart.time_to_go(&run, journey) }
        };
        commands.trigger(Incident(incident, position.cell()));
        let mut own: Vec<_> =
            escorts.iter().filter(|(_, escort)| (escort.convoy, escort.job) == (convoy, Job::Beside)).collect();
        own.sort_by_key(|escort| escort.1.number);
        for unit in own.into_iter().map(|escort| escort.0).chain([entity]) {
            commands.entity(unit).despawn();
        }
        if run.level.goal.is_none() {
            let (level, leaves_at) = (std::sync::Arc::clone(&run.level), run.after(TURNAROUND));
            commands.queue(move |world: &mut World| spawn_convoy(world, &level, convoy, leaves_at));
        }
    }
}

impl Cart {
    fn due(&self, run: &Run) -> Option<u32> {
        run.level.goal.and(self.spec.by).map(ticks)
    }
}

pub(in crate::rules) fn alarm(run: Res<Run>, carts: Query<(&Cart, &Journey)>) -> u32 {
    let times = |(cart, journey): (&Cart, &Journey)| {
        let leaves = (!cart.has_left && !cart.held).then_some(cart.leaves_at);
        [leaves, cart.due(&run), (journey.state() == AgentState::Arrived).then_some(0)]
    };
    before(carts.iter().flat_map(times).flatten())
}
