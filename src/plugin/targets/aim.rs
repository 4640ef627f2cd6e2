//! Turns each agent's target into an order for its planner, and keeps that up to date.

use std::{cmp::Reverse, sync::Arc};

use bevy::{
    ecs::{entity_disabling::Disabled, lifecycle::HookContext, query::QueryData, world::DeferredWorld},
    prelude::*,
};
use serde::{Deserialize, Serialize};

use super::{
    Manner, Members, Subject, Target, TargetLost,
    group::Spot,
    portals::{Crossings, ExitQuery, Exits},
};
use crate::{
    nav::{AgentState, Cell, Destination, Goals, Kind, NavSettings, Trip},
    plugin::{
        agent::{OnMap, Position},
        grid::NavGrid,
        grid_sync::MapBuilt,
        journey::Journey,
        locator::Locator,
        map::{Membership, NavMap},
        snapshot::{InSnapshot, Restoring, is_live, own_component},
    },
};

pub(super) fn plugin(app: &mut App) {
    app.add_plugins(own_component::<Aim>("aim"))
        .add_observer(disown_destination.run_if(is_live))
        .add_observer(aim_afresh.run_if(is_live))
        .add_observer(change_kind::<Insert>.run_if(is_live))
        .add_observer(change_kind::<Remove>.run_if(is_live))
        .add_observer(follow_rebuilt_map);
}

/// The state of an agent's `Target`: what was last ordered, and for which target.
#[derive(Component, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(in crate::plugin) struct Aim {
    /// `None` until a pass has seen the order.
    #[entities]
    target: Option<Target>,
    /// The map that the agent was on when it got the order.
    #[entities]
    first_map: Option<Entity>,
    /// The order that the agent's planner was given, or `None` if that is out of date. With `goals`, the
    /// destination's cell is ignored.
    destination: Option<Destination>,
    pub goals: Option<Goals>,
    /// The cell of the agent's `Destination`, if the target set that and the game did not.
    set: Option<Cell>,
    pub(super) spot: Option<Spot>,
    pub(super) exits: Option<Arc<Exits>>,
    /// The passes that the agent has waited for its exits to be found.
    waited: u32,
    /// The entity that the agent last arrived at.
    #[entities]
    reached: Option<Entity>,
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

    /// Whether the agent is on a trip that its target has since moved away from.
    pub fn is_outdated(&self) -> bool {
        self.set.is_some() && self.destination.is_none()
    }

    /// Returns the entity that a finished trip has reached, and whether that is a new one.
    pub fn note_reached(&mut self, grid: &NavGrid, trip: Trip, sets: &Query<&Members>) -> (Option<Entity>, bool) {
        let reached = self.entity_at_end(grid, trip, sets);
        (reached, std::mem::replace(&mut self.reached, reached) != reached && reached.is_some())
    }

    /// Of several members on one cell, the one that was reached before keeps its turn.
    fn entity_at_end(&self, grid: &NavGrid, trip: Trip, sets: &Query<&Members>) -> Option<Entity> {
        let target = self.target.filter(|target| target.manner != Manner::Flee && self.set.is_some())?;
        let Subject::Entity(entity) = target.subject else { return None };
        let Ok(members) = sets.get(entity) else { return Some(entity) };
        let cell = trip.goals()?.nearest_in_range(grid.grid(), trip.first_goal()?)?;
        members.entities_at(grid.tilemap, cell).min_by_key(|&member| Some(member) != self.reached)
    }

    pub(super) fn is_current(&self) -> bool {
        self.target.is_some()
    }

    pub(super) fn first_map(&self, target: Target) -> Option<Entity> {
        self.first_map.filter(|_| self.target == Some(target))
    }
}

fn disown_destination(inserted: On<Insert, Destination>, mut aims: Query<&mut Aim>) {
    if let Ok(mut aim) = aims.get_mut(inserted.entity) {
        aim.set = None;
    }
}

/// The same target, inserted again, is a new order. So is a change of map.
fn aim_afresh(inserted: On<Insert, (Target, OnMap)>, mut aims: Query<&mut Aim>) {
    if let Ok(mut aim) = aims.get_mut(inserted.entity) {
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
        (journey.record_mut().spent_at_exit, journey.record_mut().awaits_exits) = (None, false);
    }
    world.commands().entity(context.entity).try_remove::<Aim>().try_remove_if::<Destination>(|| is_own);
}

