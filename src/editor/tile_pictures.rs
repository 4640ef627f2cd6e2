//! The pictures of an imported map's tiles, cut from the PNG files that its tilesets name.

use std::{collections::HashMap, path::PathBuf};

use bevy::{image::ImageType, prelude::*};
use bevy_egui::egui::{self, Ui};

use crate::level::import::TileImage;

const SIDE: usize = 32;
/// The most that one dialog reads and unpacks, in all its files together.
const MOST_BYTES: u64 = 256 << 20;

#[derive(Default)]
pub(super) struct TilePictures {
    sheets: HashMap<PathBuf, Option<Image>>,
    tiles: HashMap<TileImage, Option<egui::TextureHandle>>,
    bytes_spent: u64,
}

impl TilePictures {
    /// Fills one place in a row, with the tile's picture if there is one.
    pub fn show(&mut self, ui: &mut Ui, tile: Option<&TileImage>) {
        let size = if tile.is_some() { egui::Vec2::splat(SIDE as f32) } else { egui::Vec2::ZERO };
        let (place, _) = ui.allocate_exact_size(size, egui::Sense::hover());
        let Some(tile) = tile.filter(|_| ui.is_rect_visible(place)) else { return };
        if !self.tiles.contains_key(tile) {
            let texture =
                self.cut(tile).map(|image| ui.ctx().load_texture("tile", image, egui::TextureOptions::NEAREST));
            self.tiles.insert(tile.clone(), texture);
        }
        if let Some(texture) = &self.tiles[tile] {
            egui::Image::new(texture).paint_at(ui, place);
        }
    }

    fn cut(&mut self, tile: &TileImage) -> Option<egui::ColorImage> {
        let sheet = self.sheets.entry(tile.file.clone()).or_insert_with_key(|file| read(file, &mut self.bytes_spent));
        let sheet = sheet.as_ref()?;
        let size = tile.size.unwrap_or(sheet.size());
        let corner = tile.corner_in(sheet.width());
        let colour = |index: u32| {
            let within = UVec2::new(index % SIDE as u32, index / SIDE as u32)
                .saturating_mul(UVec2::splat(size.max_element()))
                / SIDE as u32;
            let at = Some(corner.saturating_add(within)).filter(|_| within.cmplt(size).all());
            at.and_then(|at| sheet.get_color_at(at.x, at.y).ok())
                .map_or(egui::Color32::TRANSPARENT, crate::view::palette::for_egui)
        };
        Some(egui::ColorImage::new([SIDE; 2], (0..(SIDE * SIDE) as u32).map(colour).collect()))
    }
}

fn read(file: &std::path::Path, spent: &mut u64) -> Option<Image> {
    let mut spend = |bytes: u64| {
        *spent = spent.saturating_add(bytes);
        (*spent <= MOST_BYTES).then_some(())
    };
    spend(file.metadata().ok().filter(std::fs::Metadata::is_file)?.len())?;
    let png = std::fs::read(file).ok()?;
    // A PNG states its width and height at these offsets, and a small file can unpack to a huge picture.
    let side = |at: usize| Some(u64::from(u32::from_be_bytes(*png.get(at..)?.first_chunk()?)));
    spend((side(16)? * side(20)?).saturating_mul(4)).filter(|()| png.starts_with(b"\x89PNG"))?;
    Image::from_buffer(&png, ImageType::Extension("png"), default(), true, default(), default()).ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::level::{Source, import::Matcher};

    #[test]
    fn a_tiles_picture_is_its_own_part_of_the_sheet() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("sheet.png"), include_bytes!("../../assets/tiles.png")).unwrap();
        let map = r#"<map orientation="orthogonal" width="2" height="1" tilewidth="16" tileheight="16">
            <tileset firstgid="1" tilewidth="16" tileheight="16"><image source="sheet.png"/></tileset>
            <layer name="a" width="2" height="1"><data encoding="csv">1,464</data></layer></map>"#;
        std::fs::write(folder.path().join("a.tmx"), map).unwrap();
        let layers = Source::new(folder.path().join("a.tmx")).layers().unwrap().unwrap();
        let middle =
            |id| TilePictures::default().cut(layers.image_of(&Matcher::Tiles(id, id)).unwrap()).unwrap()[(16, 16)];
        let (grass, water) = (middle(1), middle(464));
        assert!(grass.g() > grass.b() && water.b() > water.g());
    }
}
