//! Sound effects, and the volume of the music.

use std::sync::LazyLock;

use bevy::prelude::*;

use super::{Action, Menu, Screen, music, play::Refused, settings::Settings};
use crate::{
    platform::{self, Audio},
    rules::{Incident, IncidentKind, Outcome, Run},
    session::Session,
};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Due>()
        .add_observer(|_: On<Action>, mut due: ResMut<Due>| due.0 = due.0.or(Some(sound!("click"))))
        .add_observer(|_: On<Refused>, mut due: ResMut<Due>| due.0 = Some(sound!("refuse")))
        .add_observer(hear_incident)
        .add_systems(OnEnter(Menu::Results), hear_outcome)
        .add_systems(Last, (play, play_music.run_if(resource_changed::<Settings>)));
}

macro_rules! sound {
    ($name:literal) => {
        include_bytes!(concat!("../../assets/sounds/", $name, ".wav")).as_slice()
    };
}
use sound;

/// The sound to play at the end of this frame. Only one plays, however many rocks fall at once.
#[derive(Resource, Default)]
struct Due(Option<&'static [u8]>);

fn hear_incident(incident: On<Incident>, screen: Res<State<Screen>>, session: Res<Session>, mut due: ResMut<Due>) {
    if *screen == Screen::Play && !session.is_seeking() {
        due.0 = Some(match incident.0 {
            IncidentKind::Spotted { .. } | IncidentKind::HeldUp { .. } => return,
            IncidentKind::Met { .. } => sound!("clash"),
            IncidentKind::Placed | IncidentKind::Removed | IncidentKind::Posted { .. } => sound!("place"),
            IncidentKind::PlatePressed | IncidentKind::Departed { .. } | IncidentKind::BandWoke => sound!("click"),
            IncidentKind::Overdue { .. } | IncidentKind::Forced { .. } => sound!("refuse"),
            IncidentKind::GateSwung { .. } => sound!("gate"),
            IncidentKind::Smashed | IncidentKind::RocksFell | IncidentKind::Flooded | IncidentKind::Cleared => {
                sound!("rumble")
            }
            IncidentKind::Delivered { .. } => sound!("deliver"),
            IncidentKind::Robbed { .. } => sound!("rob"),
            IncidentKind::Hopped => sound!("portal"),
        });
    }
}

fn hear_outcome(run: Res<Run>, mut due: ResMut<Due>) {
    due.0 = Some(if matches!(run.outcome, Some(Outcome::Won(_))) { sound!("win") } else { sound!("lose") });
}

fn play(mut due: ResMut<Due>, settings: Res<Settings>) {
    if let Some(wav) = due.0.take().filter(|_| settings.volume > 0) {
        platform::play(Audio::Effect(wav, f32::from(settings.volume) / 100.0));
    }
}

fn play_music(settings: Res<Settings>) {
    static TUNE: LazyLock<Vec<u8>> = LazyLock::new(music::wav);
    platform::play(Audio::Music(&TUNE, f32::from(settings.music) / 100.0));
}

#[cfg(test)]
mod tests {
    use std::fs;

    #[test]
    fn no_effect_clips_or_clicks_and_all_are_about_as_loud() {
        let mut levels = Vec::new();
        for file in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/sounds")).unwrap() {
            let path = file.unwrap().path();
            let wav = fs::read(&path).unwrap();
            assert_eq!(wav[34], 8, "a sample is one byte");
            let samples: Vec<_> = wav[44..].iter().map(|&byte| f32::from(byte) / 128.0 - 1.0).collect();
            assert!(samples.iter().all(|sample| sample.abs() < 0.9), "{} clips", path.display());
            assert!(samples[0].abs().max(samples[samples.len() - 1].abs()) < 0.01, "{} clicks", path.display());
            let power = samples.iter().map(|sample| sample * sample).sum::<f32>() / samples.len() as f32;
            levels.push(10.0 * power.log10());
        }
        assert!(levels.len() > 10 && levels.iter().all(|decibels| (-28.0..-20.0).contains(decibels)), "{levels:?}");
    }
}
