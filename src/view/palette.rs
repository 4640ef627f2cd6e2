//! The colours of everything that is not a picture. They are taken from the pictures' palette.

use bevy::prelude::*;
use bevy_egui::egui::Color32;

pub(crate) const INK: Color = Color::srgb_u8(0x2a, 0x1e, 0x2c);
pub(crate) const SHADE: Color = Color::srgb_u8(0x35, 0x29, 0x3a);
pub(crate) const PANEL: Color = Color::srgb_u8(0x45, 0x38, 0x4d);
pub(crate) const BORDER: Color = Color::srgb_u8(0x62, 0x5c, 0x74);
pub(crate) const MUTED: Color = Color::srgb_u8(0xb0, 0xab, 0xb3);
pub(crate) const CREAM: Color = Color::srgb_u8(0xf5, 0xe4, 0xb8);
pub(crate) const WHITE: Color = Color::srgb_u8(0xff, 0xf8, 0xe7);
pub(crate) const GOLD: Color = Color::srgb_u8(0xf7, 0xcb, 0x4a);
pub(crate) const RED: Color = Color::srgb_u8(0xbf, 0x32, 0x32);
/// Red enough to warn, and light enough to read on a panel.
pub(crate) const CORAL: Color = Color::srgb_u8(0xf5, 0x8a, 0x66);
pub(crate) const GREEN: Color = Color::srgb_u8(0xa2, 0xc7, 0x65);
pub(crate) const SKY: Color = Color::srgb_u8(0x7c, 0xc4, 0xee);
pub(crate) const NAVY: Color = Color::srgb_u8(0x2f, 0x55, 0x96);
pub(crate) const VIOLET: Color = Color::srgb_u8(0xc0, 0x84, 0xe8);

/// For a crowd's shared goals. They are bright, and far apart in hue, to be told apart a pixel wide.
pub(crate) const GOALS: [Color; 8] = [
    Color::srgb_u8(0xff, 0xd8, 0x30),
    Color::srgb_u8(0x30, 0xd8, 0xff),
    Color::srgb_u8(0xff, 0x50, 0x48),
    Color::srgb_u8(0x58, 0xf0, 0x60),
    Color::srgb_u8(0xff, 0x70, 0xd8),
    Color::srgb_u8(0x60, 0x80, 0xff),
    Color::srgb_u8(0xff, 0x94, 0x28),
    Color::srgb_u8(0xb8, 0x68, 0xff),
];

/// The colour of a convoy's card, cart label and route. No convoy has the bandits' red or the guards' blue.
pub(crate) fn of_convoy(index: usize) -> Color {
    const PINK: Color = Color::srgb_u8(0xf5, 0x9a, 0xc8);
    const MINT: Color = Color::srgb_u8(0x7f, 0xe8, 0xc4);
    const ORANGE: Color = Color::srgb_u8(0xf0, 0x93, 0x3a);
    [GOLD, PINK, MINT, VIOLET, ORANGE, CREAM, GREEN, MUTED][index % 8]
}

pub(crate) fn for_egui(colour: Color) -> Color32 {
    let [red, green, blue, alpha] = colour.to_srgba().to_u8_array();
    Color32::from_rgba_unmultiplied(red, green, blue, alpha)
}

/// The colour that a group of townsfolk wears.
pub(crate) fn of_townsfolk(group: usize) -> Color {
    [VIOLET, GREEN, GOLD, CREAM][group % 4]
}
