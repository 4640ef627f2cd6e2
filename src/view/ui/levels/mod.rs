//! The level select: a map of the road to the King.

mod details;
mod road;

use bevy::prelude::*;

use super::{
    focus::{FirstChoice, way_back},
    widgets::{Does, button, column, icon, row, text, veil},
};
use crate::{
    level::Vehicle,
    nav::Cell,
    view::{
        Action, Menu, Picture, Screen,
        art::{Art, TILE},
        palette::{BORDER, CREAM, GOLD, SHADE},
        play::{Campaigns, LevelId, Progress, Records},
        scene::map_picture,
    },
};
use details::Picked;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(OnEnter(Menu::Levels), |mut commands: Commands| commands.run_system_cached_with(spawn, None))
        .add_observer(turn_to_page)
        .add_plugins(details::plugin);
}

#[derive(Component)]
struct Shown;

fn turn_to_page(action: On<Action>, mut commands: Commands, mut campaigns: ResMut<Campaigns>) {
    if let Action::Page { campaign, page } = *action {
        campaigns.shown = campaign;
        commands.run_system_cached_with(spawn, Some(page));
    }
}

/// A box with no size that centres its children on a point of the map, this many tiles from a cell's centre.
fn pinned(cell: Cell, offset: Vec2) -> Node {
    let at = (cell.centre() + 0.5 + offset) * TILE;
    let place = Node { position_type: PositionType::Absolute, left: px(at.x), top: px(at.y), ..row(0) };
    Node { width: px(0), height: px(0), justify_content: JustifyContent::Center, ..place }
}

/// A level's button: its number over a pip for each star. An exam's is wider, and has a flag.
fn spawn_stop(place: &mut ChildSpawnerCommands, level: LevelId, stars: u8, is_exam: bool, is_first: bool) {
    let pip = |count| {
        (Node { width: px(8), height: px(6), ..default() }, BackgroundColor(if stars >= count { GOLD } else { BORDER }))
    };
    let node = Node {
        width: px(if is_exam { 50 } else { 40 }),
        flex_shrink: 0.0,
        border: UiRect::all(px(2)),
        border_radius: BorderRadius::all(px(if is_exam { 0 } else { 9 })),
        padding: UiRect::bottom(px(3)),
        justify_content: JustifyContent::Center,
        ..column(-2)
    };
    let face = children![text((level.index + 1).to_string(), CREAM), (row(2), children![pip(1), pip(2), pip(3)])];
    place.spawn((Does(Action::Pick(level)), node, face)).insert_if(FirstChoice, || is_first);
}

/// Spawns the level select on the chosen page or, with none, on the page of the next level to play.
fn spawn(
    In(chosen): In<Option<usize>>,
    mut commands: Commands,
    (art, screen, mut images): (Res<Art>, Res<State<Screen>>, ResMut<Assets<Image>>),
    (progress, records, campaigns): (Res<Progress>, Res<Records>, Res<Campaigns>),
    old: Query<Entity, With<Shown>>,
) {
    old.iter().for_each(|page| commands.entity(page).despawn());
    let (pages, next) = (road::pages(&campaigns), campaigns.next_to_play(campaigns.shown, &progress));
    let has_next = |rows: &Vec<road::Row>| rows.iter().flat_map(|row| &row.stops).any(|stop| Some(stop.0) == next);
    let page = chosen.or_else(|| pages.iter().position(has_next)).unwrap_or_default();
    let (rows, stars) = (&pages[page], |level: LevelId| progress.stars(&campaigns.key(level)));
    let first = next.filter(|_| has_next(rows)).unwrap_or(rows[0].stops[0].0);
    commands.insert_resource(Picked(first));

    let land = road::land(rows, |level| next.is_none_or(|next| level.index <= next.index));
    let picture = images.get(&art.tiles).map(|sheet| map_picture(&land, sheet, TILE as u32));
    let picture = picture.map_or_else(ImageNode::default, |picture| ImageNode::new(images.add(picture)));
    let size = UVec2::new(land.map.width(), land.map.height()).as_vec2() * TILE;
    let mut map =
        commands.spawn((picture, Node { width: px(size.x), height: px(size.y), flex_shrink: 0.0, ..default() }));
    map.with_children(|map| {
        if let Some(last) = rows.last().filter(|_| page + 1 == pages.len()) {
            let offset = Vec2::new(if last.runs_east { -0.6 } else { 0.6 }, -1.2);
            map.spawn((pinned(last.end(), offset), children![icon(&art, Picture::KING, 32.0, 2.0)]));
        }
        for row in rows {
            let earned: usize = row.stops.iter().map(|stop| usize::from(stars(stop.0))).sum();
            let words =
                (text(format!(" {}  {earned}/{} ", row.title, 3 * row.stops.len()), GOLD), TextLayout::no_wrap());
            let (left, right) = if row.runs_east { (px(3.0 * TILE), Val::Auto) } else { (Val::Auto, px(3.0 * TILE)) };
            let top = px((row.y as f32 - 2.4) * TILE);
            let node = Node { position_type: PositionType::Absolute, left, right, top, ..default() };
            map.spawn((node, BackgroundColor(SHADE), children![words]));
            for &(level, at) in &row.stops {
                let is_exam = campaigns.source(level).read_playable().is_ok_and(|level| !level.parts.is_empty());
                map.spawn(pinned(at, Vec2::ZERO))
                    .with_children(|place| spawn_stop(place, level, stars(level), is_exam, level == first));
                let behind = Vec2::new(if row.runs_east { -2.4 } else { 2.4 }, 0.0);
                let cart = Picture::convoy(Vehicle::Cart, 3);
                let marks = [
                    is_exam.then_some((Vec2::new(-1.2, -1.4), Picture::FLAG, 1.0)),
                    records.get(&campaigns.key(level), true).map(|_| (Vec2::new(1.3, -0.8), Picture::ROSETTE, 1.5)),
                    (next == Some(level)).then_some((behind, cart, 2.0)),
                ];
                for (offset, picture, zoom) in marks.into_iter().flatten() {
                    map.spawn((pinned(at, offset), children![icon(&art, picture, 24.0, zoom)]));
                }
            }
        }
    });
    let map = map.id();

    let back = way_back(Menu::Levels, **screen).unwrap_or(Action::Show(Menu::None));
    let ways_out = [("Sandbox", Action::Open("sandbox")), ("Crowd", Action::Open("crowd")), ("Back", back)];
    let foot = commands.spawn(details::foot(ways_out)).id();
    let frame = (Node { border: UiRect::all(px(2)), ..column(0) }, BackgroundColor(SHADE), BorderColor::all(BORDER));
    let panel = commands.spawn(frame).add_children(&[map, foot]).id();
    let mut others = commands.spawn((ChildOf(panel), row(8)));
    let turn = |page| Action::Page { campaign: campaigns.shown, page };
    let turns = [("← Earlier", page.checked_sub(1)), ("Later →", Some(page + 1).filter(|&next| next < pages.len()))];
    for (words, page) in turns {
        page.inspect(|&page| _ = others.with_child(button(words, turn(page))));
    }
    for (campaign, other) in campaigns.all.iter().enumerate().filter(|other| other.0 != campaigns.shown) {
        others.with_child(button(format!("{:.14}", other.name), Action::Page { campaign, page: 0 }));
    }
    commands.spawn((Shown, veil(Menu::Levels, 0.7))).add_child(panel);
}
