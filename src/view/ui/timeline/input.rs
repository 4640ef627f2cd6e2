//! Dragging the playhead or a command, by mouse or by finger.

use bevy::{ecs::system::SystemParam, prelude::*};

use super::{Drag, MARK, Timeline, draw::Track, marks, words};
use crate::{
    rules::{Run, Stamped},
    session::{Forecasts, rewind},
    view::{Action, Pointer},
};

#[derive(SystemParam)]
pub(super) struct Press<'w, 's> {
    window: Single<'w, 's, &'static Window>,
    buttons: Res<'w, ButtonInput<MouseButton>>,
    touches: Res<'w, Touches>,
    pointer: Res<'w, Pointer>,
}

impl Press<'_, '_> {
    /// The position of the mouse or finger, in the window's physical pixels.
    fn place(&self) -> Option<Vec2> {
        let finger = self
            .touches
            .iter()
            .chain(self.touches.iter_just_released())
            .next()
            .map(bevy::input::touch::Touch::position);
        Some(if self.pointer.by_touch { finger } else { self.window.cursor_position() }? * self.window.scale_factor())
    }

    fn has_begun(&self) -> bool {
        self.buttons.just_pressed(MouseButton::Left) || self.touches.any_just_pressed()
    }

    fn is_down(&self) -> bool {
        self.buttons.pressed(MouseButton::Left) || self.touches.iter().next().is_some()
    }
}

fn nearest(places: &[f32], x: f32, side: f32) -> Option<usize> {
    let gap = |index: usize| (places[index] - x).abs();
    (0..places.len()).filter(|&index| gap(index) <= side * 0.6).min_by_key(|&index| gap(index).to_bits())
}

pub(super) fn drag(
    mut commands: Commands,
    (mut timeline, press): (ResMut<Timeline>, Press),
    (run, forecasts): (Res<Run>, Res<Forecasts>),
    track: Single<(&ComputedNode, &UiGlobalTransform), With<Track>>,
) {
    let (Some(forecast), (node, centre), scale) = (forecasts.shown(), *track, timeline.scale) else { return };
    let at = press.place().map(|place| (place - centre.translation + node.size / 2.0) * node.inverse_scale_factor);
    let over = at
        .filter(|&at| Rect::from_corners(Vec2::ZERO, node.size * node.inverse_scale_factor).inflate(2.0).contains(at));
    let command = over
        .filter(|at| at.y >= MARK)
        .and_then(|at| nearest(&scale.of_commands(&run.plan), at.x, scale.side))
        .map(|index| run.plan[index]);
    let mark = over
        .filter(|at| at.y < MARK)
        .and_then(|at| nearest(&scale.of_marks(forecast), at.x, MARK))
        .and_then(|index| marks(forecast).nth(index).copied());

    if press.has_begun()
        && let Some(at) = over
    {
        timeline.selected = command;
        timeline.drag =
            Some(command.map_or(Drag::Playhead, |stamped| Drag::Command { grabbed_at: at.x, tick: stamped.0 }));
    } else if command.is_some() && press.buttons.just_pressed(MouseButton::Right) {
        timeline.selected = command;
        commands.trigger(Action::Delete);
    }
    let Timeline { drag, selected, pointed, .. } = &mut *timeline;
    match (drag.as_mut(), at, *selected) {
        (Some(Drag::Playhead), Some(at), _) => {
            let tick = scale.tick(at.x).min(forecast.reached.saturating_sub(1));
            commands.queue(move |world: &mut World| rewind::seek(world, tick));
        }
        (Some(Drag::Command { grabbed_at, tick }), Some(at), Some(stamped)) => {
            // A click that slips by a few pixels does not move the command.
            let is_moved = *tick != stamped.0 || (at.x - *grabbed_at).abs() > 4.0;
            *tick = if is_moved { scale.tick(scale.x(stamped.0) + at.x - *grabbed_at) } else { stamped.0 };
        }
        _ => {}
    }
    let dragged = match (*drag, *selected) {
        (Some(Drag::Command { tick, .. }), Some(old)) => Some((old, Stamped(tick, old.1))),
        _ => None,
    };
    let command = dragged.map(|dragged| dragged.1).or(command);
    *pointed = command
        .map(|stamped| (words::of_command(stamped, forecast), stamped.1.cell()))
        .or_else(|| mark.map(|entry| (entry.to_string(), Some(entry.cell))))
        .or_else(|| over.map(|_| ("Drag to see any moment, and to act there.".to_owned(), None)));

    if !press.is_down()
        && drag.take().is_some()
        && let Some((old, new)) = dragged.filter(|(old, new)| old != new)
    {
        *selected = Some(new);
        let mut plan = run.plan.clone();
        plan.iter().position(|&stamped| stamped == old).inspect(|&index| _ = plan.remove(index));
        plan.insert(plan.partition_point(|stamped| stamped.0 <= new.0), new);
        commands.queue(|world: &mut World| rewind::revise(world, plan));
    }
}

pub(super) fn delete(action: On<Action>, mut commands: Commands, mut timeline: ResMut<Timeline>, run: If<Res<Run>>) {
    if let Some(index) = timeline.selected_in(&run.plan).filter(|_| *action == Action::Delete) {
        let mut plan = run.plan.clone();
        plan.remove(index);
        timeline.selected = None;
        commands.queue(|world: &mut World| rewind::revise(world, plan));
    }
}
