//! The level select.

use bevy::prelude::*;

use super::{
    focus::{FirstChoice, way_back},
    widgets::{Does, button, button_node, column, grid, heading, panel, row, star, text, veil},
};
use crate::{
    level::{Source, builtin},
    view::{Action, Menu, Screen, art::Art, palette::CREAM, play::Progress, scene::thumbnail},
};

pub(super) fn plugin(app: &mut App) {
    app.add_systems(OnEnter(Menu::Levels), spawn);
}

fn spawn(
    mut commands: Commands,
    (art, progress, screen): (Res<Art>, Res<Progress>, Res<State<Screen>>),
    mut images: ResMut<Assets<Image>>,
) {
    let grid = commands.spawn(grid(4, Vec2::splat(8.0))).id();
    let unbeaten = builtin::campaign().find(|name| progress.stars(name) == 0);
    for (number, name) in (1..).zip(builtin::campaign()) {
        let Some((level, sheet)) = Source::new(name).read().ok().zip(images.get(&art.tiles)) else { continue };
        let picture = thumbnail(&level, sheet);
        let earned = |count| star(&art, progress.stars(name) >= count, 1.0);
        let mut card = commands.spawn((
            ChildOf(grid),
            Does(Action::Open(name)),
            Node { height: px(160), border: button_node().border, padding: UiRect::all(px(4)), ..column(2) },
            children![
                (
                    ImageNode::new(images.add(picture)).with_mode(NodeImageMode::Stretch),
                    Node { width: px(200), height: px(95), ..default() }
                ),
                text(format!("{number}. {}", level.name), CREAM),
                (row(2), children![earned(1), earned(2), earned(3)]),
            ],
        ));
        card.insert_if(FirstChoice, || unbeaten == Some(name));
    }
    let back = way_back(Menu::Levels, **screen).unwrap_or(Action::Show(Menu::None));
    let others = children![
        button("Sandbox", Action::Open("sandbox")),
        button("Crowd", Action::Open("crowd")),
        button("Back", back)
    ];
    let panel = commands.spawn(panel()).with_child(heading("Levels")).add_child(grid).with_child((row(8), others)).id();
    commands.spawn(veil(Menu::Levels, 0.7)).add_child(panel);
}
