//! The few parts that every screen is made of.

use bevy::{prelude::*, text::FontSmoothing, ui::FocusPolicy};

use crate::{
    level::Level,
    view::{
        Action, Menu, Picture, Pointer,
        art::Art,
        palette::{BORDER, CREAM, GOLD, INK, PANEL, SHADE},
        scene::thumbnail,
    },
};

fn style(size: f32, colour: Color) -> impl Bundle {
    (TextFont::from_font_size(size).with_font_smoothing(FontSmoothing::AntiAliased), TextColor(colour))
}

pub(in crate::view) fn text(words: impl Into<String>, colour: Color) -> impl Bundle {
    (Text::new(words), style(20.0, colour))
}

/// More words for a [`text`], as its child.
pub(super) fn span(words: String, colour: Color) -> impl Bundle {
    (TextSpan(words), style(20.0, colour))
}

pub(super) fn heading(words: impl Into<String>) -> impl Bundle {
    (Text::new(words), style(40.0, GOLD))
}

/// Where a node is, in the interface's pixels.
pub(in crate::view) fn bounds(node: &ComputedNode, at: &UiGlobalTransform) -> Rect {
    Rect::from_center_size(at.translation * node.inverse_scale_factor, node.size * node.inverse_scale_factor)
}

pub(super) fn row(gap: i32) -> Node {
    Node { align_items: AlignItems::Center, column_gap: px(gap), ..default() }
}

pub(super) fn column(gap: i32) -> Node {
    Node { flex_direction: FlexDirection::Column, align_items: AlignItems::Center, row_gap: px(gap), ..default() }
}

pub(super) fn grid(columns: usize, gap: Vec2) -> Node {
    let grid_template_columns = vec![GridTrack::auto(); columns];
    Node { display: Display::Grid, grid_template_columns, column_gap: px(gap.x), row_gap: px(gap.y), ..default() }
}

/// The middle of a picture, `side` pixels of the art across, at `zoom`.
pub(super) fn icon(art: &Art, picture: Picture, side: f32, zoom: f32) -> impl Bundle + use<> {
    let rect = Some(Rect::from_center_size(picture.rect().center(), Vec2::splat(side)));
    let node = Node { width: px(side * zoom), height: px(side * zoom), flex_shrink: 0.0, ..default() };
    (ImageNode { rect, ..ImageNode::new(art.sprites.clone()) }, node)
}

/// A level's map in miniature.
pub(super) fn level_picture(level: &Level, art: &Art, images: &mut Assets<Image>, size: Vec2) -> impl Bundle + use<> {
    let picture = images.get(&art.tiles).map(|sheet| thumbnail(level, sheet));
    let picture = picture.map_or_else(ImageNode::default, |picture| ImageNode::new(images.add(picture)));
    (picture.with_mode(NodeImageMode::Stretch), Node { width: px(size.x), height: px(size.y), ..default() })
}

pub(super) fn star(art: &Art, earned: bool, zoom: f32) -> impl Bundle + use<> {
    icon(art, if earned { Picture::STAR } else { Picture::NO_STAR }, 22.0, zoom)
}

pub(super) fn stars(art: &Art, earned: u8) -> impl Bundle + use<> {
    (row(2), Children::spawn(SpawnIter([1, 2, 3].map(|count| star(art, earned >= count, 1.0)).into_iter())))
}

/// What a button asks for when it is pressed.
#[derive(Component)]
#[require(Button, BackgroundColor(PANEL), BorderColor::all(BORDER))]
pub(super) struct Does(pub Action);

/// A button's height, which is greater for a finger than for a mouse.
pub(super) fn button_height(pointer: &Pointer) -> f32 {
    if pointer.by_touch { 48.0 } else { 34.0 }
}

pub(super) fn size_buttons(pointer: Res<Pointer>, buttons: Query<&mut Node, With<Does>>) {
    for node in buttons {
        node.map_unchanged(|node| &mut node.min_height).set_if_neq(px(button_height(&pointer)));
    }
}

pub(super) fn button_node() -> Node {
    let padding = UiRect::axes(px(8), px(3));
    Node { border: UiRect::all(px(2)), padding, justify_content: JustifyContent::Center, flex_shrink: 0.0, ..row(6) }
}

pub(super) fn button(words: impl Into<String>, action: Action) -> impl Bundle {
    (Does(action), Node { min_width: px(160), ..button_node() }, children![text(words, CREAM)])
}

/// Covers the window for as long as `menu` is open, with its children in the middle.
pub(super) fn veil(menu: Menu, dimness: f32) -> impl Bundle {
    let size = Node { width: percent(100), height: percent(100), position_type: PositionType::Absolute, ..column(14) };
    let node = Node { justify_content: JustifyContent::Center, ..size };
    (DespawnOnExit(menu), node, BackgroundColor(INK.with_alpha(dimness)), GlobalZIndex(1), FocusPolicy::Block)
}

pub(super) fn panel() -> impl Bundle {
    let node =
        Node { border: UiRect::all(px(2)), padding: UiRect::axes(px(22), px(14)), max_width: px(940), ..column(8) };
    (node, BackgroundColor(SHADE), BorderColor::all(BORDER))
}

/// A panel in a top corner of the title, this far from the window's left or right edge.
pub(super) fn title_corner(left: Val, right: Val) -> impl Bundle {
    let (top, padding) = (px(8), UiRect::all(px(6)));
    let node = Node { position_type: PositionType::Absolute, left, right, top, padding, ..column(4) };
    (DespawnOnExit(Menu::Main), node, BackgroundColor(SHADE), GlobalZIndex(2))
}
