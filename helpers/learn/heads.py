"""Small classifiers on one summary per snippet. scikit-learn fits them; they are kept as plain arrays."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

RIDGES = (0.01, 0.1, 1.0, 10.0)
SHARPNESSES = np.geomspace(1, 20, 14)
MOST_ROWS_TO_CHOOSE_ON = 2500  # choosing costs the cube of this


@dataclass(frozen=True)
class Head:
    """Standardise one layer of the summary, compare it with the support vectors if any, and weigh."""

    layer: int
    mean: np.ndarray
    spread: np.ndarray
    weights: np.ndarray
    bias: np.ndarray
    support: np.ndarray | None = None  # an SVM, with one column of weights for each pair of classes

    def __call__(self, summaries: np.ndarray) -> np.ndarray:
        """(snippets, layers, values) to (snippets, classes) scores that sum to one."""
        x = (summaries[:, self.layer] - self.mean) / self.spread
        if self.support is None:
            return softmax(x @ self.weights + self.bias)
        distances = (x**2).sum(1)[:, None] - 2 * x @ self.support.T + (self.support**2).sum(1)
        return softmax(_duel_points(np.exp(-distances / x.shape[1]) @ self.weights + self.bias))


def softmax(logits: np.ndarray) -> np.ndarray:
    powers = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


def fit_svm(summaries: np.ndarray, classes: np.ndarray, weights: np.ndarray) -> Head:
    """The usual baseline: a support-vector machine with a radial kernel and C = 10."""
    from sklearn.svm import SVC

    x, mean, spread = _standardised(summaries[:, 0])
    svm = SVC(C=10, gamma=1 / x.shape[1]).fit(x, classes, sample_weight=weights)
    owner, pairs = classes[svm.support_], list(combinations(range(len(svm.classes_)), 2))
    duals = np.stack(
        [(owner == i) * svm.dual_coef_[j - 1] + (owner == j) * svm.dual_coef_[i] for i, j in pairs], 1
    )
    sign = -1 if len(pairs) == 1 else 1  # scikit-learn turns the two-class case round
    return Head(0, mean, spread, sign * duals, sign * svm.intercept_, svm.support_vectors_)


def fit_ridge(
    summaries: np.ndarray,
    classes: np.ndarray,
    weights: np.ndarray,
    folds: list[tuple[np.ndarray, np.ndarray]],
) -> tuple[Head, list[dict[str, float]]]:
    """A linear head whose layer, ridge and sharpness are chosen on `folds`, which are masks of rows.

    Also returns the validation scores of every candidate.
    """
    from sklearn.linear_model import Ridge

    targets = np.eye(classes.max() + 1, dtype=np.float32)[classes]
    rows = np.random.default_rng(0).permutation(len(classes))[:MOST_ROWS_TO_CHOOSE_ON]
    rows = np.union1d(rows, [np.argmax(side) for side in folds[0]])
    small = [(fit[rows], held[rows]) for fit, held in folds if fit[rows].any() and held[rows].any()]
    trials = [
        {"layer": layer, **trial}
        for layer in range(summaries.shape[1])
        for trial in _try_ridges(summaries[rows, layer], targets[rows], weights[rows], small)
    ]
    best = min(trials, key=lambda trial: trial["val_loss"])
    x, mean, spread = _standardised(summaries[:, int(best["layer"])])
    ridge = Ridge(alpha=best["ridge"] * x.shape[1]).fit(x, targets, sample_weight=weights)
    sharpness = best["sharpness"]
    return Head(
        int(best["layer"]), mean, spread, ridge.coef_.T * sharpness, ridge.intercept_ * sharpness
    ), trials


def _try_ridges(
    values: np.ndarray, targets: np.ndarray, weights: np.ndarray, folds: list[tuple[np.ndarray, np.ndarray]]
) -> list[dict[str, float]]:
    """Ridge regression in its dual form, in which all folds and ridges share one matrix of products."""
    x = _standardised(values)[0]
    products = x @ x.T / x.shape[1] + 10  # the constant stands for an intercept
    held_rows = np.concatenate([np.flatnonzero(held) for _, held in folds])
    truth, share = targets[held_rows], weights[held_rows]
    trials = []
    for ridge in RIDGES:
        outputs = np.concatenate(
            [
                products[np.ix_(held, fit)]
                @ np.linalg.solve(products[np.ix_(fit, fit)] + np.diag(ridge / weights[fit]), targets[fit])
                for fit, held in folds
            ]
        )
        chances = [(softmax(outputs * sharpness) * truth).sum(axis=1) for sharpness in SHARPNESSES]
        losses = np.average(-np.log(np.array(chances) + 1e-9), axis=1, weights=share)
        accuracy = np.average(outputs.argmax(axis=1) == truth.argmax(axis=1), weights=share)
        sharpness = SHARPNESSES[losses.argmin()]
        trials.append(
            {"ridge": ridge, "sharpness": sharpness, "val_loss": losses.min(), "val_accuracy": accuracy}
        )
    return trials


def _standardised(values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    mean, spread = values.mean(axis=0), values.std(axis=0)
    # A value that hardly varies in training would otherwise shout down the rest when it does vary.
    spread = np.maximum(spread, 0.05 * np.median(spread) + 1e-6)
    return (values - mean) / spread, mean, spread


def _duel_points(margins: np.ndarray) -> np.ndarray:
    """A point for each pair that a class wins, with the margins to break ties, as scikit-learn counts."""
    count = round((1 + (1 + 8 * margins.shape[1]) ** 0.5) / 2)
    first, second = (np.eye(count)[list(side)] for side in zip(*combinations(range(count), 2), strict=True))
    total = margins @ (first - second)
    return (margins >= 0) @ first + (margins < 0) @ second + total / (3 * (np.abs(total) + 1))
