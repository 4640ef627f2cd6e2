//! What overlays draw with: lines in the map's coordinates, and washes of colour over its cells.

use bevy::{ecs::system::SystemParam, prelude::*};

use super::Overlay;
use crate::{
    nav::{Cell, Grid},
    plugin::MapFrame,
    view::{Canvas, Viewport, Wash},
};

/// Below this many pixels to a tile, marks on single cells are only noise.
const CLOSE_UP: f32 = 12.0;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Update, |mut store: ResMut<GizmoConfigStore>, scale: Res<UiScale>| {
        store.config_mut::<DefaultGizmoConfigGroup>().0.line.width = 2.0 * scale.0;
    });
}

#[derive(SystemParam)]
pub(super) struct Pen<'w, 's> {
    pub canvas: ResMut<'w, Canvas>,
    viewport: Res<'w, Viewport>,
    gizmos: Gizmos<'w, 's>,
    frame: MapFrame<'w, 's>,
    wash: Wash<'w, 's>,
}

impl Pen<'_, '_> {
    pub fn is_close_up(&self) -> bool {
        self.viewport.tile() >= CLOSE_UP
    }

    /// The cells in the window, when they are large enough to mark one by one.
    pub fn cells_in_close_up(&self) -> impl Iterator<Item = Cell> + use<> {
        let visible = self.canvas.visible;
        self.is_close_up()
            .then(|| Cell::rectangle(Cell::containing(visible.min), Cell::containing(visible.max)))
            .into_iter()
            .flatten()
    }

    pub fn lines(&mut self, segments: impl IntoIterator<Item = [Vec2; 2]>, colour: Color) {
        let (to_world, visible) = (self.frame.to_world().unwrap_or_default(), self.canvas.visible);
        for [from, to] in
            segments.into_iter().filter(|&[a, b]| !Rect::from_corners(a, b).inflate(0.1).intersect(visible).is_empty())
        {
            self.gizmos.line_2d(to_world.transform_point2(from), to_world.transform_point2(to), colour);
        }
    }

    pub fn path(&mut self, points: impl IntoIterator<Item = Vec2>, colour: Color) {
        let points = Vec::from_iter(points);
        self.lines(points.array_windows().copied(), colour);
    }

    /// A regular polygon: four sides make a diamond, and sixteen pass for a circle.
    pub fn ring(&mut self, centre: Vec2, radius: f32, sides: u8, colour: Color) {
        if self.canvas.visible.contains(centre) {
            let radius = radius.max(2.0 / self.viewport.tile());
            self.path(
                (0..=sides).map(|side| {
                    centre + Vec2::from_angle(std::f32::consts::TAU * f32::from(side) / f32::from(sides)) * radius
                }),
                colour,
            );
        }
    }

    pub fn arrow(&mut self, from: Vec2, to: Vec2, colour: Color) {
        let back = (from - to).normalize_or_zero() * 0.2;
        self.lines([[from, to], [to, to + back + back.perp()], [to, to + back - back.perp()]], colour);
    }

    /// Repaints this system's wash with these cells' colours. Other cells are left clear.
    pub fn mix_wash(&mut self, grid: &Grid, cells: impl IntoIterator<Item = (Cell, [u8; 4])>) {
        let mut pixels = vec![[0; 4]; (grid.width() * grid.height()) as usize];
        for (cell, colour) in cells.into_iter().filter(|(cell, _)| grid.contains(*cell)) {
            pixels[cell.y as usize * grid.width() as usize + cell.x as usize] = colour;
        }
        self.wash.paint(UVec2::new(grid.width(), grid.height()), pixels);
    }

    /// Shows the last wash that this system mixed.
    pub fn show_wash(&mut self, overlay: Overlay) {
        self.canvas.wash(&self.wash, 1, 1 + u8::from(overlay == Overlay::Search) * 12 + overlay as u8);
    }
}

pub(super) fn bytes(colour: Color) -> [u8; 4] {
    colour.to_srgba().to_u8_array()
}

/// A blend from one colour to another, for a share from 0 to 1.
pub(super) fn ramp(from: Color, to: Color) -> impl Fn(f32) -> [u8; 4] {
    let steps: Vec<_> = (0..=u8::MAX).map(|step| bytes(from.mix(&to, f32::from(step) / 255.0))).collect();
    move |share| steps[usize::from((share * 255.0) as u8)]
}
