//! The puzzles at the side of the title, and the wait while one is made.

use bevy::prelude::*;

use super::{
    focus::way_back,
    widgets::{Does, button, button_node, heading, icon, panel, stars, text, title_corner, veil},
};
use crate::{
    rules::Grade,
    view::{
        Action, Art, Menu, Picture, Screen,
        palette::{CREAM, GOLD, MUTED},
        play::{Progress, PuzzleId, Puzzles},
    },
};

pub(super) fn plugin(app: &mut App) {
    app.add_systems(OnEnter(Menu::Main), spawn_choices)
        .add_systems(OnEnter(Menu::Making), spawn_wait)
        .add_systems(Update, show_progress.run_if(in_state(Menu::Making)));
}

fn spawn_choices(mut commands: Commands, art: Res<Art>, progress: Res<Progress>) {
    let today = PuzzleId::today();
    let earned = today.key().map_or(0, |key| progress.stars(&key));
    let card = Node { width: px(160), flex_direction: FlexDirection::Column, ..button_node() };
    let card = (Does(Action::Puzzle(today)), card, children![text("Today's puzzle", GOLD), stars(&art, earned)]);
    let mut panel = commands.spawn(title_corner(px(8), auto()));
    panel.with_child(card).with_child(text("Or a new one:", MUTED));
    for grade in Grade::ALL {
        panel.with_child(button(format!("{grade:?}"), Action::Puzzle(PuzzleId::Random(grade))));
    }
}

#[derive(Component)]
struct Surveyor;

#[derive(Component)]
struct Tally;

fn spawn_wait(mut commands: Commands, art: Res<Art>, screen: Res<State<Screen>>) {
    let parts = children![
        heading("Making a puzzle"),
        (Surveyor, icon(&art, Picture::CAPTAIN, 32.0, 2.0)),
        (Tally, text("", CREAM)),
        button("Cancel", way_back(Menu::Making, **screen).unwrap_or(Action::Show(Menu::None))),
    ];
    commands.spawn((veil(Menu::Making, 0.7), children![(panel(), parts)]));
}

fn show_progress(
    (puzzles, time): (Res<Puzzles>, Res<Time<Real>>),
    mut tally: Single<&mut Text, With<Tally>>,
    mut surveyor: Single<&mut ImageNode, With<Surveyor>>,
) {
    tally.set_if_neq(Text(puzzles.stage.to_string()));
    surveyor.rect = Some(Picture::CAPTAIN.frame(4 + (time.elapsed_secs_wrapped() * 6.0) as usize % 4).rect());
}
