//! Everything over the tiles is drawn afresh each frame from the state of the run, so the view
//! keeps no copy of that state. A pool of sprites and labels shows the result.

use bevy::{
    asset::RenderAssetUsages,
    ecs::system::SystemParam,
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
};

use super::{
    FrameSystems, Picture, Viewport,
    art::{Art, TILE},
    palette::INK,
    ui::{bounds, text},
};
use crate::{nav::Cell, plugin::MapFrame};

/// One pixel of the art, in tiles.
pub(super) const PIXEL: f32 = 1.0 / TILE;
/// The most labels that are shown at once. More would bury the map.
const MOST_LABELS: usize = 48;
/// On tiles smaller than this, in the interface's pixels, labels are smaller too.
const SMALL_TILE: f32 = 22.0;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Canvas>()
        .add_systems(PostUpdate, (show_marks, show_labels).in_set(FrameSystems::Show))
        .add_systems(Last, |mut canvas: ResMut<Canvas>, viewport: Res<Viewport>| canvas.wipe(viewport.visible()));
}

/// What covers what, from the bottom up.
#[derive(Clone, Copy)]
pub(crate) enum Depth {
    Ground = 1,
    Tint,
    Flat,
    TrailRim,
    Trail,
    /// Within this layer, whatever is lower on the map is drawn in front.
    Standing,
    Air,
}

pub(crate) struct Mark {
    /// The sprite to draw, or `None` for a block of plain colour.
    picture: Option<Picture>,
    /// An image to draw in place of a sprite.
    image: Option<Handle<Image>>,
    at: Vec2,
    size: Vec2,
    z: f32,
    colour: Color,
    mirrored: bool,
    angle: f32,
}

impl Mark {
    pub fn tinted(&mut self, colour: Color) -> &mut Self {
        self.colour = colour;
        self
    }

    pub fn mirrored(&mut self, mirrored: bool) -> &mut Self {
        self.mirrored = mirrored;
        self
    }

    pub fn scaled(&mut self, factor: f32) -> &mut Self {
        self.size *= factor;
        self
    }

    /// Raises the mark on the screen without changing its draw order.
    pub fn lifted(&mut self, tiles: f32) -> &mut Self {
        self.at.y -= tiles;
        self
    }

    /// Turns the mark anticlockwise.
    pub fn turned(&mut self, angle: f32) -> &mut Self {
        self.angle = angle;
        self
    }
}

/// The marks and labels to draw in this frame. Points and sizes are in tiles.
#[derive(Resource, Default)]
pub(crate) struct Canvas {
    marks: Vec<Mark>,
    labels: Vec<(Vec2, String, Color)>,
    pub visible: Rect,
}

impl Canvas {
    fn wipe(&mut self, visible: Rect) {
        self.marks.clear();
        self.labels.clear();
        self.visible = visible;
    }

    pub fn picture(&mut self, depth: Depth, at: Vec2, picture: Picture) -> &mut Mark {
        let mark = self.block(depth, at, Vec2::splat(2.0), Color::WHITE);
        mark.picture = Some(picture);
        mark
    }

    /// Lays an image over the map, from its top left, stretched over this many cells.
    pub fn wash(&mut self, wash: &Wash, cells: UVec2, layer: u8) {
        let Some(image) = wash.image.clone() else { return };
        let mark = self.block(Depth::Tint, (cells.as_vec2() - 1.0) / 2.0, cells.as_vec2(), Color::WHITE);
        (mark.image, mark.z) = (Some(image), mark.z + 1.0 + f32::from(layer));
    }

    pub fn block(&mut self, depth: Depth, at: Vec2, size: Vec2, colour: Color) -> &mut Mark {
        let z = 20.0 * f32::from(depth as u8) + if matches!(depth, Depth::Standing) { at.y / 64.0 } else { 0.0 };
        self.marks.push_mut(Mark { picture: None, image: None, at, size, z, colour, mirrored: false, angle: 0.0 })
    }

