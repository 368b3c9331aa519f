"""Changes to a spectrogram that should not change its label."""

import numpy as np
from scipy import ndimage

from .backgrounds import background
from .foreground import PAUSE_SECONDS, octave_weights
from .scaling import LEVEL_FLOOR_DB
from .spectra import Spectrogram

NOISY = ("noise", "noise, cut close", "noise, with a lead-in")
DEGRADATIONS = ("telephone", "codec", *NOISY, "muffled", *NOISY, *NOISY)  # the most useful first
TELEPHONE_HZ = 3850  # what is left of a file that was sampled at 8 kHz
MUFFLED_HZ = (4800, 6500)  # A muffled copy is cut off somewhere in between.


def degraded(power: np.ndarray, how: str, spectrogram: Spectrogram, rng: np.random.Generator) -> np.ndarray:
    """The power of a copy that has lost its high frequencies or their detail, or gained a background."""
    if how == "codec":
        return _blotchy(power, spectrogram, rng)
    if how not in NOISY:
        return power * ~_above(TELEPHONE_HZ if how == "telephone" else rng.uniform(*MUFFLED_HZ), spectrogram)
    active = active_power(power, spectrogram)
    if how == "noise, with a lead-in":  # too short to be cut off as a pause
        before, after = rng.integers(spectrogram.frames(PAUSE_SECONDS), size=2).tolist()
        power = np.pad(power, ((before, after), (0, 0)))
        return power + noise_under(active, rng.uniform(10, 50), len(power), spectrogram, rng)
    noise = noise_under(active, rng.uniform(5, 30), len(power), spectrogram, rng)
    if how == "noise, cut close":  # as it is when the background goes on before and after
        octaves = octave_weights(spectrogram)
        clear = np.flatnonzero((power @ octaves > noise.mean(axis=0) @ octaves).sum(axis=1) >= 2)
        if len(clear) > 8:
            return (power + noise)[clear[0] : clear[-1] + 1]
    return power + noise


def _blotchy(power: np.ndarray, spectrogram: Spectrogram, rng: np.random.Generator) -> np.ndarray:
    """A codec that is short of bits keeps the level of the high bands, but scatters the power within them."""
    blotches = ndimage.gaussian_filter(rng.normal(size=power.shape), (0.8, 0.5))
    start_hz = rng.uniform(1000, 2500)
    depth = np.interp(spectrogram.centres_hz(), [start_hz, 2.6 * start_hz], [0, rng.uniform(1.5, 3.5)])
    tilt = np.linspace(0, rng.uniform(-2, 0), spectrogram.bands)
    decibels = blotches / blotches.std() * depth + tilt
    return power * 10 ** (decibels.astype(np.float32) / 10)


def active_power(power: np.ndarray, spectrogram: Spectrogram) -> float:
    """The mean power of the frames that are within 20 dB of the loudest."""
    loudness = power @ spectrogram.widths_hz()
    return float(loudness[loudness >= loudness.max() / 100].mean())


def noise_under(
    loudness: float, decibels: float, frames: int, spectrogram: Spectrogram, rng: np.random.Generator
) -> np.ndarray:
    """A random background that is so many decibels below a frame of this power."""
    return background(frames, spectrogram, rng) * np.float32(loudness * 10 ** (-decibels / 10))


def augment(
    levels: np.ndarray, targets: np.ndarray, spectrogram: Spectrogram, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Shift the pitch of a batch of crops in decibels, degrade a few, and mix them in pairs (mixup)."""
    size, _, bands = levels.shape
    padded = np.pad(levels, ((0, 0), (0, 0), (2, 2)), "edge")
    shifts = np.lib.stride_tricks.sliding_window_view(padded, bands, axis=2)
    levels = shifts[np.arange(size), :, rng.integers(5, size=size)]
    few = size // 8  # the batch is in random order already
    highest_hz = float(rng.choice([TELEPHONE_HZ, rng.uniform(*MUFFLED_HZ)]))
    levels[:few, :, _above(highest_hz, spectrogram)] = -LEVEL_FLOOR_DB
    levels[few : 2 * few] = np.maximum(levels[few : 2 * few], -rng.uniform(20, 40, (few, 1, 1)))
    share = rng.beta(0.3, 0.3, (size, 1)).astype(np.float32)
    return levels + share[:, None] * (levels[::-1] - levels), targets + share * (targets[::-1] - targets)


def _above(hertz: float, spectrogram: Spectrogram) -> np.ndarray:
    return spectrogram.centres_hz() > hertz
