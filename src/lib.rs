//! Escort.
#![cfg_attr(not(feature = "game"), allow(dead_code, reason = "the full build uses, and checks, all of it"))]
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "game")]
mod debug;
#[cfg(feature = "game")]
mod editor;
pub mod level;
pub mod nav;
#[cfg(feature = "plugin")]
pub mod plugin;
#[cfg(feature = "game")]
mod rules;
#[cfg(feature = "game")]
mod view;