impl Target {
    /// The map that a single target is on, and the point there for the middle of a walker of this kind.
    pub(super) fn locate(
        self,
        locator: &Locator,
        kind: &Kind,
        first_map: Entity,
        oldest: Entity,
    ) -> Option<(Entity, Vec2)> {
        match self.subject {
            Subject::Point(world) => Some((first_map, locator.frames.of(first_map)?.point_at(world))),
            Subject::Cell(tilemap, cell) => {
                Some((tilemap, cell.centre() + if self.is_exact() { kind.to_middle() } else { 0.0 }))
            }
            Subject::Entity(entity) => {
                let tilemap = locator.map_of(entity, oldest).unwrap_or(first_map);
                Some((tilemap, locator.middle_of(entity, tilemap)?))
            }
        }
    }

    pub(in crate::plugin) fn entity_or_map(self) -> Option<Entity> {
        if let Subject::Entity(entity) | Subject::Cell(entity, _) = self.subject { Some(entity) } else { None }
    }
}

/// Where an order may end.
enum Ends<'a> {
    /// One destination, on the map with this number.
    Exactly(usize, Destination),
    Near(Option<usize>, Cell),
    Set(&'a Members),
}

impl Ends<'_> {
    fn goals_on(&self, number: usize, target: Target, kind: &Kind) -> Goals {
        match *self {
            Self::Exactly(map, destination) => Goals::any((map == number).then_some(destination.cell)),
            Self::Near(map, cell) => target.goals(Goals::any((map == Some(number)).then_some(cell)), kind),
            Self::Set(members) => target.goals(members.cells[number].clone(), kind),
        }
    }
}

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Seeker {
    entity: Entity,
    mark: &'static InSnapshot,
    target: &'static Target,
    aim: &'static mut Aim,
    membership: &'static mut Membership,
    journey: &'static mut Journey,
    kind: Option<&'static Kind>,
    on: Option<&'static OnMap>,
    has_destination: Has<Destination>,
}

impl SeekerItem<'_, '_> {
    fn ends<'a>(
        &self,
        map: &mut NavMap,
        locator: &Locator,
        sets: &'a Query<&Members>,
        kind: &Kind,
    ) -> Option<Ends<'a>> {
        let target = *self.target;
        if let Some(members) = target.entity_or_map().and_then(|entity| sets.get(entity).ok()) {
            return Some(Ends::Set(members));
        }
        let (tilemap, middle) = target.locate(locator, kind, self.aim.first_map?, map.tilemap())?;
        let (number, place) = (map.number_of(tilemap), middle - kind.to_middle());
        let destination = match (self.aim.spot.filter(|_| target.manner == Manner::SpreadOut), target.subject) {
            (Some(spot), _) => Destination::new(spot.place),
            (_, Subject::Point(_)) => Destination::at_point(place),
            _ => Destination::new(Cell::containing(place)),
        };
        // A wide agent cannot always be centred on a point or an entity, and then covers it from any side.
        let needs_room = kind.size() > 1 && self.aim.spot.is_none() && !matches!(target.subject, Subject::Cell(..));
        let is_cramped = needs_room
            && map.grid_for_agents(tilemap, kind).is_some_and(|grid| !grid.grid().ground(destination.cell).is_open());
        let exactly =
            number.filter(|_| target.is_exact() && !is_cramped).map(|number| Ends::Exactly(number, destination));
        Some(exactly.unwrap_or(Ends::Near(number, Cell::containing(middle))))
    }

    /// Whether the member of a set that the agent arrived at has gone, and left another on the same cell.
    fn stands_at_another(&self, map: &NavMap, sets: &Query<&Members>) -> bool {
        let there = |(grid, id): (&NavGrid, _)| self.aim.entity_at_end(grid, grid.planner.trip(id), sets);
        self.aim.reached.is_some()
            && self.journey.state() == AgentState::Arrived
            && map.find(self.entity, &self.membership).and_then(there).is_some_and(|now| Some(now) != self.aim.reached)
    }

    fn order(&mut self, commands: &mut Commands, map: &NavMap, destination: Destination, goals: Option<Goals>) {
        if self.has_destination && (self.aim.destination, &self.aim.goals) == (Some(destination), &goals) {
            return;
        }
        // A new order would start a long search again, so a target that keeps moving would never get an answer.
        let is_searching = |(grid, id): (&NavGrid, _)| grid.planner.is_searching_for(id);
        if self.has_destination
            && self.aim.set.is_some()
            && map.find(self.entity, &self.membership).is_some_and(is_searching)
        {
            self.aim.destination = None;
            return;
        }
        (self.aim.destination, self.aim.goals) = (Some(destination), goals);
        commands.entity(self.entity).queue_silenced(move |mut agent: EntityWorldMut| {
            if let Some(mut aim) = agent.insert(destination).get_mut::<Aim>() {
                aim.set = Some(destination.cell);
            }
        });
    }
}

