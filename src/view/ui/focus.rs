//! Choosing and pressing buttons, by mouse or by keyboard.

use bevy::prelude::*;

use super::widgets::Does;
use crate::{
    platform::TRANSFERS,
    view::{
        Action, FrameSystems, Menu, Pointer, Screen,
        palette::{BORDER, GOLD, PANEL},
    },
};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Focus>()
        .add_systems(Update, (point, steer, back_out, highlight, offer_picker).chain().in_set(FrameSystems::Act));
}

/// The button that has the focus when its menu opens. With none marked, the top left button has it.
#[derive(Component)]
pub(super) struct FirstChoice;

/// Marks a HUD button, which the keyboard focus skips. The flag lights the button while its tool or mode is in use.
#[derive(Component, Default)]
pub(super) struct Lit(pub bool);

#[derive(Resource, Default)]
pub(super) struct Focus(pub Option<Entity>);

fn point(
    mut commands: Commands,
    (mut focus, pointer): (ResMut<Focus>, Res<Pointer>),
    buttons: Query<(Entity, Ref<Interaction>, &Does, Has<Lit>)>,
) {
    for (entity, interaction, does, is_in_hud) in &buttons {
        if *interaction == Interaction::Pressed && interaction.is_changed() {
            commands.trigger(does.0);
        } else if *interaction == Interaction::Hovered && pointer.motion != Vec2::ZERO && !is_in_hud {
            focus.0 = Some(entity);
        }
    }
}

fn steer(
    mut commands: Commands,
    (mut focus, keys): (ResMut<Focus>, Res<ButtonInput<KeyCode>>),
    buttons: Query<(Entity, &UiGlobalTransform, Ref<Does>, Has<FirstChoice>), Without<Lit>>,
) {
    // A new button has no place until the end of its first frame.
    let placed = || buttons.iter().filter(|button| !button.2.is_added());
    let Some((_, from, does, _)) = focus.0.and_then(|entity| buttons.get(entity).ok()) else {
        let first =
            placed().min_by_key(|(_, at, _, is_first)| (!is_first, at.translation.y as i32, at.translation.x as i32));
        focus.0 = first.map(|button| button.0);
        return;
    };
    if keys.any_just_pressed([KeyCode::Enter, KeyCode::NumpadEnter, KeyCode::Space]) {
        commands.trigger(does.0);
    }
    for (pair, way) in [
        ([KeyCode::ArrowUp, KeyCode::KeyW], Vec2::NEG_Y),
        ([KeyCode::ArrowDown, KeyCode::KeyS], Vec2::Y),
        ([KeyCode::ArrowLeft, KeyCode::KeyA], Vec2::NEG_X),
        ([KeyCode::ArrowRight, KeyCode::KeyD], Vec2::X),
    ] {
        let ahead = placed()
            .map(|button| (button.0, button.1.translation - from.translation))
            .filter(|(_, gap)| gap.dot(way) > 4.0);
        let nearest = ahead.min_by_key(|(_, gap)| (gap.dot(way) + 3.0 * gap.perp_dot(way).abs()) as i32);
        if let Some((entity, _)) = nearest.filter(|_| keys.any_just_pressed(pair)) {
            focus.0 = Some(entity);
        }
    }
}

fn offer_picker(focus: Res<Focus>, buttons: Query<(Entity, &Does, &UiGlobalTransform, &ComputedNode)>) {
    if let Some(transfers) = TRANSFERS
        && let Some((entity, _, centre, node)) = buttons.iter().find(|button| button.1.0 == Action::PickFile)
    {
        let keys: &[&str] = if focus.0 == Some(entity) { &["Enter", "Space"] } else { &[] };
        (transfers.offer_picker)(Rect::from_center_size(centre.translation, node.size), keys);
    }
}

/// What leaving a menu does.
pub(super) fn way_back(menu: Menu, screen: Screen) -> Option<Action> {
    match (menu, screen) {
        (Menu::None | Menu::Main, _) => None,
        (_, Screen::Title) => Some(Action::Show(Menu::Main)),
        (Menu::Pause, _) => Some(Action::Show(Menu::None)),
        (Menu::Results, _) => Some(Action::Retry),
        (Menu::Ending | Menu::Making, _) => Some(Action::Show(Menu::Results)),
        (Menu::Levels | Menu::Controls, _) => Some(Action::Show(Menu::Pause)),
    }
}

fn back_out(
    mut commands: Commands,
    keys: Res<ButtonInput<KeyCode>>,
    menu: Res<State<Menu>>,
    screen: Res<State<Screen>>,
) {
    if let Some(action) = way_back(**menu, **screen).filter(|_| keys.just_pressed(KeyCode::Escape)) {
        commands.trigger(action);
    }
}

fn highlight(
    focus: Res<Focus>,
    mut buttons: Query<(Entity, &Interaction, Option<&Lit>, &mut BackgroundColor, &mut BorderColor), With<Does>>,
) {
    for (entity, interaction, lit, mut fill, mut border) in &mut buttons {
        let is_chosen = focus.0 == Some(entity) || lit.is_some_and(|lit| lit.0);
        fill.set_if_neq(BackgroundColor(if is_chosen || *interaction != Interaction::None { BORDER } else { PANEL }));
        border.set_if_neq(BorderColor::all(if is_chosen { GOLD } else { BORDER }));
    }
}
