"""Kernel ridge regression as a classifier: validate its hyperparameters, then fit it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import scipy.linalg
from scipy.special import softmax
from sklearn.utils import gen_batches

from .kernels import GatedModel, KernelModel
from .splits import Fold

Rows = np.ndarray | slice
Targets = Callable[[Rows], np.ndarray]  # made when asked for, since there may be very many

SHARPNESSES = np.geomspace(1, 30, 16)  # the outputs are multiplied by one of these before the softmax
MOST_ROWS_TO_VALIDATE_ON = 1500  # a kernel method costs the cube of its rows
MOST_EXAMPLES = 5000  # that a model keeps of a large set, to compare new snippets with


class Validation:
    """Cross-validation on a sample of the rows. `folds` hold masks of all the rows."""

    def __init__(self, classes: np.ndarray, weights: np.ndarray, folds: list[Fold]) -> None:
        one_of_each_side = [np.argmax(side) for side in folds[0]]
        self.rows = np.union1d(draw_rows(weights, MOST_ROWS_TO_VALIDATE_ON), one_of_each_side)
        sides = [(np.flatnonzero(fit[self.rows]), np.flatnonzero(held[self.rows])) for fit, held in folds]
        self.folds = [(fit, held) for fit, held in sides if len(fit) and len(held)]
        self.targets, self.weights = targets_of(classes, self.rows), weights[self.rows]
        held_rows = np.concatenate([held for _, held in self.folds])
        self.truth, self.held_weights = self.targets[held_rows] > 0, self.weights[held_rows]

    def outputs(self, kernel: np.ndarray, alpha: float) -> np.ndarray:
        """From the similarities of `rows` to the outputs for each fold's held-out rows."""
        outputs = []
        for fit, held in self.folds:
            solution = solve(kernel[fit][:, fit], self.targets[fit], self.weights[fit], alpha)
            outputs.append(kernel[held][:, fit] @ solution)
        return np.concatenate(outputs)

    def score(self, outputs: np.ndarray) -> dict[str, float]:
        chances = np.array([softmax(outputs * sharpness, axis=1)[self.truth] for sharpness in SHARPNESSES])
        losses = np.average(-np.log(chances + 1e-9), axis=1, weights=self.held_weights)
        accuracy = np.average(outputs.argmax(axis=1) == self.truth.argmax(axis=1), weights=self.held_weights)
        return {"sharpness": SHARPNESSES[losses.argmin()], "val_loss": losses.min(), "val_accuracy": accuracy}


def validate(features: np.ndarray, validation: Validation, alphas: Sequence[float]) -> pd.DataFrame:
    """The validation scores of each regularisation strength."""
    model = KernelModel.scaled_to(features[validation.rows])
    kernel = model.similarity(model.examples)
    scores = [validation.score(validation.outputs(kernel, alpha)) for alpha in alphas]
    return pd.DataFrame([{"layer": 0, "alpha": a, **each} for a, each in zip(alphas, scores, strict=True)])


def fit(
    model: KernelModel,
    features: np.ndarray,
    classes: np.ndarray,
    weights: np.ndarray,
    chosen: pd.Series,
    originals: int,
) -> KernelModel:
    """Give a model examples and weights, with the `alpha` and `sharpness` of a row from `validate`.

    The rows after the first `originals` are degraded copies.
    """
    alpha, sharpness = chosen["alpha"], np.float32(chosen["sharpness"])
    few = len(features) <= 1.4 * MOST_EXAMPLES  # To leave out so few would take longer than to keep them.
    drawn = np.arange(len(features)) if few else draw_rows(weights, MOST_EXAMPLES)
    examples = model.standardise(features[drawn])
    model = replace(model, examples=examples[drawn < originals])
    clean = _regress(model, features[:originals], partial(targets_of, classes), weights[:originals], alpha)
    if originals == len(features):
        return replace(model, weights=clean * sharpness)

    def class_and_gate(rows: Rows) -> np.ndarray:
        return np.c_[targets_of(classes, rows), np.arange(len(classes))[rows] < originals]

    solution = _regress(replace(model, examples=examples), features, class_and_gate, weights, alpha)
    robust, gate = solution[:, :-1] * sharpness, solution[:, -1]
    return GatedModel(model.layer, model.mean, model.spread, examples, robust, clean * sharpness, gate)


def _regress(
    model: KernelModel, features: np.ndarray, targets: Targets, weights: np.ndarray, alpha: float
) -> np.ndarray:
    if len(model.examples) == len(features):
        solution = solve(model.similarity(model.examples), targets(slice(len(features))), weights, alpha)
    else:
        solution = _nystroem(model, features, targets, weights, alpha)
    return solution.astype(np.float32)


def solve(kernel: np.ndarray, targets: np.ndarray, weights: np.ndarray, alpha: float) -> np.ndarray:
    """What scikit-learn's `KernelRidge` does, whose checks take longer than a small fold's solution."""
    ridge = np.maximum(alpha / weights, 1e-3)  # float32 needs that much regularisation
    left = kernel.astype(np.float32)
    left[np.diag_indices_from(left)] += ridge
    factor = scipy.linalg.cho_factor(left.T, overwrite_a=True, check_finite=False)
    return scipy.linalg.cho_solve(factor, targets, check_finite=False)


def _nystroem(
    model: KernelModel, features: np.ndarray, targets: Targets, weights: np.ndarray, alpha: float
) -> np.ndarray:
    """The weights of the model's examples that best fit every row, taken a thousand rows at a time.

    scikit-learn's `Nystroem` and `Ridge` do the same with all the rows in memory at once.
    """
    left = model.similarity(model.examples).astype(float).T  # in the order that LAPACK can work on in place
    left *= alpha
    left[np.diag_indices_from(left)] *= 1.001  # examples that are nearly alike would make it singular
    right = np.zeros((len(left), targets(slice(1)).shape[1]))
    for rows in gen_batches(len(features), 1000):
        roots = np.sqrt(weights[rows, None])
        similarity = roots * model.similarity(model.standardise(features[rows]))
        # left += similarity.T @ similarity, in place
        left = scipy.linalg.blas.dsyrk(1, similarity.T, 1, left, overwrite_c=True)
        right += similarity.T @ (roots * targets(rows))
    return scipy.linalg.cho_solve(scipy.linalg.cho_factor(left, overwrite_a=True), right)


def draw_rows(weights: np.ndarray, most: int) -> np.ndarray:
    """At most so many rows, the weightier ones first, so that a small class keeps its few."""
    lots = np.random.default_rng(0).exponential(size=len(weights)) / weights
    return np.sort(np.argsort(lots)[:most])


def targets_of(classes: np.ndarray, rows: Rows) -> np.ndarray:
    count = classes.max() + 1
    return np.eye(count, dtype=np.float32)[classes[rows]] - np.float32(1 / count)
