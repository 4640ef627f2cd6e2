//! Turns each agent's target into an order for its planner, and keeps that up to date.

use std::{cmp::Reverse, sync::Arc};

use bevy::{ecs::query::QueryData, platform::collections::HashMap, prelude::*};

use super::{
    Aim, Members, Subject, Target, TargetLost,
    chase::{Chase, Quarry, STEERING_RANGE},
    exits::{ExitFinder, ExitQuery},
    portals::Crossings,
};
use crate::{
    nav::{AgentId, AgentState, Cell, Destination, Goals, Kind},
    plugin::{
        Agent, InSnapshot, Journey, Membership, NavGrid, NavMap, OnMap, Position,
        maps::locator::Locator,
        movement::{formation::steer, walk::Arrivals},
    },
};

/// With this many agents after one target, each hears that it has moved only once in so many passes. Those who hear
/// together ask for the same goals, which one distance field answers.
const CROWD: u64 = 32;
const PASSES_BETWEEN_MOVES: u64 = 12;
/// A large crowd hears in this many turns at most, so that no tick has it all to do.
const MOST_TURNS: u64 = 4;
/// What giving an agent its first destination for a target costs, in nodes expanded.
const ORDER_WORK: u64 = 8;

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
            Subject::Point(world) => Some((first_map, Cell::tamed(locator.frames.of(first_map)?.point_at(world)))),
            Subject::Cell(tilemap, cell) => {
                Some((tilemap, cell.centre() + if self.is_exact() { kind.to_middle() } else { 0.0 }))
            }
            Subject::Entity(entity) => {
                let tilemap = locator.map_of(entity, oldest).unwrap_or(first_map);
                Some((tilemap, locator.middle_of(entity, tilemap)?))
            }
        }
    }

    /// The cells that a range is measured from, for a subject whose middle is at this point.
    pub(super) fn cells_of_subject(self, locator: &Locator, middle: Vec2) -> impl Iterator<Item = Cell> + use<> {
        let entity = if let Subject::Entity(entity) = self.subject { Some(entity) } else { None };
        locator.cells_of(entity.filter(|_| !self.is_exact()), middle)
    }

    pub(in crate::plugin) fn entity_or_map(self) -> Option<Entity> {
        if let Subject::Entity(entity) | Subject::Cell(entity, _) = self.subject { Some(entity) } else { None }
    }
}

/// Where an order may end.
enum Ends<'a> {
    /// One destination, on the map with this number.
    Exactly(usize, Destination),
    /// What the target asks, for a subject on these cells of a map.
    Near(Option<usize>, Goals),
    Set(&'a Members),
}

