//! Where rock and water will fall and gates will swing, and what sets each off.

use std::collections::BTreeSet;

use bevy::prelude::*;

use super::{danger::shade, flicker, is_annotated};
use crate::{
    level::{Occurrence, Trigger},
    nav::Cell,
    rules::{Board, IncidentKind, Run},
    view::{Canvas, Depth, FrameSystems, Picture, Pointer, palette},
};

/// While the clock runs, an event is announced this many seconds ahead.
const NOTICE: f64 = 15.0;
/// For its last this many seconds, an event blinks and counts down even if it is not pointed at.
const SOON: f64 = 4.0;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(PostUpdate, announce_events.in_set(FrameSystems::Paint).run_if(is_annotated));
}

fn announce_events(
    mut canvas: ResMut<Canvas>,
    run: Res<Run>,
    (board, pointer): (Res<Board>, Res<Pointer>),
    (time, real): (Res<Time<Virtual>>, Res<Time<Real>>),
) {
    for (index, event) in run.level.events.iter().enumerate() {
        let due = run.due.iter().filter(|due| due.1 == index).map(|due| run.until(due.0)).reduce(f64::min);
        let delay = if event.at > 0.0 { format!("{} s after", event.at) } else { "on".to_owned() };
        let has_arrived = |convoy| {
            run.level.goal.is_some()
                && run.history.iter().any(
                    |entry| matches!(entry.incident, IncidentKind::Delivered { convoy: which, .. } if which == convoy),
                )
        };
        let when = match (due, event.when) {
            (Some(wait), _) if wait <= NOTICE || time.is_paused() => format!("in {}", wait.ceil()),
            (None, Some(Trigger::Plate { .. })) if time.is_paused() => format!("{delay} the plate"),
            (None, Some(Trigger::Delivery { convoy })) if time.is_paused() && !has_arrived(convoy) => {
                format!("{delay} delivery {}", convoy + 1)
            }
            _ => continue,
        };
        let (name, picture, colour) = match event.what {
            Occurrence::Landslide { .. } => ("Landslide", Some(Picture::WARNING), palette::GOLD),
            Occurrence::Flood { .. } => ("Flood", Some(Picture::DROP), palette::SKY),
            Occurrence::Clear { .. } => ("Clears", None, palette::GREEN),
            Occurrence::OpenGate(_) => ("Opens", None, palette::CREAM),
            Occurrence::ShutGate(_) => ("Shuts", None, palette::CREAM),
        };
        let Some([from, to]) = run.level.area_of(event) else { continue };
        let area = Rect::from_corners(from.centre(), to.centre());
        let is_on_plate = event.plate().is_some_and(|plate| pointer.is_near(plate.centre(), plate.centre()));
        if is_on_plate
            || pointer.is_near(area.min, area.max)
            || due.is_some_and(|wait| wait < SOON && !time.is_paused())
        {
            canvas.label(Vec2::new(area.center().x, area.min.y - 0.55), format!("{name} {when}"), colour);
        }

        let shown = area.intersect(canvas.visible);
        let Some(picture) = picture.filter(|_| shown.size().element_product() < 4000.0) else { continue };
        let doomed = Cell::rectangle(Cell::containing(shown.min), Cell::containing(shown.max));
        let doomed: BTreeSet<_> =
            doomed.filter(|&cell| area.contains(cell.centre()) && board.tile(cell).ground.is_open()).collect();
        let blinks = due.is_some_and(|wait| wait < SOON) && flicker(&real, 5.0, 2) == 0;
        shade(&mut canvas, &doomed, colour.with_alpha(if blinks { 0.5 } else { 0.15 }), colour);
        for cell in doomed.iter().filter(|cell| (cell.x + cell.y) % 2 == 0 || doomed.len() == 1) {
            canvas.picture(Depth::Flat, cell.centre(), picture);
        }
    }
}
