//! Where Tiled draws a tile's picture and its collision shapes, once it is scaled, flipped and turned.

use glam::{DAffine2, DMat2, DVec2};

use super::{
    Reader,
    figure::{Figure, corners},
    grid::Grid,
    model::{Object, Tile, Tileset},
};
use crate::level::{
    Message,
    import::{Layers, Matcher, layers::PartId, marking::Marking},
};

const FLIPPED_ACROSS: u32 = 1 << 31;
const FLIPPED_DOWN: u32 = 1 << 30;
const FLIPPED_DIAGONALLY: u32 = 1 << 29;
/// A picture of this many cells along a side covers a second cell's centre.
const LARGE: f64 = 1.5;

/// A tile as it is drawn in one place.
#[derive(Clone, Copy)]
pub(super) struct Picture {
    /// The tile's id, with its flips.
    pub id: u32,
    /// The size of the tile's own image, in pixels.
    image: DVec2,
    /// The size of the box that the image is drawn in.
    size: DVec2,
    keeps_proportions: bool,
    offset: DVec2,
    /// The point of a tile object that its position names, from (0, 0) at the top left to (1, 1).
    anchor: DVec2,
    map_grid: Grid,
    shape_grid: Grid,
}

impl Picture {
    /// The picture as it is on a tile layer.
    pub fn new(id: u32, tileset: &Tileset, tile: Option<&Tile>, map_grid: Grid) -> Self {
        let stated = DVec2::new(
            tile.and_then(|tile| tile.width.or(tile.imagewidth)).unwrap_or(tileset.tilewidth),
            tile.and_then(|tile| tile.height.or(tile.imageheight)).unwrap_or(tileset.tileheight),
        );
        let image = if stated.min_element() > 0.0 { stated } else { map_grid.cell };
        Self {
            id,
            image,
            size: if &*tileset.tilerendersize == "grid" { map_grid.cell } else { image },
            keeps_proportions: &*tileset.fillmode == "preserve-aspect-fit",
            offset: tileset.tileoffset.vector(),
            anchor: anchor(&tileset.objectalignment, map_grid),
            map_grid,
            shape_grid: Grid::new(&tileset.grid.orientation, tileset.grid.width, tileset.grid.height),
        }
    }

    /// The picture of a tile object, which may state a size of its own.
    pub fn resized(self, size: DVec2) -> Self {
        Self { size: if size.min_element() > 0.0 { size } else { self.image }, ..self }
    }

    fn scale(&self) -> DVec2 {
        let scale = self.size / self.image;
        if self.keeps_proportions { DVec2::splat(scale.min_element()) } else { scale }
    }

    /// The size of the box on the screen, after a diagonal flip.
    fn turned_size(&self) -> DVec2 {
        if self.id & FLIPPED_DIAGONALLY == 0 { self.size } else { DVec2::new(self.size.y, self.size.x) }
    }

    /// Whether the picture stands on more than one cell. What rises above an isometric diamond is height, not ground.
    pub fn is_large(&self) -> bool {
        let cells = self.turned_size() / self.map_grid.cell;
        cells.x >= LARGE || (cells.y >= LARGE && !self.map_grid.is_isometric)
    }

    /// From the image's pixels to those about the bottom left of its box.
    fn image_to_box(&self) -> DAffine2 {
        let sign = |flag| if self.id & flag == 0 { 1.0 } else { -1.0 };
        let swap =
            if self.id & FLIPPED_DIAGONALLY == 0 { DMat2::IDENTITY } else { DMat2::from_cols(DVec2::Y, DVec2::X) };
        let flip = DMat2::from_diagonal(DVec2::new(sign(FLIPPED_ACROSS), sign(FLIPPED_DOWN))) * swap;
        let centre = self.turned_size() * DVec2::new(0.5, -0.5) + self.offset * self.scale();
        DAffine2::from_mat2_translation(flip * DMat2::from_diagonal(self.scale()), centre)
            * DAffine2::from_translation(self.image / -2.0)
    }

    /// From a collision shape's own units to the image's pixels.
    fn shape_to_image(&self, shape: &Object) -> DAffine2 {
        let grid = self.shape_grid;
        // An isometric grid's one cell lies at the bottom left of the image.
        let origin = if grid.is_isometric { self.image * DVec2::Y - grid.bottom_left() } else { DVec2::ZERO };
        DAffine2::from_translation(origin)
            * grid.frame(DVec2::new(shape.x, shape.y), shape.rotation.unwrap_or_default())
            * grid.units_to_pixels()
    }

    /// The corner and the size, in cells, of what the picture covers when it is on a tile layer's cell (0, 0).
    pub fn extent(&self) -> (DVec2, DVec2) {
        if self.map_grid.is_isometric {
            return (DVec2::ZERO, DVec2::ONE);
        }
        let size = (self.turned_size() / self.map_grid.cell).max(DVec2::ONE);
        (self.offset * self.scale() / self.map_grid.cell + DVec2::Y * (1.0 - size.y), size)
    }

    /// From pixels about the bottom left of a tile object's box to those about its position.
    pub fn alignment(&self) -> DAffine2 {
        DAffine2::from_translation((DVec2::Y - self.anchor) * self.size)
    }

    /// The corners of the ground that a tile object stands on.
    pub fn base(&self, box_to_cells: DAffine2) -> [DVec2; 4] {
        if !self.map_grid.is_isometric {
            return corners(box_to_cells * self.image_to_box(), DVec2::ZERO, self.image);
        }
        // The picture stands on the bottom corner of one cell's diamond, which grows as the picture is widened.
        let cell = self.map_grid.cell;
        let diamond = cell * self.scale().x.min(self.size.x / cell.x).max(1.0);
        [(0.0, 0.0), (0.5, -0.5), (0.0, -1.0), (-0.5, -0.5)]
            .map(|corner| box_to_cells.transform_point2(DVec2::X * self.size.x / 2.0 + DVec2::from(corner) * diamond))
    }
}

fn anchor(alignment: &str, grid: Grid) -> DVec2 {
    let alignment = match alignment {
        "" | "unspecified" if grid.is_isometric => "bottom",
        "" | "unspecified" => "bottomleft",
        stated => stated,
    };
    let along = |start, end| match (alignment.contains(start), alignment.contains(end)) {
        (true, _) => 0.0,
        (_, true) => 1.0,
        _ => 0.5,
    };
    DVec2::new(along("left", "right"), along("top", "bottom"))
}

impl Reader<'_> {
    /// Covers the cells under a large picture's collision shapes. `parts` are those that the whole picture has.
    pub(super) fn draw_footprint(
        &mut self,
        picture: &Picture,
        box_to_cells: DAffine2,
        parts: [PartId; 2],
    ) -> Result<(), Message> {
        let is_denied = parts.iter().any(|&part| self.layers.parts[part].denies_wall);
        let footprint = match &mut self.footprints[usize::from(is_denied)] {
            Some(known) => *known,
            unknown => {
                let part = self.layers.add_part(Layers::NOTHING);
                self.layers.parts[part].denies_wall = is_denied;
                self.layers.label(part, Matcher::Footprint, Marking::Wall)?;
                *unknown.insert(part)
            }
        };
        let image_to_cells = box_to_cells * picture.image_to_box();
        for shape in self.tilesets.described(picture.id).into_iter().flat_map(Tile::shapes) {
            let to_cells = image_to_cells * picture.shape_to_image(shape);
            Figure::of(shape, shape).cover_some(to_cells, [Layers::NOTHING, footprint], &mut self.layers)?;
        }
        Ok(())
    }
}
