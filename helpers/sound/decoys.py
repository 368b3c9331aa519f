"""Made-up spectrograms that belong to no class. A model learns from them what an unknown sound is like."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from .augmentation import active_power, noise_under
from .backgrounds import background
from .snippets import Snippet
from .spectra import Spectrogram

Piece = Callable[[int], np.ndarray]
"""From a number of frames to a power spectrogram of at most that many."""
MOST_SOURCES = 200


def decoys(snippets: Sequence[Snippet], count: int) -> Iterator[np.ndarray]:
    """Collages of these snippets and runs of notes, in turn."""
    spectrogram, rng = snippets[0].recording.spectrogram, np.random.default_rng(0)
    sources = [snippets[number].power() for number in rng.permutation(len(snippets))[:MOST_SOURCES]]
    for number in range(count):
        yield notes(spectrogram, rng) if number % 2 else collage(sources, spectrogram, rng)


def collage(sources: list[np.ndarray], spectrogram: Spectrogram, rng: np.random.Generator) -> np.ndarray:
    """Scraps of real recordings, lowered in pitch, one after another and on top of each other."""

    def scrap(frames: int) -> np.ndarray:
        power = sources[rng.integers(len(sources))]
        loudness = np.cumsum(power @ spectrogram.widths_hz())
        start = np.searchsorted(loudness, rng.random() * loudness[-1])  # a loud moment is likelier
        shifted = np.arange(spectrogram.bands) + rng.integers(spectrogram.bands // 4 + 1)
        return power[start : start + frames].take(shifted, axis=1, mode="clip")

    return _layered([scrap] * rng.integers(1, 4), spectrogram, rng)


def notes(spectrogram: Spectrogram, rng: np.random.Generator) -> np.ndarray:
    """A few voices, each a run of random pitched notes and noises, in a room."""
    power = _layered([_voice(spectrogram, rng) for _ in range(rng.integers(1, 6))], spectrogram, rng)
    echo = 10 ** (-3 / (rng.uniform(0.07, 0.7) * spectrogram.frames_per_second))
    for frame in range(1, len(power)):
        power[frame] += echo * power[frame - 1]
    return power + noise_under(
        active_power(power, spectrogram), rng.uniform(10, 50), len(power), spectrogram, rng
    )


def _voice(spectrogram: Spectrogram, rng: np.random.Generator) -> Piece:
    hertz = np.maximum(spectrogram.centres_hz(), 20).astype(np.float32)
    widths, bands = spectrogram.widths_hz().astype(np.float32), np.linspace(0, 8, spectrogram.bands)
    register, glide, noisiness = rng.uniform(0.4, 3), rng.choice([0, 0.17]), rng.random() ** 3
    slope, resonance = rng.uniform(-12, -3), rng.uniform(0, 9)  # in dB

    def note(frames: int) -> np.ndarray:
        if rng.random() < noisiness:
            return background(frames, spectrogram, rng)
        octaves = register + rng.normal(0, 0.33) + np.linspace(0, rng.normal(0, glide), frames)
        pitch = 55 * 2 ** octaves[:, None].astype(np.float32)
        depth = np.exp(-((2 * widths / pitch) ** 2))  # a wide band blurs the harmonics
        harmonics = np.exp(6 * depth * np.cos(2 * np.pi * hertz / pitch)) * np.minimum(1, hertz / pitch) ** 6
        colour = slope * np.log2(np.maximum(hertz / rng.uniform(150, 600), 1))
        colour += np.interp(bands, range(9), rng.normal(0, resonance, 9))
        return harmonics * 10 ** (colour / 10)

    return note


def _layered(layers: list[Piece], spectrogram: Spectrogram, rng: np.random.Generator) -> np.ndarray:
    """Each layer has its own pace, strict or free, and its pieces fade away."""
    power = np.zeros((spectrogram.frames(rng.uniform(2, 6)), spectrogram.bands), np.float32)
    for piece_of in layers:
        pace, freedom, fading = rng.uniform(0.08, 0.5), rng.choice([0, 0.6]), rng.uniform(0, 4)
        start = 0
        while start < len(power):
            frames = spectrogram.frames(pace * (1 + freedom * rng.uniform(-1, 1)))
            piece = piece_of(frames)[: len(power) - start]
            gain = 10 ** rng.normal(0, 0.4) / ((piece @ spectrogram.widths_hz()).mean() or 1)
            fade = np.exp(-fading * np.arange(len(piece)) / frames)
            power[start : start + len(piece)] += gain * fade[:, None] * piece
            start += frames
    return power
