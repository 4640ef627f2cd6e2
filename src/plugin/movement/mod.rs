//! Moves agents along their lines, keeps them apart or in formation, and draws them.

pub(super) mod formation;
pub(super) mod idle_ticks;
pub(super) mod parallel;
pub(super) mod rows;
pub(super) mod separation;
pub(super) mod solid;
pub(super) mod transforms;
pub(super) mod walk;
