//! Shortcuts go by the letter on the key, and panning by the key's position.

use bevy::{
    input::{InputSystems, keyboard::KeyboardInput},
    prelude::*,
};

use crate::platform::{as_labelled, is_control_down};

const PANNING: [KeyCode; 4] = [KeyCode::KeyW, KeyCode::KeyA, KeyCode::KeyS, KeyCode::KeyD];
/// Where a key both pans and has a shortcut's letter, a press shorter than this many seconds is the shortcut.
const TAP: f32 = 0.2;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Shortcuts>().add_systems(PreUpdate, read.after(InputSystems));
}

/// This frame's shortcuts, each named as on a QWERTY keyboard.
#[derive(Resource, Default)]
pub(crate) struct Shortcuts {
    pressed: Vec<KeyCode>,
    is_control_down: bool,
    /// When a panning key last went down.
    panning_since: f32,
}

impl Shortcuts {
    pub fn has(&self, key: KeyCode) -> bool {
        self.pressed.contains(&key)
    }

    /// Whether a key was pressed with Ctrl or Cmd.
    pub fn has_with_control(&self, key: KeyCode) -> bool {
        self.is_control_down && self.has(key)
    }

    fn hear(&mut self, press: &KeyboardInput, now: f32) {
        let is_given = match (PANNING.contains(&press.key_code), press.state.is_pressed()) {
            (true, true) => {
                self.panning_since = now;
                false
            }
            (true, false) => now - self.panning_since < TAP,
            (false, is_down) => is_down,
        };
        self.pressed.extend(is_given.then(|| as_labelled(press)));
    }
}

fn read(
    mut shortcuts: ResMut<Shortcuts>,
    mut presses: MessageReader<KeyboardInput>,
    (time, keys): (Res<Time<Real>>, Res<ButtonInput<KeyCode>>),
) {
    shortcuts.is_control_down = is_control_down(&keys);
    shortcuts.pressed.clear();
    presses.read().filter(|press| !press.repeat).for_each(|press| shortcuts.hear(press, time.elapsed_secs()));
}

#[cfg(test)]
mod tests {
    use bevy::input::{ButtonState, keyboard::Key};

    use super::*;

    #[test]
    fn a_shortcut_is_its_letter_on_any_layout_and_panning_gives_none() {
        use KeyCode::{Digit1, KeyO, KeyR, KeyW, KeyZ};
        for (key_code, label, seconds, shortcut) in [
            (KeyO, "R", 1.0, Some(KeyR)),
            (KeyW, "z", 0.1, Some(KeyZ)),
            (KeyW, "z", 1.0, None),
            (KeyZ, "я", 0.1, Some(KeyZ)),
            (Digit1, "&", 0.1, Some(Digit1)),
        ] {
            let mut shortcuts = Shortcuts::default();
            for (state, now) in [(ButtonState::Pressed, 0.0), (ButtonState::Released, seconds)] {
                let logical_key = Key::Character(label.into());
                shortcuts.hear(
                    &KeyboardInput {
                        key_code,
                        logical_key,
                        state,
                        text: None,
                        repeat: false,
                        window: Entity::PLACEHOLDER,
                    },
                    now,
                );
            }
            assert_eq!(shortcuts.pressed, Vec::from_iter(shortcut));
        }
    }
}
