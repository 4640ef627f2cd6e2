//! The level select.

use bevy::prelude::*;

use super::{
    focus::{FirstChoice, way_back},
    widgets::{Does, button, button_node, column, grid, panel, row, star, text, veil},
};
use crate::view::{
    Action, Menu, Screen,
    art::Art,
    palette::{CORAL, CREAM, GOLD, MUTED},
    play::{Campaigns, LevelId, Progress},
    scene::thumbnail,
};

const MOST_CARDS: usize = 8;
const MOST_TABS: usize = 3;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(OnEnter(Menu::Levels), |mut commands: Commands| commands.run_system_cached_with(spawn, None))
        .add_observer(turn_to_page);
}

#[derive(Component)]
struct Shown;

fn turn_to_page(action: On<Action>, mut commands: Commands, mut campaigns: ResMut<Campaigns>) {
    if let Action::Page { campaign, page } = *action {
        campaigns.shown = campaign;
        commands.run_system_cached_with(spawn, Some(page));
    }
}

/// A page for each chapter, or several for a long one, with its title.
fn pages(campaigns: &Campaigns) -> Vec<(String, Vec<LevelId>)> {
    let (mut levels, mut pages) = (campaigns.levels(campaigns.shown), Vec::new());
    for chapter in &campaigns.all[campaigns.shown].chapters {
        for (part, cards) in (1..).zip(chapter.levels.chunks(MOST_CARDS)) {
            let number = if chapter.levels.len() > MOST_CARDS { format!(" {part}") } else { String::new() };
            pages.push((format!("{:.17}{number}", chapter.title), levels.by_ref().take(cards.len()).collect()));
        }
    }
    pages
}

/// Spawns the level select on the chosen page or, with none, on the page of the next level to play.
fn spawn(
    In(chosen): In<Option<usize>>,
    mut commands: Commands,
    (art, progress, campaigns, screen): (Res<Art>, Res<Progress>, Res<Campaigns>, Res<State<Screen>>),
    (mut images, old): (ResMut<Assets<Image>>, Query<Entity, With<Shown>>),
) {
    old.iter().for_each(|page| commands.entity(page).despawn());
    let (pages, next) = (pages(&campaigns), campaigns.next_to_play(campaigns.shown, &progress));
    let shown = chosen
        .or_else(|| pages.iter().position(|page| next.is_some_and(|next| page.1.contains(&next))))
        .unwrap_or_default();
    let stars = |level: LevelId| progress.stars(&campaigns.key(level));

    let tabs = commands.spawn(row(8)).id();
    let first_tab = shown.saturating_sub(1).min(pages.len().saturating_sub(MOST_TABS));
    for (page, (title, levels)) in pages.iter().enumerate().skip(first_tab).take(MOST_TABS) {
        let earned: u8 = levels.iter().copied().map(stars).sum();
        let face = text(format!("{title}  {earned}/{}", 3 * levels.len()), if page == shown { GOLD } else { MUTED });
        let tab =
            (ChildOf(tabs), Does(Action::Page { campaign: campaigns.shown, page }), button_node(), children![face]);
        commands.spawn(tab).insert_if(FirstChoice, || chosen == Some(page));
    }

    let columns = grid(pages[shown].1.len().div_ceil(2).max(3), Vec2::splat(8.0));
    let cards = commands.spawn(Node { width: px(880), justify_content: JustifyContent::Center, ..columns }).id();
    for &id in &pages[shown].1 {
        let (source, earned) = (campaigns.source(id), |count| star(&art, stars(id) >= count, 1.0));
        let level = source.read_playable().ok();
        let picture = level.as_ref().zip(images.get(&art.tiles)).map(|(level, sheet)| thumbnail(level, sheet));
        // A level that cannot be read keeps its card, and choosing the card says why.
        let (name, colour) = level.map_or_else(|| ("Cannot be read".to_owned(), CORAL), |level| (level.name, CREAM));
        let picture = picture.map_or_else(ImageNode::default, |picture| ImageNode::new(images.add(picture)));
        let card = (
            ChildOf(cards),
            Does(Action::Play(id)),
            Node { height: px(160), border: button_node().border, padding: UiRect::all(px(4)), ..column(2) },
            children![
                (picture.with_mode(NodeImageMode::Stretch), Node { width: px(200), height: px(95), ..default() }),
                (text(format!("{}. {name:.18}", id.index + 1), colour), TextLayout::no_wrap()),
                (row(2), children![earned(1), earned(2), earned(3)]),
            ],
        );
        commands.spawn(card).insert_if(FirstChoice, || chosen.is_none() && next == Some(id));
    }

    let mut others =
        commands.spawn(Node { flex_wrap: FlexWrap::Wrap, justify_content: JustifyContent::Center, ..row(8) });
    for (campaign, other) in campaigns.all.iter().enumerate().filter(|other| other.0 != campaigns.shown) {
        others.with_child(button(format!("{:.14}", other.name), Action::Page { campaign, page: 0 }));
    }
    let back = way_back(Menu::Levels, **screen).unwrap_or(Action::Show(Menu::None));
    others.with_child(button("Sandbox", Action::Open("sandbox"))).with_child(button("Crowd", Action::Open("crowd")));
    let others = others.with_child(button("Back", back)).id();
    let panel = commands.spawn(panel()).add_children(&[tabs, cards, others]).id();
    commands.spawn((Shown, veil(Menu::Levels, 0.7))).add_child(panel);
}
