//! Cells, directions and rectangles.

pub(crate) mod area;
pub(super) mod cell;
pub(crate) mod direction;
