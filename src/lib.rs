//! Exact pathfinding on a grid that changes, a Bevy plugin on top of it, and a game on top of that.
//!
//! | Cargo features | What you get |
//! |---|---|
//! | none | [`nav`]: the grid, searches, cache and smoothing. |
//! | `level` | `level`: reading map files. |
//! | `plugin` | `plugin`: queued, self-repairing movement on a `bevy_ecs_tilemap` map. |
//! | `debug_draw` | `plugin`, and gizmos for its grids and routes. |
//! | `cli`, `rules`, `desktop`, `game` (the default) | The `escort` binary, with ever more of the game. The library gains nothing. |
//! | `web`, `window` | The game in a browser, and what it shares with the desktop. The library gains nothing. |
//!
//! As a dependency, turn the default features off.
#![cfg_attr(
    not(feature = "game"),
    allow(dead_code, unused_imports, reason = "the full build uses, and checks, all of it")
)]

// From the bottom layer up. Each imports only from those above it in this list.
#[cfg(any(test, feature = "level"))]
mod dice;
#[cfg(any(feature = "level", feature = "plugin"))]
mod digest;

pub mod nav;

#[cfg(any(feature = "cli", feature = "window"))]
mod lab;
#[cfg(feature = "level")]
pub mod level;

#[cfg(feature = "plugin")]
pub mod plugin;

pub mod prelude;

#[cfg(all(doctest, feature = "debug_draw"))]
#[doc = include_str!("../docs/library.md")]
mod library_page {}

#[cfg(feature = "rules")]
mod rules;

#[cfg(feature = "rules")]
mod session;

#[cfg(feature = "window")]
mod platform;

#[cfg(feature = "window")]
mod view;

#[cfg(feature = "window")]
mod debug;
#[cfg(feature = "window")]
mod editor;

#[cfg(feature = "window")]
mod app;

/// The binary's entry point. It is no part of the library's interface.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
