//! The close of a campaign: everyone marches past the King.

use bevy::prelude::*;

use super::{
    focus::FirstChoice,
    widgets::{button, heading, icon, panel, row, text, veil},
};
use crate::{
    level::Vehicle,
    view::{
        Action, Art, Menu, Picture, Screen,
        palette::{CREAM, GOLD, GREEN, MUTED},
        play::{Campaigns, Progress, PuzzleId, Records, Standing},
    },
};

/// The parade's width and the room for each marcher, in pixels, and its speed in pixels a second.
const WIDTH: f32 = 720.0;
const SPACING: f32 = 56.0;
const PACE: f32 = 45.0;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(OnEnter(Menu::Ending), spawn).add_systems(Update, march.run_if(in_state(Menu::Ending)));
}

#[derive(Component)]
struct Marcher {
    rank: usize,
    picture: Picture,
}

fn spawn(
    mut commands: Commands,
    (art, standing): (Res<Art>, Standing),
    (campaigns, progress, records): (Res<Campaigns>, Res<Progress>, Res<Records>),
) {
    let campaign = standing.place().map_or(0, |level| level.campaign);
    let keys: Vec<_> = campaigns.levels(campaign).map(|level| campaigns.key(level)).collect();
    let stars: usize = keys.iter().map(|key| usize::from(progress.stars(key))).sum();
    let challenges = keys.iter().filter(|key| records.get(key, true).is_some()).count();

    let laden = [Vehicle::Cart, Vehicle::Wagon, Vehicle::Mule].map(|vehicle| Picture::convoy(vehicle, 3));
    let guarded = laden.into_iter().flat_map(|cart| [cart, Picture::ESCORT]);
    let last = [Picture::LOOTER, Picture::ESCORT, Picture::ESCORT];
    let marchers = [Picture::CAPTAIN].into_iter().chain(guarded).chain((0..4).map(Picture::townsfolk)).chain(last);
    let street = Node { width: px(WIDTH), height: px(64), overflow: Overflow::clip(), ..default() };
    let parade = commands.spawn((street, BackgroundColor(GREEN.darker(0.2)))).id();
    for (rank, picture) in marchers.enumerate() {
        commands.spawn((ChildOf(parade), Marcher { rank, picture }, icon(&art, picture, 32.0, 2.0)));
    }
    let choices = children![
        (button("Today's puzzle", Action::Puzzle(PuzzleId::today())), FirstChoice),
        button("Levels", Action::Go(Screen::Title, Menu::Levels)),
        button("Title", Action::Go(Screen::Title, Menu::Main)),
    ];
    let top = children![
        heading("The realm is provided for"),
        icon(&art, Picture::portrait(3), 32.0, 4.0),
        text("\"Everyone took the cheapest route, and it led to us. Arise, Keeper of the Roads.\"", GOLD),
    ];
    let panel = commands
        .spawn((panel(), top))
        .add_child(parade)
        .with_child(text(format!("Stars: {stars} of {}. Challenges met: {challenges}.", 3 * keys.len()), CREAM))
        .with_child(text("There is a new puzzle every day.", MUTED))
        .with_child((row(8), choices))
        .id();
    commands.spawn(veil(Menu::Ending, 0.8)).add_child(panel);
}

fn march(time: Res<Time<Real>>, mut marchers: Query<(&Marcher, &mut Node, &mut ImageNode)>) {
    let (walked, length) = (time.elapsed_secs_wrapped() * PACE, marchers.iter().len() as f32 * SPACING);
    for (marcher, mut node, mut image) in &mut marchers {
        node.position_type = PositionType::Absolute;
        node.left = px(((walked - marcher.rank as f32 * SPACING).rem_euclid(length) - SPACING).round());
        image.rect = Some(marcher.picture.frame(4 + (walked / 8.0) as usize % 4).rect());
    }
}
