//! The camera: which part of the map is where in the window.

use bevy::{
    input::mouse::{AccumulatedMouseScroll, MouseScrollUnit},
    prelude::*,
};

use super::{FrameSystems, Menu, Pointer, Screen, art::TILE};
use crate::{plugin::MapFrame, rules::Run};

/// In window pixels a second.
const PAN_SPEED: f32 = 700.0;
const HEADROOM: f32 = 0.5;
const LARGEST_TILE: f32 = 12.0 * TILE;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Viewport>()
        .add_systems(Startup, |mut commands: Commands| _ = commands.spawn((Camera2d, Msaa::Off)))
        .add_systems(
            Update,
            steer.in_set(FrameSystems::Aim).after(super::pointer::follow_fingers).run_if(in_state(Menu::None)),
        )
        .add_systems(
            PostUpdate,
            (fit, place_camera).chain().after(crate::plugin::NavSystems::Draw).before(FrameSystems::Paint),
        );
}

/// The camera's view. Map points are in tiles and window points in logical pixels, both with `y` down.
#[derive(Resource)]
pub(crate) struct Viewport {
    /// The part of the window that no bar or panel covers.
    pub area: Rect,
    /// The width of the overlays' panel, which the HUD leaves out of the area.
    pub sidebar: f32,
    /// The height at the foot of the area that a fitted map keeps out of.
    pub margin: f32,
    /// Whether the view keeps the whole map fitted to the window. Panning or zooming turns this off.
    pub fits: bool,
    /// The map point in the middle of the area.
    centre: Vec2,
    tile: f32,
    window: Vec2,
}

impl Default for Viewport {
    fn default() -> Self {
        Self {
            area: Rect::new(0.0, 0.0, 1.0, 1.0),
            sidebar: 0.0,
            margin: 0.0,
            fits: true,
            centre: Vec2::ZERO,
            tile: TILE,
            window: Vec2::ONE,
        }
    }
}

impl Viewport {
    /// The side of a tile in the window.
    pub fn tile(&self) -> f32 {
        self.tile
    }

    pub fn to_window(&self, point: Vec2) -> Vec2 {
        self.area.center() + (point - self.centre) * self.tile
    }

    pub fn to_map(&self, pixel: Vec2) -> Vec2 {
        self.centre + (pixel - self.area.center()) / self.tile
    }

    /// The map points in the window, with a margin for things that reach into it.
    pub fn visible(&self) -> Rect {
        Rect::from_corners(self.to_map(Vec2::ZERO), self.to_map(self.window)).inflate(2.0)
    }

    /// Shows this point of the map close up.
    pub fn look_at(&mut self, point: Vec2) {
        (self.centre, self.tile, self.fits) = (point, self.tile.max(TILE), false);
    }

    /// Zooms, keeping what is at `pixel` there.
    fn zoom(&mut self, pixel: Vec2, factor: f32, map: Vec2) {
        let anchor = self.to_map(pixel);
        let smallest = ((self.area.size() / map).min_element() / 2.0).clamp(0.1, TILE);
        self.tile = (self.tile * factor).clamp(smallest, LARGEST_TILE);
        self.centre += anchor - self.to_map(pixel);
    }
}

fn map_size(run: &Run) -> Vec2 {
    UVec2::new(run.level.map.width(), run.level.map.height()).as_vec2()
}

fn steer(
    mut viewport: ResMut<Viewport>,
    (run, time, pointer): (Res<Run>, Res<Time<Real>>, Res<Pointer>),
    (keys, wheel): (Res<ButtonInput<KeyCode>>, Res<AccumulatedMouseScroll>),
) {
    use KeyCode::{ArrowDown, ArrowLeft, ArrowRight, ArrowUp, KeyA, KeyD, KeyS, KeyW};
    let held = |pair| f32::from(pointer.keys_are_free && keys.any_pressed(pair));
    let tapped = |pair| f32::from(pointer.keys_are_free && keys.any_just_pressed(pair));
    let keyed =
        Vec2::new(held([KeyD, ArrowRight]) - held([KeyA, ArrowLeft]), held([KeyS, ArrowDown]) - held([KeyW, ArrowUp]));
    let pan = keyed * PAN_SPEED * time.delta_secs().min(0.1) - pointer.pan;

    let lines = if wheel.unit == MouseScrollUnit::Line { wheel.delta.y } else { wheel.delta.y / 100.0 };
    let notches = tapped([KeyCode::Equal, KeyCode::NumpadAdd]) - tapped([KeyCode::Minus, KeyCode::NumpadSubtract])
        + pointer.pixel.map_or(0.0, |_| lines);

    if pan != Vec2::ZERO || notches != 0.0 || pointer.pinch.is_some() {
        let by_wheel = (pointer.pixel.unwrap_or(viewport.area.center()), 1.25_f32.powf(notches));
        let (pixel, factor) = pointer.pinch.unwrap_or(by_wheel);
        viewport.zoom(pixel, factor, map_size(&run));
        viewport.centre = (viewport.centre + pan / viewport.tile).clamp(Vec2::splat(-0.5), map_size(&run) - 0.5);
        viewport.fits = false;
    }
    viewport.fits |= tapped([KeyCode::Home, KeyCode::Digit0]) > 0.0;
}

fn fit(mut viewport: ResMut<Viewport>, run: If<Res<Run>>, window: Single<&Window>, screen: Res<State<Screen>>) {
    viewport.window = window.size();
    let map = map_size(&run);
    if *screen == Screen::Title {
        viewport.area = Rect::from_corners(Vec2::ZERO, window.size());
        (viewport.centre, viewport.tile) =
            ((map - 1.0) / 2.0, ((window.size() / map).max_element() / TILE).ceil().max(1.0) * TILE);
    } else if viewport.fits {
        // Walkers are taller than their tiles, so one on the top row needs room above it.
        let (margin, headroom) = if *screen == Screen::Play { (viewport.margin, HEADROOM) } else { (0.0, 0.0) };
        let tightest = ((viewport.area.size() - Vec2::Y * margin) / (map + Vec2::Y * headroom))
            .min_element()
            .clamp(0.1, LARGEST_TILE);
        // Pixel art is sharpest at a whole number of screen pixels to each of its own.
        let step = TILE / window.scale_factor();
        let sharp = (tightest / step).floor() * step;
        viewport.tile = if sharp >= 0.85 * tightest { sharp } else { tightest };
        viewport.centre = (map - 1.0) / 2.0 + Vec2::Y * (margin / viewport.tile - headroom) / 2.0;
    }
}

fn place_camera(
    viewport: Res<Viewport>,
    frame: MapFrame,
    camera: Single<(&mut Transform, &mut Projection), With<Camera>>,
) {
    let Some(to_world) = frame.to_world() else { return };
    let (mut transform, mut projection) = camera.into_inner();
    transform.translation = to_world.transform_point2(viewport.to_map(viewport.window / 2.0)).extend(0.0);
    if let Projection::Orthographic(flat) = &mut *projection {
        flat.scale = TILE / viewport.tile;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_under_the_cursor_stays_there_at_any_zoom() {
        let mut viewport =
            Viewport { area: Rect::new(0.0, 40.0, 1280.0, 650.0), centre: Vec2::new(20.0, 9.0), ..default() };
        let cursor = Vec2::new(333.0, 517.0);
        let under = viewport.to_map(cursor);
        for factor in [1.25, 3.1, 100.0, 0.37, 0.001] {
            viewport.zoom(cursor, factor, Vec2::new(40.0, 19.0));
            assert!(viewport.to_window(under).distance(cursor) < 0.01);
        }
    }
}
