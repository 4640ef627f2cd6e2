//! Choosing a ground for each layer and tile of a map from another editor.

use std::{cmp::Reverse, path::PathBuf};

use bevy_egui::egui::{self, Ui};

use super::{Draft, miniature, tile_pictures::TilePictures};
use crate::level::{
    Legend, Level, Map, Report, Source,
    import::{Candidate, Layers, Matcher, Rule},
};

/// The most rows in the import dialog. Labels that suggest walls come first, so only the rarest tiles are left off.
const MOST_ROWS: usize = 300;
const PREVIEW: f32 = 260.0;

struct Row {
    matcher: Matcher,
    cells: usize,
    remark: String,
    is_ticked: bool,
    symbol: char,
}

pub(super) struct Import {
    path: PathBuf,
    layers: Layers,
    rows: Vec<Row>,
    level: Level,
    pictures: TilePictures,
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
                cells: candidate.cells,
                matcher: candidate.matcher,
                symbol: '#',
            };
            // Where there is no tile is the background of any object, so it counts as the broadest rule.
            let empty = Row {
                matcher: Matcher::Empty,
                cells: usize::MAX,
                remark: "no tile".to_owned(),
                is_ticked: false,
                symbol: '#',
            };
            let rows: Vec<_> = layers.candidates().into_iter().take(MOST_ROWS).map(row).chain([empty]).collect();
            let name = source.path.file_stem().unwrap_or_default().to_string_lossy();
            let level =
                Level { movement: source.movement.unwrap_or_default(), ..Level::new(name, paint(&layers, &rows)) };
            Ok(Self {
                path: source.path.clone(),
                level: source.playable(level)?,
                layers,
                rows,
                pictures: TilePictures::default(),
                hovered: None,
            })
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
                        self.pictures.show(ui, self.layers.image_of(&row.matcher));
                        let (is_hovered, is_changed) = row.show(ui, &legend);
                        hovered = hovered.or(is_hovered.then_some(index));
                        has_changed |= is_changed;
                    }
                });
            });
            miniature::show(
                ui,
                egui::Vec2::splat(PREVIEW),
                &self.level,
                self.hovered.as_ref().map(|hovered| &hovered.1),
            );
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
            ui.checkbox(&mut self.is_ticked, format!("{:.26}", self.matcher.to_string())) | ui.weak(&self.remark);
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

/// Paints the ticked rows, whatever their order in the list. Solid ground goes over open ground, so that a floor opens
/// no wall, and then a narrow rule over a broad one. Open ground that would be wholly hidden, as an island on a layer
/// of sea would, takes its turn with the solid.
fn paint(layers: &Layers, rows: &[Row]) -> Map {
    let legend = Level::new("", Map::default()).legend();
    let is_solid = |row: &Row| !legend.ground(Some(row.symbol)).is_open();
    let cover = |row: &Row| Rule(row.matcher.clone(), '#');
    let mut ticked: Vec<_> = rows.iter().filter(|row| row.is_ticked).collect();
    let solid: Vec<_> = ticked.iter().copied().filter(|row| is_solid(row)).map(cover).collect();
    let walls = layers.painted(&solid);
    let is_hidden = |row: &Row| layers.painted(&[&solid[..], &[cover(row)]].concat()) == walls;
    ticked.sort_by_cached_key(|row| (is_solid(row) || is_hidden(row), Reverse(row.cells), is_solid(row)));
    layers.painted(&ticked.iter().map(|row| Rule(row.matcher.clone(), row.symbol)).collect::<Vec<_>>())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::level::Document;

    /// The row that results from layers of one row each, given as a picture of their tiles and a ground.
    fn painted(layers: &[(&str, char)]) -> String {
        let layer = |(index, (tiles, _)): (usize, &(&str, char))| {
            let data: Vec<_> = tiles.chars().map(|tile| u8::from(tile == 'x')).collect();
            format!(r#"{{"type": "tilelayer", "name": "{index}", "width": 6, "height": 1, "data": {data:?}}}"#)
        };
        let text = format!(
            r#"{{"orientation": "orthogonal", "width": 6, "height": 1, "tilewidth": 8, "tileheight": 8,
                "tilesets": [{{"firstgid": 1, "name": "a", "tilewidth": 8, "tileheight": 8}}], "layers": [{}]}}"#,
            layers.iter().enumerate().map(layer).collect::<Vec<_>>().join(",")
        );
        let mut import = Import::of(&Source::holding(Document { name: "a.tmj".to_owned(), text })).unwrap().unwrap();
        for row in &mut import.rows {
            if let Matcher::Layer(name) = &row.matcher {
                (row.is_ticked, row.symbol) = (true, layers[name.parse::<usize>().unwrap()].1);
            }
        }
        let map = paint(&import.layers, &import.rows);
        import.rows.reverse();
        assert_eq!(paint(&import.layers, &import.rows), map);
        String::from_iter(&map.rows[0])
    }

    #[test]
    fn no_ground_that_was_ticked_is_lost_under_another() {
        for solid in ['#', 'M', 'T', 'W', 'H', 'R'] {
            let expected = |picture: &str| picture.replace('#', &solid.to_string());
            assert_eq!(painted(&[("x----x", solid), ("xxxxxx", '=')]), expected("#====#"));
            assert_eq!(painted(&[("xxxx--", solid), ("---xx-", '=')]), expected("####=."));
            assert_eq!(painted(&[("xx----", solid), ("xx----", '=')]), expected("##...."));
        }
        assert_eq!(painted(&[("-xx---", '~'), ("xxxxxx", '=')]), "=~~===");
        assert_eq!(painted(&[("xxxxxx", 'W'), ("-xxx--", ':'), ("--x---", 'R')]), "W:R:WW");
        assert_eq!(painted(&[("xxxxxx", '='), ("xxx---", '#'), ("-x----", '.')]), "#.#===");
    }
}
