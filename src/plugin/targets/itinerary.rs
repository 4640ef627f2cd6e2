//! A queue of targets, which may be a loop.

use std::collections::VecDeque;

use bevy::{
    ecs::{component::Components, entity::MapEntities, entity_disabling::Disabled},
    prelude::*,
};
use serde::{Deserialize, Serialize};

use super::{Aim, Subject, Target};
use crate::{
    nav::{AgentState, Destination},
    plugin::{
        Agent, Arrived, Follows, InSnapshot, Journey, Membership, Position,
        maps::grid_sync::MapBuilt,
        movement::solid::trigger_by_age,
        snapshot::{is_live, own_component},
    },
};

/// A solid agent has passed a stop when this little of its way there is left, since another may be standing on it.
const SOLID_LEEWAY: f64 = 1.1;

pub(super) fn plugin(app: &mut App) {
    app.add_plugins(own_component::<Itinerary>("itinerary"))
        .add_observer(replace_order.run_if(is_live))
        .add_observer(yield_to_order.run_if(is_live))
        .add_observer(cancel.run_if(is_live))
        .add_observer(follow_rebuilt_map);
}

/// Gives an agent one [`Target`] after another, with no halt between them. [`Arrived`] is triggered at each.
///
/// The last stop stays the agent's target, until another is [pushed](Self::push). A stop whose entity is despawned is
/// passed over, and at one with no route the agent waits. Any other order replaces the itinerary.
#[derive(Component, Reflect, Clone, Debug, Default, MapEntities, Serialize, Deserialize)]
#[component(map_entities)]
#[reflect(Component, Default)]
pub struct Itinerary {
    #[entities]
    stops: VecDeque<Target>,
    is_loop: bool,
    /// Whether the first stop has been made the agent's target.
    is_under_way: bool,
}

impl Itinerary {
    /// These targets in turn.
    pub fn new(stops: impl IntoIterator<Item = Target>) -> Self {
        Self { stops: stops.into_iter().collect(), ..default() }
    }

    /// Goes round the stops for ever, as a patrol.
    #[must_use]
    pub fn looped(self) -> Self {
        Self { is_loop: true, ..self }
    }

    /// Adds a stop after the others.
    pub fn push(&mut self, stop: Target) {
        self.stops.push_back(stop);
    }

    /// The present stop, and those to come.
    pub fn stops(&self) -> impl Iterator<Item = Target> {
        self.stops.iter().copied()
    }

    fn present(&self) -> Option<Target> {
        self.stops.front().copied().filter(|_| self.is_under_way)
    }
}

fn replace_order(
    inserted: On<Insert, Itinerary>,
    mut itineraries: Query<&mut Itinerary, Allow<Disabled>>,
    mut commands: Commands,
) {
    // A copy of another agent's itinerary has yet to give this one its target.
    itineraries.get_mut(inserted.entity).into_iter().for_each(|mut own| own.is_under_way = false);
    commands.entity(inserted.entity).try_remove::<(Target, Destination)>();
}

/// An order that comes before the itinerary's first pass replaces it. [`give_targets`] notices any later one.
fn yield_to_order(
    inserted: On<Insert, (Target, Destination, Follows)>,
    itineraries: Query<&Itinerary, Allow<Disabled>>,
    components: &Components,
    mut commands: Commands,
) {
    let is_in_bundle =
        components.component_id::<Itinerary>().is_some_and(|id| inserted.trigger().components.contains(&id));
    if !is_in_bundle && itineraries.get(inserted.entity).is_ok_and(|own| !own.is_under_way) {
        commands.entity(inserted.entity).try_remove::<Itinerary>();
    }
}

fn cancel(
    removed: On<Remove, Itinerary>,
    agents: Query<(&Itinerary, &Target), Allow<Disabled>>,
    mut commands: Commands,
) {
    if agents.get(removed.entity).is_ok_and(|(own, &target)| own.present() == Some(target)) {
        commands.entity(removed.entity).try_remove::<Target>();
    }
}

fn follow_rebuilt_map(built: On<MapBuilt>, mut itineraries: Query<&mut Itinerary, Allow<Disabled>>) {
    for own in itineraries.iter_mut().filter(|own| own.is_under_way) {
        for stop in &mut own.into_inner().stops {
            if let Subject::Cell(tilemap, cell) = &mut stop.subject {
                built.shift(*tilemap, cell);
            }
        }
    }
}

/// Makes each itinerary's first stop its agent's target, and ends those that another order has replaced.
pub(super) fn give_targets(
    mut commands: Commands,
    mut agents: Query<(Entity, &mut Itinerary, Option<&Target>, Has<Destination>)>,
) {
    for (entity, mut own, target, has_destination) in &mut agents {
        if let Some(present) = own.present().filter(|present| Some(present) != target) {
            let is_lost = present.entity_or_map().is_some_and(|subject| commands.get_spawned_entity(subject).is_err());
            if !is_lost || target.is_some() || has_destination {
                commands.entity(entity).try_remove::<Itinerary>();
                continue;
            }
            own.stops.pop_front();
            own.is_under_way = false;
        }
        if let Some(&first) = own.stops.front().filter(|_| !own.is_under_way) {
            own.is_under_way = true;
            commands.entity(entity).try_insert(first);
        }
    }
}

/// Sends agents on that have reached a stop, or would in their next stride.
pub(in crate::plugin) fn go_on_to_next_stops(
    mut commands: Commands,
    time: Res<Time>,
    mut agents: Query<(Entity, &InSnapshot, &mut Itinerary, (&Target, &Aim), &Agent, &Membership, &Journey, &Position)>,
) {
    let mut passed = Vec::new();
    for (entity, mark, mut own, (&target, aim), agent, membership, journey, position) in &mut agents {
        let leeway = membership.stride(agent, &time) + if membership.body.is_some() { SOLID_LEEWAY } else { 0.0 };
        let has_passed = match journey.state() {
            AgentState::Arrived | AgentState::AsNearAsPossible => true,
            // An entity must really be reached, since the game has something to do there.
            AgentState::Moving | AgentState::Queuing => {
                !matches!(target.subject, Subject::Entity(_)) && journey.remaining_cost() <= leeway
            }
            _ => false,
        };
        if !has_passed
            || own.stops.len() < 2
            || own.present() != Some(target)
            || aim.target != Some(target)
            || time.delta().is_zero()
        {
            continue;
        }
        own.stops.rotate_left(1);
        if !own.is_loop {
            own.stops.pop_back();
        }
        commands.entity(entity).try_insert(own.stops[0]);
        if !membership.has_arrived && !journey.trip().falls_short() {
            passed
                .push((mark.serial, Arrived { entity, cell: journey.goal().unwrap_or(position.cell()), target: None }));
        }
    }
    trigger_by_age(&mut commands, passed);
}
