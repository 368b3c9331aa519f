"""Small classifiers on one summary per snippet, kept as plain arrays."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd
import scipy.linalg

from .splits import Fold

RIDGES = (0.01, 0.1, 1.0)
SHARPNESSES = np.geomspace(1, 30, 16)
MOST_ROWS_TO_CHOOSE_ON = 1500  # a kernel method costs the cube of its rows
MOST_ROWS_TO_FIT_ON = 6000


@dataclass(frozen=True)
class Head:
    """Standardise a summary, measure its likeness to the stored examples, and weigh those likenesses."""

    layer: int  # which of the summary's layers to use
    mean: np.ndarray
    spread: np.ndarray
    examples: np.ndarray
    weights: np.ndarray
    duel_bias: np.ndarray | None = None  # only in an SVM, which has a column for each pair of classes

    def __call__(self, summaries: np.ndarray) -> np.ndarray:
        """(snippets, layers, values) to (snippets, classes) scores that sum to one."""
        likeness = _likeness(self.standardise(summaries), self.examples, self._halves)
        if self.duel_bias is None:
            return softmax(likeness @ self.weights)
        return softmax(_duel_points(likeness**2 @ self.weights + self.duel_bias))

    @cached_property
    def _halves(self) -> np.ndarray:
        return _half_squares(self.examples)

    def standardise(self, summaries: np.ndarray) -> np.ndarray:
        """The clipping keeps one odd value, such as a band that a codec cut, from outweighing the rest."""
        return ((summaries[:, self.layer] - self.mean) / self.spread).clip(-4, 4)


def softmax(logits: np.ndarray) -> np.ndarray:
    powers = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


def fit_svm(summaries: np.ndarray, classes: np.ndarray, weights: np.ndarray) -> Head:
    """The usual baseline: scikit-learn's support-vector machine with a radial kernel and C = 10."""
    from sklearn.svm import SVC

    head = _unweighted(summaries, 0)
    svm = SVC(C=10, gamma=1 / len(head.mean)).fit(head.examples, classes, sample_weight=weights)
    owner, pairs = classes[svm.support_], list(combinations(range(len(svm.classes_)), 2))
    duals = [(owner == i) * svm.dual_coef_[j - 1] + (owner == j) * svm.dual_coef_[i] for i, j in pairs]
    sign = -1 if len(pairs) == 1 else 1  # scikit-learn turns the two-class case round
    duels = {"weights": sign * np.stack(duals, axis=1), "duel_bias": sign * svm.intercept_}
    return replace(head, examples=svm.support_vectors_, **duels)


def try_settings(
    summaries: np.ndarray, classes: np.ndarray, weights: np.ndarray, folds: list[Fold]
) -> pd.DataFrame:
    """The validation scores of kernel ridge regression for each layer and ridge. `folds` hold row masks."""
    rows = np.union1d(_draw_rows(weights, MOST_ROWS_TO_CHOOSE_ON), [np.argmax(side) for side in folds[0]])
    folds = [(fit[rows], held[rows]) for fit, held in folds if fit[rows].any() and held[rows].any()]
    summaries, targets, weights = summaries[rows], _targets(classes)[rows], weights[rows]
    held_rows = np.concatenate([np.flatnonzero(held) for _, held in folds])
    truth, share, trials = targets[held_rows] > 0, weights[held_rows], []
    for layer in range(summaries.shape[1]):
        examples = _unweighted(summaries, layer).examples
        kernel = _likeness(examples, examples)
        for ridge in RIDGES:
            outputs = np.concatenate(
                [
                    kernel[held][:, fit] @ _solve(kernel[fit][:, fit], targets[fit], ridge / weights[fit])
                    for fit, held in folds
                ]
            )
            chances = np.array([softmax(outputs * sharpness)[truth] for sharpness in SHARPNESSES])
            losses = np.average(-np.log(chances + 1e-9), axis=1, weights=share)
            accuracy = np.average(outputs.argmax(axis=1) == truth.argmax(axis=1), weights=share)
            trials.append((layer, ridge, SHARPNESSES[losses.argmin()], losses.min(), accuracy))
    return pd.DataFrame(trials, columns=["layer", "ridge", "sharpness", "val_loss", "val_accuracy"])


def fit_ridge(
    summaries: np.ndarray,
    classes: np.ndarray,
    weights: np.ndarray,
    trials: pd.DataFrame,
    originals: int | None = None,
) -> Head:
    """Kernel ridge regression with the settings that had the lowest validation loss.

    Rows after the first `originals` are degraded copies. They are learnt from, but do not set the scale.
    """
    best = trials.loc[trials["val_loss"].idxmin()]
    rows = _draw_rows(weights, MOST_ROWS_TO_FIT_ON)
    head = _unweighted(summaries[:originals], int(best["layer"]))
    head = replace(head, examples=head.standardise(summaries[rows]))
    kernel = _likeness(head.examples, head.examples)
    # The draw has favoured the small classes already, so each class's weights are brought back to its share.
    shares = np.bincount(classes, weights) / weights.sum() * weights[rows].sum()
    drawn = weights[rows] * shares[classes[rows]] / np.bincount(classes[rows], weights[rows])[classes[rows]]
    solution = _solve(kernel, _targets(classes)[rows], best["ridge"] / drawn)
    return replace(head, weights=solution * np.float32(best["sharpness"]))


def _draw_rows(weights: np.ndarray, most: int) -> np.ndarray:
    """At most so many rows, the weightier ones first, so that a small class keeps its few."""
    lots = np.random.default_rng(0).exponential(size=len(weights)) / weights
    return np.sort(np.argsort(lots)[:most])


def _unweighted(summaries: np.ndarray, layer: int) -> Head:
    values = summaries[:, layer]
    head = Head(layer, values.mean(axis=0), values.std(axis=0) + 1e-3, np.empty(0), np.empty(0))
    return replace(head, examples=head.standardise(summaries))


def _likeness(a: np.ndarray, b: np.ndarray, b_halves: np.ndarray | None = None) -> np.ndarray:
    """The radial kernel: 1 for equal rows, and about 0.37 for two unrelated ones."""
    b_halves = _half_squares(b) if b_halves is None else b_halves
    return np.exp((a @ b.T - _half_squares(a)[:, None] - b_halves) / a.shape[1])


def _half_squares(x: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", x, x) / 2


def _targets(classes: np.ndarray) -> np.ndarray:
    count = classes.max() + 1
    return np.eye(count, dtype=np.float32)[classes] - np.float32(1 / count)


def _solve(kernel: np.ndarray, targets: np.ndarray, ridges: np.ndarray) -> np.ndarray:
    kernel[np.diag_indices_from(kernel)] += np.maximum(ridges, 1e-3)  # float32 needs that much
    return scipy.linalg.cho_solve(scipy.linalg.cho_factor(kernel.T, overwrite_a=True), targets)


def _duel_points(margins: np.ndarray) -> np.ndarray:
    """A point for each pair that a class wins, with the margins to break ties, as scikit-learn counts."""
    count = round((1 + (1 + 8 * margins.shape[1]) ** 0.5) / 2)
    first, second = (np.eye(count)[list(side)] for side in zip(*combinations(range(count), 2), strict=True))
    total = margins @ (first - second)
    return (margins >= 0) @ first + (margins < 0) @ second + total / (3 * (np.abs(total) + 1))
