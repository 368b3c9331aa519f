"""Ways to bring a power spectrogram into a range that a network can learn from. All are finite on silence."""

import numpy as np

LEVEL_FLOOR_DB = 50


def min_max(x: np.ndarray) -> np.ndarray:
    """Move the smallest value to 0 and the largest to 1."""
    span = x.max() - x.min()
    return (x - x.min()) / (span or 1)  # silence has a span of 0


def z_score(x: np.ndarray) -> np.ndarray:
    """Move the mean to 0 and the standard deviation to 1."""
    spread = float(x.std(dtype=np.float64))
    return (x - x.mean()) / (spread or 1)


def log_scale(x: np.ndarray, epsilon: float = 1e-10) -> np.ndarray:
    """Take logarithms, then rescale to [0, 1]. Epsilon keeps log(0) away."""
    return min_max(np.log(x + epsilon))


def decibels(power: np.ndarray) -> np.ndarray:
    """Decibels below the loudest value, down to -80, as `librosa.power_to_db`. But silence is all floor."""
    return 10 * np.log10(np.maximum(power / (power.max() or 1), 1e-8))


def scaled_decibels(power: np.ndarray) -> np.ndarray:
    """The same, from 0 to 1."""
    return decibels(power) / 80 + 1


def relative_level(power: np.ndarray, mean: float | None = None) -> np.ndarray:
    """Decibels above or below the mean power. The shallow floor hides hiss and what codecs throw away."""
    mean = power.mean() if mean is None else mean
    return 10 * np.log10(np.maximum(power / (mean or 1), 10 ** (-LEVEL_FLOOR_DB / 10)))
