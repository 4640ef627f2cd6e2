//! A crowd with nothing at stake: travellers who pick a new goal on arrival, under falling rock.

use std::collections::VecDeque;

use bevy::prelude::*;

use crate::{
    dice::Dice,
    level::{Crowd, Level},
    nav::{Cell, Grid},
    plugin::{Agent, AgentState, Destination, InSnapshot, Journey, NavMap, NavStats, Position, Registration},
    rules::{Board, Run},
};

/// How many rocks lie on the map before the oldest is cleared.
const ROCKS: usize = 64;
/// Travellers join only as fast as the queue finds their routes.
const QUEUE_WHILE_JOINING: usize = 128;
/// The ticks between rocks grow by one for this many travellers, since each rock reroutes about one in fifty of them.
const TRAVELLERS_A_ROCK: u32 = 10_000;

pub(in crate::rules) fn alarm(crowd: Option<Res<CrowdState>>) -> u32 {
    if crowd.is_some() { 0 } else { u32::MAX }
}

pub(in crate::rules) fn plugin(app: &mut App) {
    let mut crowd = Registration::resource::<CrowdState>("crowd");
    crowd.map_entities =
        |crowd, mapper| crowd.members.iter_mut().for_each(|member| *member = mapper.get_mapped(*member));
    app.add_plugins((Registration::component::<Traveller>("traveller"), crowd));
}

#[derive(Component, Clone, serde::Serialize)]
#[require(InSnapshot)]
pub(crate) struct Traveller {
    /// Travellers with even numbers are bound for the shared goals.
    number: u32,
    /// An index into [`CrowdState::shared_goals`].
    pub goal: Option<u16>,
}

#[derive(Resource, Clone, serde::Serialize)]
pub(crate) struct CrowdState {
    spec: Crowd,
    dice: Dice,
    members: Vec<Entity>,
    pub shared_goals: Vec<Cell>,
    rocks: VecDeque<Cell>,
    /// A cell of the largest region. Every traveller starts and ends in that region.
    mainland: Cell,
}

impl CrowdState {
    /// The number of agents to keep in the crowd.
    pub fn size(&self) -> u32 {
        self.spec.agents
    }

    pub fn is_complete(&self) -> bool {
        self.members.len() == self.spec.agents as usize
    }

    pub(in crate::rules) fn resize(&mut self, agents: u32) {
        self.spec.agents = agents;
    }

    fn any_cell(&mut self, level: &Level, grid: &Grid) -> Cell {
        let region = grid.region(self.mainland);
        (0..100).map(|_| self.dice.cell(&level.map)).find(|&cell| grid.region(cell) == region).unwrap_or(self.mainland)
    }

    fn send(&mut self, traveller: &mut Traveller, level: &Level, grid: &Grid) -> Destination {
        let shares = traveller.number.is_multiple_of(2) && !self.shared_goals.is_empty();
        traveller.goal = shares.then(|| self.dice.below(self.shared_goals.len() as u32) as u16);
        let shared = traveller.goal.map(|goal| self.shared_goals[usize::from(goal)]);
        Destination::new(shared.unwrap_or_else(|| self.any_cell(level, grid)))
    }
}

pub(in crate::rules) fn spawn(world: &mut World, level: &Level) {
    world.remove_resource::<CrowdState>();
    let Some(spec) = level.crowd else { return };
    let Ok(grid) = world.resource::<NavMap>().single().map(|map| map.grid()) else { return };
    let Some(mainland) = grid.cell_of_largest_region() else { return };
    let mut crowd = CrowdState {
        spec,
        dice: Dice::new(spec.seed),
        members: Vec::new(),
        shared_goals: Vec::new(),
        rocks: VecDeque::new(),
        mainland,
    };
    crowd.shared_goals = (0..spec.shared_goals).map(|_| crowd.any_cell(level, grid)).collect();
    world.insert_resource(crowd);
}

pub(in crate::rules) fn spawn_travellers(
    mut commands: Commands,
    mut crowd: If<ResMut<CrowdState>>,
    (run, map, stats): (Res<Run>, Res<NavMap>, Res<NavStats>),
) {
    let Ok(map) = map.single() else { return };
    let wanted = crowd.size() as usize;
    let staying = wanted.min(crowd.members.len());
    for surplus in crowd.members.drain(staying..) {
        commands.entity(surplus).despawn();
    }
    for number in (staying..wanted).take(QUEUE_WHILE_JOINING.saturating_sub(stats.urgent)) {
        let start = Position::at(crowd.any_cell(&run.level, map.grid()));
        let mut traveller = Traveller { number: number as u32, goal: None };
        let destination = crowd.send(&mut traveller, &run.level, map.grid());
        let traveller =
            commands.spawn((traveller, Agent::with_speed(crowd.spec.speed as f32), start, destination)).id();
        crowd.members.push(traveller);
    }
}

pub(in crate::rules) fn send_on(
    mut crowd: If<ResMut<CrowdState>>,
    run: Res<Run>,
    map: Res<NavMap>,
    mut travellers: Query<(&mut Traveller, &Journey, &mut Destination)>,
) {
    let Ok(map) = map.single() else { return };
    // A traveller with no route picks a new goal once a second, not every tick.
    let gives_up = |number: u32| (number + run.tick).is_multiple_of(60);
    let is_done = |traveller: &Traveller, journey: &Journey| match journey.state() {
        AgentState::NoRoute(_) => gives_up(traveller.number),
        state => state == AgentState::Arrived,
    };
    let mut done: Vec<_> =
        travellers.iter_mut().filter(|(traveller, journey, _)| is_done(traveller, journey)).collect();
    done.sort_by_key(|(traveller, ..)| traveller.number);
    for (mut traveller, _, mut destination) in done {
        *destination = crowd.send(&mut traveller, &run.level, map.grid());
    }
}

/// Drops a rock on the line ahead of a random traveller, or clears the oldest rock.
pub(in crate::rules) fn drop_rocks(
    mut commands: Commands,
    mut crowd: If<ResMut<CrowdState>>,
    (run, mut board): (Res<Run>, ResMut<Board>),
    travellers: Query<(&Position, &Journey)>,
) {
    let CrowdState { spec, dice, members, shared_goals, rocks, .. } = &mut **crowd;
    if !spec.rocks
        || members.len() < spec.agents as usize
        || !run.tick.is_multiple_of(spec.agents.div_ceil(TRAVELLERS_A_ROCK))
    {
        return;
    }
    if rocks.len() >= ROCKS
        && let Some(oldest) = rocks.pop_front()
    {
        return board.uncover(&mut commands, oldest);
    }
    let mut way_ahead = || {
        let (position, journey) = travellers.get(dice.pick(members)?).ok()?;
        let points: Vec<_> = [(position.on_line(), false)]
            .into_iter()
            .chain(journey.ahead().map(|next| (next.point, next.hop)))
            .collect();
        let crossed =
            points.windows(2).filter(|pair| !pair[1].1).flat_map(|pair| crate::nav::pieces(pair[0].0, pair[1].0));
        let cells: Vec<_> = crossed.map(|piece| piece.0).collect();
        // No rock falls on a portal, just as the player may not build on one.
        let is_portal = |cell: &Cell| run.level.portals.iter().any(|portal| [portal.from, portal.to].contains(cell));
        dice.pick(&cells)
            .filter(|cell| !is_portal(cell) && !shared_goals.contains(cell) && board.tile(*cell).ground.is_open())
    };
    if let Some(cell) = (0..16).find_map(|_| way_ahead()) {
        board.cover(&mut commands, cell, 'R');
        rocks.push_back(cell);
    }
}
