"""Lesson 10's exercises: pooling and augmentation."""

import numpy as np

from .checking import Exercise


def pool_statistics(frames: np.ndarray) -> np.ndarray:
    return np.concatenate([frames.mean(axis=0), frames.std(axis=0)])


def mixup(batch: np.ndarray, targets: np.ndarray, share: float) -> tuple[np.ndarray, np.ndarray]:
    mixed_batch = share * batch + (1 - share) * batch[::-1]
    mixed_targets = share * targets + (1 - share) * targets[::-1]
    return mixed_batch, mixed_targets


def spec_augment(crop: np.ndarray, frame: int, band: int, width: int) -> np.ndarray:
    masked = crop.copy()
    masked[frame : frame + width, :] = crop.mean()
    masked[:, band : band + width] = crop.mean()
    return masked


def add_noise(samples: np.ndarray, noise: np.ndarray, decibels: float) -> np.ndarray:
    wanted_power = np.mean(samples**2) / 10 ** (decibels / 10)
    factor = np.sqrt(wanted_power / np.mean(noise**2))
    return samples + factor * noise


def _along_the_wrong_axis(batch: np.ndarray, targets: np.ndarray, share: float) -> list[np.ndarray]:
    return [share * each + (1 - share) * each[:, ::-1] for each in (batch, targets)]


BATCH, TARGETS = np.array([[0.0, 4], [8, 0], [4, 12]]), np.array([[1.0, 0], [1, 0], [0, 1]])
CROP = np.array([[0.0, 1, 2], [3, 4, 5], [6, 7, 17]])  # its mean is 5
EXERCISES = [
    Exercise(
        pool_statistics,
        [
            ({"frames": np.array([[1.0, 10, 0], [3, 10, 8]])}, [2, 10, 4, 1, 0, 4]),
            ({"frames": np.array([[0.0], [0], [0], [0], [10]])}, [2, 4]),
        ],
        "Time is axis 0. np.concatenate joins the means and the standard deviations.",
        {"Wrong axis: pool over time, not over channels.": lambda frames: pool_statistics(frames.T)},
    ),
    Exercise(
        mixup,
        [
            (
                {"batch": BATCH, "targets": TARGETS, "share": 0.75},
                {"batch": [[1, 6], [8, 0], [3, 10]], "targets": [[0.75, 0.25], [1, 0], [0.25, 0.75]]},
            ),
            ({"batch": BATCH, "targets": TARGETS, "share": 1}, {"batch": BATCH, "targets": TARGETS}),
        ],
        "batch[::-1] holds each example's partner. Do the same sum for the targets.",
        {
            "Mix the targets too.": lambda batch, targets, share: (mixup(batch, targets, share)[0], targets),
            "Wrong axis: that blends each example with itself, reversed.": _along_the_wrong_axis,
        },
        view=lambda result, **_: {"batch": result[0], "targets": result[1]},
    ),
    Exercise(
        spec_augment,
        [
            ({"crop": CROP, "frame": 0, "band": 1, "width": 1}, [[5, 5, 5], [3, 5, 5], [6, 5, 17]]),
            ({"crop": CROP, "frame": 1, "band": 1, "width": 0}, CROP),
            ({"crop": CROP, "frame": 2, "band": 0, "width": 2}, [[5, 5, 2], [5, 5, 5], [5, 5, 5]]),
        ],
        "Start with crop.copy(). Assigning one number to a slice sets all of its cells.",
        {
            "Frames are rows, and bands are columns.": lambda crop, f, b, width: spec_augment(
                crop, b, f, width
            )
        },
        unchanged="crop",
    ),
    Exercise(
        add_noise,
        [
            (
                {"samples": np.array([1.0, -1, 1, -1]), "noise": np.array([2.0, 2, -2, -2]), "decibels": 20},
                [1.1, -0.9, 0.9, -1.1],
            ),
            ({"samples": np.array([3.0, 3]), "noise": np.array([1.0, -1]), "decibels": 0}, [6, 0]),
        ],
        "The mean power is np.mean(x**2). A factor on the samples multiplies the power by its square.",
        {"Decibels compare powers: take a square root.": lambda x, noise, db: add_noise(x, noise, 2 * db)},
    ),
]
