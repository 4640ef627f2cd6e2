//! Lets the player see it coming: what bandits see, and where rock and water will fall.

use std::collections::BTreeSet;

use bevy::prelude::*;

use super::{flicker, is_annotated};
use crate::{
    level::Occurrence,
    nav::{Cell, Line, pieces},
    plugin::Position,
    rules::{Band, Board, Previewer, Run, seconds},
    view::{Canvas, Depth, Picture, Stage, canvas::PIXEL, palette, play::Hover},
};

/// While the clock runs, an event is announced this many seconds ahead.
const NOTICE: f64 = 15.0;
/// Purer than the palette's red, which turns olive over grass.
const SIGHT: Color = Color::srgb(1.0, 0.0, 0.2);

pub(super) fn plugin(app: &mut App) {
    let systems = (chart_patrols, draw_sight, announce_events).chain().run_if(is_annotated);
    app.init_resource::<Patrols>().add_systems(PostUpdate, systems.in_set(Stage::Paint));
}

/// The patrols on the map as it is, or as the piece under the pointer would make it.
#[derive(Resource, Default)]
pub(super) struct Patrols {
    pub legs: Vec<Vec<Line>>,
    /// Every cell that can be seen from somewhere on them.
    watched: BTreeSet<Cell>,
}

fn seen_from(board: &Board, eye: Vec2, sight: f64) -> impl Iterator<Item = Cell> {
    let reach = sight as f32 + 1.0;
    let around = Cell::rectangle(Cell::containing(eye - reach), Cell::containing(eye + reach));
    around.filter(move |&cell| board.natural(cell).ground.is_open() && board.in_view(eye, cell.centre(), sight))
}

fn chart_patrols(
    mut patrols: ResMut<Patrols>,
    previewer: Previewer,
    (run, board, hover): (Res<Run>, Res<Board>, Res<Hover>),
) {
    /// Shading a patrol across a huge map would stall the frame.
    const MOST_LOOKOUTS: usize = 600;
    if !board.is_changed() && !hover.is_changed() {
        return;
    }
    let legs = hover.forecast.as_ref().map_or_else(|| previewer.patrols(), |forecast| forecast.patrols.clone());
    let lookouts = legs.iter().zip(&run.level.patrols).flat_map(|(legs, patrol)| {
        let walked = legs.iter().flat_map(|leg| leg.waypoints().windows(2)).filter(|pair| !pair[1].hop);
        let cells = walked.flat_map(|pair| pieces(pair[0].point, pair[1].point)).map(|piece| piece.0);
        cells.chain([patrol.stops[0]]).collect::<BTreeSet<_>>().into_iter().map(|cell| (cell, patrol.sight))
    });
    patrols.watched =
        lookouts.take(MOST_LOOKOUTS).flat_map(|(cell, sight)| seen_from(&board, cell.centre(), sight)).collect();
    patrols.legs = legs;
}

/// Tints the cells and draws a line round them.
fn shade(canvas: &mut Canvas, cells: &BTreeSet<Cell>, fill: Color, edge: Color) {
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
    let seen = watchful.flat_map(|(band, position)| seen_from(&board, position.on_line(), band.plan.sight)).collect();
    shade(&mut canvas, &seen, SIGHT.with_alpha(0.26), palette::RED);
}

fn announce_events(
    mut canvas: ResMut<Canvas>,
    run: Res<Run>,
    board: Res<Board>,
    (time, real): (Res<Time<Virtual>>, Res<Time<Real>>),
) {
    for event in &run.level.events {
        let wait = event.at - seconds(run.tick);
        if wait < 0.0 || (wait > NOTICE && !time.is_paused()) {
            continue;
        }
        let (name, picture, colour) = match event.what {
            Occurrence::Landslide { .. } => ("Landslide", Some(Picture::WARNING), palette::GOLD),
            Occurrence::Flood { .. } => ("Flood", Some(Picture::DROP), palette::SKY),
            Occurrence::Clear { .. } => ("Clears", None, palette::GREEN),
            Occurrence::OpenGate(_) => ("Opens", None, palette::CREAM),
            Occurrence::ShutGate(_) => ("Shuts", None, palette::CREAM),
        };
        let gate = run.level.gates.iter().find(|gate| Some(gate.name.as_str()) == event.what.gate());
        let Some([from, to]) = event.what.area().or(gate.map(|gate| [gate.at; 2])) else {
            continue;
        };
        let area = Rect::from_corners(from.centre(), to.centre());
        canvas.label(Vec2::new(area.center().x, area.min.y - 0.55), format!("{name} in {}", wait.ceil()), colour);

        let shown = area.intersect(canvas.visible);
        let Some(picture) = picture.filter(|_| shown.size().element_product() < 4000.0) else { continue };
        let doomed = Cell::rectangle(Cell::containing(shown.min), Cell::containing(shown.max));
        let doomed: BTreeSet<_> =
            doomed.filter(|&cell| area.contains(cell.centre()) && board.tile(cell).ground.is_open()).collect();
        let blinks = wait < 4.0 && flicker(&real, 5.0, 2) == 0;
        shade(&mut canvas, &doomed, colour.with_alpha(if blinks { 0.5 } else { 0.15 }), colour);
        for cell in doomed.iter().filter(|cell| (cell.x + cell.y) % 2 == 0 || doomed.len() == 1) {
            canvas.picture(Depth::Flat, cell.centre(), picture);
        }
    }
}
