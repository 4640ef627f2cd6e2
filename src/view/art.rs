//! The pictures and font inside the binary. `assets/README.md` describes the sheets.

use bevy::{
    asset::RenderAssetUsages,
    image::{CompressedImageFormats, ImageSampler, ImageType},
    prelude::*,
};

use crate::level::Vehicle;

/// The side of a tile, in the art's pixels and in the world's units.
pub(super) const TILE: f32 = 16.0;
const SPRITE_COLUMNS: usize = 16;
pub(super) const FONT: &[u8] = include_bytes!("../../assets/font.ttf");

pub(super) fn plugin(app: &mut App) {
    let font = Font::from_bytes(FONT.to_vec());
    app.world_mut()
        .resource_mut::<Assets<Font>>()
        .insert(AssetId::default(), font)
        .expect("the default id is always valid");
    app.init_resource::<Art>();
}

#[derive(Resource)]
pub(crate) struct Art {
    pub tiles: Handle<Image>,
    pub sprites: Handle<Image>,
    pub logo: Handle<Image>,
}

impl FromWorld for Art {
    fn from_world(world: &mut World) -> Self {
        let mut add = |png: &[u8]| {
            let (kind, formats) = (ImageType::Extension("png"), CompressedImageFormats::NONE);
            let image =
                Image::from_buffer(png, kind, formats, true, ImageSampler::nearest(), RenderAssetUsages::default());
            world.add_asset(image.expect("the embedded pictures are PNGs"))
        };
        Self {
            tiles: add(include_bytes!("../../assets/tiles.png")),
            sprites: add(include_bytes!("../../assets/sprites.png")),
            logo: add(include_bytes!("../../assets/logo.png")),
        }
    }
}

/// A cell of the sprite sheet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Picture(usize);

impl Picture {
    pub const ESCORT: Self = Self::at(0, 0);
    pub const CAPTAIN: Self = Self::at(1, 0);
    pub const BANDIT: Self = Self::at(2, 0);
    pub const LOOTER: Self = Self::at(3, 0);
    pub const KING: Self = Self::at(8, 0);
    pub const CHEERING_KING: Self = Self::at(8, 2);
    pub const DEPOT: Self = Self::at(8, 4);
    pub const CAMP: Self = Self::at(8, 5);
    pub const BARRICADE: Self = Self::at(8, 6);
    pub const SPLINTERS: Self = Self::at(8, 7);
    pub const PORTAL: Self = Self::at(8, 12);
    pub const CRATE: Self = Self::at(9, 0);
    pub const STAR: Self = Self::at(9, 1);
    pub const NO_STAR: Self = Self::at(9, 2);
    pub const PADLOCK: Self = Self::at(9, 3);
    pub const HOURGLASS: Self = Self::at(9, 4);
    pub const COIN: Self = Self::at(9, 5);
    pub const DUST: Self = Self::at(9, 6);
    pub const ROCK: Self = Self::at(9, 7);
    pub const DROP: Self = Self::at(9, 8);
    pub const SPARKLE: Self = Self::at(9, 9);
    pub const ALARM: Self = Self::at(9, 10);
    pub const PUZZLED: Self = Self::at(9, 11);
    pub const PAUSED: Self = Self::at(9, 12);
    pub const WARNING: Self = Self::at(9, 13);
    pub const FLAG: Self = Self::at(9, 14);
    pub const SIGNPOST: Self = Self::at(9, 15);
    pub const PAVILION: Self = Self::at(10, 0);
    pub const STONY: Self = Self::at(10, 3);
    pub const PAVING: Self = Self::at(10, 6);
    pub const ROSETTE: Self = Self::at(23, 4);
    pub const NO_ROSETTE: Self = Self::at(23, 5);

    const fn at(row: usize, column: usize) -> Self {
        Self(row * SPRITE_COLUMNS + column)
    }

    pub fn convoy(vehicle: Vehicle, crates: u32) -> Self {
        let unladen = match vehicle {
            Vehicle::Cart => 4,
            Vehicle::Wagon => 11,
            Vehicle::Mule => 15,
            Vehicle::Barge => 19,
            Vehicle::King => return Self::at(24, 0),
        };
        Self::at(unladen + crates.min(3) as usize, 0)
    }

    /// The King's face, for a result with this many stars.
    pub fn portrait(stars: u8) -> Self {
        Self::at(23, stars.into())
    }

    pub fn townsfolk(group: usize) -> Self {
        Self::at(25 + group % 4, 0)
    }

    pub fn plate(is_pressed: bool) -> Self {
        Self::at(10, 1 + usize::from(is_pressed))
    }

    pub fn gate(in_north_south_wall: bool, open: bool) -> Self {
        Self::at(8, 8 + 2 * usize::from(in_north_south_wall) + usize::from(open))
    }

    /// The picture this many cells to the right.
    pub fn frame(self, frame: usize) -> Self {
        Self(self.0 + frame)
    }

    pub(super) fn rect(self) -> Rect {
        let corner = Vec2::new((self.0 % SPRITE_COLUMNS) as f32, (self.0 / SPRITE_COLUMNS) as f32) * 2.0 * TILE;
        Rect::from_corners(corner, corner + 2.0 * TILE)
    }
}
