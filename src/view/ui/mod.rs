//! The HUD and the menus. They are laid out for 960 x 540, and scaled up for larger windows.

mod cards;
mod crowd_gauge;
mod drafts;
mod ending;
mod focus;
mod hud;
mod levels;
mod menus;
mod notice;
mod puzzles;
mod results;
mod timeline;
mod widgets;

use bevy::prelude::*;

pub(crate) use notice::Notice;
pub(super) use widgets::{bounds, text};

pub(super) fn plugin(app: &mut App) {
    app.add_plugins((focus::plugin, hud::plugin, levels::plugin, menus::plugin, notice::plugin, results::plugin))
        .add_plugins((
            cards::plugin,
            crowd_gauge::plugin,
            drafts::plugin,
            ending::plugin,
            puzzles::plugin,
            timeline::plugin,
        ))
        .add_systems(PreUpdate, scale_to_window)
        .add_systems(Update, widgets::size_buttons);
}

fn scale_to_window(window: Single<&Window>, mut scale: ResMut<UiScale>) {
    // Scaling in steps of a half keeps the font sharp.
    let roomy = ((window.size() / Vec2::new(1280.0, 720.0)).min_element() * 2.0).floor() / 2.0;
    let cramped = (window.size() / Vec2::new(960.0, 540.0)).min_element().clamp(0.25, 1.0);
    scale.reborrow().map_unchanged(|scale| &mut scale.0).set_if_neq(roomy.max(cramped));
}
