//! Escorts, who leave their formation to head off a band, and the captain, who goes where told.

use bevy::{ecs::system::SystemParam, prelude::*};

use crate::{
    level::Level,
    nav::{Cell, Kind},
    plugin::{Agent, Destination, Follows, InSnapshot, Journey, NavMap, Position, Priority, Registration, Solid},
    rules::{Band, Board, Cart, Run, middle},
};

/// Escorts stay with their cart until a band has no more than this far left to come.
const ALARM_COST: f64 = 5.0;

/// How far an escort walks straight to its place. Stored replays depend on where escorts stand, and so on
/// this and on their ignoring about-turns.
const ESCORT_RANGE: f32 = 3.5;

/// The places of a ring of guards, in tiles ahead of their cart and to its right.
const RING: [(f32, f32); 8] =
    [(1.6, -0.7), (1.6, 0.7), (-1.6, -0.7), (-1.6, 0.7), (0.7, -1.6), (0.7, 1.6), (-0.7, -1.6), (-0.7, 1.6)];

/// In a sketch, an escort who is this near to his cart boards it.
const BOARDING_REACH: f32 = 2.0;
/// About how far from their cart escorts get before they meet a band. In a sketch they count as that much nearer.
const SALLY: f32 = 1.3;
/// In a sketch, escorts board their carts once in this many ticks.
const BOARDING: u32 = 20;

pub(in crate::rules) fn plugin(app: &mut App) {
    app.add_plugins((Registration::component::<Escort>("escort"), Registration::component::<Captain>("captain")));
}

/// Marks a run that need only be about right, and so has no formations: a band is one agent, and escorts ride on their
/// carts with no position of their own.
#[derive(Resource)]
pub(in crate::rules) struct Sketch;

#[derive(Component, Clone, Copy, serde::Serialize)]
#[require(InSnapshot)]
pub(crate) struct Escort {
    /// See [`Level::escorts_of`].
    pub number: usize,
    /// The convoy that he goes beside, or goes back to.
    pub convoy: usize,
    /// The escort's place in his convoy's formation.
    pub(in crate::rules) rank: u32,
    pub job: Job,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub(crate) enum Job {
    /// With his cart, or on his way to it.
    Beside,
    Running(Cell),
    Posted(Cell),
}

impl Job {
    pub fn post(self) -> Option<Cell> {
        if let Self::Running(post) | Self::Posted(post) = self { Some(post) } else { None }
    }
}

#[derive(Component, Clone, serde::Serialize)]
#[require(InSnapshot)]
pub(crate) struct Captain;

/// The offset of a follower's place in formation: left and right in turn, in ranks going backwards.
pub(in crate::rules) fn place_in_ranks(index: u32, first: Vec2) -> Vec2 {
    let side = if index.is_multiple_of(2) { -1.0 } else { 1.0 };
    Vec2::new(first.x - 0.8 * (index / 2) as f32, first.y * side)
}

/// Where a follower waits for the start: beside its leader if there is room, and not on top of it.
pub(in crate::rules) fn place_beside(world: &mut World, kind: &Kind, leader: Cell, index: u32) -> Position {
    let mut map = world.resource_mut::<NavMap>();
    let tilemap = map.tilemap();
    let Some(grid) = map.grid_for_agents(tilemap, kind).map(|grid| grid.grid()) else { return Position::at(leader) };
    let around = leader.with_neighbours();
    let is_joined = |cell: &Cell| grid.walk_cost(cell.centre(), leader.centre()).is_some();
    let mut free = [4, 5, 6, 3, 2, 1, 7, 0].map(|way| around[way]).into_iter().filter(is_joined);
    Position::at(free.nth(index as usize).unwrap_or(leader))
}

/// An escort keeps the pace of the convoy that he started with.
pub(in crate::rules) fn agent(level: &Level, number: usize) -> Agent {
    Agent::with_speed(level.home_of(number).map_or(0.0, |convoy| convoy.speed * level.tuning.escort_pace) as f32)
}

/// Escorts go beside their cart in ranks or, among townsfolk, round it in a ring.
pub(in crate::rules) fn follow(level: &Level, cart: Entity, rank: u32) -> Follows {
    let in_ring = RING.get(rank as usize).copied().filter(|_| level.has_townsfolk());
    let place = in_ring.map_or_else(|| place_in_ranks(rank, Vec2::new(-0.1, 0.95)), Vec2::from);
    Follows { most_range: ESCORT_RANGE, ignores_about_turns: true, ..Follows::new(cart, place) }
}

/// Spawns a convoy's escorts, apart from any who are still out from its last trip in a sandbox.
pub(in crate::rules) fn spawn_escorts(world: &mut World, level: &Level, convoy: usize, cart: Entity) {
    let (plan, numbers) = (&level.convoys[convoy], level.escorts_of(convoy));
    let (kind, agent) = (level.kind(plan.kind.as_ref()).shrunk(), agent(level, numbers.start));
    let out: Vec<_> = world.query::<&Escort>().iter(world).map(|escort| escort.number).collect();
    for (rank, number) in (0..).zip(numbers).filter(|escort| !out.contains(&escort.1)) {
        let escort = (Escort { number, convoy, rank, job: Job::Beside }, kind.clone());
        if world.contains_resource::<Sketch>() {
            world.spawn(escort);
        } else if level.has_townsfolk() {
            // Solid guards who began in each other's places would jostle their cart while they sorted themselves out.
            let follows = follow(level, cart, rank);
            world.spawn((
                escort,
                agent,
                Position::at_point(plan.depot.centre() + follows.place),
                follows,
                Solid::default(),
            ));
        } else {
            let position = place_beside(world, &kind, plan.depot, rank);
            world.spawn((escort, agent, position, follow(level, cart, rank)));
        }
    }
}

pub(in crate::rules) fn spawn_captain(world: &mut World, level: &Level) {
    if let Some(post) = level.captain {
        world.spawn((Captain, Agent::with_speed(level.tuning.captain_speed as f32), Position::at(post)));
    }
}

/// The escorts and the captain: everyone who counts against a band.
#[derive(SystemParam)]
pub(in crate::rules) struct Guards<'w, 's> {
    guards: Query<'w, 's, (Option<&'static Escort>, Option<&'static Position>), Or<(With<Escort>, With<Captain>)>>,
}

impl Guards<'_, '_> {
    /// The total strength, in escorts, of the guards in reach of a point. `cart_at` says where a convoy is, and whether
    /// it is being chased.
    pub fn strength_near(&self, point: Vec2, board: &Board, cart_at: impl Fn(usize) -> Option<(Vec2, bool)>) -> u32 {
        let tuning = &board.level.tuning;
        let strength = |(escort, position): (Option<&Escort>, Option<&Position>)| {
            let riding =
                || cart_at(escort?.convoy).map(|(at, is_chased)| at.move_towards(point, SALLY * f32::from(is_chased)));
            let at = position.map(Position::on_line).or_else(riding)?;
            board.in_view(point, at, tuning.guard_reach).then(|| match escort.map(|escort| escort.job) {
                None => tuning.captain_strength,
                Some(Job::Posted(post)) => board.strength_at(post),
                Some(_) => 1,
            })
        };
        self.guards.iter().filter_map(strength).sum()
    }
}

#[derive(SystemParam)]
pub(in crate::rules) struct Lookout<'w, 's> {
    escorts: Query<'w, 's, (Entity, &'static Follows, Option<&'static Destination>), With<Escort>>,
    bands: Query<'w, 's, (&'static Band, &'static Position, &'static Journey)>,
}

impl Lookout<'_, '_> {
    fn is_calm(&self) -> bool {
        self.bands.iter().all(|band| band.0.mood.quarry().is_none())
    }

