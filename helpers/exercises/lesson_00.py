"""Lesson 00's exercises: accuracy, and the score to beat."""

import numpy as np

from .checking import Exercise


def accuracy(labels: np.ndarray, predictions: np.ndarray) -> float:
    return np.mean(labels == predictions)


def majority_share(labels: np.ndarray) -> float:
    _, counts = np.unique(labels, return_counts=True)
    return counts.max() / len(labels)


LABELS = np.array(["sad", "sad", "sad", "sad", "happy"])
EXERCISES = [
    Exercise(
        accuracy,
        [
            ({"labels": LABELS, "predictions": np.array(["sad", "sad", "sad", "happy", "happy"])}, 0.8),
            ({"labels": LABELS[3:], "predictions": np.array(["happy", "sad"])}, 0),
            ({"labels": LABELS, "predictions": np.array(["happy", "sad", "happy", "sad", "happy"])}, 0.6),
        ],
        "Compare the two arrays with ==, and give the result to np.mean.",
        {
            "That is a count. Divide by the number of recordings.": lambda labels, p: np.sum(labels == p),
            "Give a share from 0 to 1, not a percentage.": lambda labels, p: 100 * accuracy(labels, p),
        },
    ),
    Exercise(
        majority_share,
        [
            ({"labels": LABELS}, 0.8),
            ({"labels": LABELS[:2]}, 1),
            ({"labels": np.array(["sad", "happy", "angry", "happy"])}, 0.5),
        ],
        "Write names, counts = np.unique(...). Then divide the largest count by the number of labels.",
        {"That is a blind guess. The majority class does better.": lambda labels: 1 / len(set(labels))},
    ),
]
