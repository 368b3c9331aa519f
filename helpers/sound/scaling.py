"""Ways to bring a power spectrogram into a range that a network can learn from. All are finite on silence."""

import numpy as np

LEVEL_FLOOR_DB = 50


def min_max(x: np.ndarray) -> np.ndarray:
    """Move the smallest value to 0 and the largest to 1."""
    span = x.max() - x.min()
    return (x - x.min()) / (span or 1)


def z_score(x: np.ndarray) -> np.ndarray:
    """Move the mean to 0 and the standard deviation to 1."""
    spread = float(x.std(dtype=np.float64))
    return (x - x.mean()) / (spread or 1)


def log_scale(x: np.ndarray, *, epsilon: float = 1e-10) -> np.ndarray:
    """Take logarithms, then rescale to [0, 1]. `epsilon` keeps log(0) away."""
    return min_max(np.log(x + epsilon))


def decibels(power: np.ndarray, *, floor_db: float = 80) -> np.ndarray:
    """Decibels below the loudest value, down to `-floor_db`. Silence is all floor."""
    return 10 * np.log10(np.maximum(power / (power.max() or 1), 10 ** (-floor_db / 10)))


def relative_level(power: np.ndarray, mean: float | None = None) -> np.ndarray:
    """Decibels above or below the mean power. The shallow floor hides hiss and what codecs throw away."""
    mean = power.mean() if mean is None else mean
    return 10 * np.log10(np.maximum(power / (mean or 1), 10 ** (-LEVEL_FLOOR_DB / 10)))


def scale(power: np.ndarray, scaling: str, *, epsilon: float = 1e-10) -> np.ndarray:
    """Apply a scaling by name.

    >>> scale(np.array([1.0, 10.0, 100.0]), "log")
    array([0. , 0.5, 1. ])
    """
    match scaling:
        case "min-max":
            return min_max(power)
        case "z-score":
            return z_score(power)
        case "z-score, rescaled":
            return min_max(z_score(power))
        case "log":
            return log_scale(power, epsilon=epsilon)
        case "decibels":
            return decibels(power) / 80 + 1
    raise ValueError(f"Unknown scaling {scaling!r}. Choose from {(*SCALINGS, 'decibels')}.")


def resize(power: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """Shrink or stretch a spectrogram as one would a picture."""
    from PIL import Image

    return np.asarray(Image.fromarray(power).resize(shape[::-1], Image.Resampling.BILINEAR))


SCALINGS = ("min-max", "z-score", "z-score, rescaled", "log")
"""The scalings of the speech article, with z-score both ways."""
