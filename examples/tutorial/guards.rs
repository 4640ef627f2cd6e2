use bevy::prelude::*;
use escort::prelude::*;

use crate::cart::{Cart, spawn_cart};

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn_guards.after(spawn_cart)).add_systems(Update, show_guards);
}

fn spawn_guards(mut commands: Commands, cart: Single<(Entity, &Position), With<Cart>>) {
    let wader = Kind::default().with('W', Ground::GRASS).with('~', Ground::GRASS);
    for (ahead, right) in [(0.7, -0.9), (0.7, 0.9), (-0.7, -0.9), (-0.7, 0.9)] {
        let follows = Follows::new(cart.0, Vec2::new(ahead, right));
        commands.spawn((Agent::with_speed(3.0), wader.clone(), follows, *cart.1));
    }
}

fn show_guards(mut commands: Commands, guards: Query<Entity, (With<Follows>, Without<Sprite>)>) {
    for guard in &guards {
        let sprite = Sprite::from_color(Color::srgb(0.95, 0.95, 1.0), Vec2::splat(20.0));
        commands.entity(guard).insert((sprite, Transform::from_xyz(0.0, 0.0, 3.0)));
    }
}
