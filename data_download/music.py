"""Synthetic music: drums, bass, chords and a tune, in five styles.

A genre sets rhythm, harmony and the likely instruments. An artist keeps one line-up, groove and mix for
every track, which is why an unseen artist is harder.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy import signal

Samples = NDArray[np.float32]

RATE = 22_050
SECONDS = 30
SEED = 1
ARTISTS, TRACKS = 6, 4
# Strength of each harmonic, attack (seconds), decay (per second).
INSTRUMENTS = {
    "piano": ((1, 0.5, 0.3, 0.2, 0.1, 0.06, 0.03), 0.004, 3.0),
    "guitar": ((1, 0.8, 0.6, 0.25, 0.3, 0.2, 0.12, 0.1, 0.05), 0.003, 4.5),
    "organ": ((1, 0.7, 0.5, 0.4, 0, 0.25, 0, 0.2), 0.01, 0.2),
    "strings": (tuple(1 / k for k in range(1, 11)), 0.09, 0.3),
    "reed": ((1, 0.15, 0.6, 0.1, 0.35, 0.05, 0.2, 0.03, 0.1), 0.03, 0.7),
    "flute": ((1, 0.25, 0.08, 0.03), 0.05, 0.4),
    "bass": ((1, 0.5, 0.2, 0.08), 0.006, 2.5),
}
# Band of the noise (Hz), decay (per second), level.
DRUMS = {"kick": ((60, 300), 25, 1.1), "snare": ((900, 6000), 22, 0.4), "hat": ((6000, 10_000), 60, 0.15)}
MAJOR, MINOR, SEVENTH, MINOR_SEVENTH = (0, 4, 7), (0, 3, 7), (0, 4, 7, 10), (0, 3, 7, 10)


@dataclass(frozen=True)
class Genre:
    """A style. Each pattern is one bar in eighth notes, with an x for a stroke."""

    tempo: int
    swing: float
    patterns: str  # Kick, snare, hi-hat, bass, chords.
    chords: tuple[tuple[int, tuple[int, ...]], ...]  # Root and shape, bar by bar.
    scale: tuple[int, ...]
    instruments: tuple[str, ...]


GENRES = {
    "blues": Genre(
        88, 0.33, "x...x... ..x...x. xxxxxxxx x.x.x.x. x..x..x.",
        ((0, SEVENTH), (0, SEVENTH), (5, SEVENTH), (0, SEVENTH), (7, SEVENTH), (5, SEVENTH)),
        (0, 3, 5, 6, 7, 10), ("guitar", "organ", "reed"),
    ),
    "disco": Genre(
        120, 0.0, "x.x.x.x. ..x...x. .x.x.x.x xxxxxxxx x..x..x.",
        ((0, MINOR_SEVENTH), (5, MINOR_SEVENTH), (10, MAJOR), (3, MAJOR)),
        (0, 2, 3, 5, 7, 10), ("strings", "organ", "piano"),
    ),
    "jazz": Genre(
        138, 0.33, "x....... .......x x.xxx.xx x.x.x.x. x..x....",
        ((2, MINOR_SEVENTH), (7, SEVENTH), (0, (0, 4, 7, 11)), (9, MINOR_SEVENTH)),
        (0, 2, 4, 7, 9, 11), ("piano", "reed", "flute"),
    ),
    "reggae": Genre(
        76, 0.1, "..x...x. ..x...x. xxxxxxxx x..xx.x. .x.x.x.x",
        ((0, MINOR), (5, MINOR), (0, MINOR), (7, MINOR)),
        (0, 3, 5, 7, 10), ("organ", "guitar", "flute"),
    ),
    "waltz": Genre(
        150, 0.0, "x..... ...... ..x.x. x..... ..x.x.",
        ((0, MAJOR), (5, MAJOR), (7, SEVENTH), (0, MAJOR)),
        (0, 2, 4, 5, 7, 9), ("strings", "piano", "flute"),
    ),
}  # fmt: skip
BORROWING = 0.3  # The chance that an instrument or a pattern is drawn from any genre.
ARTIST_SPREAD_DB, TRACK_SPREAD_DB = 3.0, 4.0  # Of each part's level in the mix.


def recordings() -> Iterator[tuple[str, Samples]]:
    """Yield each track's file name and samples. One track is repeated, for the audit to find."""
    rng = np.random.default_rng(SEED)
    for name, genre in GENRES.items():
        for artist in range(1, ARTISTS + 1):
            style = _artist_style(genre, rng)
            mix_db, tone = rng.normal(0, ARTIST_SPREAD_DB, 6), rng.uniform(-0.2, 0.6)
            for track in range(1, TRACKS + 1):
                if (name, artist, track) != ("disco", ARTISTS, TRACKS):
                    samples = _play(style, 10 ** (rng.normal(mix_db, TRACK_SPREAD_DB) / 20), rng)
                    samples[1:] += np.float32(tone + rng.normal(0, 0.1)) * samples[:-1]  # Duller or brighter.
                    samples *= rng.uniform(0.5, 0.9) / np.abs(samples).max()
                    samples += 0.002 * (rng.random(len(samples), dtype=np.float32) - 0.5)  # Tape hiss.
                yield f"{name}/{name}_artist{artist}_{track}.wav", samples
    _note.cache_clear()


