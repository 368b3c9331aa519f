"""Changes to a spectrogram that should not change its label."""

import numpy as np

from .scaling import LEVEL_FLOOR_DB
from .spectra import Spectrogram

DEGRADATIONS = ("telephone", "muffled", "noise")
TELEPHONE_HZ = 3850  # what is left of a file that was sampled at 8 kHz


def degraded(power: np.ndarray, how: str, spectrogram: Spectrogram, rng: np.random.Generator) -> np.ndarray:
    """The power of a copy that has lost its high frequencies, or gained white noise 15 to 40 dB below it."""
    if how == "noise":
        noise = np.resize(rng.standard_gamma(4, (97, power.shape[1]), np.float32) / 4, power.shape)
        return power + noise * (power.mean() * 10 ** -rng.uniform(1.5, 4))
    return power * ~_above(TELEPHONE_HZ if how == "telephone" else rng.uniform(4800, 6500), spectrogram)


def augment(
    levels: np.ndarray, targets: np.ndarray, spectrogram: Spectrogram, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Shift the pitch of a batch of crops in decibels, degrade a few, and mix them in pairs (mixup)."""
    size, _, bands = levels.shape
    padded = np.pad(levels, ((0, 0), (0, 0), (2, 2)), "edge")
    shifts = np.lib.stride_tricks.sliding_window_view(padded, bands, axis=2)
    levels = shifts[np.arange(size), :, rng.integers(5, size=size)]
    few = size // 8  # the batch is in random order already
    highest_hz = rng.choice([TELEPHONE_HZ, rng.uniform(4800, 6500)])
    levels[:few, :, _above(highest_hz, spectrogram)] = -LEVEL_FLOOR_DB
    levels[few : 2 * few] = np.maximum(levels[few : 2 * few], -rng.uniform(20, 40, (few, 1, 1)))
    share = rng.beta(0.3, 0.3, (size, 1)).astype(np.float32)
    return levels + share[:, None] * (levels[::-1] - levels), targets + share * (targets[::-1] - targets)


def _above(hertz: float, spectrogram: Spectrogram) -> np.ndarray:
    return spectrogram.centres_hz() > hertz
