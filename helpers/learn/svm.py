"""A support-vector machine holds a duel between each pair of classes. scikit-learn fits it; these keep it."""

import math
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from .kernels import KernelModel

MOST_ROWS_A_CLASS = 600  # in one fit, which costs the square of its rows


@dataclass(frozen=True)
class SupportVectors(KernelModel):
    """`weights[example, j]` is what an example adds to its own class's margin against class j."""

    owners: np.ndarray  # each example's class, in rising order
    bias: np.ndarray  # (classes, classes)

    def logits(self, similarity: np.ndarray) -> np.ndarray:
        """Each class's margin in its closest duel. It is positive only for a class that wins them all."""
        closeness = similarity**2  # SVC's kernel is the narrower one
        edges = np.flatnonzero(np.diff(self.owners)) + 1
        by_class = zip(np.split(closeness, edges, axis=1), np.split(self.weights, edges), strict=True)
        support = np.stack([near @ weights for near, weights in by_class], axis=1)
        margins = support - support.transpose(0, 2, 1) + self.bias
        return margins.min(axis=2, where=~np.eye(len(self.bias), dtype=bool), initial=np.inf)


@dataclass(frozen=True)
class DuelPoints(KernelModel):
    """The SVM of saved format 1. Its weights have a column for each pair of classes."""

    duel_bias: np.ndarray

    def logits(self, similarity: np.ndarray) -> np.ndarray:
        """A point for each duel won, with the margins to break ties: SVC's `decision_function`."""
        margins = similarity**2 @ self.weights + self.duel_bias
        count = round((1 + (1 + 8 * margins.shape[1]) ** 0.5) / 2)
        pairs = zip(*combinations(range(count), 2), strict=True)
        first, second = (np.eye(count)[list(side)] for side in pairs)
        total = margins @ (first - second)
        return (margins >= 0) @ first + (margins < 0) @ second + total / (3 * (np.abs(total) + 1))


def fit(features: np.ndarray, classes: np.ndarray, weights: np.ndarray, C: float) -> SupportVectors:
    """Large classes are dealt out among several fits, whose margins are averaged."""
    from sklearn.svm import SVC  # Prediction can do without.

    scaled = KernelModel.scaled_to(features)
    members = [np.flatnonzero(classes == each) for each in range(classes.max() + 1)]
    hands = np.array([math.ceil(len(rows) / MOST_ROWS_A_CLASS) for rows in members])
    weights = weights * hands[classes]
    duals = np.zeros((len(classes), len(members)), np.float32)
    bias = np.zeros((len(members), len(members)), np.float32)
    sign = -1 if len(members) == 2 else 1  # scikit-learn turns the two-class case round
    for turn in range(fits := hands.max()):
        dealt = np.concatenate([rows[turn % n :: n] for rows, n in zip(members, hands, strict=True)])
        svm = SVC(C=C, gamma="auto").fit(scaled.examples[dealt], classes[dealt], weights[dealt])
        support = dealt[svm.support_]
        rivals = np.arange(len(members)) != classes[support, None]
        found = np.zeros(rivals.shape, np.float32)
        found[rivals] = np.abs(svm.dual_coef_.T).ravel()  # it has no place for a class's duel with itself
        duals[support] += found / fits
        bias[np.triu_indices(len(members), 1)] += sign * svm.intercept_ / fits
    kept = np.concatenate([rows[duals[rows].any(axis=1)] for rows in members])
    return SupportVectors(
        0, scaled.mean, scaled.spread, scaled.examples[kept], duals[kept], classes[kept], bias - bias.T
    )
