//! Legends, each of whose rows draws the very mark that it explains.

use bevy::prelude::*;
use bevy_egui::egui::{self, Ui, vec2};

use super::pen::Stripe;
use crate::view::palette::for_egui;

/// Marks are shown on the colour of grass, as most are seen.
const GRASS: egui::Color32 = egui::Color32::from_rgb(0x80, 0xb0, 0x54);

#[derive(Clone, Copy)]
pub(super) enum Mark {
    Fill,
    Frame,
    Line,
    Tick,
    Arrow,
    Ring,
    Diamond,
}

pub(super) type Legend = &'static [(Mark, Color, &'static str)];

/// Draws a mark in one cell. A fill covers only `stripe` of the cell.
pub(super) fn swatch(ui: &mut Ui, mark: Mark, colour: Color, stripe: Stripe) {
    let (cell, _) = ui.allocate_exact_size(vec2(18.0, 18.0), egui::Sense::hover());
    let (painter, stroke) = (ui.painter(), (2.0, for_egui(colour.with_alpha(1.0))));
    let path = |points: &[(f32, f32)]| {
        painter.line(points.iter().map(|&(x, y)| cell.center() + vec2(x, y)).collect(), stroke);
    };
    painter.rect_filled(cell, 0.0, GRASS);
    match mark {
        Mark::Fill => {
            let [left, right] = [stripe.rank, stripe.rank + 1].map(|edge| edge as f32 / stripe.count as f32);
            let part = egui::Rect::from_min_max(cell.lerp_inside([left, 0.0]), cell.lerp_inside([right, 1.0]));
            painter.rect_filled(part, 0.0, stroke.1);
        }
        Mark::Frame => _ = painter.rect_stroke(cell, 0.0, (3.0, stroke.1), egui::StrokeKind::Inside),
        Mark::Line => path(&[(-9.0, 0.0), (9.0, 0.0)]),
        Mark::Tick => path(&[(0.0, 0.0), (-6.0, 6.0)]),
        Mark::Arrow => path(&[(-7.0, 0.0), (7.0, 0.0), (3.0, -4.0), (7.0, 0.0), (3.0, 4.0)]),
        Mark::Ring => _ = painter.circle_stroke(cell.center(), 6.0, stroke),
        Mark::Diamond => path(&[(-6.0, 0.0), (0.0, -6.0), (6.0, 0.0), (0.0, 6.0), (-6.0, 0.0)]),
    }
}

pub(super) fn show(ui: &mut Ui, legend: Legend, stripe: Stripe) {
    for &(mark, colour, meaning) in legend {
        ui.horizontal(|ui| {
            swatch(ui, mark, colour, stripe);
            ui.add(egui::Label::new(meaning).wrap());
        });
    }
}
