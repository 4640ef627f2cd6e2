//! Escort.
pub mod nav;
