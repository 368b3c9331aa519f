"""Synthetic speech: a buzzing source through vowel resonances, with noise for consonants.

The sentences are nonsense syllables. An emotion shifts pitch, pace, loudness and timbre, and so does the
speaker, which is why an unseen speaker is harder.
"""

import zlib
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy import signal

Samples = NDArray[np.float64]

RATE = 16_000
SEED = 1
# Pitch (semitones), pitch movement (semitones), pace (log), loudness (dB), brightness, breath, tremor.
EMOTIONS = {
    "anger": (3.0, 2.5, 0.10, 6.0, 1.0, -0.4, 0.0),
    "fear": (6.5, 1.2, 0.18, 0.0, 0.2, 0.7, 0.8),
    "happiness": (5.0, 4.0, 0.05, 3.0, 0.5, 0.0, 0.1),
    "neutral": (0.0, 1.5, 0.00, -2.0, -0.1, 0.0, 0.0),
    "sadness": (-2.0, 0.7, -0.22, -6.0, -0.8, 0.6, 0.3),
    "surprise": (8.0, 6.0, -0.08, 1.0, 0.1, 0.2, 0.0),
}
TAKE_SPREAD = np.array([0.9, 0.45, 0.05, 1.4, 0.17, 0.14, 0.08])  # How far two takes differ, in those units.
HABIT_SPREAD = 1.8  # How far a speaker's way with an emotion is from the usual one, in take spreads.
# Pitch (Hz), formant scale, brightness, microphone gain (dB).
SPEAKERS = {
    "ada": (185, 1.14, 0.5, -2.0),
    "ben": (108, 0.96, -0.5, 2.0),
    "cleo": (165, 1.08, -0.5, -1.0),
    "dev": (125, 1.00, 0.5, -3.0),
    "eve": (200, 1.17, 0.0, 1.0),
    "finn": (98, 0.92, 0.1, 0.0),
}
VOWELS = ((730, 1090, 2440), (530, 1840, 2480), (290, 2250, 3000), (500, 850, 2410), (320, 900, 2240))
# Centre of the hiss (Hz) and its length (seconds): s, sh, f, t, k, p.
CONSONANTS = ((5500, 0.08), (3000, 0.09), (4200, 0.05), (4000, 0.025), (1900, 0.03), (900, 0.02))


def recordings() -> Iterator[tuple[str, Samples]]:
    """Yield each clip's file name and samples. As in SAVEE, most sentences belong to one emotion."""
    rng = np.random.default_rng(SEED)
    for speaker, voice in SPEAKERS.items():
        for emotion, usual in EMOTIONS.items():
            habit = np.array(usual) + HABIT_SPREAD * rng.normal(0, TAKE_SPREAD)
            own = [f"{emotion}{number:02}" for number in range(1, 14 if emotion == "neutral" else 6)]
            for sentence in ["common01", "common02", "common03", *own]:
                clip = _speak(sentence, voice, rng.normal(habit, TAKE_SPREAD), rng)
                yield f"{emotion}/{emotion}_{speaker}_{sentence}.wav", clip


def _speak(sentence: str, voice: tuple[float, ...], manner: Samples, rng: np.random.Generator) -> Samples:
    pitch, movement, pace, loudness, brightness, breath, tremor = manner
    base_hz, formant_scale, own_brightness, gain_db = voice
    script = np.random.default_rng(zlib.crc32(sentence.encode()))  # The same words for every speaker.
    count = int(script.integers(7, 10))
    stress = script.uniform(0.6, 1.4, count)
    seconds = np.clip(0.24 * count * np.exp(-pace), 1.3, 2.75)
    edges = (np.cumsum([0, *stress]) / stress.sum() * seconds * RATE).astype(int)
    time = np.arange(edges[-1]) / RATE

    accents = np.interp(
        time, (edges[:-1] + edges[1:]) / 2 / RATE, 2 * (stress - 1) + rng.normal(0, 0.3, count)
    )
    melody = pitch + movement * accents + 1 - 2.5 * time / seconds + tremor * np.sin(2 * np.pi * 7 * time)
    source = _glottis(base_hz * 2 ** (melody / 12), brightness + own_brightness, breath, rng)

    clip = np.zeros(len(time))
    for start, end, weight in zip(edges[:-1], edges[1:], stress, strict=True):
        hiss_hz, hiss_seconds = CONSONANTS[script.integers(len(CONSONANTS))]
        onset = start + min(int(hiss_seconds * RATE), (end - start) // 3)
        hiss = _resonate(rng.normal(size=onset - start), hiss_hz * formant_scale, 1200)
        clip[start:onset] = 0.15 * _swell(hiss)
        vowel = source[onset : end - int(script.choice([0, 0, 0.03]) * RATE)]
        for formant_hz, width_hz in zip(
            (*VOWELS[script.integers(5)], 3500), (90, 120, 170, 250), strict=True
        ):
            vowel = _resonate(vowel, formant_hz * formant_scale, width_hz)
        vowel = np.diff(vowel, prepend=0)  # The lips lift the high frequencies.
        clip[onset : onset + len(vowel)] = weight * _swell(vowel)
    clip = np.pad(clip * 10 ** ((loudness + gain_db - 28) / 20), int(0.11 * RATE))
    return clip + rng.normal(0, 10 ** (rng.uniform(-70, -62) / 20), len(clip))


def _glottis(pitch_hz: Samples, brightness: float, breath: float, rng: np.random.Generator) -> Samples:
    """A band-limited pulse train with breath noise, dulled by a low-pass filter."""
    half_phase = np.pi * np.cumsum(pitch_hz) / RATE
    harmonics = int(0.48 * RATE / pitch_hz.max())
    pulses = np.sin((2 * harmonics + 1) * half_phase) / (np.sin(half_phase) + 1e-12) - 1
    mixed = pulses / pulses.std() + rng.normal(0, 0.12 * np.exp(1.3 * breath), len(pulses))
    pole = np.exp(-2 * np.pi * 350 * np.exp(1.2 * brightness) / RATE)
    return np.asarray(signal.lfilter([1], [1, -pole], mixed))


def _resonate(samples: Samples, centre_hz: float, width_hz: float) -> Samples:
    radius = np.exp(-np.pi * width_hz / RATE)
    poles = [1, -2 * radius * np.cos(2 * np.pi * centre_hz / RATE), radius**2]
    return np.asarray(signal.lfilter([1], poles, samples))


def _swell(samples: Samples) -> Samples:
    """Scale to unit power, and fade in and out."""
    return np.asarray(samples / samples.std() * signal.windows.tukey(len(samples), 0.5))
