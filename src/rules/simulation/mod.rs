//! Playing a run with no window: ahead of time, from a checkpoint or from a replay.

pub(super) mod checkpoint;
pub(super) mod digest;
pub(super) mod forecast;
pub(super) mod headless;
pub(super) mod replay;
pub(super) mod skip;
