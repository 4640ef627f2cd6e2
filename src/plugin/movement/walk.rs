//! Moves agents along their lines, at the speed that the ground allows.

use bevy::{ecs::system::SystemParam, prelude::*};

use super::{
    parallel::Threads,
    rows::{Agents, Rows},
};
use crate::{
    nav::{AgentId, Host, Stride, Trip, Walker},
    plugin::{
        Agent, Arrived, InSnapshot, Journey, Membership, NavMap, Position,
        targets::{Aim, Members},
    },
};

/// Up to this many agents, it is quicker to walk them one at a time.
const FEW: usize = 256;

/// The arrivals and portal hops of this tick's walking.
#[derive(Resource, Default)]
pub(crate) struct Arrivals {
    /// The agents that have reached the end of a route.
    pub(in crate::plugin) agents: Vec<Entity>,
    /// The agents that have come out of a portal.
    hopped: Vec<Entity>,
}

impl Arrivals {
    pub(in crate::plugin) fn is_eventful(&self) -> bool {
        !(self.hopped.is_empty() && self.agents.is_empty())
    }

    fn note(&mut self, entity: Entity, stride: Stride) {
        self.hopped.extend(stride.hopped.then_some(entity));
        self.agents.extend(stride.arrived.then_some(entity));
    }
}

impl Membership {
    /// The speed that the agent walks at.
    #[inline]
    pub(in crate::plugin) fn speed(&self, agent: &Agent) -> f32 {
        if agent.speed > 0.0 { agent.speed.min(self.pace.unwrap_or(f32::MAX)) } else { 0.0 }
    }

    /// The cost that the agent covers in a tick.
    #[inline]
    pub(in crate::plugin) fn stride(&self, agent: &Agent, time: &Time) -> f64 {
        f64::from(self.speed(agent)) * time.delta_secs_f64()
    }
}

#[derive(SystemParam)]
pub(in crate::plugin) struct Walkers<'w, 's> {
    time: Res<'w, Time>,
    pub map: ResMut<'w, NavMap>,
    pub arrivals: ResMut<'w, Arrivals>,
    threads: Threads<'w>,
    agents: Agents<'w, 's>,
}

pub(in crate::plugin) fn walk(mut walkers: Walkers) {
    walkers.walk(1);
}

impl Walkers<'_, '_> {
    /// A lower bound on the ticks that can pass before any agent reaches a waypoint.
    pub fn ticks_to_waypoint(&self) -> u32 {
        let ticks = |(membership, agent, _, journey): (&Membership, &Agent, _, &Journey)| {
            let next = journey.trip().next().filter(|_| !agent.held)?;
            // The margin allows for rounding in the agent's position, which the waypoint's cost does not reflect.
            Some((next.cost * 0.99 / membership.stride(agent, &self.time)) as u32)
        };
        self.agents.iter().filter_map(ticks).min().unwrap_or(u32::MAX).saturating_sub(1)
    }

    /// Walks every agent for this many ticks. No agent may reach a waypoint before the last of them.
    pub fn walk(&mut self, ticks: u32) {
        if ticks == 1 && self.agents.iter().len() > FEW {
            self.walk_crowd();
        } else {
            self.walk_in_turn(ticks);
        }
        for &entity in &self.arrivals.hopped {
            if let Ok((_, _, mut position, _)) = self.agents.get_mut(entity) {
                *position = Position { teleported: false, ..Position::at_point(position.on_line) };
            }
        }
    }

    fn walk_in_turn(&mut self, ticks: u32) {
        for (membership, agent, mut position, mut journey) in &mut self.agents {
            let Some(id) = begin_step(membership, agent, &mut position) else { continue };
            let Some(Some(grid)) = self.map.grids.get_mut(membership.grid) else { continue };
            let Some(&entity) = grid.entities.get(id.index()) else { continue };
            let (planner, cost) = (&mut grid.planner, membership.stride(agent, &self.time));
            let stride = if agent.manual {
                planner.track(id, position.on_line)
            } else {
                (0..ticks).fold(Stride::default(), |_, _| planner.walk(id, cost))
            };
            self.arrivals.note(entity, stride);
            end_step(planner.trip(id), &mut position, &mut journey);
        }
    }

