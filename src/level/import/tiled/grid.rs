//! How a map's cells and objects lie on the screen.

use glam::{DAffine2, DMat2, DVec2};

#[derive(Clone, Copy)]
pub(super) struct Grid {
    /// A cell's size in pixels.
    pub cell: DVec2,
    pub is_isometric: bool,
}

impl Grid {
    pub fn new(orientation: &str, width: u32, height: u32) -> Self {
        Self { cell: DVec2::new(width.max(1).into(), height.max(1).into()), is_isometric: orientation == "isometric" }
    }

    fn cells_to_pixels(self) -> DMat2 {
        if self.is_isometric {
            DMat2::from_cols(self.cell / 2.0, self.cell * DVec2::new(-0.5, 0.5))
        } else {
            DMat2::from_diagonal(self.cell)
        }
    }

    /// From pixels to cells, where pixel (0, 0) is the point `origin` in cells.
    pub fn pixels_to_cells(self, origin: DVec2) -> DAffine2 {
        DAffine2::from_mat2_translation(self.cells_to_pixels().inverse(), origin)
    }

    /// From the units that objects are measured in to pixels.
    pub fn units_to_pixels(self) -> DAffine2 {
        let units = if self.is_isometric { DVec2::splat(self.cell.y) } else { self.cell };
        DAffine2::from_mat2(self.cells_to_pixels() * DMat2::from_diagonal(units.recip()))
    }

    /// From pixels about an object's position to those of its layer.
    /// Tiled turns an object on the screen, which on an isometric map is not a turn of the grid.
    pub fn frame(self, position: DVec2, degrees: f64) -> DAffine2 {
        DAffine2::from_angle_translation(degrees.to_radians(), self.units_to_pixels().transform_point2(position))
    }

    /// The bottom left of the box round the first cell, in pixels.
    pub fn bottom_left(self) -> DVec2 {
        self.cell * DVec2::new(if self.is_isometric { -0.5 } else { 0.0 }, 1.0)
    }
}
