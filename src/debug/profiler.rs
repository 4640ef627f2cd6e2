//! The time of each stage of a tick, as live graphs.

use bevy::prelude::*;
use bevy_egui::egui;

use super::{Overlay, Overlays};
use crate::{
    nav::Phase,
    view::{
        Timings,
        palette::{self, for_egui},
    },
};

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Update, switch.run_if(resource_changed::<Overlays>));
}

fn switch(overlays: Res<Overlays>, mut timings: ResMut<Timings>) {
    timings.is_wanted = overlays.on.contains(&Overlay::Profiler);
}

pub(super) fn plot(timings: &Timings, ui: &mut egui::Ui) {
    ui.label(
        timings.mean(Phase::Search).map_or("Start the clock to see it.", |_| "Microseconds a tick: mean, and peak"),
    );
    for phase in Phase::ALL {
        let name = match phase {
            Phase::GridSync => "Grid sync".to_owned(),
            _ => format!("{phase:?}"),
        };
        let samples = || timings.samples(phase);
        let (mean, peak) = (timings.mean(phase).unwrap_or(0.0), samples().fold(0.0, f32::max));
        let (place, _) = ui.allocate_exact_size(egui::vec2(ui.available_width(), 40.0), egui::Sense::hover());
        let point = |(index, sample): (usize, f32)| {
            place.lerp_inside([index as f32 / Timings::TICKS as f32, 1.0 - 0.45 * sample / peak.max(1.0)])
        };
        let (painter, font, ink) = (ui.painter(), egui::FontId::proportional(20.0), for_egui(palette::CREAM));
        painter.rect_filled(place, 2.0, for_egui(palette::INK));
        painter.line(samples().enumerate().map(point).collect(), (1.0, for_egui(palette::SKY)));
        painter.text(place.left_top(), egui::Align2::LEFT_TOP, name, font.clone(), ink);
        painter.text(place.right_top(), egui::Align2::RIGHT_TOP, format!("{:.0}, {peak:.0}", mean.abs()), font, ink);
    }
}
