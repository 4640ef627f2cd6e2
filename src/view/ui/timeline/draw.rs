//! The timeline's nodes, which are made again whenever what they show changes.

use bevy::prelude::*;

use super::{Drag, MARK, Scale, Timeline, command_side, marks, words};
use crate::{
    level::Vehicle,
    rules::{Command, Forecast, IncidentKind, Outcome, Piece, Run, Stamped, TICKS_PER_SECOND},
    session::Forecasts,
    view::{
        Art, Canvas, Picture, Pointer,
        palette::{BORDER, CORAL, CREAM, GOLD, GREEN, INK, MUTED, NAVY, PANEL, RED, WHITE},
        ui::widgets::{column, icon, row, star, text},
    },
};

/// The most marks or commands that are drawn in a row. More would be a smear.
const MOST_CHIPS: usize = 300;

#[derive(Component)]
pub(super) struct Track;

#[derive(Component)]
pub(super) struct Score;

#[derive(Component)]
pub(super) struct Playhead;

pub(in crate::view::ui) fn strip() -> impl Bundle {
    let track = (Track, Node { flex_grow: 1.0, ..default() }, BackgroundColor(INK));
    let score = (Score, Node { width: px(215), flex_shrink: 0.0, align_items: AlignItems::Start, ..column(-2) });
    (Node { width: percent(100), flex_shrink: 0.0, ..row(8) }, children![track, score])
}

fn block(left: f32, top: f32, width: f32, height: f32, colour: Color) -> impl Bundle {
    let (left, top, width, height) = (px(left.round()), px(top), px(width), px(height));
    let node = Node {
        position_type: PositionType::Absolute,
        left,
        top,
        width,
        height,
        justify_content: JustifyContent::Center,
        ..row(0)
    };
    (node, BackgroundColor(colour))
}

fn picture_of_mark(incident: IncidentKind) -> Picture {
    match incident {
        IncidentKind::Departed { .. } => Picture::FLAG,
        IncidentKind::Delivered { .. } => Picture::CRATE,
        IncidentKind::Robbed { .. } | IncidentKind::Spotted { .. } => Picture::ALARM,
        IncidentKind::Met { .. } | IncidentKind::Posted { .. } => Picture::ESCORT,
        IncidentKind::Overdue { .. } => Picture::HOURGLASS,
        IncidentKind::GateSwung { open } => Picture::gate(false, open),
        IncidentKind::PlatePressed => Picture::plate(true),
        IncidentKind::RocksFell => Picture::WARNING,
        IncidentKind::Flooded => Picture::DROP,
        IncidentKind::HeldUp { .. } => Picture::townsfolk(3),
        IncidentKind::BandWoke => Picture::BANDIT,
        IncidentKind::Smashed | IncidentKind::Forced { .. } => Picture::SPLINTERS,
        IncidentKind::Cleared | IncidentKind::Placed | IncidentKind::Removed | IncidentKind::Hopped => Picture::DUST,
    }
}

fn picture_of_command(command: Command) -> Picture {
    match command {
        Command::Place { piece: Piece::Barricade, .. } => Picture::BARRICADE,
        Command::Place { piece: Piece::Road, .. } => Picture::PAVING,
        Command::Place { piece: Piece::Sign(_), .. } => Picture::SIGNPOST,
        Command::Place { piece: Piece::Stone, .. } => Picture::PORTAL,
        Command::Remove { .. } => Picture::DUST,
        Command::WorkGate { .. } => Picture::gate(false, false),
        Command::Hold { .. } => Picture::PAUSED,
        Command::Go { .. } => Picture::FLAG,
        Command::Post { .. } => Picture::ESCORT,
        Command::Recall { .. } | Command::HandOver { .. } => Picture::convoy(Vehicle::Cart, 0).frame(4),
        Command::Captain { .. } => Picture::CAPTAIN,
        Command::Search { .. } | Command::Crowd { .. } => Picture::PUZZLED,
    }
}

/// Everything but the forecast that the timeline's nodes are built from, to tell when they need rebuilding.
#[derive(PartialEq)]
pub(super) struct Shown(Entity, Scale, Vec<Stamped>, Option<Stamped>, Option<Drag>);

