//! Turns destinations, given and taken away, into requests.

use bevy::prelude::*;

use super::{Agent, Journey, Position, Reason, agent::Serial, queue::Queue};
use crate::nav::{Algorithm, Cell, Request};

/// How soon a request is served. One that has waited long enough goes before newer ones of any
/// priority, so none starves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Priority {
    /// Before the others.
    High,
    /// As if it had come 8 ticks later than a high one.
    #[default]
    Normal,
    /// As if it had come 60 ticks later than a high one.
    Low,
}

/// Where an agent should go. Insert or change it to give an order, and remove it to cancel.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Destination {
    /// The goal.
    pub cell: Cell,
    /// How soon the request is served.
    pub priority: Priority,
    /// See [`Request::partial`].
    pub partial: bool,
    /// See [`Request::bypass_cache`].
    pub bypass_cache: bool,
    /// See [`Request::limit`].
    pub limit: Option<u64>,
}

impl Destination {
    /// An order to go all the way to `cell`.
    pub fn new(cell: Cell) -> Self {
        Self { cell, priority: Priority::default(), partial: false, bypass_cache: false, limit: None }
    }

    pub(super) fn request(self, start: Cell, algorithm: Algorithm) -> Request {
        Request {
            start,
            goal: self.cell,
            algorithm,
            bypass_cache: self.bypass_cache,
            partial: self.partial,
            limit: self.limit,
        }
    }
}

pub(super) fn take_orders(
    mut queue: ResMut<Queue>,
    mut agents: Query<(Entity, &Serial, &Agent, Option<Ref<Destination>>, &mut Journey), With<Position>>,
) {
    for (entity, &serial, agent, destination, mut journey) in &mut agents {
        journey.held = agent.held;
        match destination {
            Some(destination) if destination.is_changed() || journey.order.is_none() => {
                // The same order again keeps a line in progress, to be compared with the answer.
                if journey.goal() != Some(destination.cell) || !journey.is_under_way() {
                    journey.drop_route();
                }
                journey.order = Some(*destination);
                (journey.failure, journey.rejoining, journey.in_formation) = (None, false, false);
                queue.ask(entity, serial, &mut journey, Reason::Ordered);
            }
            None if journey.order.is_some() && !journey.rejoining => queue.cancel(&mut journey),
            _ => {}
        }
    }
}
