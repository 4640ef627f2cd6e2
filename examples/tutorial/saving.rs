use std::fs;

use bevy::{input::common_conditions::input_just_pressed, prelude::*};
use escort::prelude::*;

use crate::{
    cart::Cart,
    map::{Map, paint},
    status::Tribute,
};

const FILE: &str = "tutorial-save.json";

pub fn plugin(app: &mut App) {
    app.save_component::<Cart>("cart")
        .save_component::<Tribute>("tribute")
        .add_systems(Update, save.pipe(report).run_if(input_just_pressed(KeyCode::KeyS)))
        .add_systems(Update, load.pipe(report).run_if(input_just_pressed(KeyCode::KeyL)));
}

fn save(world: &mut World) -> Result {
    let snapshot = Snapshot::take(world);
    Ok(fs::write(FILE, serde_json::to_string(&(&world.resource::<Map>().0, snapshot))?)?)
}

fn load(world: &mut World) -> Result {
    let (rows, snapshot): (_, Snapshot) = serde_json::from_str(&fs::read_to_string(FILE)?)?;
    world.insert_resource(Map(rows));
    world.run_system_cached(paint)?;
    snapshot.load(world, default())?;
    Ok(())
}

fn report(In(result): In<Result>) {
    if let Err(error) = result {
        warn!("{FILE}: {error}");
    }
}