impl Ends<'_> {
    /// Whether the order has no end on any map.
    fn is_empty(&self) -> bool {
        matches!(self, Self::Set(members) if members.cells.iter().all(Goals::is_empty))
    }

    fn goals_on(&self, number: usize, target: Target, kind: &Kind) -> Goals {
        match *self {
            Self::Exactly(map, destination) => Goals::any((map == number).then_some(destination.cell)),
            Self::Near(map, ref cells) => {
                target.goals(if map == Some(number) { cells.clone() } else { Goals::any([]) }, kind)
            }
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
    agent: &'static Agent,
    position: &'static Position,
    destination: Option<&'static Destination>,
}

impl SeekerItem<'_, '_> {
    fn ends<'a>(
        &self,
        map: &mut NavMap,
        locator: &Locator,
        sets: &'a Query<&Members>,
        (target, kind): (Target, &Kind),
    ) -> Option<Ends<'a>> {
        if let Some(members) = target.entity_or_map().and_then(|entity| sets.get(entity).ok()) {
            return Some(Ends::Set(members));
        }
        let (tilemap, middle) = target.locate(locator, kind, self.aim.first_map?, map.tilemap())?;
        // No search finds the nearest to a point that is off the map, or in a wall of another map.
        let is_elsewhere = tilemap != self.on.map_or(map.tilemap(), |on| on.0);
        let mut nearest_open = || {
            let (grid, cell) = (map.grid_when_built(tilemap, kind)?.grid(), Cell::containing(middle));
            let is_lost = !grid.contains(cell) || (is_elsewhere && target.is_exact() && !grid.ground(cell).is_open());
            Some(is_lost.then(|| grid.nearest_open(cell))??.centre() + kind.to_middle())
        };
        let middle = target.settles_for_nearest.then(&mut nearest_open).flatten().unwrap_or(middle);
        let (number, place) = (map.number_of(tilemap), middle - kind.to_middle());
        let destination = match (self.aim.spot.filter(|_| target.spreads_out), target.subject) {
            (Some(spot), _) => Destination::new(spot.place),
            (_, Subject::Point(_)) => Destination::at_point(place),
            _ => Destination::new(Cell::containing(place)),
        };
        let destination = Destination { partial: target.settles_for_nearest, ..destination };
        // A wide agent cannot always be centred on a point or an entity, and then covers it from any side.
        let needs_room = kind.size() > 1 && self.aim.spot.is_none() && !matches!(target.subject, Subject::Cell(..));
        let is_cramped = needs_room
            && map.grid_when_built(tilemap, kind).is_some_and(|grid| !grid.grid().ground(destination.cell).is_open());
        let is_exact = (target.is_exact() && !is_cramped) || (target.spreads_out && self.aim.spot.is_some());
        let cells = || Goals::any(target.cells_of_subject(locator, middle));
        Some(
            number
                .filter(|_| is_exact)
                .map_or_else(|| Ends::Near(number, cells()), |number| Ends::Exactly(number, destination)),
        )
    }

    /// The entity that the agent is sent to, if the two are solid and so cannot stand on one cell.
    fn solid_subject(&self, locator: &Locator) -> Option<Entity> {
        self.target.entity_or_map().filter(|&entity| locator.is_solid(self.entity) && locator.is_solid(entity))
    }

    /// The agent's target, with a range that leaves room for a solid subject.
    fn target_with_room(&self, locator: &Locator, sets: &Query<&Members>) -> Target {
        let (target, members) = (*self.target, self.target.entity_or_map().and_then(|entity| sets.get(entity).ok()));
        let is_among_solids = members.is_some_and(|members| members.has_solid) && locator.is_solid(self.entity);
        let is_too_near = target.radius.map_or(target.is_exact(), |radius| radius < 1.0) && !target.spreads_out;
        if is_too_near && (is_among_solids || self.solid_subject(locator).is_some()) {
            target.within(1.0)
        } else {
            target
        }
    }

    /// Notes the entity that the agent is after, and steers the agent if that is near and moves. Returns whether it does.
    fn chase(&mut self, map: &mut NavMap, locator: &Locator, sets: &Query<&Members>, kind: &Kind) -> bool {
        let (target, oldest, was_steered) = (*self.target, map.tilemap(), std::mem::take(&mut self.aim.is_steered));
        let mut steer_after = || {
            let last = self.aim.quarry.take();
            let (Subject::Entity(subject), None) = (target.subject, target.keeps_off) else { return None };
            let (grid, id) = map.find_mut(self.entity, &self.membership)?;
            let reach = (target.radius.unwrap_or(0.0) + STEERING_RANGE) as i32;
            let nearest = |members: &Members| {
                members.nearest(grid.tilemap, self.position.cell(), reach, last.map(|last| last.entity))
            };
            let entity = sets
                .get(subject)
                .map_or(Some(subject), nearest)
                .filter(|&entity| locator.map_of(entity, oldest).is_none_or(|on| on == grid.tilemap))?;
            let quarry = *self.aim.quarry.insert(Quarry::seen(last, entity, locator.middle_of(entity, grid.tilemap)?));
            let Agent { smooth, manual, held, .. } = *self.agent;
            let is_on_its_grid = grid.kind == *kind && grid.tilemap == self.on.map_or(oldest, |on| on.0);
            let is_free = smooth
                && is_on_its_grid
                && !(manual || held || target.spreads_out || self.position.teleported)
                && self.destination.is_some()
                && self.aim.set.is_some();
            let are_solid = self.membership.body.is_some() && locator.is_solid(entity);
            let chase = Chase {
                grid: grid.grid(),
                target,
                kind,
                point: self.position.on_line,
                quarry,
                quarry_extent: locator.to_middle(entity),
                are_solid,
                is_steered: was_steered,
            };
            let (steering, cost, is_in_reach) = is_free.then(|| chase.steering())??;
            steer((&mut grid.planner, id), &self.membership, &mut self.journey, steering, cost);
            self.journey.record_mut().is_in_reach = Some(is_in_reach);
            Some(())
        };
        self.aim.is_steered = steer_after().is_some();
        if was_steered && !self.aim.is_steered {
            self.aim.destination = None;
        }
        self.aim.is_steered
    }

    /// Whether the member of a set that the agent arrived at has gone, and left another on the same cell.
    fn stands_at_another(&self, map: &NavMap, sets: &Query<&Members>) -> bool {
        let there = |(grid, id): (&NavGrid, _)| self.aim.entity_at_end(grid, grid.planner.trip(id), sets);
        self.aim.reached.is_some()
            && self.journey.state() == AgentState::Arrived
            && map.find(self.entity, &self.membership).and_then(there).is_some_and(|now| Some(now) != self.aim.reached)
    }

    /// `turns` is how many turns the agents with this target take to hear that it has moved: none, if they are few.
    fn order(
        &mut self,
        commands: &mut Commands,
        map: &NavMap,
        destination: Destination,
        goals: Option<Goals>,
        turns: u64,
    ) {
        if self.destination.is_some() && (self.aim.destination, &self.aim.goals) == (Some(destination), &goals) {
            return;
        }
        // A new order would start a long search again, so a target that keeps moving would never get an answer.
        let must_wait = |(grid, id): (&NavGrid, AgentId)| {
            let turn = (id.index() as u64).checked_rem(turns).map(|turn| turn * PASSES_BETWEEN_MOVES / turns);
            let is_out_of_turn = grid.planner.trip(id).has_order()
                && turn.is_some_and(|turn| turn != grid.planner.passes() % PASSES_BETWEEN_MOVES);
            is_out_of_turn || grid.planner.is_searching_for(id)
        };
        if self.destination.is_some()
            && self.aim.set.is_some()
            && map.find(self.entity, &self.membership).is_some_and(must_wait)
        {
            self.aim.destination = None;
            return;
        }
        (self.aim.destination, self.aim.goals, self.aim.has_moved) = (Some(destination), goals, self.aim.set.is_some());
        commands.entity(self.entity).queue_silenced(move |mut agent: EntityWorldMut| {
            if let Some(mut aim) = agent.get_mut::<Aim>() {
                (aim.set, aim.is_ordering) = (Some(destination.cell), true);
                agent.insert(destination);
            }
        });
    }
}

