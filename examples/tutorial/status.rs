use bevy::prelude::*;
use escort::prelude::*;
use serde::{Deserialize, Serialize};

use crate::cart::Cart;

#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Tribute;

pub fn plugin(app: &mut App) {
    app.add_systems(Update, (describe, show_tribute)).add_observer(unload);
}

fn describe(cart: Single<(&Agent, &Journey, &Position), With<Cart>>, mut window: Single<&mut Window>) {
    let (agent, journey, position) = *cart;
    window.title = match journey.state() {
        AgentState::Idle => "Click to send the cart. Right-click to build a wall.".to_owned(),
        AgentState::Moving => format!("{:.1} s to go", journey.remaining_cost() / f64::from(agent.speed)),
        AgentState::Arrived => format!("Unloaded at {}", position.cell()),
        AgentState::AsNearAsPossible => "The cart can get no nearer".to_owned(),
        AgentState::NoRoute(reason) => format!("Stuck: {reason}"),
        other => format!("{other:?}"),
    };
}

fn unload(arrived: On<Arrived>, mut commands: Commands, carts: Query<&Transform, With<Cart>>) {
    if let Ok(cart) = carts.get(arrived.entity) {
        commands.spawn((Tribute, InSnapshot::default(), Transform::from_translation(cart.translation.with_z(1.0))));
    }
}

fn show_tribute(mut commands: Commands, piles: Query<Entity, (With<Tribute>, Without<Sprite>)>) {
    for pile in &piles {
        commands.entity(pile).insert(Sprite::from_color(Color::srgb(1.0, 0.85, 0.2), Vec2::splat(18.0)));
    }
}
