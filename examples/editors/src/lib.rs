//! What the two examples share: a window, and a walker that goes where you click.

use bevy::prelude::*;
use escort::prelude::*;

/// An app that looks at the map from `centre`.
pub fn app(centre: Vec2) -> App {
    let mut app = App::new();
    app.add_plugins(DefaultPlugins.set(ImagePlugin::default_nearest()))
        .add_plugins((NavPlugin::default(), NavDebugPlugin::default()))
        .add_systems(Update, click);
    let world = app.world_mut();
    world.spawn((Camera2d, Transform::from_translation(centre.extend(0.0)).with_scale(Vec3::new(0.25, 0.25, 1.0))));
    let body = Sprite::from_color(Color::WHITE, Vec2::splat(8.0));
    world.spawn((Agent::with_speed(4.0), Position::at(Cell::new(1, 1)), body, Transform::from_xyz(0.0, 0.0, 50.0)));
    app
}

fn click(
    mut commands: Commands,
    (buttons, window): (Res<ButtonInput<MouseButton>>, Single<&Window>),
    camera: Single<(&Camera, &GlobalTransform)>,
    walker: Single<Entity, With<Agent>>,
) {
    let cursor = window.cursor_position().filter(|_| buttons.just_pressed(MouseButton::Left));
    if let Some(point) = cursor.and_then(|pixel| camera.0.viewport_to_world_2d(camera.1, pixel).ok()) {
        commands.entity(*walker).insert(Target::point(point));
    }
}