    /// Corner brackets round a rectangle of cells.
    pub fn brackets(&mut self, depth: Depth, [a, b]: [Cell; 2], colour: Color) {
        let area = Rect::from_corners(a.centre(), b.centre()).inflate(0.5);
        for side in [Vec2::ONE, Vec2::NEG_ONE, Vec2::new(1.0, -1.0), Vec2::new(-1.0, 1.0)] {
            for arm in [Vec2::new(4.0, 1.0) * PIXEL, Vec2::new(1.0, 4.0) * PIXEL] {
                self.block(depth, area.center() + side * (area.half_size() - arm / 2.0), arm, colour);
            }
        }
    }

    /// Brackets outside one cell, with a dark rim so that they show on any ground.
    pub fn bold_brackets(&mut self, cell: Cell, colour: Color) {
        self.bold_brackets_at(cell.centre(), colour);
    }

    pub fn bold_brackets_at(&mut self, centre: Vec2, colour: Color) {
        for side in [Vec2::ONE, Vec2::NEG_ONE, Vec2::new(1.0, -1.0), Vec2::new(-1.0, 1.0)] {
            for arm in [Vec2::new(6.0, 2.0) * PIXEL, Vec2::new(2.0, 6.0) * PIXEL] {
                let at = centre + side * (0.75 - arm / 2.0);
                self.block(Depth::Air, at, arm + 2.0 * PIXEL, INK).z -= 1.0;
                self.block(Depth::Air, at, arm, colour);
            }
        }
    }

    /// Words that stand above a point, at the same size whatever the zoom.
    pub fn label(&mut self, above: Vec2, words: impl Into<String>, colour: Color) {
        if self.visible.contains(above) && self.labels.len() < MOST_LABELS {
            self.labels.push((above, words.into(), colour));
        }
    }
}

/// A system's own image, to lay over the map.
#[derive(SystemParam)]
pub(crate) struct Wash<'w, 's> {
    images: ResMut<'w, Assets<Image>>,
    image: Local<'s, Option<Handle<Image>>>,
}

impl Wash<'_, '_> {
    /// Replaces the image. The pixels are sRGB with alpha, in reading order.
    pub fn paint(&mut self, size: UVec2, pixels: Vec<[u8; 4]>) {
        let extent = Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 };
        let image = Image::new(
            extent,
            TextureDimension::D2,
            pixels.into_flattened(),
            TextureFormat::Rgba8UnormSrgb,
            RenderAssetUsages::default(),
        );
        match self.image.as_ref().and_then(|old| self.images.get_mut(old)) {
            Some(mut old) if old.size() == size => return *old = image,
            _ => {}
        }
        *self.image = Some(self.images.add(image));
    }
}

#[derive(Component)]
struct Pooled;

/// A part of the interface that lies over the map, and that labels keep clear of.
#[derive(Component)]
pub(super) struct OverMap;

fn show_marks(
    mut commands: Commands,
    (canvas, art): (Res<Canvas>, Res<Art>),
    frame: MapFrame,
    mut pool: Query<(Entity, &mut Sprite, &mut Transform, &mut Visibility), With<Pooled>>,
) {
    /// Unused sprites kept for the next frame.
    const SPARE: usize = 256;
    let to_world = frame.to_world().unwrap_or_default();
    let in_view = canvas.marks.iter().filter(|mark| canvas.visible.inflate(mark.size.max_element()).contains(mark.at));
    let mut wanted = in_view.map(|mark| {
        let sprite = Sprite {
            image: mark.picture.map(|_| art.sprites.clone()).or_else(|| mark.image.clone()).unwrap_or_default(),
            rect: mark.picture.map(Picture::rect),
            color: mark.colour,
            flip_x: mark.mirrored,
            custom_size: Some(mark.size * TILE),
            ..default()
        };
        let place = Transform::from_translation(to_world.transform_point2(mark.at).extend(mark.z));
        (sprite, place.with_rotation(Quat::from_rotation_z(mark.angle)))
    });
    let mut unused = 0;
    for (entity, mut sprite, mut transform, mut visibility) in &mut pool {
        if let Some(next) = wanted.next() {
            (*sprite, *transform) = next;
            visibility.set_if_neq(Visibility::Inherited);
        } else if unused < SPARE {
            unused += 1;
            visibility.set_if_neq(Visibility::Hidden);
        } else {
            commands.entity(entity).despawn();
        }
    }
    commands.spawn_batch(wanted.map(|parts| (Pooled, parts)).collect::<Vec<_>>());
}

