//! Whole runs, played with no window.

mod campaign;
mod challenges;
mod devices;
mod exams;
mod forecast;
mod play;
mod posts;
mod puzzles;
mod solver;
mod townsfolk;

use bevy::ecs::schedule::{LogLevel, ScheduleBuildSettings};

use super::*;
use crate::level::{Document, Form, Level};

fn document(text: &str) -> Document {
    Document { name: "test".to_owned(), text: text.to_owned() }
}

/// Rows are split by `/`.
fn level(picture: &str, fields: &str) -> Level {
    let rows = picture.split('/').collect::<Vec<_>>();
    document(&format!("(version: 1, name: \"\", map: {rows:?}, {fields})")).level(Form::Ron).unwrap()
}

fn played(level: Level, script: Vec<Stamped>) -> Simulation {
    let mut simulation = Simulation::new(level, script);
    simulation.play_until(20_000);
    simulation
}

#[test]
fn no_two_systems_of_a_tick_are_ambiguous() {
    let mut app = App::new();
    app.add_plugins(plugin);
    let strict = ScheduleBuildSettings { ambiguity_detection: LogLevel::Error, ..default() };
    let mut schedules = app.world_mut().remove_resource::<Schedules>().unwrap();
    let ours =
        schedules.iter_mut().filter(|(label, _)| ["FixedUpdate", "Planning"].contains(&format!("{label:?}").as_str()));
    let built =
        ours.map(|(_, schedule)| schedule.set_build_settings(strict.clone()).initialize(app.world_mut()).is_ok());
    assert_eq!(built.collect::<Vec<_>>(), [true, true]);
}
