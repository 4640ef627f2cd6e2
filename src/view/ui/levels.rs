//! The level select.

use bevy::prelude::*;

use super::{
    focus::{FirstChoice, way_back},
    widgets::{Does, button, button_node, column, grid, panel, row, star, text, veil},
};
use crate::{
    level::{
        Source,
        builtin::{self, CHAPTERS},
    },
    view::{
        Action, Menu, Screen,
        art::Art,
        palette::{CREAM, GOLD, MUTED},
        play::Progress,
        scene::thumbnail,
    },
};

pub(super) fn plugin(app: &mut App) {
    app.add_systems(OnEnter(Menu::Levels), |mut commands: Commands| commands.run_system_cached_with(spawn, None))
        .add_observer(turn_to_chapter);
}

#[derive(Component)]
struct Page;

fn turn_to_chapter(action: On<Action>, mut commands: Commands, page: Single<Entity, With<Page>>) {
    if let Action::Chapter(chapter) = *action {
        commands.entity(*page).despawn();
        commands.run_system_cached_with(spawn, Some(chapter));
    }
}

/// With no chapter chosen, it shows the one that the player has got to.
fn spawn(
    In(chosen): In<Option<usize>>,
    mut commands: Commands,
    (art, progress, screen): (Res<Art>, Res<Progress>, Res<State<Screen>>),
    mut images: ResMut<Assets<Image>>,
) {
    let unbeaten = progress.next_level();
    let reached = CHAPTERS.iter().position(|chapter| chapter.names().any(|name| Some(name) == unbeaten));
    let shown = chosen.or(reached).unwrap_or_default();
    let tabs = commands.spawn(row(8)).id();
    for (index, chapter) in CHAPTERS.iter().enumerate() {
        let stars: u32 = chapter.names().map(|name| u32::from(progress.stars(name))).sum();
        let words = format!("{}  {stars}/{}", chapter.title, 3 * chapter.names().count());
        let face = text(words, if index == shown { GOLD } else { MUTED });
        let mut tab = commands.spawn((ChildOf(tabs), Does(Action::Chapter(index)), button_node(), children![face]));
        tab.insert_if(FirstChoice, || chosen == Some(index));
    }
    let grid = commands
        .spawn(Node {
            width: px(880),
            justify_content: JustifyContent::Center,
            ..grid(CHAPTERS[shown].names().count().div_ceil(2), Vec2::splat(8.0))
        })
        .id();
    for (number, name) in
        (1..).zip(builtin::campaign()).filter(|level| CHAPTERS[shown].names().any(|name| name == level.1))
    {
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
        card.insert_if(FirstChoice, || chosen.is_none() && unbeaten == Some(name));
    }
    let back = way_back(Menu::Levels, **screen).unwrap_or(Action::Show(Menu::None));
    let others = children![
        button("Sandbox", Action::Open("sandbox")),
        button("Crowd", Action::Open("crowd")),
        button("Back", back)
    ];
    let panel = commands.spawn(panel()).add_child(tabs).add_child(grid).with_child((row(8), others)).id();
    commands.spawn((Page, veil(Menu::Levels, 0.7))).add_child(panel);
}
