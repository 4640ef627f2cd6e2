//! What the egui panels of the editor, the overlays and the lab share.

use bevy::prelude::*;
use bevy_egui::{EguiContext, EguiContexts, EguiPlugin, EguiPrimaryContextPass, egui};

use super::{
    art::FONT,
    palette::{self, for_egui},
};

pub(super) fn plugin(app: &mut App) {
    app.add_plugins(EguiPlugin { bindless_mode_array_size: None, ..default() })
        .add_systems(EguiPrimaryContextPass, dress)
        .add_observer(give_font);
}

/// Gives egui the game's font, and one with more scripts behind that.
fn give_font(added: On<Add, EguiContext>, mut contexts: Query<&mut EguiContext>) -> Result {
    let mut fonts = egui::FontDefinitions::default();
    for (name, bytes) in [("spare", epaint_default_fonts::UBUNTU_LIGHT), ("game", FONT)] {
        fonts.font_data.insert(name.to_owned(), egui::FontData::from_static(bytes).into());
        fonts.families.values_mut().for_each(|family| family.insert(0, name.to_owned()));
    }
    contexts.get_mut(added.entity)?.get_mut().set_fonts(fonts);
    Ok(())
}

/// Gives the panels the game's colours, square buttons and scale.
fn dress(mut contexts: EguiContexts, scale: Res<UiScale>) -> Result {
    if scale.is_changed() {
        let context = contexts.ctx_mut()?;
        context.set_theme(egui::Theme::Dark);
        context.all_styles_mut(|style| {
            style.visuals = visuals();
            style.text_styles.values_mut().for_each(|font| font.size = 20.0);
            style.spacing.button_padding = egui::vec2(6.0, 2.0);
            style.spacing.item_spacing = egui::vec2(6.0, 3.0);
            style.spacing.icon_width = 18.0;
            style.spacing.scroll = egui::style::ScrollStyle::solid();
            style.interaction.selectable_labels = false;
        });
        context.options_mut(|options| options.zoom_with_keyboard = false);
        context.set_zoom_factor(scale.0);
    }
    Ok(())
}

fn visuals() -> egui::Visuals {
    use palette::{BORDER, CORAL, CREAM, GOLD, INK, MUTED, PANEL, SHADE, WHITE};
    let mut visuals = egui::Visuals::dark();
    (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) =
        (for_egui(SHADE), for_egui(SHADE), for_egui(INK));
    (visuals.window_corner_radius, visuals.menu_corner_radius) = default();
    visuals.window_stroke = (2.0, for_egui(BORDER)).into();
    (visuals.selection.bg_fill, visuals.selection.stroke.color) = (for_egui(BORDER), for_egui(GOLD));
    (visuals.weak_text_color, visuals.warn_fg_color) = (Some(for_egui(MUTED)), for_egui(CORAL));
    let egui::style::Widgets { noninteractive, inactive, hovered, active, open } = &mut visuals.widgets;
    for (widget, fill, border, text) in [
        (noninteractive, SHADE, PANEL, CREAM),
        (inactive, PANEL, BORDER, CREAM),
        (hovered, BORDER, BORDER, WHITE),
        (active, BORDER, GOLD, GOLD),
        (open, BORDER, GOLD, WHITE),
    ] {
        (widget.bg_fill, widget.weak_bg_fill, widget.corner_radius) = (for_egui(fill), for_egui(fill), default());
        (widget.bg_stroke, widget.fg_stroke) = ((2.0, for_egui(border)).into(), (2.0, for_egui(text)).into());
    }
    visuals
}

/// A heading, in the colour that the game's own have.
pub(crate) fn heading(ui: &mut egui::Ui, words: impl Into<String>) {
    ui.colored_label(for_egui(palette::GOLD), words.into());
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
