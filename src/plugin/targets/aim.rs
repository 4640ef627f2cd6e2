//! What an agent's target has ordered so far, and the changes that outdate that.

use std::sync::Arc;

use bevy::{
    ecs::{component::Components, entity_disabling::Disabled, lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};
use serde::{Deserialize, Serialize};

use super::{
    Members, Subject, Target,
    chase::Quarry,
    exits::{ExitQuery, Exits},
    group::Spot,
};
use crate::{
    nav::{Cell, Destination, Goals, Kind, Trip},
    plugin::{
        Journey, Membership, NavGrid, NavMap, OnMap,
        maps::grid_sync::MapBuilt,
        snapshot::{Restoring, is_live, own_component},
    },
};

pub(super) fn plugin(app: &mut App) {
    app.add_plugins(own_component::<Aim>("aim"))
        .add_observer(yield_to_destination.run_if(is_live))
        .add_observer(aim_afresh.run_if(is_live))
        .add_observer(change_kind::<Insert>.run_if(is_live))
        .add_observer(change_kind::<Remove>.run_if(is_live))
        .add_observer(follow_rebuilt_map);
}

/// The state of an agent's `Target`: what was last ordered, and for which target.
#[derive(Component, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
#[expect(clippy::struct_excessive_bools, reason = "they are independent")]
pub(in crate::plugin) struct Aim {
    /// `None` until a pass has seen the order.
    #[entities]
    pub(super) target: Option<Target>,
    /// The map that the agent was on when it got the order.
    #[entities]
    pub(super) first_map: Option<Entity>,
    /// The order that the agent's planner was given, or `None` if that is out of date. With `goals`, the
    /// destination's cell is ignored.
    pub(super) destination: Option<Destination>,
    pub goals: Option<Goals>,
    /// The cell of the agent's `Destination`, if the target set that and the game did not.
    pub(super) set: Option<Cell>,
    pub(super) spot: Option<Spot>,
    /// Where the agent stood from the middle of its group, when that set out to march.
    pub(super) offset: Option<Vec2>,
    pub(super) exits: Option<Arc<Exits>>,
    /// Set while the agent's group waits its turn to be given spots.
    #[serde(skip)]
    pub(super) awaits_spot: bool,
    /// The query that the agent is waiting for an answer to, and the passes that it has waited.
    pub(super) asked: Option<ExitQuery>,
    pub(super) waited: u32,
    /// The entity that the agent last arrived at.
    #[entities]
    pub(super) reached: Option<Entity>,
    #[entities]
    pub(super) quarry: Option<Quarry>,
    /// Whether the agent is steered after its quarry, and has no route.
    pub(super) is_steered: bool,
    /// Whether `destination` replaces an earlier one for the same target.
    pub(super) has_moved: bool,
    /// Set while the target inserts its `Destination`, which is then no order of the game's.
    #[serde(skip)]
    pub(super) is_ordering: bool,
}

impl Aim {
    pub fn has_set(&self, destination: &Destination) -> bool {
        self.set == Some(destination.cell)
    }

    /// Writes the goal that the planner has chosen to the agent's `Destination`, if the target set that.
    pub fn show_end(&mut self, destination: &mut Destination, end: Cell) {
        if self.has_set(destination) {
            (destination.cell, self.set) = (end, Some(end));
        }
    }

    /// Whether the agent's exits are out of date, or have yet to be found.
    pub fn awaits_exits(&self) -> bool {
        self.waited > 0
    }

    /// Has the agent stand until new exits have been found.
    pub fn drop_exits(&mut self) {
        (self.exits, self.destination) = (None, None);
    }

    pub fn has_moved(&self) -> bool {
        self.has_moved
    }

    pub fn is_implied(&self) -> bool {
        self.target.is_some_and(|target| target.is_implied)
    }

    pub fn quarry(&self) -> Option<Entity> {
        self.quarry.map(|quarry| quarry.entity)
    }

    /// The order's goals on each map, if there are portals between those.
    pub fn goals_on_maps(&self) -> Option<Arc<[Goals]>> {
        self.exits.as_ref().map(|exits| Arc::clone(&exits.question.goals))
    }

    /// The same order, for an agent that has come to another map and needs a route there.
    pub(super) fn carried_on(&self) -> Self {
        Self { destination: None, ..self.clone() }
    }

    /// Whether the agent is on a trip that its target has since moved away from.
    pub fn is_outdated(&self) -> bool {
        self.set.is_some() && self.destination.is_none() && !self.is_steered
    }

    /// Returns the entity that a finished trip has reached, and whether that is a new one.
    pub fn note_reached(&mut self, grid: &NavGrid, trip: Trip, sets: &Query<&Members>) -> (Option<Entity>, bool) {
        let reached = self.entity_at_end(grid, trip, sets);
        (reached, std::mem::replace(&mut self.reached, reached) != reached && reached.is_some())
    }

    /// Of several members on one cell, the one that was reached before keeps its turn.
    pub(super) fn entity_at_end(&self, grid: &NavGrid, trip: Trip, sets: &Query<&Members>) -> Option<Entity> {
        let target = self.target.filter(|target| !target.is_flight() && self.set.is_some())?;
        if self.is_steered {
            return self.quarry();
        }
        let Subject::Entity(entity) = target.subject else { return None };
        let Ok(members) = sets.get(entity) else { return Some(entity) };
        let cell = trip.goals()?.nearest_in_range(grid.grid(), trip.goal()?)?;
        members.entities_at(grid.tilemap, cell).min_by_key(|&member| Some(member) != self.reached)
    }

    pub(super) fn is_current(&self) -> bool {
        self.target.is_some()
    }

    pub(super) fn first_map(&self, target: Target) -> Option<Entity> {
        self.first_map.filter(|_| self.target == Some(target))
    }
}

/// A `Destination` that the game inserts replaces the agent's target, unless the two come in one bundle.
fn yield_to_destination(
    inserted: On<Insert, Destination>,
    mut agents: Query<(&mut Aim, Option<&mut Membership>), Allow<Disabled>>,
    components: &Components,
    mut commands: Commands,
) {
    let Ok((mut aim, membership)) = agents.get_mut(inserted.entity) else { return };
    if std::mem::take(&mut aim.is_ordering) {
        return;
    }
    // Even the target's own cell is a new order.
    if let Some((mut membership, _)) = membership.zip(aim.set.take()) {
        membership.order = None;
    }
    if !components.component_id::<Target>().is_some_and(|id| inserted.trigger().components.contains(&id)) {
        commands.entity(inserted.entity).try_remove::<Target>();
    }
}

/// When the game puts an agent on another map, its order is worked out afresh from there.
fn aim_afresh(inserted: On<Insert, OnMap>, map: Res<NavMap>, mut agents: Query<(&mut Aim, &OnMap, &Membership)>) {
    if let Ok((mut aim, on, membership)) = agents.get_mut(inserted.entity)
        && map.find(inserted.entity, membership).is_none_or(|(grid, _)| grid.tilemap != on.0)
    {
        (aim.target, aim.spot) = (None, None);
    }
}

/// A change of kind keeps the order, and has the next pass work out again where that ends.
fn change_kind<E: EntityEvent>(event: On<E, Kind>, mut aims: Query<&mut Aim>) {
    if let Ok(mut aim) = aims.get_mut(event.event_target()) {
        (aim.destination, aim.exits, aim.spot) = (None, None, None);
    }
}

fn follow_rebuilt_map(built: On<MapBuilt>, mut seekers: Query<(&mut Target, &mut Aim), Allow<Disabled>>) {
    for (target, mut aim) in &mut seekers {
        aim.exits = None;
        // The agent's order has moved with its tile, and a target that is an entity may not have.
        aim.destination.take_if(|_| built.rows_added != 0);
        aim.spot.iter_mut().for_each(Spot::outdate);
        // An order that no pass has seen is for the map as it is now.
        if aim.target != Some(*target) {
            continue;
        }
        for target in aim.target.iter_mut().chain([target.into_inner()]) {
            if let Subject::Cell(tilemap, cell) = &mut target.subject {
                built.shift(*tilemap, cell);
            }
        }
    }
}

pub(super) fn cancel(mut world: DeferredWorld, context: HookContext) {
    if world.contains_resource::<Restoring>() {
        return;
    }
    let is_own =
        world.get::<Aim>(context.entity).zip(world.get(context.entity)).is_some_and(|(aim, order)| aim.has_set(order));
    if let Some(mut journey) = world.get_mut::<Journey>(context.entity) {
        (journey.record_mut().spent_at_exit, journey.record_mut().awaits_goals) = (None, false);
    }
    if let Some(mut membership) = world.get_mut::<Membership>(context.entity) {
        membership.pace = None;
    }
    world.commands().entity(context.entity).try_remove::<Aim>().try_remove_if::<Destination>(|| is_own);
}
