//! The player's choices, kept between runs.

use bevy::prelude::*;
use serde::Deserialize;

use super::{Action, Notice};
use crate::{
    level::write::RonWriter,
    platform::{Slot, Store},
};

const VERSION: u32 = 1;
/// The volume settings in percent, in the order that the button goes through them.
const VOLUMES: [u8; 4] = [100, 50, 20, 0];

pub(super) fn plugin(app: &mut App) {
    app.insert_resource(Settings::new(Store::open())).add_systems(Startup, load).add_observer(change);
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Saved {
    version: u32,
    volume: u8,
    music: Option<u8>,
}

#[derive(Resource)]
pub(super) struct Settings {
    /// The volumes of the effects and of the music, in percent.
    pub volume: u8,
    pub music: u8,
    slot: Slot,
}

impl Settings {
    fn new(store: std::io::Result<Store>) -> Self {
        Self { volume: VOLUMES[0], music: VOLUMES[1], slot: Slot::new(store, "settings.ron", "your settings") }
    }

    fn load(&mut self) -> Result<(), String> {
        if let Some(saved) = self.slot.load(VERSION, |saved: &Saved| saved.version)? {
            (self.volume, self.music) = (saved.volume.min(100), saved.music.unwrap_or(self.music).min(100));
        }
        Ok(())
    }

    fn turn_down(&mut self, is_music: bool) -> Result<(), String> {
        let dial = if is_music { &mut self.music } else { &mut self.volume };
        *dial = VOLUMES.into_iter().find(|volume| volume < dial).unwrap_or(VOLUMES[0]);
        self.slot.save(&RonWriter::new(VERSION).field("volume", &self.volume).field("music", &self.music).finish())
    }
}

fn load(mut commands: Commands, mut settings: ResMut<Settings>) {
    if let Err(trouble) = settings.load() {
        commands.trigger(Notice::bad(trouble));
    }
}

fn change(action: On<Action>, mut commands: Commands, mut settings: ResMut<Settings>) {
    if let Action::Volume { is_music } = *action
        && let Err(trouble) = settings.turn_down(is_music)
    {
        commands.trigger(Notice::bad(trouble));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_volume_in_turn_is_there_at_the_next_start() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("settings.ron"), include_str!("../../tests/v1/settings.ron")).unwrap();
        let volumes = [(); 5].map(|()| {
            let mut settings = Settings::new(Ok(Store(folder.path().to_owned())));
            settings.load().unwrap();
            let found = (settings.volume, settings.music);
            settings.turn_down(false).unwrap();
            settings.turn_down(found.0 == 0).unwrap();
            found
        });
        assert_eq!(volumes, [(50, 50), (0, 50), (100, 20), (20, 20), (100, 20)]);
    }
}
