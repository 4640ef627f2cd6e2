//! A crowd with nothing at stake: travellers who pick a new goal on arrival, under falling rock.

use std::collections::VecDeque;

use bevy::prelude::*;

use super::{Board, Run, Transient};
use crate::{
    level::{Crowd, Level, Look, dice::Dice},
    nav::{Cell, Grid},
    plugin::{Agent, AgentState, Destination, Journey, NavMap, NavStats, Position},
};

/// How many rocks lie on the map before the oldest is cleared.
const ROCKS: usize = 64;
/// Travellers join only as fast as the queue finds their routes.
const QUEUE_WHILE_JOINING: usize = 32;

/// Its number. The even ones are bound for the shared goals.
#[derive(Component)]
#[require(Transient)]
pub(crate) struct Traveller(usize);

#[derive(Resource)]
pub(crate) struct Throng {
    plan: Crowd,
    dice: Dice,
    members: Vec<Entity>,
    shared_goals: Vec<Cell>,
    rocks: VecDeque<Cell>,
    /// Everyone starts and ends on ground that is joined to this.
    heart: Cell,
}

impl Throng {
    /// How many there are to be.
    pub fn size(&self) -> u32 {
        self.plan.agents
    }

    pub fn is_complete(&self) -> bool {
        self.members.len() == self.plan.agents as usize
    }

    pub(super) fn resize(&mut self, agents: u32) {
        self.plan.agents = agents;
    }

    fn any_cell(&mut self, level: &Level, grid: &Grid) -> Cell {
        let heartland = grid.region(self.heart);
        (0..100).map(|_| self.dice.cell(&level.map)).find(|&cell| grid.region(cell) == heartland).unwrap_or(self.heart)
    }

    fn destination(&mut self, number: usize, level: &Level, grid: &Grid) -> Destination {
        let shared = self.dice.pick(&self.shared_goals).filter(|_| number.is_multiple_of(2));
        Destination::new(shared.unwrap_or_else(|| self.any_cell(level, grid)))
    }
}

pub(super) fn spawn(world: &mut World, level: &Level) {
    world.remove_resource::<Throng>();
    let Some(plan) = level.crowd else { return };
    let grid = world.resource::<NavMap>().grid();
    let Some(heart) = grid.heart() else { return };
    let mut throng = Throng {
        plan,
        dice: Dice::new(plan.seed),
        members: Vec::new(),
        shared_goals: Vec::new(),
        rocks: VecDeque::new(),
        heart,
    };
    throng.shared_goals = (0..plan.shared_goals).map(|_| throng.any_cell(level, grid)).collect();
    world.insert_resource(throng);
}

pub(super) fn muster(
    mut commands: Commands,
    mut throng: If<ResMut<Throng>>,
    (run, map, stats): (Res<Run>, Res<NavMap>, Res<NavStats>),
) {
    let wanted = throng.size() as usize;
    let staying = wanted.min(throng.members.len());
    for surplus in throng.members.drain(staying..) {
        commands.entity(surplus).despawn();
    }
    for number in (staying..wanted).take(QUEUE_WHILE_JOINING.saturating_sub(stats.urgent)) {
        let start = Position::at(throng.any_cell(&run.level, map.grid()));
        let destination = throng.destination(number, &run.level, map.grid());
        let traveller =
            commands.spawn((Traveller(number), Agent::with_speed(throng.plan.speed as f32), start, destination)).id();
        throng.members.push(traveller);
    }
}

pub(super) fn send_on(
    mut throng: If<ResMut<Throng>>,
    run: Res<Run>,
    map: Res<NavMap>,
    mut travellers: Query<(&Traveller, &Journey, &mut Destination)>,
) {
    // One who is shut in thinks again once a second, not every tick.
    let gives_up = |number: usize| (number + run.tick as usize).is_multiple_of(60);
    let is_done = |traveller: &Traveller, journey: &Journey| match journey.state() {
        AgentState::NoRoute(_) => gives_up(traveller.0),
        state => state == AgentState::Arrived,
    };
    let mut done: Vec<_> =
        travellers.iter_mut().filter(|(traveller, journey, _)| is_done(traveller, journey)).collect();
    done.sort_by_key(|(traveller, ..)| traveller.0);
    for (traveller, _, mut destination) in done {
        *destination = throng.destination(traveller.0, &run.level, map.grid());
    }
}

/// Each tick, drops a rock on the way ahead of someone, or clears the oldest.
pub(super) fn drop_rocks(
    mut commands: Commands,
    mut throng: If<ResMut<Throng>>,
    (run, mut board): (Res<Run>, ResMut<Board>),
    travellers: Query<(&Position, &Journey)>,
) {
    let Throng { plan, dice, members, shared_goals, rocks, .. } = &mut **throng;
    if !plan.rocks || members.len() < plan.agents as usize {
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
        // The player may not build on a portal either.
        let is_portal = |cell: &Cell| run.level.portals.iter().any(|portal| [portal.from, portal.to].contains(cell));
        dice.pick(&cells)
            .filter(|cell| !is_portal(cell) && !shared_goals.contains(cell) && board.tile(*cell).ground.is_open())
    };
    if let Some(cell) = (0..16).find_map(|_| way_ahead()) {
        board.cover(&mut commands, cell, Look::Boulders);
        rocks.push_back(cell);
    }
}