pub(super) fn refresh(
    mut commands: Commands,
    (mut timeline, forecasts, run, art): (ResMut<Timeline>, Res<Forecasts>, Res<Run>, Res<Art>),
    (track, score): (Single<(Entity, &ComputedNode, &mut Node), With<Track>>, Single<Entity, With<Score>>),
    (playhead, pointer): (Query<&mut Node, (With<Playhead>, Without<Track>)>, Res<Pointer>),
    mut shown: Local<Option<Shown>>,
) {
    let ((track, node, layout), forecast, height) = (track.into_inner(), forecasts.shown(), super::height(&pointer));
    layout.map_unchanged(|node| &mut node.height).set_if_neq(px(height));
    let scale = Scale {
        width: node.size.x * node.inverse_scale_factor,
        ticks: forecast.map_or(1, |forecast| forecast.horizon),
        side: command_side(&pointer),
    };
    timeline.scale = scale;
    for node in playhead {
        node.map_unchanged(|node| &mut node.left).set_if_neq(px((scale.x(run.tick) - 1.0).round()));
    }
    let wanted = Some(Shown(track, scale, run.plan.clone(), timeline.selected, timeline.drag));
    if *shown == wanted && !forecasts.is_changed() {
        return;
    }
    *shown = wanted;
    let [track, score] = [track, *score].map(|parent| commands.entity(parent).despawn_children().id());
    if forecasts.is_behind {
        commands.spawn((ChildOf(score), text("Working it out...", MUTED)));
    }
    let Some(forecast) = forecast else {
        let why = if forecasts.can_rewind() { "" } else { " A crowd or a very large map has no forecast." };
        commands.spawn((ChildOf(track), text(why, MUTED)));
        return;
    };
    commands.entity(track).with_children(|track| {
        draw_ruler(track, scale, forecast, forecasts.preview().is_some());
        track.spawn((Playhead, block(scale.x(run.tick) - 1.0, -2.0, 2.0, height + 4.0, WHITE)));
        draw_chips(track, &timeline, forecast, &run.plan, &art);
    });
    commands.entity(score).with_children(|score| {
        if let Some(forecast) = forecasts.of_plan().filter(|_| !forecasts.is_behind) {
            draw_score(score, "", forecast, words::of_outcome(forecast), &art);
        }
        if let Some(preview) = forecasts.preview().filter(|preview| preview.outcome.is_some()) {
            draw_score(score, "If done ", preview, words::of_loss(preview).unwrap_or_default().to_owned(), &art);
        }
    });
}

fn draw_score(score: &mut ChildSpawnerCommands, lead: &str, forecast: &Forecast, words: String, art: &Art) {
    let stars = forecast.outcome.map(Outcome::stars);
    score.spawn(row(0)).with_children(|line| {
        line.spawn((text(lead, GOLD), TextLayout::no_wrap()));
        for count in (1..=3).filter(|_| stars.is_some()) {
            line.spawn(star(art, stars >= Some(count), if lead.is_empty() { 1.0 } else { 0.8 }));
        }
        if forecast.meets_challenge {
            line.spawn(icon(art, Picture::ROSETTE, 14.0, 1.0));
        }
        line.spawn((text(format!(" {words}"), if stars == Some(0) { CORAL } else { CREAM }), TextLayout::no_wrap()));
    });
}

fn draw_ruler(track: &mut ChildSpawnerCommands, scale: Scale, forecast: &Forecast, is_preview: bool) {
    let [end, reached] = [forecast.end, forecast.reached].map(|tick| scale.x(tick) + MARK / 2.0);
    track.spawn(block(0.0, 0.0, reached, MARK + scale.side, PANEL));
    // After a loss the forecast plays on, in a darker shade.
    track.spawn(block(0.0, 0.0, reached, MARK, BORDER));
    track.spawn(block(0.0, 0.0, end, MARK, if is_preview { MUTED.mix(&GOLD, 0.5) } else { MUTED }));
    let step = [5, 10, 30, 60, 300]
        .into_iter()
        .map(|seconds| seconds * TICKS_PER_SECOND)
        .find(|step| scale.ticks / step <= 12);
    let step = step.unwrap_or(scale.ticks / 6);
    for tick in (step..scale.ticks - step.min(scale.ticks) / 3).step_by(step as usize) {
        track.spawn(block(scale.x(tick), MARK, 1.0, scale.side, BORDER));
        let number = text((tick / TICKS_PER_SECOND).to_string(), MUTED.with_alpha(0.6));
        track.spawn((block(scale.x(tick), MARK, 30.0, scale.side, Color::NONE), children![number]));
    }
}

fn draw_chips(track: &mut ChildSpawnerCommands, timeline: &Timeline, forecast: &Forecast, plan: &[Stamped], art: &Art) {
    let mut chip = |x: f32, (top, side): (f32, f32), colour: Color, picture| {
        let zoom = (side / MARK).floor();
        track.spawn((block(x - side / 2.0, top, side, side, colour), children![icon(art, picture, side / zoom, zoom)]));
    };
    for (entry, x) in marks(forecast).zip(timeline.scale.of_marks(forecast)).take(MOST_CHIPS) {
        let colour = match entry.incident {
            IncidentKind::Met { odds, .. } => {
                if odds.guards_win {
                    GREEN
                } else {
                    CORAL
                }
            }
            IncidentKind::HeldUp { .. } => CORAL,
            incident if incident.is_a_loss() => RED,
            _ => Color::NONE,
        };
        chip(x, (0.0, MARK), colour, picture_of_mark(entry.incident));
    }
    let selected = timeline.selected_in(plan);
    for ((index, stamped), x) in plan.iter().enumerate().zip(timeline.scale.of_commands(plan)).take(MOST_CHIPS) {
        let is_refused = forecast.refused.iter().any(|refused| refused.0 == *stamped);
        let (x, colour) = match timeline.drag {
            _ if selected != Some(index) => (x, if is_refused { RED } else { NAVY }),
            Some(Drag::Command { tick, .. }) if tick != stamped.0 => (timeline.scale.x(tick), GOLD),
            _ => (x, GOLD),
        };
        chip(x, (MARK, timeline.scale.side), colour, picture_of_command(stamped.1));
    }
}

/// Shows on the map where the thing under the pointer happens.
pub(super) fn point_out(mut canvas: ResMut<Canvas>, timeline: Res<Timeline>) {
    if let Some((_, Some(cell))) = timeline.pointed {
        canvas.bold_brackets(cell, WHITE);
    }
}
