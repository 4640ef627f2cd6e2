//! The agents' components as slices, for the loops that every agent goes through on every tick.

use std::slice;

use bevy::{ecs::change_detection::ContiguousMut, prelude::*};

use super::parallel::ROWS;
use crate::plugin::{Agent, Journey, Membership, Position};

pub(in crate::plugin) type Agents<'w, 's> =
    Query<'w, 's, (&'static Membership, &'static Agent, &'static mut Position, &'static mut Journey)>;

/// Some agents that lie side by side in one table.
pub(in crate::plugin) struct Rows<'a> {
    pub memberships: &'a [Membership],
    pub agents: &'a [Agent],
    pub positions: &'a mut [Position],
    pub journeys: &'a mut [Journey],
}

impl<'a> Rows<'a> {
    /// Every agent, in chunks, with positions and journeys marked as changed.
    pub fn of(agents: &'a mut Agents) -> Vec<Self> {
        // If a game disables entities with a sparse component, tables cannot be borrowed whole, so go agent by agent.
        if agents.contiguous_iter().is_err() {
            let one = |(membership, agent, position, journey): (_, _, Mut<'a, Position>, Mut<'a, Journey>)| Self {
                memberships: slice::from_ref(membership),
                agents: slice::from_ref(agent),
                positions: slice::from_mut(position.into_inner()),
                journeys: slice::from_mut(journey.into_inner()),
            };
            return agents.iter_mut().map(one).collect();
        }
        let mut all = Vec::new();
        for (memberships, agents, positions, journeys) in agents.contiguous_iter_mut().into_iter().flatten() {
            let written = ContiguousMut::split(positions)
                .0
                .chunks_mut(ROWS)
                .zip(ContiguousMut::split(journeys).0.chunks_mut(ROWS));
            let read = memberships.chunks(ROWS).zip(agents.chunks(ROWS));
            all.extend(read.zip(written).map(|((memberships, agents), (positions, journeys))| Self {
                memberships,
                agents,
                positions,
                journeys,
            }));
        }
        all
    }
}
