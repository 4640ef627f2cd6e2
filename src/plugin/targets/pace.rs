//! One pace for each group that marches.

use bevy::{platform::collections::HashMap, prelude::*};

use super::Target;
use crate::{
    nav::AgentState,
    plugin::{Agent, Journey, Membership},
};

/// However far ahead of its group a member is, it keeps this share of the slowest's speed, so as not to block a door.
const LEAST_PACE: f32 = 0.6;

/// Slows the members of each marching group, so that all would arrive with the last of them.
pub(in crate::plugin) fn set_paces(mut agents: Query<(&Target, &Agent, &Journey, &mut Membership)>) {
    let is_marching = |target: &Target, agent: &Agent, journey: &Journey| {
        use AgentState::{InPortal, Moving, Queuing, Waiting};
        target.marches && agent.speed > 0.0 && matches!(journey.state(), InPortal | Moving | Queuing | Waiting)
    };
    // For each group: its least speed, and the most seconds that a member still needs.
    let mut groups = HashMap::<_, (f32, f32)>::new();
    for (target, agent, journey, _) in agents.iter().filter(|own| is_marching(own.0, own.1, own.2)) {
        let is_waiting = journey.state() == AgentState::Waiting;
        let seconds = if is_waiting { f32::MAX } else { journey.remaining_cost() as f32 / agent.speed };
        let group = groups.entry(target.key()).or_insert((agent.speed, seconds));
        *group = (group.0.min(agent.speed), group.1.max(seconds));
    }
    for (target, _, journey, membership) in &mut agents {
        let group = target.marches.then(|| groups.get(&target.key())).flatten();
        let pace =
            group.map(|&(slowest, seconds)| (journey.remaining_cost() as f32 / seconds).max(LEAST_PACE * slowest));
        membership.map_unchanged(|own| &mut own.pace).set_if_neq(pace);
    }
}
