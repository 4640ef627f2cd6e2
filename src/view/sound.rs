//! Sound effects, where the platform has a speaker.

use bevy::prelude::*;

use super::{Action, Menu, Screen, play::Refused, settings::Settings};
use crate::{
    platform,
    rules::{Happening, Incident, Outcome, Run},
};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Due>()
        .add_observer(|_: On<Action>, mut due: ResMut<Due>| due.0 = due.0.or(Some(sound!("click"))))
        .add_observer(|_: On<Refused>, mut due: ResMut<Due>| due.0 = Some(sound!("refuse")))
        .add_observer(hear_happening)
        .add_systems(OnEnter(Menu::Results), hear_outcome)
        .add_systems(Last, play);
}

macro_rules! sound {
    ($name:literal) => {
        include_bytes!(concat!("../../assets/sounds/", $name, ".wav")).as_slice()
    };
}
use sound;

/// One sound a frame, however many rocks fall in it.
#[derive(Resource, Default)]
struct Due(Option<&'static [u8]>);

fn hear_happening(happening: On<Happening>, screen: Res<State<Screen>>, mut due: ResMut<Due>) {
    if *screen == Screen::Play {
        due.0 = Some(match happening.0 {
            Incident::Placed | Incident::Removed => sound!("place"),
            Incident::GateSwung => sound!("gate"),
            Incident::Smashed | Incident::RocksFell | Incident::Flooded => sound!("rumble"),
            Incident::Delivered(_) => sound!("deliver"),
            Incident::Robbed => sound!("rob"),
            Incident::Hopped => sound!("portal"),
        });
    }
}

fn hear_outcome(run: Res<Run>, mut due: ResMut<Due>) {
    due.0 = Some(if matches!(run.outcome, Some(Outcome::Won(_))) { sound!("win") } else { sound!("lose") });
}

fn play(mut commands: Commands, mut due: ResMut<Due>, settings: Res<Settings>) {
    if let Some((wav, speaker)) = due.0.take().zip(platform::SPEAKER).filter(|_| settings.volume > 0) {
        speaker(&mut commands, wav, f32::from(settings.volume) / 100.0);
    }
}
