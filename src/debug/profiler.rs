//! The time of each stage of a tick, as live graphs.

use std::collections::VecDeque;

use bevy::prelude::*;
use bevy_egui::egui;

use super::{Overlay, Overlays};
use crate::{
    nav::Phase,
    plugin::Profile,
    view::palette::{self, for_egui},
};

/// Four seconds.
const TICKS: usize = 240;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<History>()
        .add_systems(Update, switch.run_if(resource_changed::<Overlays>))
        .add_systems(FixedPostUpdate, record);
}

/// Microseconds for each phase of the latest ticks.
#[derive(Resource, Default)]
pub(super) struct History(VecDeque<[f32; Phase::ALL.len()]>);

fn switch(mut commands: Commands, overlays: Res<Overlays>) {
    if overlays.on.contains(&Overlay::Profiler) {
        commands.init_resource::<Profile>();
    } else {
        commands.remove_resource::<Profile>();
    }
}

fn record(mut profile: If<ResMut<Profile>>, mut history: ResMut<History>) {
    history.0.push_back(std::mem::take(&mut **profile).spent.map(|spent| spent.as_secs_f32() * 1e6));
    if history.0.len() > TICKS {
        history.0.pop_front();
    }
}

impl History {
    pub fn plot(&self, ui: &mut egui::Ui) {
        ui.label(if self.0.is_empty() { "Start the clock to see it." } else { "Microseconds a tick: mean, and peak" });
        for phase in Phase::ALL {
            let name = match phase {
                Phase::GridSync => "Grid sync".to_owned(),
                _ => format!("{phase:?}"),
            };
            let samples = || self.0.iter().map(|tick| tick[phase as usize]);
            let (mean, peak) = (samples().sum::<f32>() / self.0.len().max(1) as f32, samples().fold(0.0, f32::max));
            let (place, _) = ui.allocate_exact_size(egui::vec2(ui.available_width(), 32.0), egui::Sense::hover());
            let point = |(index, sample): (usize, f32)| {
                place.lerp_inside([index as f32 / TICKS as f32, 1.0 - 0.6 * sample / peak.max(1.0)])
            };
            let (painter, font, ink) = (ui.painter(), egui::FontId::proportional(11.0), for_egui(palette::CREAM));
            painter.rect_filled(place, 2.0, for_egui(palette::INK));
            painter.line(samples().enumerate().map(point).collect(), (1.0, for_egui(palette::SKY)));
            painter.text(place.left_top(), egui::Align2::LEFT_TOP, name, font.clone(), ink);
            painter.text(
                place.right_top(),
                egui::Align2::RIGHT_TOP,
                format!("{:.0}, {peak:.0}", mean.abs()),
                font,
                ink,
            );
        }
    }
}
