//! Escorts, who leave their formation to head off a band, and the captain, who goes where told.

use bevy::prelude::*;

use super::{Band, Transient};
use crate::{
    level::{Convoy, Level, Tuning},
    nav::{Cell, Kind},
    plugin::{Agent, Destination, Follows, Journey, NavMap, Position, Priority},
};

/// Escorts stay with their cart until a band has no more than this far left to come.
const ALARM_COST: f64 = 5.0;

#[derive(Component)]
#[require(Transient)]
pub(crate) struct Escort;

#[derive(Component)]
#[require(Transient)]
pub(crate) struct Captain;

/// Left and right in turn, in ranks going backwards.
pub(super) fn place_in_ranks(index: u32, first: Vec2) -> Vec2 {
    let side = if index.is_multiple_of(2) { -1.0 } else { 1.0 };
    Vec2::new(first.x - 0.8 * (index / 2) as f32, first.y * side)
}

/// Where a follower waits for the start: beside its leader if there is room, and not on top of it.
pub(super) fn place_beside(world: &mut World, kind: &Kind, leader: Cell, index: u32) -> Position {
    let mut map = world.resource_mut::<NavMap>();
    let tilemap = map.tilemap();
    let Some(grid) = map.get_mut(tilemap, kind).map(|grid| grid.grid()) else { return Position::at(leader) };
    let around = leader.with_neighbours();
    let is_joined = |cell: &Cell| grid.walk_cost(cell.centre(), leader.centre()).is_some();
    let mut free = [4, 5, 6, 3, 2, 1, 7, 0].map(|way| around[way]).into_iter().filter(is_joined);
    Position::at(free.nth(index as usize).unwrap_or(leader))
}

pub(super) fn spawn_escorts(world: &mut World, cart: Entity, convoy: &Convoy, kind: &Kind, tuning: &Tuning) {
    let agent = Agent::with_speed((convoy.speed * tuning.escort_pace) as f32);
    for index in 0..convoy.escorts {
        let follows = Follows::new(cart, place_in_ranks(index, Vec2::new(-0.1, 0.95)));
        let position = place_beside(world, kind, convoy.depot, index);
        world.spawn((Escort, agent, kind.clone(), position, follows));
    }
}

pub(super) fn spawn_captain(world: &mut World, level: &Level) {
    if let Some(post) = level.captain {
        world.spawn((Captain, Agent::with_speed(level.tuning.captain_speed as f32), Position::at(post)));
    }
}

pub(super) fn head_off(
    mut commands: Commands,
    escorts: Query<(Entity, &Follows, Option<&Destination>), With<Escort>>,
    bands: Query<(&Band, &Position, &Journey)>,
) {
    let is_calm = bands.iter().all(|band| band.0.mood.quarry().is_none());
    for (escort, follows, order) in escorts.iter().filter(|escort| !is_calm || escort.2.is_some()) {
        let threats = bands.iter().filter(|(band, _, journey)| {
            band.mood.quarry() == Some(follows.leader)
                && journey.route().is_some()
                && journey.remaining_cost() <= ALARM_COST
        });
        match threats.min_by_key(|threat| threat.0.index).map(|threat| threat.1.cell()) {
            threat if threat == order.map(|order| order.cell) => {}
            Some(cell) => {
                _ = commands.entity(escort).insert(Destination { priority: Priority::High, ..Destination::new(cell) });
            }
            None => _ = commands.entity(escort).remove::<Destination>(),
        }
    }
}