    /// The escorts whose orders should change, each with the cell of a band to head off, or `None` to fall back in.
    fn changes(&self) -> impl Iterator<Item = (Entity, Option<Cell>)> {
        let is_calm = self.is_calm();
        self.escorts.iter().filter(move |escort| !is_calm || escort.2.is_some()).filter_map(
            |(escort, follows, order)| {
                let threats = self.bands.iter().filter(|(band, _, journey)| {
                    band.mood.quarry() == Some(follows.leader)
                        && journey.route().is_some()
                        && journey.remaining_cost() <= ALARM_COST
                });
                let threat = threats.min_by_key(|threat| threat.0.index).map(|threat| threat.1.cell());
                (threat != order.map(|order| order.cell)).then_some((escort, threat))
            },
        )
    }
}

pub(in crate::rules) fn intercept(mut commands: Commands, lookout: Lookout) {
    for (escort, threat) in lookout.changes() {
        match threat {
            Some(cell) => {
                commands.entity(escort).insert(Destination { priority: Priority::High, ..Destination::new(cell) });
            }
            None => _ = commands.entity(escort).remove::<Destination>(),
        }
    }
}

pub(in crate::rules) fn alarm(run: Res<Run>, lookout: Lookout) -> u32 {
    match lookout.changes().next() {
        Some(_) => run.tick,
        None if lookout.is_calm() || lookout.escorts.is_empty() => u32::MAX,
        None => run.tick + 1,
    }
}

/// In a sketch, puts escorts who are near their carts aboard, so that they are no longer agents.
pub(in crate::rules) fn board_carts(
    mut commands: Commands,
    run: Res<Run>,
    escorts: Query<(Entity, &Follows, &Position), With<Escort>>,
    carts: Query<(&Position, &Kind), With<Cart>>,
) {
    for (escort, follows, position) in escorts.iter().filter(|_| run.tick.is_multiple_of(BOARDING)) {
        let is_near = |(cart, kind)| middle(cart, Some(kind)).distance(position.on_line()) <= BOARDING_REACH;
        if carts.get(follows.leader).is_ok_and(is_near) {
            commands.entity(escort).remove::<(Follows, Destination, Agent, Position)>();
        }
    }
}

pub(in crate::rules) fn boarding_alarm(
    run: Res<Run>,
    sketch: Option<Res<Sketch>>,
    walking: Query<&Escort, With<Position>>,
) -> u32 {
    let is_due = sketch.is_some() && walking.iter().any(|escort| escort.job == Job::Beside);
    if is_due { run.tick.next_multiple_of(BOARDING) } else { u32::MAX }
}
