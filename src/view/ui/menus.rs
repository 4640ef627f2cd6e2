//! The title, the pause menu and the controls page.

use bevy::prelude::*;

use super::{
    focus::way_back,
    widgets::{button, heading, panel, text, veil},
};
use crate::{
    level::builtin,
    view::{
        Action, Menu, Screen,
        art::Art,
        palette::{CREAM, GOLD},
        play::Progress,
    },
};

pub(super) fn plugin(app: &mut App) {
    app.add_systems(OnEnter(Menu::Main), spawn_title)
        .add_systems(OnEnter(Menu::Pause), spawn_pause)
        .add_systems(OnEnter(Menu::Controls), spawn_controls);
}

fn spawn_title(mut commands: Commands, art: Res<Art>, progress: Res<Progress>) {
    let unbeaten = builtin::campaign().enumerate().find(|(_, name)| progress.stars(name) == 0);
    let play = match unbeaten {
        Some((0, name)) => button("Play", Action::Open(name)),
        Some((_, name)) => button("Continue", Action::Open(name)),
        None => button("Play", Action::Show(Menu::Levels)),
    };
    let logo = (ImageNode::new(art.logo.clone()), Node { width: px(486), height: px(168), ..default() });
    let choices = children![
        text("Everyone takes the cheapest route.\nYou change what is cheapest.", CREAM),
        play,
        button("Levels", Action::Show(Menu::Levels)),
        button("Level editor", Action::Go(Screen::Editor, Menu::None)),
        button("Search lab", Action::Go(Screen::Lab, Menu::None)),
        button("Controls", Action::Show(Menu::Controls)),
        button("Quit", Action::Quit),
    ];
    commands.spawn((veil(Menu::Main, 0.35), children![logo, (panel(), choices)]));
}

fn spawn_pause(mut commands: Commands) {
    let choices = children![
        heading("Paused"),
        button("Resume", Action::Show(Menu::None)),
        button("Retry", Action::Retry),
        button("Start afresh", Action::Clear),
        button("Edit this level", Action::Go(Screen::Editor, Menu::None)),
        button("Levels", Action::Show(Menu::Levels)),
        button("Controls", Action::Show(Menu::Controls)),
        button("Title", Action::Go(Screen::Title, Menu::Main)),
    ];
    commands.spawn((veil(Menu::Pause, 0.7), children![(panel(), choices)]));
}

const CONTROLS: [(&str, &str); 14] = [
    ("Click or drag", "Place the piece in hand"),
    ("Click", "Take a piece back, work a gate, hold a cart or let it go"),
    ("Right-click", "Send the captain"),
    ("1, 2, 3", "Barricade, road, one-way sign; 3 again turns the sign"),
    ("Space", "Start and pause; you can act while paused"),
    ("F", "Fast-forward"),
    ("Z", "Undo, while planning"),
    ("R, C", "Retry with your plan, or clear it"),
    ("WASD, arrows", "Pan; so does dragging with the middle button"),
    ("Wheel, +, -", "Zoom; Home fits the map to the window"),
    ("F1 to F11", "Debug overlays; Tab lists them"),
    ("J", "Switch the search algorithm"),
    ("E", "Edit this level"),
    ("Esc", "Menu"),
];

fn spawn_controls(mut commands: Commands, screen: Res<State<Screen>>) {
    let grid = Node {
        display: Display::Grid,
        grid_template_columns: vec![GridTrack::auto(); 2],
        column_gap: px(24),
        row_gap: px(2),
        ..default()
    };
    let table =
        Children::spawn(SpawnIter(CONTROLS.into_iter().flat_map(|(key, use_)| [text(key, GOLD), text(use_, CREAM)])));
    let back = way_back(Menu::Controls, **screen).unwrap_or(Action::Show(Menu::None));
    commands.spawn((
        veil(Menu::Controls, 0.7),
        children![(panel(), children![heading("Controls"), (grid, table), button("Back", back)])],
    ));
}
