"""Lesson 09's exercises: splits, scores and intervals that can be trusted."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from .checking import Exercise, labelled


def may_train_on(table: pd.DataFrame, speaker: str, sentence: str) -> pd.Series:
    return (table["group"] != speaker) & (table["sentence"] != sentence)


def balanced_accuracy(labels: np.ndarray, predictions: np.ndarray) -> np.floating:
    recalls = []
    for label in np.unique(labels):
        recalls.append(np.mean(predictions[labels == label] == label))
    return np.mean(recalls)


def honest_score(features: np.ndarray, labels: np.ndarray) -> float:
    # In a pipeline, the features are chosen anew in each fold, from its training rows alone.
    model = make_pipeline(SelectKBest(k=20), SVC())
    scores = cross_val_score(model, features, labels, cv=5)
    return scores.mean()


def gain_interval(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    rng = np.random.default_rng(0)
    gains = []
    for _ in range(2000):
        drawn = rng.integers(len(first), size=len(first))
        gains.append(first[drawn].mean() - second[drawn].mean())
    return np.percentile(gains, [2.5, 97.5])


def _features(useful: int, mislabelled: int) -> dict[str, Any]:
    """Noise, in which a few features give the class away. Some of the 300 labels are wrong."""
    rows = np.arange(300)
    features = np.random.default_rng(0).normal(size=(300, 3000))
    features[:, :useful] += 3 * (rows % 2)[:, None]
    wrong = rows % 60 < mislabelled / 5
    return {"features": features, "labels": (rows % 2) ^ wrong}


def _leaky(features: np.ndarray, labels: np.ndarray) -> float:
    return cross_val_score(SVC(), SelectKBest(k=20).fit_transform(features, labels), labels, cv=5).mean()


def _unpaired(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return gain_interval(first, np.random.default_rng(0).permutation(second))


CAST = pd.DataFrame({"group": ["Ann", "Ann", "Bo", "Bo"], "sentence": ["s1", "s2", "s1", "s2"]})
PLACES = np.arange(400)
EXERCISES = [
    Exercise(
        may_train_on,
        [
            ({"table": CAST, "speaker": "Ann", "sentence": "s1"}, [False, False, False, True]),
            ({"table": CAST, "speaker": "Bo", "sentence": "s1"}, [False, True, False, False]),
        ],
        "Two comparisons with !=, each in brackets, joined by &.",
        {
            "A leak: another speaker still says the test sentence.": lambda t, who, _: t["group"] != who,
            "A leak: a row must differ in both ways.": lambda t, who, s: (t.group != who) | (t.sentence != s),
        },
    ),
    Exercise(
        balanced_accuracy,
        [
            (labelled("pop pop pop pop jazz", "pop pop pop jazz jazz"), 0.875),
            (labelled("pop pop jazz", "pop rock jazz"), 0.75),
            (labelled("pop pop jazz rock", "pop pop pop pop"), 1 / 3),
        ],
        "For each true label, take the share of its recordings that were right. Then average those shares.",
        {
            "That is plain accuracy, which the large class rules.": lambda labels, p: np.mean(labels == p),
            "Group by the true label, not by the prediction.": lambda labels, p: balanced_accuracy(p, labels),
        },
    ),
    Exercise(
        honest_score,
        [(_features(0, 0), 0.5), (_features(20, 0), 1), (_features(20, 60), 0.8)],
        "The choice of features is part of the training. Lesson 06 joined two steps into one model.",
        {"The features are still chosen with the test rows' labels.": _leaky},
        tolerance=0.08,
    ),
    Exercise(
        gain_interval,
        [  # Each is the mean difference, give or take 1.96 standard errors.
            ({"first": PLACES < 300, "second": PLACES < 260}, [0.071, 0.129]),
            ({"first": PLACES < 300, "second": PLACES < 300}, [0, 0]),
            ({"first": PLACES < 200, "second": PLACES >= 200}, [-0.098, 0.098]),
        ],
        "rng.integers(len(first), size=len(first)) is one draw of positions. Use it on both masks.",
        {"Too wide: both models must meet the same draw.": _unpaired},
        tolerance=0.013,
    ),
]
