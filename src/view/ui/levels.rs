//! The level select.

use bevy::prelude::*;

use super::{
    focus::{FirstChoice, way_back},
    widgets::{Does, button, button_node, column, grid, level_picture, panel, row, star, text, veil},
};
use crate::level::{Level, Map};
use crate::view::{
    Action, Menu, Screen,
    art::Art,
    palette::{CORAL, CREAM, GOLD, MUTED},
    play::{Campaigns, LevelId, Progress},
};

const MOST_CARDS: usize = 8;
/// A campaign with more pages than this has a button for the earlier ones, and one for the later.
const MOST_TABS: usize = 5;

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
            pages.push((format!("{:.40}{number}", chapter.title), levels.by_ref().take(cards.len()).collect()));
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

    let tabs = commands.spawn(row(4)).id();
    let first = shown.saturating_sub(MOST_TABS / 2).min(pages.len().saturating_sub(MOST_TABS));
    for (page, (title, levels)) in pages.iter().enumerate().take(first + MOST_TABS + 1).skip(first.saturating_sub(1)) {
        let earned: u8 = levels.iter().copied().map(stars).sum();
        let words = match page {
            _ if page < first => "←".to_owned(),
            _ if page == first + MOST_TABS => "→".to_owned(),
            _ => format!("{title}\n{earned} of {} stars", 3 * levels.len()),
        };
        let face = (text(words, if page == shown { GOLD } else { MUTED }), TextLayout::justify(Justify::Center));
        let node = Node { flex_shrink: 1.0, padding: UiRect::axes(px(6), px(1)), ..button_node() };
        let tab = (ChildOf(tabs), Does(Action::Page { campaign: campaigns.shown, page }), node, children![face]);
        commands.spawn(tab).insert_if(FirstChoice, || chosen == Some(page));
    }

    let columns = grid(pages[shown].1.len().div_ceil(2).max(3), Vec2::splat(8.0));
    let cards = commands.spawn(Node { width: px(880), justify_content: JustifyContent::Center, ..columns }).id();
    for &id in &pages[shown].1 {
        let (source, earned) = (campaigns.source(id), |count| star(&art, stars(id) >= count, 1.0));
        // A level that cannot be read keeps its card, and choosing the card says why.
        let unreadable = |_| (Level::new("Cannot be read", Map::filled(1, 1, '#')), CORAL);
        let (level, colour) = source.read_playable().map_or_else(unreadable, |level| (level, CREAM));
        let card = (
            ChildOf(cards),
            Does(Action::Play(id)),
            Node {
                width: px(214),
                border: button_node().border,
                padding: UiRect::all(px(4)),
                overflow: Overflow::clip(),
                ..column(2)
            },
            children![
                level_picture(&level, &art, &mut images, Vec2::new(200.0, 95.0)),
                (text(format!("{:.44}", level.name), colour), TextLayout::justify(Justify::Center)),
                (row(2), children![text(format!("{} ", id.index + 1), MUTED), earned(1), earned(2), earned(3)]),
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
