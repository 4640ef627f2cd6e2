//! The title, the pause menu and the controls page.

use bevy::prelude::*;

use super::{
    focus::{FirstChoice, way_back},
    widgets::{Does, button, grid, heading, panel, text, veil},
};
use crate::{
    platform,
    view::{
        Action, Menu, Pointer, Screen,
        art::Art,
        palette::{CREAM, GOLD},
        play::{Campaigns, Progress, Standing},
        settings::Settings,
    },
};

pub(super) fn plugin(app: &mut App) {
    app.add_systems(OnEnter(Menu::Main), spawn_title)
        .add_systems(OnEnter(Menu::Pause), spawn_pause)
        .add_systems(OnEnter(Menu::Controls), spawn_controls)
        .add_systems(Update, show_volume);
}

/// Buttons in two columns, less those that this platform cannot serve.
fn choices(all: Vec<(&'static str, Action)>) -> impl Bundle {
    let is_served = |action| match action {
        Action::Quit => platform::CAN_QUIT,
        Action::PickFile | Action::ExportSaves => platform::TRANSFERS.is_some(),
        _ => true,
    };
    let buttons = move |grid: &mut ChildSpawner| {
        for (index, (words, action)) in all.into_iter().filter(|choice| is_served(choice.1)).enumerate() {
            let mut button = grid.spawn(button(words, action));
            if index == 0 {
                button.insert(FirstChoice);
            }
        }
    };
    (grid(2, Vec2::splat(8.0)), Children::spawn(SpawnWith(buttons)))
}

fn show_volume(settings: Res<Settings>, buttons: Query<(&Does, &Children)>, mut texts: Query<&mut Text>) {
    for (does, children) in &buttons {
        let Action::Volume { is_music } = does.0 else { continue };
        let (name, volume) = if is_music { ("Music", settings.music) } else { ("Sound", settings.volume) };
        let words = if volume == 0 { format!("{name} off") } else { format!("{name} {volume}%") };
        if let Ok(mut text) = texts.get_mut(children[0]) {
            text.set_if_neq(Text(words));
        }
    }
}

fn spawn_title(mut commands: Commands, art: Res<Art>, progress: Res<Progress>, campaigns: Res<Campaigns>) {
    let play = match campaigns.next_to_play(campaigns.shown, &progress) {
        Some(level) => (if level.index == 0 { "Play" } else { "Continue" }, Action::Play(level)),
        None => ("Play", Action::Show(Menu::Levels)),
    };
    let logo = (ImageNode::new(art.logo.clone()), Node { width: px(486), height: px(168), ..default() });
    let motto = text("Everyone takes the cheapest route.\nYou change what is cheapest.", CREAM);
    let choices = choices(vec![
        play,
        ("Levels", Action::Show(Menu::Levels)),
        ("Level editor", Action::Go(Screen::Editor, Menu::None)),
        ("Search lab", Action::Go(Screen::Lab, Menu::None)),
        ("Controls", Action::Show(Menu::Controls)),
        ("Full screen", Action::FullScreen),
        ("Sound", Action::Volume { is_music: false }),
        ("Music", Action::Volume { is_music: true }),
        ("Export saves", Action::ExportSaves),
        ("Open level or saves", Action::PickFile),
        ("Quit", Action::Quit),
    ]);
    commands.spawn((veil(Menu::Main, 0.35), children![logo, (panel(), children![motto, choices])]));
}

fn spawn_pause(mut commands: Commands, standing: Standing) {
    let mut all = vec![
        ("Resume", Action::Show(Menu::None)),
        ("Levels", Action::Show(Menu::Levels)),
        ("Retry", Action::Retry),
        ("Start afresh", Action::Clear),
        ("Share this level", Action::Share { with_plan: false }),
        ("Share with my plan", Action::Share { with_plan: true }),
        ("Edit this level", Action::Go(Screen::Editor, Menu::None)),
        ("Controls", Action::Show(Menu::Controls)),
        ("Sound", Action::Volume { is_music: false }),
        ("Music", Action::Volume { is_music: true }),
        ("Full screen", Action::FullScreen),
        ("Title", Action::Go(Screen::Title, Menu::Main)),
    ];
    all.extend(standing.next().map(|next| ("Skip this level", Action::Play(next))));
    let solved = standing.place().filter(|_| standing.record(false).is_some());
    all.extend(solved.map(|level| ("My best plan", Action::Reopen { level, challenge: false })));
    let choices = choices(all);
    commands.spawn((veil(Menu::Pause, 0.7), children![(panel(), children![heading("Paused"), choices])]));
}

const BY_MOUSE: &[(&str, &str)] = &[
    ("Click or drag", "Place the piece in hand"),
    ("Click", "Take a piece back, work a gate, hold a cart or let it go"),
    ("Drag a guard", "Post him on a tile, or hand him to a cart"),
    ("Right-click", "Send the captain"),
    ("1 to 5", "Barricade, road, sign, stone, order; 3 again turns the sign"),
    ("Timeline", "Drag to any moment; comma and full stop step"),
    ("Its lower row", "Drag a command to move it; right-click deletes it"),
    ("Space", "Start and pause; you can act while paused"),
    ("F, Z, H", "Fast-forward, undo, a hint"),
    ("R, C", "Back to the start with your plan, or with none"),
    ("WASD, arrows", "Pan; so does dragging with the middle button"),
    ("Wheel, +, -", "Zoom; Home fits the map to the window"),
    ("Tab, F1 to F11, J", "List the debug overlays, switch them, change the search"),
    ("E, Esc", "Edit this level; the menu"),
    ("Ctrl+V", "Open a copied level or link; or drop a file here"),
];

const BY_TOUCH: &[(&str, &str)] = &[
    ("Tap a tile", "See what the piece in hand would do there"),
    ("Tap it again", "Place the piece, or take it back"),
    ("Drag from that tile", "Move the preview"),
    ("Tap a cart or a card", "See what a second tap would do"),
    ("Tap a gate", "Open or shut it"),
    ("Drag a guard", "Post him on a tile, or hand him to a cart"),
    ("Tap a guard twice", "Call him back"),
    ("Captain here", "Send the captain to the tile that you tapped"),
    ("Sign, again", "Turn the sign"),
    ("Drag on the timeline", "Go to any moment, or move a command"),
    ("Drag, pinch", "Pan and zoom"),
];

fn spawn_controls(mut commands: Commands, screen: Res<State<Screen>>, pointer: Res<Pointer>) {
    let rows = if pointer.by_touch { BY_TOUCH } else { BY_MOUSE };
    let table = Children::spawn(SpawnIter(rows.iter().flat_map(|&(key, use_)| [text(key, GOLD), text(use_, CREAM)])));
    let back = way_back(Menu::Controls, **screen).unwrap_or(Action::Show(Menu::None));
    commands.spawn((
        veil(Menu::Controls, 0.7),
        children![(
            panel(),
            children![heading("Controls"), (grid(2, Vec2::new(24.0, 2.0)), table), button("Back", back)]
        )],
    ));
}
