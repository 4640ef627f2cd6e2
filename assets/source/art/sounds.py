"""Sound effects, mixed from plucked notes and muffled noise."""

import wave
from itertools import zip_longest
from math import exp, sin, tau
from pathlib import Path
from random import Random

RATE = 22050
Samples = list[float]

# Strength of each overtone, by its multiple of the pitch.
WOOD = {1.0: 1.0, 2.76: 0.3}
BELL = {1.0: 1.0, 2.0: 0.35, 4.0: 0.1}
HORN = {1.0: 1.0, 2.0: 0.45, 3.0: 0.3, 4.0: 0.1}


def shaped(samples: Samples, start: float) -> Samples:
    """Fade in and out, since an abrupt end clicks, and delay by `start` seconds."""
    count = len(samples)
    return [0.0] * int(start * RATE) + [
        value * min(1, i / 60) * exp(-2.5 * i / count) * (1 - i / count)
        for i, value in enumerate(samples)
    ]


def note(
    pitch: int, length: float, voice: dict[float, float], start: float = 0, bend: float = 0
) -> Samples:
    """A MIDI pitch that slides by `bend` semitones."""
    count, phase, samples = int(length * RATE), 0.0, []
    for i in range(count):
        phase += tau * 440 * 2 ** ((pitch - 69 + bend * i / count) / 12) / RATE
        samples.append(sum(level * sin(phase * overtone) for overtone, level in voice.items()))
    return shaped(samples, start)


def noise(length: float, brightness: float, start: float = 0) -> Samples:
    dice, value, samples = Random(1), 0.0, []
    for _ in range(int(length * RATE)):
        value += brightness * (dice.uniform(-1, 1) - value)
        samples.append(value / brightness**0.5)
    return shaped(samples, start)


def tune(pitches: list[int], beat: float, ring: float, voice: dict[float, float]) -> list[Samples]:
    return [note(pitch, ring, voice, i * beat) for i, pitch in enumerate(pitches)]


def effects() -> dict[str, tuple[float, list[Samples]]]:
    """Peak level and parts of each effect."""
    chord = [note(pitch, 0.75, HORN, 0.44) for pitch in (64, 67, 72)]
    stones = [note(pitch, 0.2, WOOD, i * 0.13, -5) for i, pitch in enumerate((45, 41, 47, 38))]
    return {
        "click": (0.2, [note(81, 0.05, WOOD, bend=-3)]),
        "place": (
            0.4,
            [note(55, 0.11, WOOD, bend=-5), note(62, 0.1, WOOD, 0.06), noise(0.05, 0.2)],
        ),
        "refuse": (0.25, tune([53, 50], 0.09, 0.13, HORN)),
        "deliver": (0.35, tune([79, 84, 88], 0.07, 0.35, BELL)),
        "rob": (0.35, [noise(0.14, 0.4), *tune([70, 66, 61], 0.07, 0.18, HORN)]),
        "clash": (0.3, [noise(0.04, 0.8), note(88, 0.22, WOOD), note(91, 0.26, WOOD, 0.09)]),
        "gate": (0.35, [*tune([57, 59, 58, 60], 0.045, 0.04, WOOD), note(45, 0.2, WOOD, 0.19, -4)]),
        "portal": (0.25, [note(67, 0.4, BELL, bend=14), note(74, 0.35, BELL, 0.08, 14)]),
        "rumble": (0.5, [noise(0.85, 0.02), *stones]),
        "win": (0.45, [*tune([55, 60, 64, 67], 0.11, 0.22, HORN), *chord]),
        "lose": (0.3, [*tune([64, 62, 60], 0.17, 0.3, HORN), note(57, 0.5, HORN, 0.51, -0.5)]),
    }


def write(folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for name, (peak, parts) in effects().items():
        mix = [sum(values) for values in zip_longest(*parts, fillvalue=0.0)]
        gain = peak * 127 / max(map(abs, mix))
        with wave.open(str(folder / f"{name}.wav"), "wb") as file:
            file.setnchannels(1)
            # 16 bits would be three times the download.
            file.setsampwidth(1)
            file.setframerate(RATE)
            file.writeframes(bytes(128 + round(value * gain) for value in mix))
