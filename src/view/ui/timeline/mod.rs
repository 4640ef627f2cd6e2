//! The timeline: the forecast above, the player's commands below, and a playhead to drag.

mod draw;
mod input;
mod words;

use bevy::prelude::*;

pub(super) use draw::strip;

use crate::{
    rules::{Forecast, IncidentKind, Run, Stamped, Started, TimedIncident},
    view::{FrameSystems, Menu, Pointer, Screen},
};

/// The side of a mark, which is the height of the upper row.
const MARK: f32 = 18.0;

/// The side of a command, which is the height of the lower row.
fn command_side(pointer: &Pointer) -> f32 {
    if pointer.by_touch { 42.0 } else { 26.0 }
}

pub(super) fn height(pointer: &Pointer) -> f32 {
    MARK + command_side(pointer)
}

pub(super) fn plugin(app: &mut App) {
    let has_run = in_state(Screen::Play).and_then(resource_exists::<Run>);
    app.init_resource::<Timeline>()
        .add_observer(input::delete)
        .add_observer(|_: On<Started>, mut timeline: ResMut<Timeline>| (timeline.pointed, timeline.drag) = (None, None))
        .add_systems(Update, input::drag.in_set(FrameSystems::Act).run_if(has_run.clone()).run_if(in_state(Menu::None)))
        .add_systems(PostUpdate, (draw::refresh, draw::point_out).in_set(FrameSystems::Paint).run_if(has_run));
}

#[derive(Resource, Default)]
pub(in crate::view) struct Timeline {
    scale: Scale,
    /// The command that Delete would remove.
    selected: Option<Stamped>,
    drag: Option<Drag>,
    /// What is under the pointer, in words, and where on the map.
    pointed: Option<(String, Option<crate::nav::Cell>)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Drag {
    Playhead,
    /// The selected command is being dragged: the x where it was grabbed, and the tick that it is now over.
    Command {
        grabbed_at: f32,
        tick: u32,
    },
}

impl Timeline {
    pub fn caption(&self) -> Option<&str> {
        self.pointed.as_ref().map(|pointed| pointed.0.as_str())
    }

    pub fn selected_in(&self, plan: &[Stamped]) -> Option<usize> {
        plan.iter().position(|&stamped| Some(stamped) == self.selected)
    }
}

/// Converts between ticks and x positions along the track, in the interface's pixels.
#[derive(Clone, Copy, Default, PartialEq)]
struct Scale {
    width: f32,
    ticks: u32,
    /// The side of a command.
    side: f32,
}

impl Scale {
    fn x(self, tick: u32) -> f32 {
        self.side / 2.0 + (self.width - self.side) * tick.min(self.ticks) as f32 / self.ticks.max(1) as f32
    }

    /// The tick at an x position, to the nearest tenth of a second.
    fn tick(self, x: f32) -> u32 {
        let tick = ((x - self.side / 2.0) / (self.width - self.side).max(1.0)).clamp(0.0, 1.0) * self.ticks as f32;
        ((tick / 6.0).round() as u32 * 6).min(self.ticks.saturating_sub(1))
    }

    /// The x positions for these ticks, which must be in order, pushed apart to keep `gap` between neighbours.
    fn spread(self, ticks: impl Iterator<Item = u32>, gap: f32) -> Vec<f32> {
        let mut last = f32::MIN;
        let mut places: Vec<_> = ticks
            .map(|tick| {
                last = self.x(tick).max(last + gap);
                last
            })
            .collect();
        let mut limit = self.x(self.ticks) + gap;
        for place in places.iter_mut().rev() {
            limit = place.min(limit - gap).max(self.x(0));
            *place = limit;
        }
        places
    }

    fn of_commands(self, plan: &[Stamped]) -> Vec<f32> {
        self.spread(plan.iter().map(|stamped| stamped.0), self.side + 1.0)
    }

    fn of_marks(self, forecast: &Forecast) -> Vec<f32> {
        self.spread(
            marks(forecast).map(|entry| entry.tick),
            (self.width / marks(forecast).count() as f32 / 3.0).min(10.0),
        )
    }
}

/// The incidents that get a mark. A sighting or a cart being stopped has none: the robbery that follows has one.
fn marks(forecast: &Forecast) -> impl Iterator<Item = &TimedIncident> {
    forecast.history.iter().filter(|entry| match entry.incident {
        IncidentKind::Spotted { .. } => false,
        IncidentKind::Met { convoy: Some(_), odds } => odds.guards_win,
        _ => true,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_at_one_moment_stand_side_by_side_and_on_the_track() {
        let scale = Scale { width: 618.0, ticks: 600, side: 18.0 };
        assert_eq!(scale.spread([0, 0, 300, 600, 900].into_iter(), 20.0), [9.0, 29.0, 309.0, 589.0, 609.0]);
        assert_eq!([-50.0, 309.0, 5000.0].map(|x| scale.tick(x)), [0, 300, 599]);
    }
}
