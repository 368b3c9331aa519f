"""Synthetic everyday sounds: ten kinds, made of filtered noise, clicks and tones.

As in ESC-10, a source gives more than one clip, and all the clips of a source are in one fold. Each source
has its own pitch, pace, room and background noise.
"""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import signal

Samples = NDArray[np.float64]

RATE = 22_050
SEED = 3
TIME = np.arange(5 * RATE) / RATE
FOLDS, SOURCES_A_FOLD, TAKES = 5, 3, "AB"


def recordings() -> Iterator[tuple[str, Samples]]:
    """Yield each clip's file name and samples."""
    rng = np.random.default_rng(SEED)
    for label, make in KINDS.items():
        for source in range(FOLDS * SOURCES_A_FOLD):
            pitch, pace = 2 ** rng.uniform(-0.8, 0.8, 2)
            echo_seconds, background_db = rng.uniform(0.01, 0.2), rng.uniform(-35, -5)
            background_hz = rng.uniform(200, 4000)
            for take in TAKES:
                clip = _in_a_room(make(pitch, pace, rng), echo_seconds, rng)
                clip += 10 ** (background_db / 20) * _noise(30, background_hz, rng)
                name = f"{label}/{label}_fold{source % FOLDS + 1}_source{source}{take}.wav"
                yield name, rng.uniform(0.2, 0.9) * clip / np.abs(clip).max()


def _rain(pitch: float, pace: float, rng: Generator) -> Samples:
    drops = _strike(_scattered(300 * pace, rng), _noise(1000, 8000, rng), 0.002)
    return _noise(400 * pitch, 4000 * pitch, rng) + 0.5 * drops


def _waves(pitch: float, pace: float, rng: Generator) -> Samples:
    swell = 1.3 + np.sin(2 * np.pi * 0.2 * pace * TIME + rng.uniform(0, 7))
    return swell * _noise(150 * pitch, 2500 * pitch, rng)


def _fire(pitch: float, pace: float, rng: Generator) -> Samples:
    crackle = _strike(_scattered(12 * pace, rng) ** 3, _noise(1200 * pitch, 9000, rng), 0.003)
    return crackle + _noise(40, 300 * pitch, rng)


def _clock(pitch: float, pace: float, rng: Generator) -> Samples:
    return _strike(_regular(2 * pace, rng), _noise(1800 * pitch, 3500 * pitch, rng), 0.006)


def _knock(pitch: float, pace: float, rng: Generator) -> Samples:
    bursts = np.sin(2 * np.pi * 0.4 * TIME + rng.uniform(0, 7)) > 0.3
    return _strike(bursts * _regular(5 * pace, rng), _noise(150 * pitch, 700 * pitch, rng), 0.02)


def _engine(pitch: float, pace: float, rng: Generator) -> Samples:
    return _strike(_regular(25 * pace, rng), _noise(60 * pitch, 600 * pitch, rng), 0.01)


def _bell(pitch: float, pace: float, rng: Generator) -> Samples:
    partials = [np.sin(2 * np.pi * 600 * pitch * ratio * TIME) / ratio for ratio in (1, 2, 2.4, 3, 4.5)]
    return _strike(_regular(0.7 * pace, rng), np.sum(partials, axis=0), 0.4)


def _siren(pitch: float, pace: float, rng: Generator) -> Samples:
    return _voice(800 * pitch * (1 + 0.3 * np.sin(2 * np.pi * 0.6 * pace * TIME + rng.uniform(0, 7))), 4)


def _bird(pitch: float, pace: float, rng: Generator) -> Samples:
    chirp = _voice(2600 * pitch * (1 + rng.uniform(-0.4, 0.4) * np.exp(-TIME / 0.04)), 2)
    return _strike(_scattered(3 * pace, rng), chirp, 0.05)


def _dog(pitch: float, pace: float, rng: Generator) -> Samples:
    bark = _voice(300 * pitch * (1 + 0.5 * np.exp(-TIME / 0.08)), 8) + 0.5 * _noise(400, 2000, rng)
    return _strike(_scattered(1.2 * pace, rng), bark, 0.08)


def _noise(low_hz: float, high_hz: float, rng: Generator) -> Samples:
    band = signal.butter(1, (low_hz, high_hz), "bandpass", fs=RATE)
    return _unit(signal.lfilter(*band, rng.normal(size=len(TIME))))


def _voice(pitch_hz: Samples, harmonics: int) -> Samples:
    phase = 2 * np.pi * np.cumsum(pitch_hz) / RATE
    numbers = np.arange(1, min(harmonics, int(RATE / 2 / pitch_hz.max())) + 1)[:, None]
    return np.asarray((np.sin(numbers * phase) / numbers).sum(axis=0))


def _regular(per_second: float, rng: Generator) -> Samples:
    """Evenly spaced impulses."""
    count = np.floor(per_second * TIME + rng.uniform())
    return np.diff(count, prepend=count[0])


def _scattered(per_second: float, rng: Generator) -> Samples:
    """Impulses of random size at random times."""
    impulses, count = np.zeros(len(TIME)), round(per_second * TIME[-1])
    impulses[rng.integers(len(TIME), size=count)] = rng.uniform(0.3, 1, count)
    return impulses


def _strike(impulses: Samples, sound: Samples, decay_seconds: float) -> Samples:
    """The sound, dying away, at each impulse."""
    fading = (sound * np.exp(-TIME / decay_seconds))[: round(8 * decay_seconds * RATE)]
    return _unit(signal.oaconvolve(impulses, fading)[: len(TIME)])


def _in_a_room(dry: Samples, echo_seconds: float, rng: Generator) -> Samples:
    return _unit(_unit(dry) + 0.4 * _strike(dry, rng.normal(size=len(TIME)), echo_seconds))


def _unit(samples: Samples) -> Samples:
    return np.asarray(samples / samples.std())


KINDS: dict[str, Callable[[float, float, Generator], Samples]] = {
    make.__name__[1:]: make
    for make in (_bell, _bird, _clock, _dog, _engine, _fire, _knock, _rain, _siren, _waves)
}
