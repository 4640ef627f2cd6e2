use bevy::prelude::*;
use escort::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Cart;

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn_cart).add_systems(Update, (show_cart, send_cart));
}

pub fn spawn_cart(mut commands: Commands) {
    commands.spawn((Cart, Agent::with_speed(1.0), Position::at(Cell::new(2, 3))));
}

fn show_cart(mut commands: Commands, carts: Query<Entity, (With<Cart>, Without<Sprite>)>) {
    for cart in &carts {
        let sprite = Sprite::from_color(Color::srgb(0.55, 0.25, 0.1), Vec2::splat(36.0));
        commands.entity(cart).insert((sprite, Transform::from_xyz(0.0, 0.0, 2.0)));
    }
}

fn send_cart(
    mut commands: Commands,
    buttons: Res<ButtonInput<MouseButton>>,
    (window, camera): (Single<&Window>, Single<(&Camera, &GlobalTransform)>),
    cart: Single<Entity, With<Cart>>,
) {
    if let Some(point) = cursor(&window, *camera).filter(|_| buttons.just_pressed(MouseButton::Left)) {
        commands.entity(*cart).insert(Target::point(point).or_nearest());
    }
}

/// The point of the world that is under the mouse.
pub fn cursor(window: &Window, (camera, place): (&Camera, &GlobalTransform)) -> Option<Vec2> {
    camera.viewport_to_world_2d(place, window.cursor_position()?).ok()
}
