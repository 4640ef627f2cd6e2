//! Posts, the ground that they watch, and the meetings with bandits that are coming.

use bevy::prelude::*;

use super::{Gait, danger::shade, is_annotated, shows_forecast};
use crate::{
    nav::Cell,
    rules::{Board, Escort, IncidentKind, Run},
    session::Forecasts,
    view::{Canvas, Depth, FrameSystems, Picture, Pointer, palette, play::Tool},
};

const WATCH: Color = Color::srgb(0.1, 0.45, 1.0);
/// The most meetings with bandits that are labelled. More would bury the map.
const MOST_MEETINGS: usize = 6;

pub(super) fn plugin(app: &mut App) {
    let annotations = (mark_picked_up, draw_meetings.run_if(shows_forecast)).run_if(is_annotated);
    app.add_systems(PostUpdate, (draw_posts, annotations).in_set(FrameSystems::Paint));
}

pub(in crate::view) fn draw_watch(canvas: &mut Canvas, board: &Board, post: Cell, is_manned: bool) {
    let cells = board.watched_from(post).into_iter().filter(|&cell| board.tile(cell).ground.is_open());
    shade(canvas, &cells.collect(), WATCH.with_alpha(if is_manned { 0.34 } else { 0.22 }), palette::NAVY);
}

fn draw_posts(mut canvas: ResMut<Canvas>, board: Res<Board>) {
    for (at, post) in board.posts() {
        draw_watch(&mut canvas, &board, at, post.is_manned);
        let beside = if post.is_manned { Vec2::new(0.45, -0.1) } else { Vec2::ZERO };
        canvas.picture(Depth::Standing, at.centre() + beside, Picture::FLAG);
    }
}

fn mark_picked_up(mut canvas: ResMut<Canvas>, tool: Res<Tool>, escorts: Query<(&Escort, &Gait)>) {
    for (escort, gait) in escorts.iter().filter(|escort| Some(escort.0.number) == tool.guard) {
        canvas.bold_brackets_at(gait.at, palette::SKY);
        escort.job.post().inspect(|&post| canvas.bold_brackets(post, palette::SKY));
    }
}

/// Labels coming meetings with bandits with their odds, and with a full description if pointed at.
fn draw_meetings(
    mut canvas: ResMut<Canvas>,
    (run, forecasts): (Res<Run>, Res<Forecasts>),
    (time, pointer): (Res<Time<Virtual>>, Res<Pointer>),
) {
    let Some(forecast) = forecasts.shown().filter(|_| time.is_paused()) else { return };
    let mut drawn = Vec::new();
    for entry in forecast.history.iter().filter(|entry| entry.tick >= run.tick) {
        let IncidentKind::Met { convoy, odds } = entry.incident else { continue };
        if drawn.len() < MOST_MEETINGS && !drawn.contains(&(entry.cell, odds)) {
            drawn.push((entry.cell, odds));
            let (at, colour) = (entry.cell.centre(), if odds.guards_win { palette::GREEN } else { palette::CORAL });
            if convoy.is_some() {
                canvas.picture(Depth::Air, at, if odds.guards_win { Picture::SPARKLE } else { Picture::ALARM });
            }
            let is_pointed = pointer.is_near(at, at) && forecasts.preview().is_none();
            let words = if is_pointed { entry.to_string() } else { format!("{} v {}", odds.guards, odds.bandits) };
            canvas.label(at - Vec2::Y * 0.7, words, colour);
        }
    }
}
