"""Lesson 06's exercises: slicing, and splits that keep tracks whole."""

from typing import Any

import librosa
import numpy as np
from sklearn.model_selection import GroupKFold, GroupShuffleSplit, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from .checking import Exercise


def snippet_count(duration: float, seconds: float, overlap: float) -> int:
    spare = max(0, duration - seconds)
    return 1 + int(spare // (seconds - overlap))


def slice_samples(samples: np.ndarray, size: int, step: int) -> np.ndarray:
    if len(samples) < size:
        samples = librosa.util.fix_length(samples, size=size)
    return librosa.util.frame(samples, frame_length=size, hop_length=step, axis=0)


def in_test_set(tracks: np.ndarray, share: float) -> np.ndarray:
    splitter = GroupShuffleSplit(n_splits=1, test_size=share, random_state=0)
    _, test = next(splitter.split(tracks, groups=tracks))
    mask = np.zeros(len(tracks), bool)
    mask[test] = True
    return mask


def score_by_track(features: np.ndarray, labels: np.ndarray, tracks: np.ndarray) -> float:
    model = make_pipeline(StandardScaler(), KNeighborsClassifier(1))
    scores = cross_val_score(model, features, labels, groups=tracks, cv=GroupKFold(3))
    return scores.mean()


def _sides(mask: np.ndarray, tracks: np.ndarray, share: float) -> dict[str, int]:
    test, train = set(tracks[np.asarray(mask, bool)]), set(tracks[~np.asarray(mask, bool)])
    return {"leak": bool(test & train), **({} if test & train else {"test tracks": len(test)})}


def _three_tracks(rows: list[list[float]]) -> dict[str, Any]:
    """Each track has a pop row and a jazz row, three times over."""
    labels, tracks = np.array(["pop", "jazz"] * 9), np.array([*"aabbcc" * 3])
    return {"features": np.array(rows * 3), "labels": labels, "tracks": tracks}


def _unscaled(features: np.ndarray, labels: np.ndarray, tracks: np.ndarray) -> float:
    return cross_val_score(KNeighborsClassifier(1), features, labels, groups=tracks, cv=GroupKFold(3)).mean()


EXERCISES = [
    Exercise(
        snippet_count,
        [
            ({"duration": 30, "seconds": 3, "overlap": 1}, 14),
            ({"duration": 9, "seconds": 3, "overlap": 1}, 4),
            ({"duration": 180, "seconds": 5, "overlap": 0}, 36),
            ({"duration": 0.5, "seconds": 3, "overlap": 2}, 1),
        ],
        "After the first snippet, each further one needs seconds - overlap of new audio.",
        {
            "The last snippet runs past the end.": lambda d, seconds, overlap: d // (seconds - overlap),
            "Count the first snippet too.": lambda d, seconds, overlap: (d - seconds) // (seconds - overlap),
        },
    ),
    Exercise(
        slice_samples,
        [
            ({"samples": np.arange(1.0, 8), "size": 3, "step": 2}, [[1, 2, 3], [3, 4, 5], [5, 6, 7]]),
            ({"samples": np.arange(1.0, 3), "size": 4, "step": 2}, [[1, 2, 0, 0]]),
            ({"samples": np.arange(1.0, 6), "size": 2, "step": 2}, [[1, 2], [3, 4]]),
        ],
        "librosa.util.fix_length pads. Use it only if there are fewer samples than `size`.",
        {"Each snippet should be a row: pass axis=0.": lambda *given: slice_samples(*given).T},
    ),
    Exercise(
        in_test_set,
        [
            ({"tracks": np.array([*"aaabbbcccdddeee"]), "share": 0.4}, {"leak": False, "test tracks": 2}),
            ({"tracks": np.array([*"abcd" * 3, *"aaaa"]), "share": 0.25}, {"leak": False, "test tracks": 1}),
        ],
        "next(GroupShuffleSplit(...).split(tracks, groups=tracks)) gives the positions of both parts.",
        {
            "A leak: a track is on both sides.": lambda tracks, _: np.arange(len(tracks)) % 2,
            "True should mark the test snippets.": lambda tracks, share: ~in_test_set(tracks, share),
        },
        view=_sides,
    ),
    Exercise(
        score_by_track,
        [
            (_three_tracks([[0], [1], [0.01], [1.01], [1.1], [0.1]]), 2 / 3),  # the third track is reversed
            (_three_tracks([[0, 0], [1, 300], [0, 290], [1, 600], [0, 590], [1, 10]]), 1),
        ],
        "Give cross_val_score both groups=tracks and a splitter that uses groups, with three folds.",
        {
            "A leak: a track is on both sides.": lambda x, y, _: score_by_track(x, y, np.arange(18) // 6),
            "Scale the features, or the largest one decides alone.": _unscaled,
        },
    ),
]
