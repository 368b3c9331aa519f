"""Random steady backgrounds, made as power spectrograms, for training on."""

from functools import lru_cache

import numpy as np

from .spectra import Spectrogram, power_blocks

WHITE_FRAMES = 509  # a prime, so that its repeats fall on no rhythm


def background(frames: int, spectrogram: Spectrogram, rng: np.random.Generator) -> np.ndarray:
    """Noise of a random colour, half of the time with a few steady tones. A frame's mean power is 1."""
    hertz, widths = np.maximum(spectrogram.centres_hz(), 20), spectrogram.widths_hz()
    octaves = np.log2(hertz / hertz[0])
    slope = rng.uniform(-12, 1) * octaves  # in dB: from a deep rumble to a bright hiss
    bumps = np.interp(octaves, np.linspace(0, octaves[-1], 7), rng.normal(0, 4, 7))
    colour = 10 ** ((slope + bumps) / 10)
    colour /= colour @ widths

    tones = np.zeros(spectrogram.bands)
    if rng.random() < 0.5:
        count = rng.integers(1, 6)
        bands = (spectrogram.bands * rng.random(count) ** 2.5).astype(int)  # mostly low ones
        tones[bands] = rng.exponential(size=count)
        tones = np.convolve(tones, [0.3, 1, 0.3])[1:-1]
        tones *= rng.uniform(0.1, 1) / (tones @ widths)

    total = (colour + tones) @ widths
    flutter = _white(spectrogram)[(rng.integers(WHITE_FRAMES) + np.arange(frames)) % WHITE_FRAMES]
    return flutter * (colour / total).astype(np.float32) + (tones / total).astype(np.float32)


@lru_cache(maxsize=4)
def _white(spectrogram: Spectrogram) -> np.ndarray:
    """How noise flutters round its mean in each band, measured on white noise."""
    skipped = 1 + spectrogram.n_fft // spectrogram.hop
    count = (WHITE_FRAMES + 2 * skipped) * spectrogram.hop
    samples = np.random.default_rng(0).standard_normal(count, np.float32)
    power = np.concatenate(list(power_blocks([samples], spectrogram)))[skipped:][:WHITE_FRAMES]
    return power / (power.mean(axis=0) + 1e-30)
