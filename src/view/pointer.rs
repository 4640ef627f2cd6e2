//! What the mouse is over, and whether the map may have the mouse and the keys.

use bevy::prelude::*;
use bevy_egui::input::EguiWantsInput;

use super::{Lens, Menu, Stage};
use crate::{nav::Cell, rules::Run};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Pointer>().add_systems(Update, aim.in_set(Stage::Aim));
}

#[derive(Resource, Default)]
pub(crate) struct Pointer {
    /// Where it is in the window, unless it is over a bar, a panel or a menu.
    pub pixel: Option<Vec2>,
    /// The same in tiles, if that is on the map. A system that uses up a click clears it.
    pub point: Option<Vec2>,
    /// How far it has moved since the last frame, in pixels.
    pub motion: Vec2,
    /// False while a text field has the keys, or while Ctrl makes them mean something else.
    pub keys_are_free: bool,
    last: Option<Vec2>,
}

impl Pointer {
    pub fn cell(&self) -> Option<Cell> {
        self.point.map(Cell::containing)
    }
}

pub(super) fn aim(
    mut pointer: ResMut<Pointer>,
    (window, lens, run): (Single<&Window>, Res<Lens>, Res<Run>),
    (panels, menu, keys): (Res<EguiWantsInput>, Res<State<Menu>>, Res<ButtonInput<KeyCode>>),
) {
    let now = window.cursor_position();
    let is_free = *menu == Menu::None && !panels.wants_any_pointer_input();
    let pixel = now.filter(|&pixel| is_free && lens.area.contains(pixel));
    let modifiers = [KeyCode::ControlLeft, KeyCode::ControlRight, KeyCode::SuperLeft, KeyCode::SuperRight];
    *pointer = Pointer {
        pixel,
        point: pixel
            .map(|pixel| lens.to_map(pixel))
            .filter(|&point| run.level.map.get(Cell::containing(point)).is_some()),
        motion: now.zip(pointer.last).map_or(Vec2::ZERO, |(now, last)| now - last),
        keys_are_free: !panels.wants_any_keyboard_input() && !keys.any_pressed(modifiers),
        last: now,
    };
}
