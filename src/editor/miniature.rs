//! A map as blocks of colour, for dialogs.

use bevy_egui::egui::{self, Color32, Ui};

use crate::level::{Level, Look, Map};

const HIGHLIGHT: Color32 = Color32::from_rgb(0xff, 0xc9, 0x3c);

/// Draws a level's map in a box of this size. The walls of `highlighted` pick out cells to tint.
pub(super) fn show(ui: &mut Ui, size: egui::Vec2, level: &Level, highlighted: Option<&Map>) {
    let ((place, _), map, legend) = (ui.allocate_exact_size(size, egui::Sense::hover()), &level.map, level.legend());
    let step = map.width().max(map.height()).div_ceil((size.x / 2.5) as u32).max(1);
    let side = (size / egui::vec2(map.width().div_ceil(step) as f32, map.height().div_ceil(step) as f32)).min_elem();
    let step = step as usize;
    for (y, row) in map.rows.iter().step_by(step).enumerate() {
        for (x, &symbol) in row.iter().step_by(step).enumerate() {
            let colour = match legend.tile(Some(symbol)).look {
                Look::Grass => Color32::from_rgb(0x80, 0xb0, 0x54),
                Look::Road | Look::Bridge | Look::OneWay => Color32::from_rgb(0xd8, 0xcb, 0xb4),
                Look::Sand | Look::Wheat => Color32::from_rgb(0xe9, 0xcb, 0x88),
                Look::Marsh | Look::Scrub => Color32::from_rgb(0x5b, 0x91, 0x8a),
                Look::Water => Color32::from_rgb(0x3c, 0x7f, 0xbc),
                Look::Forest => Color32::from_rgb(0x2e, 0x63, 0x40),
                _ => Color32::from_rgb(0x62, 0x5c, 0x74),
            };
            let is_highlighted = highlighted.is_some_and(|cells| cells.rows[y * step][x * step] == '#');
            let colour = if is_highlighted { colour.lerp_to_gamma(HIGHLIGHT, 0.6) } else { colour };
            let corner = place.min + egui::vec2(x as f32, y as f32) * side;
            ui.painter().rect_filled(egui::Rect::from_min_size(corner, egui::Vec2::splat(side + 0.5)), 0.0, colour);
        }
    }
}