def _artist_style(genre: Genre, rng: np.random.Generator) -> Genre:
    """One artist's take on a genre: two instruments and five patterns, a few borrowed from elsewhere."""
    genres = list(GENRES.values())
    models = [genres[rng.integers(len(genres))] if rng.random() < BORROWING else genre for _ in range(7)]
    beats = len(genre.patterns.split()[0])
    patterns = (
        model.patterns.split()[part].ljust(beats, ".")[:beats] for part, model in enumerate(models[:5])
    )
    band = tuple(str(rng.choice(model.instruments)) for model in models[5:])
    return replace(genre, patterns=" ".join(patterns), instruments=band)


def _play(genre: Genre, levels: NDArray[np.float64], rng: np.random.Generator) -> Samples:
    """Add up one track, an eighth note at a time."""
    track = np.zeros(SECONDS * RATE, dtype=np.float32)
    eighth = 30 / (genre.tempo * rng.uniform(0.88, 1.12))
    key = int(rng.integers(48, 58))
    *drums, bass, chords = genre.patterns.split()
    backing, lead = genre.instruments
    beats = len(bass)
    # A two-bar tune that wanders along the scale, with rests.
    tune = np.clip(4 + np.cumsum(rng.integers(-2, 3, 2 * beats)), 0, 9)
    sung = rng.random(len(tune)) < 0.6
    for step in range(int(SECONDS / eighth)):
        bar, beat = divmod(step, beats)
        root, shape = genre.chords[bar % len(genre.chords)]
        sounds = [(i, _drum(drum)) for i, drum in enumerate(DRUMS) if drums[i][beat] == "x"]
        if bass[beat] == "x":
            sounds.append((3, 0.6 * _note("bass", key - 12 + (root + 7 * (beat // 2 % 2)) % 12, 0.4)))
        if chords[beat] == "x":
            sounds += [(4, 0.2 * _note(backing, key + 4 + (root + tone - 4) % 12, 0.35)) for tone in shape]
        if sung[step % len(tune)]:
            octave, degree = divmod(int(tune[step % len(tune)]) + bar // 2 % 3, len(genre.scale))
            length = 0.25 if sung[(step + 1) % len(tune)] else 0.55
            sounds.append((5, 0.35 * _note(lead, key + 12 * (octave + 1) + genre.scale[degree], length)))
        start = int((step + genre.swing * (step % 2)) * eighth * RATE)
        for part, sound in sounds:
            room = track[start : start + len(sound)]
            room += float(levels[part] * rng.uniform(0.75, 1)) * sound[: len(room)]
    return track


@lru_cache(maxsize=1024)
def _note(instrument: str, midi: int, seconds: float) -> Samples:
    strengths, attack, decay = INSTRUMENTS[instrument]
    time = np.arange(int(seconds * RATE), dtype=np.float32) / RATE
    hz = 440 * 2 ** ((midi - 69) / 12)
    tone = np.zeros_like(time)
    for k, strength in enumerate(strengths[: int(RATE / 2 / hz)], start=1):
        tone += strength * np.sin(2 * np.pi * k * hz * time) * np.exp(-decay * k**0.5 * time)
    envelope = np.minimum(time / attack, (seconds - time) / 0.05).clip(0, 1)
    return np.asarray(tone * envelope / np.linalg.norm(strengths), dtype=np.float32)


@lru_cache
def _drum(name: str) -> Samples:
    band_hz, decay, level = DRUMS[name]
    time = np.arange(RATE // 4) / RATE
    band = signal.butter(2, band_hz, "bandpass", fs=RATE, output="sos")
    sound = signal.sosfilt(band, np.random.default_rng(SEED).normal(size=len(time)))
    if name == "kick":
        sound += np.sin(2 * np.pi * (50 * time + 2 * (1 - np.exp(-40 * time))))  # A falling thud.
    return np.asarray(level * sound * np.exp(-decay * time), dtype=np.float32)
