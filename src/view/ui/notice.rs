//! Messages over the top of the map: passing notices, and what is wrong with a saved level.

use bevy::prelude::*;

use super::widgets::{column, text};
use crate::{
    level::Report,
    platform,
    view::{
        Screen,
        canvas::OverMap,
        palette::{CORAL, CREAM, INK},
        play::Watcher,
    },
};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Posted>()
        .add_observer(post)
        .add_systems(PreStartup, spawn_board)
        .add_systems(Update, show)
        .add_systems(OnExit(Screen::Editor), |mut posted: ResMut<Posted>| posted.0 = None);
}

/// Trigger this to tell the player something.
#[derive(Event, Clone)]
pub(crate) struct Notice {
    pub words: String,
    colour: Color,
    seconds: f32,
}

impl Notice {
    pub fn plain(words: impl Into<String>) -> Self {
        let words = words.into();
        Self { seconds: 2.0 + words.len() as f32 / 15.0, words, colour: CREAM }
    }

    pub fn bad(words: impl Into<String>) -> Self {
        let notice = Self::plain(words);
        Self { colour: CORAL, seconds: notice.seconds + 5.0, ..notice }
    }

    /// A notice with the first few lines of a report, since a report may be of any length.
    pub fn of(report: &Report) -> Self {
        let lines: Vec<String> =
            report.to_string().lines().take(3).map(|line| line.chars().take(300).collect()).collect();
        Self::bad(lines.join("\n"))
    }

    pub fn briefly(self) -> Self {
        Self { seconds: 2.5, ..self }
    }
}

/// The latest notice, with the seconds that it has left.
#[derive(Resource, Default)]
struct Posted(Option<Notice>);

#[derive(Component)]
struct Board;

#[derive(Component)]
struct Words;

fn post(notice: On<Notice>, mut posted: ResMut<Posted>) {
    platform::announce(&notice.words);
    posted.0 = Some(notice.clone());
}

fn spawn_board(mut commands: Commands) {
    let place = Node { position_type: PositionType::Absolute, top: px(104), width: percent(100), ..column(0) };
    let node =
        Node { padding: UiRect::axes(px(12), px(6)), border: UiRect::all(px(2)), max_width: px(700), ..default() };
    let wrap = TextLayout::linebreak(LineBreak::WordOrCharacter);
    // The padding is on the board: on the text, rounding at a fractional scale would make the text wrap.
    let board = (Board, OverMap, node, BackgroundColor(INK), children![(Words, text("", CREAM), wrap)]);
    commands.spawn((place, GlobalZIndex(2), children![board]));
}

fn show(
    (mut posted, watcher, time): (ResMut<Posted>, Res<Watcher>, Res<Time<Real>>),
    board: Single<(&mut BorderColor, &mut Visibility), With<Board>>,
    words: Single<(&mut Text, &mut TextColor), With<Words>>,
) {
    posted.0.take_if(|notice| {
        notice.seconds -= time.delta_secs().min(0.25);
        notice.seconds < 0.0
    });
    let fault = watcher
        .fault
        .as_ref()
        .map(|report| Notice::bad(Notice::of(report).words + "\nThe last good version is still running."));
    let ((mut border, mut visibility), (mut text, mut colour)) = (board.into_inner(), words.into_inner());
    let notice = fault.as_ref().or(posted.0.as_ref());
    visibility.set_if_neq(if notice.is_some() { Visibility::Inherited } else { Visibility::Hidden });
    if let Some(notice) = notice {
        text.set_if_neq(Text::new(&notice.words));
        colour.set_if_neq(TextColor(notice.colour));
        border.set_if_neq(BorderColor::all(notice.colour));
    }
}
