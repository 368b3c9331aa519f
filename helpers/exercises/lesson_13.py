"""Lesson 13's exercises: occlusion in time, and a notch filter."""

from collections.abc import Callable
from typing import Any

import librosa
import numpy as np

from .checking import Exercise


def hide_frames(example: np.ndarray, first: int, last: int) -> np.ndarray:
    hidden = example.copy()
    hidden[first:last] = -1
    return hidden


def time_importance(predict: Callable[..., float], example: np.ndarray, width: int) -> list[float]:
    whole = predict(example)
    falls = []
    for first in range(0, len(example), width):
        hidden = example.copy()
        hidden[first : first + width] = -1
        falls.append(whole - predict(hidden))
    return falls


def remove_tone(samples: np.ndarray, rate: int, hertz: float, width: float) -> np.ndarray:
    stft = librosa.stft(samples)
    frequencies = librosa.fft_frequencies(sr=rate)
    near = np.abs(frequencies - hertz) <= width
    stft[near] = 0
    return librosa.istft(stft, length=len(samples))


def share_heard(example: np.ndarray) -> float:
    """A stand-in for a model: the share of the frames whose first band is above zero."""
    return float(np.mean(example[:, 0] > 0))


def _two_tones(rate: int, hertz: int) -> dict[str, Any]:
    time = np.arange(rate) / rate
    samples = np.sin(2 * np.pi * 1000 * time) + np.sin(2 * np.pi * 3000 * time)
    return {"samples": samples, "rate": rate, "hertz": hertz, "width": 100}


def _amplitudes(result: np.ndarray, **_: Any) -> dict[str, float]:
    spectrum = 2 * np.abs(np.fft.rfft(result)) / len(result)
    return {"samples": len(result), "1000 Hz": round(spectrum[1000], 1), "3000 Hz": round(spectrum[3000], 1)}


EXAMPLE = np.array([[1.0, 0], [1, 0], [0, 0], [1, 0], [1, 0]])
EXERCISES = [
    Exercise(
        hide_frames,
        [
            ({"example": EXAMPLE[:3], "first": 1, "last": 2}, [[1, 0], [-1, -1], [0, 0]]),
            ({"example": EXAMPLE[:3], "first": 1, "last": 9}, [[1, 0], [-1, -1], [-1, -1]]),
        ],
        "Make a .copy(), and assign -1 to a slice of its rows.",
        {"Frames are rows. That hides bands.": lambda example, *edges: hide_frames(example.T, *edges).T},
        unchanged="example",
    ),
    Exercise(
        time_importance,
        [
            ({"predict": share_heard, "example": EXAMPLE, "width": 1}, [0.2, 0.2, 0, 0.2, 0.2]),
            ({"predict": share_heard, "example": EXAMPLE, "width": 2}, [0.4, 0.2, 0.2]),
        ],
        "Predict the whole example once. In the loop, start from a new copy each time.",
        {
            "The stretches pile up. Start each from a new copy.": lambda *given: np.cumsum(
                time_importance(*given)
            )
        },
    ),
    Exercise(
        remove_tone,
        [
            (_two_tones(22_050, 3000), {"samples": 22_050, "1000 Hz": 1, "3000 Hz": 0}),
            (_two_tones(8000, 1000), {"samples": 8000, "1000 Hz": 0, "3000 Hz": 1}),
        ],
        "librosa.fft_frequencies gives each row's frequency. librosa.istft takes a length.",
        {
            "Give fft_frequencies the rate.": lambda x, rate, hertz, width: remove_tone(
                x, 22_050, hertz, width
            )
        },
        view=_amplitudes,
    ),
]
