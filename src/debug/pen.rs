//! What overlays draw with: lines in the map's coordinates, and washes of colour over its cells.

use bevy::{ecs::system::SystemParam, prelude::*};

use super::{Overlay, Overlays};
use crate::{
    nav::{Cell, Grid},
    plugin::MapFrame,
    view::{Canvas, Viewport, Wash},
};

/// Below this many pixels to a tile, marks on single cells are only noise.
const CLOSE_UP: f32 = 12.0;
/// The widest image that WebGL2 is sure to take.
const WIDEST_IMAGE: u32 = 2048;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Update, |mut store: ResMut<GizmoConfigStore>, scale: Res<UiScale>| {
        store.config_mut::<DefaultGizmoConfigGroup>().0.line.width = 2.0 * scale.0;
    });
}

/// Washes that are on together share each cell, as upright stripes, so that none hides another.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Stripe {
    /// From the left.
    pub rank: u32,
    pub count: u32,
}

impl Stripe {
    pub const WHOLE: Self = Self { rank: 0, count: 1 };

    /// The size and pixels of an image that has only this stripe of each cell. On a map too wide for that, the washes
    /// take cells in turn.
    fn of(self, size: UVec2, cells: &[[u8; 4]]) -> (UVec2, Vec<[u8; 4]>) {
        let across = if size.x * self.count <= WIDEST_IMAGE { self.count } else { 1 };
        let (width, slant) = (size.x * across, u32::from(across == 1));
        let pixel = |index: u32| {
            let is_own = (index % width + slant * (index / width)) % self.count == self.rank;
            if is_own { cells[(index / across) as usize] } else { [0; 4] }
        };
        (size.with_x(width), (0..width * size.y).map(pixel).collect())
    }
}

/// A wash's colour for each cell, and the stripe that its image was last made for.
#[derive(Default)]
pub(super) struct Mixture {
    size: UVec2,
    cells: Vec<[u8; 4]>,
    painted: Option<Stripe>,
}

#[derive(SystemParam)]
pub(super) struct Pen<'w, 's> {
    pub canvas: ResMut<'w, Canvas>,
    viewport: Res<'w, Viewport>,
    gizmos: Gizmos<'w, 's>,
    frame: MapFrame<'w, 's>,
    overlays: Res<'w, Overlays>,
    wash: Wash<'w, 's>,
    mixture: Local<'s, Mixture>,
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
        *self.mixture = Mixture { size: UVec2::new(grid.width(), grid.height()), cells: pixels, painted: None };
    }

    /// Shows the last wash that this system mixed.
    pub fn show_wash(&mut self, overlay: Overlay) {
        let (stripe, Mixture { size, cells, painted }) = (self.overlays.stripe_of(overlay), &mut *self.mixture);
        if painted.replace(stripe) != Some(stripe) && !cells.is_empty() {
            let (size, pixels) = stripe.of(*size, cells);
            self.wash.paint(size, pixels);
        }
        self.canvas.wash(&self.wash, *size, 1);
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_pixel_belongs_to_one_wash_and_each_wash_gets_its_share() {
        for width in [4, 1023] {
            let cells = vec![[9; 4]; width as usize * 3];
            let images = [0, 1, 2].map(|rank| Stripe { rank, count: 3 }.of(UVec2::new(width, 3), &cells).1);
            let is_painted = |image: &Vec<[u8; 4]>, index: usize| image[index] != [0; 4];
            let pixels = 0..images[0].len();
            assert!(pixels.clone().all(|index| images.iter().filter(|image| is_painted(image, index)).count() == 1));
            assert_eq!(pixels.clone().filter(|&index| is_painted(&images[2], index)).count() * 3, pixels.len());
        }
    }
}