pub(super) fn seek_targets(
    mut commands: Commands,
    (mut map, crossings): (ResMut<NavMap>, Res<Crossings>),
    (locator, sets): (Locator, Query<&Members>),
    mut arrivals: ResMut<Arrivals>,
    mut seekers: Query<Seeker>,
) {
    let mut seekers: Vec<_> = seekers.iter_mut().collect();
    seekers.sort_unstable_by_key(|seeker| (Reverse(seeker.aim.waited), seeker.mark.serial));
    let (mut finder, mut sharing) = (ExitFinder::default(), HashMap::<_, u64>::new());
    finder.resume(&mut map);
    for seeker in &seekers {
        *sharing.entry(seeker.target.key()).or_default() += 1;
    }
    let (plain, mut events) = (Kind::default(), Vec::new());
    for mut seeker in seekers {
        let (target, kind) = (*seeker.target, seeker.kind.unwrap_or(&plain));
        if let Some(lost) = target.entity_or_map().filter(|&entity| commands.get_spawned_entity(entity).is_err()) {
            commands.entity(seeker.entity).try_remove::<Target>();
            events.extend((!target.is_implied).then_some(TargetLost { entity: seeker.entity, target: lost }));
            continue;
        }
        // The game has written its own order into the `Destination`.
        if seeker.aim.target == Some(target)
            && seeker.aim.set.zip(seeker.destination).is_some_and(|(set, own)| set != own.cell)
        {
            commands.entity(seeker.entity).try_remove::<Target>();
            continue;
        }
        let tilemap = seeker.on.map_or(map.tilemap(), |on| on.0);
        let number = map.number_of(tilemap);
        if number.is_some() && seeker.aim.target != Some(target) {
            let Aim { spot, offset, awaits_spot, .. } = *seeker.aim;
            *seeker.aim =
                Aim { target: Some(target), first_map: Some(tilemap), spot, offset, awaits_spot, ..default() };
            seeker.membership.has_arrived = false;
        }
        if seeker.chase(&mut map, &locator, &sets, kind) {
            let is_news = !seeker.membership.has_arrived || seeker.aim.reached != seeker.aim.quarry();
            arrivals
                .agents
                .extend((is_news && seeker.journey.record().is_in_reach == Some(true)).then_some(seeker.entity));
            continue;
        }
        let target = seeker.target_with_room(&locator, &sets);
        let Some((number, ends)) = number.zip(seeker.ends(&mut map, &locator, &sets, (target, kind))) else {
            commands.entity(seeker.entity).try_remove::<Destination>();
            continue;
        };

        if crossings.0.is_empty() || target.is_flight() {
            (seeker.aim.exits, seeker.aim.asked, seeker.aim.waited) = (None, None, 0);
        } else if let Some(edits) = map.edits_for(kind) {
            let goals = (0..map.maps.len()).map(|number| ends.goals_on(number, target, kind)).collect();
            let query = ExitQuery { goals, crossings: Arc::clone(&crossings.0), edits };
            finder.update(&mut map, &mut seeker.aim, kind, query);
        } else {
            seeker.aim.waited += 1;
        }
        let is_first = seeker.aim.set.is_none();
        let awaits_goals = (is_first && map.budget.before_planning() == 0)
            || (seeker.aim.awaits_exits() && seeker.aim.exits.is_none())
            || (target.spreads_out && seeker.aim.awaits_spot && seeker.aim.spot.is_none());
        if seeker.journey.record().awaits_goals != awaits_goals {
            seeker.journey.record_mut().awaits_goals = awaits_goals;
        }

        map.budget.charge(if is_first && !awaits_goals { ORDER_WORK } else { 0 });
        if seeker.stands_at_another(&map, &sets) {
            seeker.aim.destination = None;
        }

        let exits: Vec<_> = seeker.aim.exits.iter().flat_map(|exits| exits.on(number)).collect();
        let goals = || {
            let goals =
                ends.goals_on(number, target, kind).or_exits(exits.iter().copied()).with_others(!ends.is_empty());
            if target.settles_for_nearest { goals.or_best_effort() } else { goals }
        };
        let turns = (sharing[&seeker.target.key()] / CROWD).min(MOST_TURNS);
        match ends {
            _ if awaits_goals => _ = commands.entity(seeker.entity).try_remove::<Destination>(),
            Ends::Exactly(on, destination) if on == number => {
                seeker.order(&mut commands, &map, destination, (!exits.is_empty()).then(goals), turns);
            }
            _ => seeker.order(&mut commands, &map, Destination::new(Cell::NOWHERE), Some(goals()), turns),
        }
    }
    // Last, since an observer may give any of these agents a new order.
    for event in events {
        commands.trigger(event);
    }
}
