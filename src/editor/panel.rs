//! The panels round the map: tools and ground on the left, forms on the right, problems and the solver below.

use bevy::{ecs::system::SystemParam, prelude::*};
use bevy_egui::{EguiContexts, EguiPrimaryContextPass, EguiTextureHandle, egui};

use super::{
    Draft, advice, clipboard,
    file_bar::FileBar,
    forms,
    mirror::Mirror,
    solve::Solving,
    thing_form,
    things::Kind,
    tools::{Tool, Toolbox},
};
use crate::{
    level::Severity,
    session::Session,
    view::{Art, Pointer, Screen, Viewport, palette, panels, sheet_rect},
};

const MOST_LISTED: usize = 100;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Solving>()
        .add_systems(EguiPrimaryContextPass, show.run_if(in_state(Screen::Editor).and_then(resource_exists::<Draft>)));
}

fn show(mut contexts: EguiContexts, mut editor: Panels, art: Res<Art>, images: Res<Assets<Image>>) -> Result {
    let sheet_size = images.get(&art.tiles).map_or(Vec2::ONE, Image::size_f32);
    let sheet = (contexts.add_image(EguiTextureHandle::Weak(art.tiles.id())), sheet_size);
    let context = contexts.ctx_mut()?;
    editor.show(&mut panels::surface(context, context.viewport_rect()), sheet);
    Ok(())
}

#[derive(SystemParam)]
pub(super) struct Panels<'w, 's> {
    file_bar: FileBar<'w, 's>,
    solving: ResMut<'w, Solving>,
    draft: ResMut<'w, Draft>,
    toolbox: ResMut<'w, Toolbox>,
    viewport: ResMut<'w, Viewport>,
    session: Res<'w, Session>,
    mirror: Res<'w, Mirror>,
    pointer: Res<'w, Pointer>,
}

impl Panels<'_, '_> {
    /// `sheet` is the texture of the tiles, and its size.
    pub fn show(&mut self, ui: &mut egui::Ui, sheet: (egui::TextureId, Vec2)) {
        let Self { file_bar, solving, draft, toolbox, viewport, session, mirror, pointer } = self;
        egui::Panel::top("file").show(ui, |ui| file_bar.show(ui, draft));
        egui::Panel::left("tools").exact_size(172.0).resizable(false).show(ui, |ui| {
            egui::ScrollArea::vertical().show(ui, |ui| tools(ui, toolbox, draft, sheet));
        });
        egui::Panel::right("forms").exact_size(290.0).resizable(false).show(ui, |ui| {
            egui::ScrollArea::vertical().show(ui, |ui| {
                let mut fields = draft.fields();
                thing_form::show(ui, &mut fields, &mut toolbox.selected);
                forms::level(ui, &mut fields);
                draft.set_fields(fields);
                forms::size(ui, draft);
            });
        });
        let height = if solving.has_findings() { 210.0 } else { 100.0 };
        egui::Panel::bottom("problems").exact_size(height).resizable(false).show(ui, |ui| {
            let cell = pointer.cell().map_or(String::new(), |cell| format!("{cell} "));
            ui.add(egui::Label::new(egui::RichText::new(cell + toolbox.tool.advice()).weak()).truncate());
            egui::ScrollArea::vertical().min_scrolled_height(0.0).auto_shrink(false).show(ui, |ui| {
                problems(ui, mirror, viewport);
                if let Some(plan) = solving.show(ui, draft, &session.shelved) {
                    file_bar.test(draft, Some(plan));
                }
            });
        });
        viewport.area = panels::left_over(ui);
    }
}

fn tools(ui: &mut egui::Ui, toolbox: &mut Toolbox, draft: &mut Draft, (sheet, sheet_size): (egui::TextureId, Vec2)) {
    toolbox.fit_to(draft.level());
    for (tool, _, name) in Tool::KEYED {
        ui.selectable_value(&mut toolbox.tool, tool, name);
    }
    if toolbox.tool == Tool::Area {
        ui.horizontal_wrapped(|ui| clipboard::buttons(ui, draft, toolbox));
    }
    let level = draft.level();
    ui.separator();
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().button_padding = egui::vec2(2.0, 2.0);
        ui.spacing_mut().item_spacing = egui::vec2(2.0, 2.0);
        let mut grounds = level.legend().iter().collect::<Vec<_>>();
        grounds.sort_by_key(|(_, tile)| tile.look as u8);
        for (symbol, tile) in grounds {
            let corners: [egui::Pos2; 2] =
                [sheet_rect(tile).min, sheet_rect(tile).max].map(|corner| (corner / sheet_size).to_array().into());
            let picture = egui::Image::new((sheet, egui::vec2(32.0, 32.0))).uv(corners).alt_text(tile.look.name());
            let cost = tile.ground.cost().map_or("solid".to_owned(), |cost| format!("cost {cost:.2}"));
            let button = ui.add(egui::Button::image(picture).selected(toolbox.symbol == symbol));
            if button.on_hover_text(format!("{symbol}  {}, {cost}", tile.look.name())).clicked() {
                toolbox.symbol = symbol;
                if matches!(toolbox.tool, Tool::Select | Tool::Area | Tool::Place(_)) {
                    toolbox.tool = Tool::Brush;
                }
            }
        }
    });
    ui.label(format!("Painting {}", level.legend().tile(Some(toolbox.symbol)).look.name()));
    ui.separator();
    for kind in Kind::ALL {
        if ui.selectable_value(&mut toolbox.tool, Tool::Place(kind), format!("+ {kind:?}")).clicked() {
            toolbox.selected = None;
        }
    }
}

fn problems(ui: &mut egui::Ui, mirror: &Mirror, viewport: &mut Viewport) {
    for problem in mirror.problems.iter().take(MOST_LISTED) {
        let (severity, colour) = if problem.message.severity == Severity::Error {
            ("Error", palette::CORAL)
        } else {
            ("Warning", palette::GOLD)
        };
        let words = format!("{severity}: {}: {}.", advice::fault(problem), advice::remedy(problem));
        let line = ui.add(
            egui::Label::new(egui::RichText::new(words).color(palette::for_egui(colour))).sense(egui::Sense::click()),
        );
        if let Some(cell) = problem.cell.filter(|_| line.clicked()) {
            viewport.look_at(cell.centre());
        }
    }
    if mirror.problems.len() > MOST_LISTED {
        ui.label(format!("and {} more", mirror.problems.len() - MOST_LISTED));
    }
}