fn show_labels(
    mut commands: Commands,
    (canvas, viewport, scale): (Res<Canvas>, Res<Viewport>, Res<UiScale>),
    mut pool: Query<
        (&mut Text, &mut TextFont, &mut TextColor, &mut Node, &ComputedNode, &mut Visibility),
        With<Pooled>,
    >,
    plates: Query<(&ComputedNode, &UiGlobalTransform, &InheritedVisibility), With<OverMap>>,
) {
    let mut wanted = canvas.labels.iter();
    let in_view = plates.iter().filter(|plate| plate.2.get());
    let mut taken: Vec<_> = in_view.map(|(node, at, _)| bounds(node, at)).collect();
    let font_size = FontSize::Px(if viewport.tile() < SMALL_TILE * scale.0 { 15.0 } else { 20.0 });
    for (mut text, font, mut colour, mut node, computed, mut visibility) in &mut pool {
        font.map_unchanged(|font| &mut font.font_size).set_if_neq(font_size);
        let Some((above, words, wanted_colour)) = wanted.next() else {
            visibility.set_if_neq(Visibility::Hidden);
            continue;
        };
        // A label's size is known only from the last frame, so it hides for a frame when its text changes length.
        let is_measured = text.0.len().abs_diff(words.len()) <= 2;
        text.set_if_neq(Text::new(words));
        colour.set_if_neq(TextColor(*wanted_colour));

        let size = computed.size() * computed.inverse_scale_factor();
        let room = Rect { min: viewport.area.min / scale.0, max: viewport.area.max / scale.0 - size };
        let mut corner =
            (viewport.to_window(*above) / scale.0 - size * Vec2::new(0.5, 1.0)).min(room.max).max(room.min);
        let is_free = |corner: Vec2| {
            taken.iter().all(|other| other.intersect(Rect::from_corners(corner, corner + size)).is_empty())
        };
        // Move the label above those in its way. Below is the last resort, since there it covers what it describes.
        let rows = taken.iter().flat_map(|other| [other.max.y + 1.0, other.min.y - size.y - 1.0]).chain([corner.y]);
        let free = rows.filter(|&y| (room.min.y..=room.max.y).contains(&y) && is_free(corner.with_y(y)));
        let nearest = free
            .min_by_key(|&y| (y > corner.y, (y - corner.y).abs().to_bits()))
            .filter(|_| size.x <= viewport.area.width() / scale.0);
        visibility.set_if_neq(if is_measured && nearest.is_some() {
            Visibility::Inherited
        } else {
            Visibility::Hidden
        });
        corner.y = nearest.unwrap_or(corner.y);
        taken.extend(nearest.map(|_| Rect::from_corners(corner, corner + size)));
        let (left, top) = (px(corner.x.round()), px(corner.y.round()));
        node.reborrow().map_unchanged(|node| &mut node.left).set_if_neq(left);
        node.map_unchanged(|node| &mut node.top).set_if_neq(top);
    }
    for _ in wanted {
        let node = Node { position_type: PositionType::Absolute, padding: UiRect::horizontal(px(4)), ..default() };
        let look = (BackgroundColor(INK.with_alpha(0.96)), TextLayout::no_wrap(), GlobalZIndex(-1), Visibility::Hidden);
        commands.spawn((Pooled, text("", INK), node, look));
    }
}
