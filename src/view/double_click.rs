//! Drops the second press of a double click if the first has put something else under the pointer.

use bevy::{
    input::{InputSystems, mouse::MouseButtonInput, touch::TouchPhase},
    prelude::*,
    window::WindowEvent,
};
use bevy_egui::{EguiPreUpdateSet, input::EguiWantsInput};

use super::{Menu, Screen};

/// Two presses are a double click within this many seconds and pixels.
const INTERVAL: f32 = 0.5;
const REACH: f32 = 24.0;
/// A frame counts as no longer than this, since presses wait while a level loads.
const LONGEST_FRAME: f32 = 0.1;
/// What a dropped press becomes, since a message cannot be taken out of its queue.
const NO_BUTTON: MouseButton = MouseButton::Other(u16::MAX);

pub(super) fn plugin(app: &mut App) {
    app.add_systems(PreUpdate, drop_second_presses.before(InputSystems).before(EguiPreUpdateSet::ProcessInput));
}

/// What a press would land on: the screen, the menu, and whether the mouse is on a panel.
type Surface = (Screen, Menu, bool);

#[derive(Default)]
struct LastPress(Option<(Vec2, Surface, f32)>);

impl LastPress {
    fn age_by(&mut self, seconds: f32) {
        self.0.take_if(|(.., age)| {
            *age += seconds.min(LONGEST_FRAME);
            *age > INTERVAL
        });
    }

    fn admits(&mut self, at: Vec2, surface: Surface) -> bool {
        let is_stray = self.0.is_some_and(|(first, was, _)| first.distance(at) < REACH && was != surface);
        if !is_stray {
            self.0 = Some((at, surface, 0.0));
        }
        !is_stray
    }
}

fn coming<S: bevy::state::state::FreelyMutableState + Copy>(now: &State<S>, next: &NextState<S>) -> S {
    if let NextState::Pending(next) | NextState::PendingIfNeq(next) = next { *next } else { **now }
}

fn drop_second_presses(
    (mut clicks, mut events): (MessageMutator<MouseButtonInput>, MessageMutator<WindowEvent>),
    mut touches: MessageMutator<TouchInput>,
    (screen, next_screen): (Res<State<Screen>>, Res<NextState<Screen>>),
    (menu, next_menu): (Res<State<Menu>>, Res<NextState<Menu>>),
    (window, panels, time): (Single<&Window>, Res<EguiWantsInput>, Res<Time<Real>>),
    mut last: Local<LastPress>,
) {
    last.age_by(time.delta_secs());
    let (screen, menu) = (coming(&screen, &next_screen), coming(&menu, &next_menu));
    for touch in touches.read().filter(|touch| touch.phase == TouchPhase::Started) {
        if !last.admits(touch.position, (screen, menu, false)) {
            touch.phase = TouchPhase::Canceled;
        }
    }
    // Bevy sends each click twice: the game reads the first form, and egui the second.
    let for_panels = events
        .read()
        .filter_map(|event| if let WindowEvent::MouseButtonInput(click) = event { Some(click) } else { None });
    let at = window.cursor_position().unwrap_or_default();
    for click in clicks.read().chain(for_panels).filter(|click| click.state.is_pressed()) {
        if !last.admits(at, (screen, menu, panels.is_pointer_over_area())) {
            click.button = NO_BUTTON;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_quick_second_press_on_the_same_spot_of_another_surface_is_dropped() {
        let (title, play) = ((Screen::Title, Menu::Main, false), (Screen::Play, Menu::None, false));
        for (frames, seconds, x, surface, is_admitted) in [
            (10, 0.016, 3.0, play, false),
            (1, 3.0, 3.0, play, false),
            (10, 0.016, 3.0, title, true),
            (10, 0.016, 60.0, play, true),
            (40, 0.016, 3.0, play, true),
        ] {
            let mut last = LastPress::default();
            assert!(last.admits(Vec2::ZERO, title));
            (0..frames).for_each(|_| last.age_by(seconds));
            assert_eq!(last.admits(Vec2::X * x, surface), is_admitted, "{frames} frames, {x} pixels");
        }
    }
}
