//! The music: a slow tune for lute over broken chords. It is synthesised, since a recording would be a tenth of the
//! site's download.

const RATE: u32 = 22_050;
const BEAT: usize = RATE as usize * 10 / 19;
const BEATS_IN_A_BAR: usize = 3;

/// Each bar's bass note, the third above that, and its tune, as MIDI pitches. Zero lets a note ring on.
#[rustfmt::skip]
const BARS: [(u8, u8, [u8; BEATS_IN_A_BAR]); 32] = [
    (50, 3, [69, 0, 74]), (50, 3, [72, 69, 0]), (48, 4, [67, 0, 64]), (48, 4, [67, 0, 0]),
    (53, 4, [69, 0, 72]), (55, 4, [71, 67, 0]), (50, 3, [69, 0, 0]), (45, 3, [0, 0, 64]),
    (50, 3, [65, 67, 69]), (53, 4, [72, 0, 69]), (48, 4, [67, 64, 0]), (55, 4, [62, 0, 67]),
    (53, 4, [65, 0, 69]), (48, 4, [64, 0, 60]), (50, 3, [62, 0, 0]), (50, 3, [0, 0, 0]),
    (53, 4, [77, 0, 76]), (48, 4, [76, 72, 0]), (55, 4, [74, 0, 71]), (50, 3, [69, 0, 0]),
    (53, 4, [72, 74, 77]), (48, 4, [79, 0, 76]), (55, 4, [74, 0, 0]), (45, 3, [76, 0, 0]),
    (50, 3, [74, 0, 69]), (53, 4, [72, 0, 69]), (55, 4, [71, 0, 67]), (48, 4, [64, 67, 0]),
    (53, 4, [69, 0, 65]), (48, 4, [67, 0, 64]), (50, 3, [62, 0, 0]), (50, 3, [0, 0, 0]),
];

/// A WAV file that loops with no seam.
pub(super) fn wav() -> Vec<u8> {
    let mut mix = vec![0.0; BARS.len() * BEATS_IN_A_BAR * BEAT];
    for (bar, (bass, third, tune)) in BARS.into_iter().enumerate() {
        let chord = [(bass, 0.2), (bass + 7, 0.09), (bass + 12 + third, 0.08)];
        for (beat, (note, (below, level))) in (bar * BEATS_IN_A_BAR..).zip(tune.into_iter().zip(chord)) {
            pluck(&mut mix, beat * BEAT, below, level);
            if note > 0 {
                pluck(&mut mix, beat * BEAT + 150, note, 0.2);
            }
        }
    }
    let length = 2 * mix.len() as u32;
    // Mono, in 16 bits.
    let format = [16, 0x0001_0001, RATE, 2 * RATE, 0x0010_0002].map(u32::to_le_bytes);
    let header = [*b"RIFF", (36 + length).to_le_bytes(), *b"WAVE", *b"fmt "].into_iter().chain(format);
    let samples = mix.iter().flat_map(|sample: &f32| ((sample * 16_000.0) as i16).to_le_bytes());
    header.chain([*b"data", length.to_le_bytes()]).flatten().chain(samples).collect()
}

/// Adds a plucked note: three harmonics, the higher fading sooner. What runs past the end wraps round to the start.
fn pluck(mix: &mut [f32], start: usize, pitch: u8, level: f32) {
    let turn = std::f32::consts::TAU * 440.0 * ((f32::from(pitch) - 69.0) / 12.0).exp2() / RATE as f32;
    for (overtone, strength) in [(1.0, 1.0), (2.0, 0.45), (3.0, 0.2)] {
        let step = bevy::math::Vec2::from_angle(turn * overtone) * (1.0 - overtone * 2.4 / RATE as f32);
        let mut phase = bevy::math::Vec2::X * level * strength;
        for age in 0..(2.5 * RATE as f32 / overtone) as usize {
            mix[(start + age) % mix.len()] += phase.y * (age as f32 / 80.0).min(1.0);
            phase = phase.rotate(step);
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_tune_is_heard_never_clips_and_joins_up() {
        let wav = super::wav();
        let samples: Vec<_> =
            wav[44..].as_chunks().0.iter().map(|&bytes| i32::from(i16::from_le_bytes(bytes))).collect();
        assert_eq!(u32::from_le_bytes(wav[40..44].try_into().unwrap()) as usize, 2 * samples.len());
        assert!((4000..20_000).contains(&samples.iter().map(|sample| sample.abs()).max().unwrap()));
        assert!((samples[0] - samples[samples.len() - 1]).abs() < 300);
    }
}
