use bevy::prelude::*;
#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum Overlay {
    A,
}
#[derive(Resource)]
pub(crate) struct Overlays;
impl FromIterator<Overlay> for Overlays {
    fn from_iter<T: IntoIterator<Item = Overlay>>(_: T) -> Self {
        Self
    }
}
#[derive(Resource)]
pub(crate) struct Lab;
impl Lab {
    pub fn new(_: crate::level::Level) -> Self {
        Self
    }
}
pub(crate) fn plugin(_: &mut App) {}
