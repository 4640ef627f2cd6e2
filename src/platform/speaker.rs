//! Sound on the desktop. miniaudio finds the system's sound library at run time, so building needs none.

use std::sync::{LazyLock, mpsc};

use bevy::log::info;
use maudio::{
    MaResult, backend::Backend, context::ContextBuilder, data_source::sources::decoder::DecoderBuilder,
    engine::engine_builder::EngineBuilder,
};

use super::Audio;

pub(crate) fn play(audio: Audio) {
    // Opening a device can take a second, which no frame should wait for.
    static SPEAKER: LazyLock<mpsc::Sender<Audio>> = LazyLock::new(|| {
        let (sender, receiver) = mpsc::channel();
        std::thread::spawn(move || serve(&receiver).inspect_err(|error| info!("there is no sound: {error}")).is_ok());
        sender
    });
    let _ = SPEAKER.send(audio);
}

fn serve(requests: &mpsc::Receiver<Audio>) -> MaResult<()> {
    // Not ALSA: with no sound card it prints a screen of errors. PipeWire serves PulseAudio's clients.
    let backends = [Backend::Wasapi, Backend::CoreAudio, Backend::PulseAudio, Backend::Sndio, Backend::Oss];
    let context = ContextBuilder::new().preferred_backends(backends).build()?;
    let engine = EngineBuilder::new().context(&context).build()?;
    // A sound reads from its decoder, so it comes first in the pair and is dropped first.
    let start = |wav, volume, loops| {
        let decoder = Box::new(DecoderBuilder::new_f32().from_memory(wav)?);
        let sound = engine.new_sound_from_source(&*decoder)?;
        sound.set_volume(volume);
        sound.set_looping(loops);
        sound.play_sound().map(|()| (sound, decoder))
    };
    let (mut effects, mut music) = (Vec::new(), None);
    for request in requests {
        match (request, &music) {
            (Audio::Effect(wav, volume), _) => effects.push(start(wav, volume, false)?),
            (Audio::Music(wav, volume), None) => music = Some(start(wav, volume, true)?),
            (Audio::Music(_, volume), Some((sound, _))) => sound.set_volume(volume),
        }
        effects.retain(|(sound, _)| !sound.ended());
    }
    Ok(())
}
