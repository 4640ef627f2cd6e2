//! What the page can call.

use wasm_bindgen::prelude::*;

use crate::{
    level::{Document, Source},
    rules::{Replay, Simulation, state_hash},
    view::Screen,
};

/// Starts the game in the page's canvas, and returns while it runs.
#[wasm_bindgen]
pub fn run() -> Result<(), JsError> {
    super::assemble(Screen::Title).map_err(|cause| JsError::new(&cause))?.run();
    Ok(())
}

/// The hash that `escort sim` prints for this replay of a built-in level.
#[wasm_bindgen]
pub fn simulate(level: &str, replay: String, ticks: u32) -> Result<String, JsError> {
    let replay = Replay::parse(&Document { name: "replay".to_owned(), text: replay })?;
    let mut simulation = Simulation::new(Source::new(level).read_playable()?, replay.commands);
    simulation.play_until(ticks);
    Ok(state_hash(simulation.world()))
}
