use bevy::prelude::*;
use escort::prelude::*;

use crate::{cart::cursor, map::Map};

pub fn plugin(app: &mut App) {
    app.add_systems(Update, build);
}

fn build(
    buttons: Res<ButtonInput<MouseButton>>,
    (window, camera): (Single<&Window>, Single<(&Camera, &GlobalTransform)>),
    (mut map, frame): (ResMut<Map>, MapFrame),
) {
    let point = cursor(&window, *camera).filter(|_| buttons.just_pressed(MouseButton::Right));
    if let Some(cell) = point.and_then(|point| frame.cell_at(point)) {
        let symbol = &mut map.0[cell.y as usize][cell.x as usize];
        *symbol = if *symbol == '#' { '.' } else { '#' };
    }
}
