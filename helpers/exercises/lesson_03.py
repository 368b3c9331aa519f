"""Lesson 03's exercises: more ways to scale a spectrogram."""

import librosa
import numpy as np

from .checking import Exercise


def centre_bands(x: np.ndarray) -> np.ndarray:
    return x - x.mean(axis=1, keepdims=True)


def decibel_scale(power: np.ndarray, depth: float) -> np.ndarray:
    level = librosa.power_to_db(power, ref=np.max, top_db=depth)
    return level / depth + 1


def percentile_scale(x: np.ndarray) -> np.ndarray:
    low, high = np.percentile(x, [5, 95])
    clipped = np.clip(x, low, high)
    span = high - low
    return (clipped - low) / (span or 1)


def _stretched(power: np.ndarray, depth: float) -> np.ndarray:
    scaled = decibel_scale(power, depth)
    return (scaled - scaled.min()) / np.ptp(scaled)


def standardise(training: np.ndarray, test: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    mean = training.mean()
    spread = training.std()
    scaled_training = (training - mean) / spread
    scaled_test = (test - mean) / spread
    return scaled_training, scaled_test


POWER = np.array([[100, 10], [1, 1e-6]])
WITH_A_CLICK = np.append(np.arange(20.0), 1e6)  # its 5th percentile is 1, and its 95th is 19
EVEN_STEPS = np.r_[0, np.linspace(0, 1, 19), 1]
EXERCISES = [
    Exercise(
        centre_bands,
        [
            ({"x": np.array([[1.0, 3], [10, 30]])}, [[-1, 1], [-10, 10]]),
            ({"x": np.array([[1.0, 2, 6], [5, 5, 5]])}, [[-2, -1, 3], [0, 0, 0]]),
        ],
        "Time is axis 1. With keepdims=True the means stay in a column, which NumPy can subtract from x.",
        {
            "That is one mean for the whole image.": lambda x: x - x.mean(),
            "Wrong axis: that centres each frame.": lambda x: x - x.mean(axis=0),
        },
    ),
    Exercise(
        decibel_scale,
        [
            ({"power": POWER, "depth": 40}, [[1, 0.75], [0.5, 0]]),
            ({"power": np.array([[1000, 100], [10, 1.0]]), "depth": 100}, [[1, 0.9], [0.8, 0.7]]),
        ],
        "ref=np.max puts the loudest value at 0 dB, and top_db is the depth. Then divide and shift.",
        {
            "Now move -depth to 0, and 0 to 1.": lambda x, d: librosa.power_to_db(x, ref=np.max, top_db=d),
            "Measure from the loudest value.": lambda x, d: librosa.power_to_db(x, top_db=d) / d + 1,
            "The floor becomes 0, and the quietest value may lie above it.": _stretched,
        },
    ),
    Exercise(
        percentile_scale,
        [
            ({"x": WITH_A_CLICK}, EVEN_STEPS),
            ({"x": np.full((2, 2), 3.0)}, np.zeros((2, 2))),
            ({"x": 2 * WITH_A_CLICK.reshape(3, 7) - 50}, EVEN_STEPS.reshape(3, 7)),
        ],
        "Find both percentiles, clip to them, and then do as min_max does.",
        {
            "That is plain min-max, which the click rules.": lambda x: (x - x.min()) / (np.ptp(x) or 1),
            "Silence divides zero by zero.": lambda x: percentile_scale(x) * np.ptp(x) / np.ptp(x),
        },
    ),
    Exercise(
        standardise,
        [
            (
                {"training": np.array([2.0, 6]), "test": np.array([4.0, 0, 10])},
                {"training": [-1, 1], "test": [0, -2, 3]},
            ),
            (
                {"training": np.array([[0.0, 2], [0, 2]]), "test": np.array([[3.0, 5]])},
                {"training": [[-1, 1], [-1, 1]], "test": [[2, 4]]},
            ),
        ],
        "Compute training.mean() and training.std() once, and use them twice. Write: return first, second",
        {
            "The test set must use the training set's mean and spread.": lambda *parts: [
                (part - part.mean()) / part.std() for part in parts
            ]
        },
        view=lambda result, **_: {"training": result[0], "test": result[1]},
    ),
]
