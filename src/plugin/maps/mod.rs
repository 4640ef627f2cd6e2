//! Reads tilemaps, and keeps a grid in step with each for every kind that walks there.

pub(super) mod frame;
pub(super) mod grid;
pub(super) mod grid_sync;
pub(super) mod locator;
pub(super) mod map;
pub(super) mod new_grids;
pub(super) mod penalty;
pub(super) mod tilemap;
pub(super) mod tiles;
