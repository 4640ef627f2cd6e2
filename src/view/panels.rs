//! What the egui panels of the editor, the overlays and the lab share.

use bevy::prelude::*;
use bevy_egui::{EguiContext, EguiContexts, EguiPlugin, EguiPrimaryContextPass, egui};

use super::palette::{self, for_egui};

pub(super) fn plugin(app: &mut App) {
    app.add_plugins(EguiPlugin { bindless_mode_array_size: None, ..default() })
        .add_systems(EguiPrimaryContextPass, dress)
        .add_observer(give_font);
}

/// Gives egui its one font. The site leaves out egui's other fonts, which would be a tenth of its download.
fn give_font(added: On<Add, EguiContext>, mut contexts: Query<&mut EguiContext>) -> Result {
    let mut fonts = egui::FontDefinitions::default();
    fonts.font_data.insert("text".to_owned(), egui::FontData::from_static(epaint_default_fonts::UBUNTU_LIGHT).into());
    fonts.families.values_mut().for_each(|family| family.push("text".to_owned()));
    contexts.get_mut(added.entity)?.get_mut().set_fonts(fonts);
    Ok(())
}

/// Gives the panels the game's colours and scale.
fn dress(mut contexts: EguiContexts, scale: Res<UiScale>) -> Result {
    if scale.is_changed() {
        let mut visuals = egui::Visuals::dark();
        (visuals.panel_fill, visuals.window_fill) = (for_egui(palette::SHADE), for_egui(palette::SHADE));
        visuals.extreme_bg_color = for_egui(palette::INK);
        visuals.selection.bg_fill = for_egui(palette::NAVY);
        visuals.selection.stroke.color = for_egui(palette::WHITE);
        visuals.widgets.noninteractive.fg_stroke.color = for_egui(palette::CREAM);
        let idle = &mut visuals.widgets.inactive;
        (idle.bg_fill, idle.weak_bg_fill) = (for_egui(palette::BORDER), for_egui(palette::BORDER));
        idle.fg_stroke.color = for_egui(palette::WHITE);
        let context = contexts.ctx_mut()?;
        context.set_theme(egui::Theme::Dark);
        context.set_visuals(visuals);
        context.options_mut(|options| options.zoom_with_keyboard = false);
        context.set_zoom_factor(scale.0);
    }
    Ok(())
}

/// A surface to dock panels on.
pub(crate) fn surface(context: &egui::Context, area: egui::Rect) -> egui::Ui {
    let builder = egui::UiBuilder::new().layer_id(egui::LayerId::background()).max_rect(area);
    egui::Ui::new(context.clone(), "window".into(), builder)
}

/// What the docked panels leave for the map, in the window's pixels.
pub(crate) fn left_over(ui: &egui::Ui) -> Rect {
    let rest = ui.available_rect_before_wrap() * ui.ctx().zoom_factor();
    Rect::new(rest.min.x, rest.min.y, rest.max.x, rest.max.y)
}
