"""Lesson 08's exercises: more ways to use the snippets' probabilities."""

import numpy as np

from .checking import Exercise


def most_confident(probabilities: np.ndarray) -> int:
    return int(probabilities.max(axis=0).argmax())


def weighted_vote(probabilities: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return np.average(probabilities, axis=0, weights=weights)


def vote_by_track(probabilities: np.ndarray, tracks: np.ndarray) -> dict[int, int]:
    winners = {}
    for track in np.unique(tracks):
        means = probabilities[tracks == track].mean(axis=0)
        winners[track] = means.argmax()
    return winners


def genre_changes(probabilities: np.ndarray) -> list[tuple[int, int]]:
    changes = []
    previous = None
    for start, genre in enumerate(probabilities.argmax(axis=1)):
        if genre != previous:
            changes.append((start, genre))
        previous = genre
    return changes


def _by_median(probabilities: np.ndarray, tracks: np.ndarray) -> dict[int, int]:
    return {track: int(np.median(probabilities[tracks == track], axis=0).argmax()) for track in tracks}


SNIPPETS = np.array([[0.7, 0.1, 0.2], [0.0, 0.1, 0.9], [0.8, 0.1, 0.1], [0.6, 0.3, 0.1]])
ONE_IS_SURE = np.array([[0.55, 0.45], [0.9, 0.1], [0.55, 0.45], [0.05, 0.95]])
EXERCISES = [
    Exercise(
        most_confident,
        [({"probabilities": SNIPPETS}, 2), ({"probabilities": SNIPPETS[[0, 2, 3]]}, 0)],
        "Take each genre's highest probability over the snippets (axis 0), and then the argmax of those.",
        {
            "That is the soft vote. Only the highest probability counts.": lambda p: p.mean(axis=0).argmax(),
            "That is the snippet's number. Return the genre's.": lambda p: p.max(axis=1).argmax(),
        },
    ),
    Exercise(
        weighted_vote,
        [
            ({"probabilities": SNIPPETS, "weights": np.array([1, 3, 0, 0])}, [0.175, 0.1, 0.725]),
            ({"probabilities": SNIPPETS, "weights": np.array([2, 2, 2, 2])}, [0.525, 0.15, 0.325]),
        ],
        "np.average takes an axis and weights.",
        {
            "Use the weights.": lambda probabilities, weights: probabilities.mean(axis=0),
            "Divide by the sum of the weights.": lambda probabilities, weights: weights @ probabilities,
        },
    ),
    Exercise(
        vote_by_track,
        [
            ({"probabilities": ONE_IS_SURE, "tracks": np.array([7, 3, 7, 7])}, {3: 0, 7: 1}),
            ({"probabilities": SNIPPETS, "tracks": np.array([1, 1, 2, 2])}, {1: 2, 2: 0}),
            ({"probabilities": SNIPPETS, "tracks": np.array([5, 5, 5, 5])}, {5: 0}),
        ],
        "Loop over np.unique(tracks). The mask tracks == track picks that track's rows.",
        {"A soft vote takes the mean, so that a sure snippet counts for more.": _by_median},
    ),
    Exercise(
        genre_changes,
        [
            ({"probabilities": SNIPPETS}, [(0, 0), (1, 2), (2, 0)]),
            ({"probabilities": SNIPPETS[1:2]}, [(0, 2)]),
            ({"probabilities": ONE_IS_SURE}, [(0, 0), (3, 1)]),
        ],
        "Loop with enumerate over argmax(axis=1), and remember the previous genre.",
        {"The first snippet needs a pair too.": lambda probabilities: genre_changes(probabilities)[1:]},
    ),
]
