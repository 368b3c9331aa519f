"""Lesson 15's exercises: a signal-to-noise ratio, a threshold for unknown sounds, and joining events."""

import numpy as np

from .checking import Exercise


def snr_in_decibels(sound_part: np.ndarray, noise_part: np.ndarray) -> float:
    sound_power = np.mean(sound_part**2)
    noise_power = np.mean(noise_part**2)
    return 10 * np.log10(sound_power / noise_power)


def unknown_above(distances: np.ndarray, lost: float) -> float:
    return np.quantile(distances, 1 - lost)


def bridge_gaps(times: list[list[float]], gap: float) -> list[list[float]]:
    joined: list[list[float]] = []
    for start, end in times:
        if joined and start - joined[-1][1] <= gap:
            joined[-1][1] = end
        else:
            joined.append([start, end])
    return joined


BARKS = [[0, 1], [1.5, 2], [2.5, 3], [8, 9]]
EXERCISES = [
    Exercise(
        snr_in_decibels,
        [
            ({"sound_part": np.array([1.0, -1]), "noise_part": np.array([0.1, -0.1])}, 20),
            ({"sound_part": np.array([2.0, 0, 0, 0]), "noise_part": np.array([1.0, -1])}, 0),
        ],
        "Divide np.mean(sound_part**2) by the same for the noise, and take 10 * np.log10 of that.",
        {
            "For a ratio of powers the factor is 10, not 20.": lambda s, n: 2 * snr_in_decibels(s, n),
            "The sound's power goes on top.": lambda s, n: snr_in_decibels(n, s),
        },
    ),
    Exercise(
        unknown_above,
        [
            ({"distances": np.arange(11.0), "lost": 0.1}, 9),
            ({"distances": np.array([4.0, 1, 2, 30, 3]), "lost": 0.25}, 4),
        ],
        "The lost sounds are the farthest ones, so the share 1 - lost lies below the threshold.",
        {"Unknown sounds are far away, so take the upper end.": lambda d, lost: np.quantile(d, lost)},
    ),
    Exercise(
        bridge_gaps,
        [
            ({"times": BARKS, "gap": 0.5}, [[0, 3], [8, 9]]),
            ({"times": BARKS, "gap": 0.2}, BARKS),
            ({"times": BARKS, "gap": 6}, [[0, 9]]),
        ],
        "Build a new list. If a start is close to its last end, move that end; else append a pair.",
        {"A gap of exactly that length is bridged too.": lambda times, gap: bridge_gaps(times, gap - 1e-6)},
    ),
]