    /// Walks every agent for one tick, in stages that threads can share.
    fn walk_crowd(&mut self) {
        let Self { time, map, arrivals, threads, agents } = self;
        let (grids, host) = (&mut map.grids[..], Host { spread: &|tasks| threads.run(tasks), ..Host::ALONE });
        for grid in grids.iter_mut().flatten().filter(|grid| grid.planner.has_edits()) {
            grid.planner.invalidate(host);
        }
        let count = agents.iter().len();
        let walkers: Vec<_> =
            grids.iter().map(|grid| grid.as_ref().map_or(&[][..], |grid| grid.planner.walkers())).collect();
        let mut jobs: Vec<_> = Rows::of(agents).into_iter().map(|rows| (rows, Vec::new())).collect();
        threads.each_of_many(count, &mut jobs, |(rows, pending)| *pending = coast(rows, &walkers, time));

        let mut by_grid = vec![Vec::new(); grids.len()];
        for (rows, pending) in &jobs {
            for &Pending { row, grid: index, id } in pending {
                let (Some(grid), agent) = (&mut grids[index], &rows.agents[row]) else { continue };
                if agent.manual {
                    arrivals.note(grid.entities[id.index()], grid.planner.track(id, rows.positions[row].on_line));
                } else {
                    by_grid[index].push((id, rows.memberships[row].stride(agent, time)));
                }
            }
        }
        for (grid, pending) in
            grids.iter_mut().zip(by_grid).filter_map(|(grid, pending)| Some((grid.as_mut()?, pending)))
        {
            for (id, stride) in grid.planner.walk_each(pending, host) {
                arrivals.note(grid.entities[id.index()], stride);
            }
        }

        threads.each_of_many(count, &mut jobs, |(rows, pending)| {
            for agent in &*pending {
                rows.journeys[agent.row].prefetch();
            }
            for &Pending { row, grid, id } in &*pending {
                let Some(grid) = &grids[grid] else { continue };
                end_step(grid.planner.trip(id), &mut rows.positions[row], &mut rows.journeys[row]);
            }
        });
    }
}

/// The agent's id, if its planner is to move it in this tick. The planning pass has just checked that id, so
/// [`NavMap::find`] need not.
#[inline]
fn begin_step(membership: &Membership, agent: &Agent, position: &mut Position) -> Option<AgentId> {
    if membership.body.is_some() {
        return None;
    }
    position.previous = position.point();
    membership.id.filter(|_| !(agent.held | position.teleported))
}

#[inline]
fn end_step(trip: Trip, position: &mut Position, journey: &mut Journey) {
    position.on_line = trip.point();
    journey.copy_walker(trip.walker);
}

/// An agent that needs more than a coast in this tick.
struct Pending {
    row: usize,
    grid: usize,
    id: AgentId,
}

/// Moves the agents that only walk straight on in this tick, and lists the rest. `walkers` is indexed by grid.
fn coast(rows: &mut Rows, walkers: &[&[Walker]], time: &Time) -> Vec<Pending> {
    let mut pending = Vec::with_capacity(rows.agents.len() / 8);
    let (read, written) =
        (rows.memberships.iter().zip(rows.agents), rows.positions.iter_mut().zip(&mut *rows.journeys));
    for (row, ((membership, agent), (position, journey))) in read.zip(written).enumerate() {
        let Some(id) = begin_step(membership, agent, position) else { continue };
        let Some(walker) = walkers.get(membership.grid).and_then(|walkers| walkers.get(id.index())) else { continue };
        if !agent.manual && walker.coast(membership.stride(agent, time)) {
            (position.on_line, journey.spent) = (walker.point(), walker.spent());
        } else {
            pending.push(Pending { row, grid: membership.grid, id });
        }
    }
    pending
}

pub(in crate::plugin) fn report_arrivals(
    mut commands: Commands,
    (map, mut arrivals): (Res<NavMap>, ResMut<Arrivals>),
    mut agents: Query<(&InSnapshot, &mut Membership, &Position, Option<&mut Aim>)>,
    sets: Query<&Members>,
) {
    arrivals.hopped.clear();
    arrivals.agents.sort_by_cached_key(|&entity| agents.get(entity).map(|agent| agent.0.serial).ok());
    for entity in arrivals.agents.drain(..) {
        let Ok((_, mut membership, position, aim)) = agents.get_mut(entity) else { continue };
        let Some((grid, id)) = map.find(entity, &membership) else { continue };
        let is_outdated = aim.as_deref().is_some_and(|aim| aim.is_outdated() || aim.is_implied());
        if membership.order.is_none() || is_outdated || grid.planner.trip(id).is_bound_for_exit() {
            continue;
        }
        let (target, is_another) =
            aim.map_or((None, false), |mut aim| aim.note_reached(grid, grid.planner.trip(id), &sets));
        if !std::mem::replace(&mut membership.has_arrived, true) || is_another {
            commands.trigger(Arrived { entity, cell: position.cell(), target });
        }
    }
}
