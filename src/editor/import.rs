//! Choosing a ground for each layer and tile of a map from another editor.

use std::path::PathBuf;

use bevy_egui::egui::{self, Color32, Ui};

use super::Draft;
use crate::level::{
    Legend, Level, Look, Map, Report, Source,
    import::{Layers, Matcher, Rule},
};

/// Tiles are listed commonest first, up to this many rows.
const MOST_ROWS: usize = 300;
const PREVIEW: f32 = 260.0;

pub(super) struct Import {
    path: PathBuf,
    layers: Layers,
    /// With its count of tiles, and the ground chosen for it. Later rows win.
    rows: Vec<(Matcher, Option<usize>, Option<char>)>,
    level: Level,
}

impl Import {
    /// `None` unless the source is a map of layers that has been given no rules.
    pub fn of(source: &Source) -> Option<Result<Self, Report>> {
        let layers = source.import.rules.is_empty().then(|| source.layers())??;
        Some(layers.and_then(|layers| {
            let guessed = layers.guess();
            let known = layers.contents().into_iter().take(MOST_ROWS).map(|(matcher, count)| (matcher, Some(count)));
            let chosen = |matcher: &Matcher| guessed.iter().find(|rule| rule.0 == *matcher).map(|rule| rule.1);
            let rows = [(Matcher::Empty, None)]
                .into_iter()
                .chain(known)
                .map(|(matcher, count)| (chosen(&matcher), matcher, count));
            let rows = rows.map(|(symbol, matcher, count)| (matcher, count, symbol)).collect();
            let name = source.path.file_stem().unwrap_or_default().to_string_lossy();
            let level =
                Level { movement: source.movement.unwrap_or_default(), ..Level::new(name, layers.painted(&guessed)) };
            Ok(Self { path: source.path.clone(), level: source.playable(level)?, layers, rows })
        }))
    }

    pub fn into_draft(self) -> Draft {
        Draft::of(self.level, self.path.with_extension("ron")).unsaved()
    }

    pub fn show(&mut self, ui: &mut Ui) {
        let (legend, mut has_changed) = (self.level.legend(), false);
        let name = |symbol: Option<char>| {
            symbol
                .map_or("no change".to_owned(), |symbol| format!("{symbol}  {}", legend.tile(Some(symbol)).look.name()))
        };
        ui.horizontal_top(|ui| {
            egui::ScrollArea::vertical().max_height(PREVIEW).min_scrolled_height(PREVIEW).show(ui, |ui| {
                egui::Grid::new("rules").striped(true).show(ui, |ui| {
                    for (matcher, count, symbol) in &mut self.rows {
                        ui.label(matcher.to_string());
                        ui.weak(count.map(|count| format!("{count} tiles")).unwrap_or_default());
                        egui::ComboBox::from_id_salt(matcher.to_string()).selected_text(name(*symbol)).show_ui(
                            ui,
                            |ui| {
                                for choice in [None].into_iter().chain(legend.iter().map(|tile| Some(tile.0))) {
                                    has_changed |= ui.selectable_value(symbol, choice, name(choice)).changed();
                                }
                            },
                        );
                        ui.end_row();
                    }
                });
            });
            preview(ui, &self.level.map, &legend);
        });
        if has_changed {
            let rules: Vec<_> =
                self.rows.iter().filter_map(|(matcher, _, symbol)| Some(Rule(matcher.clone(), (*symbol)?))).collect();
            self.level.map = self.layers.painted(&rules);
        }
    }
}

fn preview(ui: &mut Ui, map: &Map, legend: &Legend) {
    let (place, _) = ui.allocate_exact_size(egui::Vec2::splat(PREVIEW), egui::Sense::hover());
    let longest = map.width().max(map.height()) as usize;
    let step = longest.div_ceil(100);
    let side = PREVIEW / longest.div_ceil(step) as f32;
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
            let corner = place.min + egui::vec2(x as f32, y as f32) * side;
            ui.painter().rect_filled(egui::Rect::from_min_size(corner, egui::Vec2::splat(side + 0.5)), 0.0, colour);
        }
    }
}
