//! Choosing a ground for each layer and tile of a map from another editor.

use std::path::PathBuf;

use bevy_egui::egui::{self, Color32, Ui};

use super::Draft;
use crate::level::{
    Legend, Level, Look, Map, Report, Source,
    import::{Candidate, Layers, Matcher, Rule},
};

/// The most rows in the import dialog. Labels that suggest walls come first, so only the rarest tiles are left off.
const MOST_ROWS: usize = 300;
const PREVIEW: f32 = 260.0;
const HIGHLIGHT: Color32 = Color32::from_rgb(0xff, 0xc9, 0x3c);

struct Row {
    matcher: Matcher,
    remark: String,
    is_ticked: bool,
    symbol: char,
}

pub(super) struct Import {
    path: PathBuf,
    layers: Layers,
    rows: Vec<Row>,
    level: Level,
    /// The row under the pointer, and a map with its cells as walls.
    hovered: Option<(usize, Map)>,
}

impl Import {
    /// `None` unless the source is a map of layers that has been given no rules.
    pub fn of(source: &Source) -> Option<Result<Self, Report>> {
        let layers = source.import.rules.is_empty().then(|| source.layers())??;
        Some(layers.and_then(|layers| {
            let row = |candidate: Candidate| Row {
                remark: format!("{} cells  {}", candidate.cells, candidate.remark()),
                is_ticked: candidate.is_plain_wall(),
                matcher: candidate.matcher,
                symbol: '#',
            };
            let empty = Row { matcher: Matcher::Empty, remark: "no tile".to_owned(), is_ticked: false, symbol: '#' };
            let rows: Vec<_> = layers.candidates().into_iter().take(MOST_ROWS).map(row).chain([empty]).collect();
            let name = source.path.file_stem().unwrap_or_default().to_string_lossy();
            let level =
                Level { movement: source.movement.unwrap_or_default(), ..Level::new(name, paint(&layers, &rows)) };
            Ok(Self { path: source.path.clone(), level: source.playable(level)?, layers, rows, hovered: None })
        }))
    }

    pub fn into_draft(self) -> Draft {
        Draft::of(self.level, self.path.with_extension("ron")).unsaved()
    }

    pub fn show(&mut self, ui: &mut Ui) {
        let (legend, mut has_changed, mut hovered) = (self.level.legend(), false, None);
        ui.label("Tick what blocks the way. Point at a row to see its cells.");
        for remark in self.layers.remarks() {
            ui.colored_label(ui.visuals().warn_fg_color, remark);
        }
        ui.horizontal_top(|ui| {
            egui::ScrollArea::vertical().max_height(PREVIEW).min_scrolled_height(PREVIEW).show(ui, |ui| {
                egui::Grid::new("rules").striped(true).show(ui, |ui| {
                    for (index, row) in self.rows.iter_mut().enumerate() {
                        let (is_hovered, is_changed) = row.show(ui, &legend);
                        hovered = hovered.or(is_hovered.then_some(index));
                        has_changed |= is_changed;
                    }
                });
            });
            preview(ui, &self.level.map, self.hovered.as_ref().map(|hovered| &hovered.1), &legend);
        });
        if has_changed {
            self.level.map = paint(&self.layers, &self.rows);
        }
        if hovered != self.hovered.as_ref().map(|hovered| hovered.0) {
            self.hovered = hovered.map(|row| (row, self.layers.painted(&[Rule(self.rows[row].matcher.clone(), '#')])));
        }
    }
}

impl Row {
    /// Returns whether the pointer is on the row, and whether the row was changed.
    fn show(&mut self, ui: &mut Ui, legend: &Legend) -> (bool, bool) {
        let before = (self.is_ticked, self.symbol);
        let response =
            ui.checkbox(&mut self.is_ticked, format!("{:.40}", self.matcher.to_string())) | ui.weak(&self.remark);
        let name = |symbol| format!("{symbol}  {}", legend.tile(Some(symbol)).look.name());
        ui.add_enabled_ui(self.is_ticked, |ui| {
            egui::ComboBox::from_id_salt(&self.matcher).selected_text(name(self.symbol)).show_ui(ui, |ui| {
                legend.iter().for_each(|tile| _ = ui.selectable_value(&mut self.symbol, tile.0, name(tile.0)));
            });
        });
        ui.end_row();
        (response.hovered(), before != (self.is_ticked, self.symbol))
    }
}

fn paint(layers: &Layers, rows: &[Row]) -> Map {
    let ticked = rows.iter().filter(|row| row.is_ticked);
    let mut rules: Vec<_> = ticked.map(|row| Rule(row.matcher.clone(), row.symbol)).collect();
    // Walls go last, so that giving the floor layer a ground does not open them.
    rules.sort_by_key(|rule| rule.1 == '#');
    layers.painted(&rules)
}

fn preview(ui: &mut Ui, map: &Map, highlighted: Option<&Map>, legend: &Legend) {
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
            let is_highlighted = highlighted.is_some_and(|cells| cells.rows[y * step][x * step] == '#');
            let colour = if is_highlighted { colour.lerp_to_gamma(HIGHLIGHT, 0.6) } else { colour };
            let corner = place.min + egui::vec2(x as f32, y as f32) * side;
            ui.painter().rect_filled(egui::Rect::from_min_size(corner, egui::Vec2::splat(side + 0.5)), 0.0, colour);
        }
    }
}
