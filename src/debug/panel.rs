//! The one panel: a checkbox for each overlay, with its legend and figures while it is on.

use bevy::prelude::*;
use bevy_egui::{EguiContexts, EguiPrimaryContextPass, egui};
use strum::{EnumMessage, VariantArray};

use super::{
    Overlay, Overlays, cache, explored, ground,
    legend::{self, Legend},
    overlay::Notes,
    profiler, routes, verifier,
};
use crate::{
    plugin::NavSettings,
    view::{Action, Menu, Pointer, Screen, Timings, Viewport, panels},
};

const WIDTH: f32 = 280.0;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(EguiPrimaryContextPass, show.run_if(in_state(Screen::Play).and_then(in_state(Menu::None))));
}

fn legend_of(overlay: Overlay) -> Legend {
    match overlay {
        Overlay::Ground => ground::LEGEND,
        Overlay::Routes => routes::LEGEND,
        Overlay::Search => explored::LEGEND,
        Overlay::Heuristic => ground::HEAT_LEGEND,
        Overlay::Formation => routes::FORMATION_LEGEND,
        Overlay::Cache => cache::LEGEND,
        Overlay::Verifier => verifier::LEGEND,
        Overlay::Regions => ground::REGION_LEGEND,
        Overlay::Queue | Overlay::Inspector | Overlay::Profiler => &[],
    }
}

fn show(
    mut contexts: EguiContexts,
    (mut overlays, mut viewport): (ResMut<Overlays>, ResMut<Viewport>),
    (notes, timings, settings, pointer): (Res<Notes>, Res<Timings>, Res<NavSettings>, Res<Pointer>),
    mut commands: Commands,
) -> Result {
    let context = contexts.ctx_mut()?;
    if overlays.on.is_empty() && !overlays.lists_all {
        viewport.sidebar = 0.0;
        return Ok(());
    }
    let zoom = context.zoom_factor();
    viewport.sidebar = WIDTH * zoom;
    let between_bars = egui::Rect::from_x_y_ranges(
        context.viewport_rect().x_range(),
        viewport.area.min.y / zoom..=viewport.area.max.y / zoom,
    );
    egui::Panel::right("overlays").exact_size(WIDTH).resizable(false).show(
        &mut panels::surface(context, between_bars),
        |ui| {
            ui.spacing_mut().interact_size.y = if pointer.by_touch { 30.0 } else { 14.0 };
            if ui.button(format!("J: {}", settings.algorithm.name())).clicked() {
                commands.trigger(Action::NextAlgorithm);
            }
            ui.horizontal(|ui| {
                ui.checkbox(&mut overlays.lists_all, "Tab: list all");
                if ui.button("O: all off").clicked() {
                    *overlays = default();
                }
            });
            egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                for (number, &overlay) in (1..).zip(Overlay::VARIANTS) {
                    let is_on = overlays.on.contains(&overlay);
                    if is_on || overlays.lists_all {
                        ui.separator();
                        let help = overlay.get_documentation().unwrap_or_default();
                        if ui
                            .checkbox(&mut { is_on }, egui::RichText::new(format!("F{number}  {overlay:?}")).strong())
                            .on_hover_text(help)
                            .clicked()
                        {
                            overlays.toggle(overlay);
                        }
                    }
                    if is_on {
                        legend::show(ui, legend_of(overlay), overlays.stripe_of(overlay));
                        if let Some(note) = notes.get(&overlay) {
                            ui.label(note);
                        }
                        if overlay == Overlay::Profiler {
                            profiler::plot(&timings, ui);
                        }
                    }
                }
            });
        },
    );
    // Keep the keyboard focus off the panel, since Space and Tab belong to the game.
    context.memory_mut(egui::Memory::stop_text_input);
    Ok(())
}
