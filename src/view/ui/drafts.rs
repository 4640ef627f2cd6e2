//! The editor's newest drafts, at the side of the title.

use bevy::prelude::*;

use super::widgets::{Does, button_node, column, level_picture, text, title_corner};
use crate::{
    platform::Store,
    view::{
        Action, Art, Menu,
        palette::{CREAM, GOLD, MUTED},
    },
};

const MOST_SHOWN: usize = 3;
const WIDTH: f32 = 150.0;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(OnEnter(Menu::Main), spawn);
}

fn spawn(mut commands: Commands, art: Res<Art>, mut images: ResMut<Assets<Image>>) {
    let Ok(store) = Store::open() else { return };
    let readable = store.draft_records().filter_map(|draft| Some((draft.1.source().ok()?.read_draft().ok()?, draft)));
    let cards: Vec<_> = readable
        .take(MOST_SHOWN)
        .map(|(level, (number, record))| {
            let faces = children![
                level_picture(&level, &art, &mut images, Vec2::new(WIDTH, 70.0)),
                (text(format!("{:.16}", level.name), CREAM), TextLayout::no_wrap()),
                text(record.age(), MUTED),
            ];
            let node = Node {
                border: button_node().border,
                padding: UiRect::all(px(4)),
                overflow: Overflow::clip(),
                ..column(0)
            };
            commands.spawn((Does(Action::Draft(number)), Node { width: px(WIDTH + 12.0), ..node }, faces)).id()
        })
        .collect();
    let all = store.all_drafts().unwrap_or_default().len();
    if all > 0 {
        let heading = if all > cards.len() { format!("{all} drafts") } else { "Your drafts".to_owned() };
        commands.spawn(title_corner(auto(), px(8))).with_child(text(heading, GOLD)).add_children(&cards);
    }
}