/// Finds exits within one pass's budget, once for all agents with the same query.
struct ExitFinder {
    found: Vec<(Kind, Arc<Exits>)>,
    expanded: u64,
    budget: u64,
}

impl ExitFinder {
    fn find(&mut self, map: &mut NavMap, kind: &Kind, question: ExitQuery) -> Option<Arc<Exits>> {
        if let Some(found) = self.found.iter().find(|found| found.0 == *kind && found.1.question == question) {
            return Some(Arc::clone(&found.1));
        }
        let exits = (self.expanded <= self.budget).then(|| Exits::find(map, kind, question, &mut self.expanded))?;
        self.found.push((kind.clone(), Arc::new(exits)));
        self.found.last().map(|found| Arc::clone(&found.1))
    }
}

pub(super) fn aim(
    mut commands: Commands,
    (mut map, settings, crossings): (ResMut<NavMap>, Res<NavSettings>, Res<Crossings>),
    (locator, sets): (Locator, Query<&Members>),
    mut seekers: Query<Seeker, With<Position>>,
) {
    let mut seekers: Vec<_> = seekers.iter_mut().collect();
    seekers.sort_unstable_by_key(|seeker| (Reverse(seeker.aim.waited), seeker.mark.serial));
    let mut finder = ExitFinder { found: Vec::new(), expanded: 0, budget: settings.expansions_per_tick / 3 };
    let (plain, mut events) = (Kind::default(), Vec::new());
    for mut seeker in seekers {
        let (target, kind) = (*seeker.target, seeker.kind.unwrap_or(&plain));
        if let Some(lost) = target.entity_or_map().filter(|&entity| commands.get_spawned_entity(entity).is_err()) {
            commands.entity(seeker.entity).try_remove::<Target>();
            events.push(TargetLost { entity: seeker.entity, target: lost });
            continue;
        }
        let tilemap = seeker.on.map_or(map.tilemap(), |on| on.0);
        let number = map.number_of(tilemap);
        if number.is_some() && seeker.aim.target != Some(target) {
            *seeker.aim = Aim { target: Some(target), first_map: Some(tilemap), spot: seeker.aim.spot, ..default() };
            seeker.membership.has_arrived = false;
        }
        let Some((number, ends)) = number.zip(seeker.ends(&mut map, &locator, &sets, kind)) else {
            commands.entity(seeker.entity).try_remove::<Destination>();
            continue;
        };

        if crossings.0.is_empty() || target.manner == Manner::Flee {
            (seeker.aim.exits, seeker.aim.waited) = (None, 0);
        } else {
            let goals = (0..map.maps.len()).map(|number| ends.goals_on(number, target, kind)).collect();
            let question = ExitQuery { goals, crossings: Arc::clone(&crossings.0), edits: map.edits_for(kind) };
            if seeker.aim.exits.as_ref().is_none_or(|exits| exits.question != question) {
                let found = finder.find(&mut map, kind, question);
                seeker.aim.waited = if found.is_some() { 0 } else { seeker.aim.waited + 1 };
                seeker.aim.exits = found.or(seeker.aim.exits.take());
            }
        }
        let awaits_exits = seeker.aim.waited > 0 && seeker.aim.exits.is_none();
        if seeker.journey.record().awaits_exits != awaits_exits {
            seeker.journey.record_mut().awaits_exits = awaits_exits;
        }

        if seeker.stands_at_another(&map, &sets) {
            seeker.aim.destination = None;
        }

        let exits: Vec<_> = seeker.aim.exits.iter().flat_map(|exits| exits.on(number)).collect();
        let goals = || ends.goals_on(number, target, kind).or_exits(exits.iter().copied());
        match ends {
            _ if awaits_exits => _ = commands.entity(seeker.entity).try_remove::<Destination>(),
            Ends::Exactly(on, destination) if on == number => {
                seeker.order(&mut commands, &map, destination, (!exits.is_empty()).then(goals));
            }
            _ => seeker.order(&mut commands, &map, Destination::new(Cell::NOWHERE), Some(goals())),
        }
    }
    // Last, since an observer may give any of these agents a new order.
    for event in events {
        commands.trigger(event);
    }
}
