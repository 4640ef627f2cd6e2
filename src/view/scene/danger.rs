//! Shows the danger: where bandits walk, and what they see.

use std::collections::BTreeSet;

use bevy::prelude::*;

use super::{is_annotated, shows_forecast};
use crate::{
    nav::{Cell, Line, pieces},
    plugin::{NavMap, Position},
    rules::{Band, Board, Run, errand_lines, patrol_lines},
    session::Forecasts,
    view::{Canvas, Depth, FrameSystems, canvas::PIXEL, palette},
};

/// The tint of the ground that bandits see. Purer than the palette's red, which turns olive over grass.
const SIGHT: Color = Color::srgb(1.0, 0.0, 0.2);

pub(super) fn plugin(app: &mut App) {
    let systems = (chart_patrols, draw_sight.run_if(shows_forecast)).chain().run_if(is_annotated);
    app.init_resource::<Patrols>().add_systems(PostUpdate, systems.in_set(FrameSystems::Paint));
}

/// The patrols on the map as it is, or as the piece under the pointer would make it.
#[derive(Resource, Default)]
pub(super) struct Patrols {
    pub legs: Vec<Vec<Line>>,
    /// The townsfolk's legs.
    pub errands: Vec<Vec<Line>>,
    /// Every cell that can be seen from somewhere on a patrol.
    watched: BTreeSet<Cell>,
}

fn seen_from(board: &Board, eye: Vec2, sight: f64) -> impl Iterator<Item = Cell> {
    let reach = sight as f32 + 1.0;
    let around = Cell::rectangle(Cell::containing(eye - reach), Cell::containing(eye + reach));
    around.filter(move |&cell| board.natural(cell).ground.is_open() && board.in_view(eye, cell.centre(), sight))
}

fn chart_patrols(
    mut patrols: ResMut<Patrols>,
    map: Res<NavMap>,
    (run, board, forecasts): (Res<Run>, Res<Board>, Res<Forecasts>),
) {
    /// The most cells whose view is shaded, since a patrol across a huge map would stall the frame.
    const MOST_LOOKOUTS: usize = 600;
    if !board.is_changed() && !forecasts.is_changed() {
        return;
    }
    let legs = forecasts.preview().map_or_else(|| patrol_lines(&board, &map), |forecast| forecast.patrols.clone());
    let lookouts = legs.iter().zip(&run.level.patrols).flat_map(|(legs, patrol)| {
        let walked = legs.iter().flat_map(|leg| leg.waypoints().windows(2)).filter(|pair| !pair[1].hop);
        let cells = walked.flat_map(|pair| pieces(pair[0].point, pair[1].point)).map(|piece| piece.0);
        cells.chain([patrol.stops[0]]).collect::<BTreeSet<_>>().into_iter().map(|cell| (cell, patrol.sight))
    });
    patrols.watched =
        lookouts.take(MOST_LOOKOUTS).flat_map(|(cell, sight)| seen_from(&board, cell.centre(), sight)).collect();
    patrols.legs = legs;
    patrols.errands =
        forecasts.preview().map_or_else(|| errand_lines(&run.level, &map), |forecast| forecast.errands.clone());
}

/// Tints the cells and draws a line round them.
pub(super) fn shade(canvas: &mut Canvas, cells: &BTreeSet<Cell>, fill: Color, edge: Color) {
    for &cell in cells {
        canvas.block(Depth::Tint, cell.centre(), Vec2::ONE, fill);
        for beside in cell.with_neighbours().into_iter().step_by(2).filter(|beside| !cells.contains(beside)) {
            let outward = beside.centre() - cell.centre();
            canvas.block(
                Depth::Flat,
                cell.centre() + outward * (0.5 - PIXEL / 2.0),
                Vec2::ONE - outward.abs() * (1.0 - PIXEL),
                edge,
            );
        }
    }
}

fn draw_sight(
    mut canvas: ResMut<Canvas>,
    (board, patrols, time): (Res<Board>, Res<Patrols>, Res<Time<Virtual>>),
    bands: Query<(&Band, &Position)>,
) {
    if time.is_paused() {
        shade(&mut canvas, &patrols.watched, SIGHT.with_alpha(0.16), palette::RED.with_alpha(0.7));
    }
    let watchful = bands
        .iter()
        .filter(|(band, position)| band.mood.is_watchful() && canvas.visible.inflate(8.0).contains(position.on_line()));
    let seen = watchful.flat_map(|(band, position)| seen_from(&board, position.on_line(), band.spec.sight)).collect();
    shade(&mut canvas, &seen, SIGHT.with_alpha(0.26), palette::RED);
}
