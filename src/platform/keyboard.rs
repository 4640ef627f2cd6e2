//! Keys by what is printed on them.

use bevy::input::{
    ButtonInput,
    keyboard::{Key, KeyCode, KeyboardInput},
};

/// Whether Ctrl or Cmd was down at any time in this frame.
pub(crate) fn is_control_down(keys: &ButtonInput<KeyCode>) -> bool {
    let controls = [KeyCode::ControlLeft, KeyCode::ControlRight, KeyCode::SuperLeft, KeyCode::SuperRight];
    keys.any_pressed(controls) || keys.any_just_released(controls)
}

/// The key that has the pressed key's letter or sign on a QWERTY keyboard. Digits, and keys with no Latin letter, go by
/// position.
pub(crate) fn as_labelled(press: &KeyboardInput) -> KeyCode {
    use KeyCode as K;
    #[rustfmt::skip]
    const KEYS: [KeyCode; 30] = [
        K::KeyA, K::KeyB, K::KeyC, K::KeyD, K::KeyE, K::KeyF, K::KeyG, K::KeyH, K::KeyI, K::KeyJ, K::KeyK, K::KeyL, K::KeyM,
        K::KeyN, K::KeyO, K::KeyP, K::KeyQ, K::KeyR, K::KeyS, K::KeyT, K::KeyU, K::KeyV, K::KeyW, K::KeyX, K::KeyY, K::KeyZ,
        K::Comma, K::Period, K::BracketLeft, K::BracketRight,
    ];
    let Key::Character(label) = &press.logical_key else { return press.key_code };
    match "abcdefghijklmnopqrstuvwxyz,.[]".find(&label.to_ascii_lowercase()).filter(|_| label.len() == 1) {
        Some(index) => KEYS[index],
        // Another sign in a shortcut's position, such as Dvorak's semicolon at QWERTY's Z, is not that shortcut.
        None if label.is_ascii() && KEYS.contains(&press.key_code) => K::Semicolon,
        None => press.key_code,
    }
}
