//! An agent's components, and carrying them to its planner and back.

pub(super) mod agent;
pub(super) mod budget;
pub(super) mod input;
pub(super) mod journey;
pub(super) mod plan;
