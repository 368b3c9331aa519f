"""Kernel ridge regression as a classifier: validate its hyperparameters, then fit it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import scipy.linalg
import sklearn
from scipy.special import softmax
from sklearn.kernel_ridge import KernelRidge
from sklearn.utils import gen_batches

from .kernels import GatedModel, KernelModel
from .splits import Fold

Rows = np.ndarray | slice
Targets = Callable[[Rows], np.ndarray]  # made when asked for, since there may be very many

SHARPNESSES = np.geomspace(1, 30, 16)  # the outputs are multiplied by one of these before the softmax
MOST_ROWS_TO_VALIDATE_ON = 1500  # a kernel method costs the cube of its rows
MOST_EXAMPLES = 5000  # that a model keeps, to compare new snippets with


def validate(
    features: np.ndarray, classes: np.ndarray, weights: np.ndarray, folds: list[Fold], alphas: Sequence[float]
) -> pd.DataFrame:
    """The validation scores of each layer and regularisation strength. `folds` hold masks of the rows."""
    rows = np.union1d(draw_rows(weights, MOST_ROWS_TO_VALIDATE_ON), [np.argmax(side) for side in folds[0]])
    folds = [(fit[rows], held[rows]) for fit, held in folds if fit[rows].any() and held[rows].any()]
    features, targets, weights = features[rows], _targets(classes, rows), weights[rows]
    held_rows = np.concatenate([np.flatnonzero(held) for _, held in folds])
    trials = []
    for layer in range(features.shape[1]):
        model = KernelModel.scaled_to(features, layer)
        kernel = model.similarity(model.examples)
        for alpha in alphas:
            outputs = [
                kernel[held][:, fit] @ solve(kernel[fit][:, fit], targets[fit], weights[fit], alpha)
                for fit, held in folds
            ]
            scores = _score(np.concatenate(outputs), targets[held_rows] > 0, weights[held_rows])
            trials.append({"layer": layer, "alpha": alpha, **scores})
    return pd.DataFrame(trials)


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
    drawn = draw_rows(weights, MOST_EXAMPLES)
    examples = model.standardise(features[drawn])
    model = replace(model, examples=examples[drawn < originals])
    clean = _regress(model, features[:originals], partial(_targets, classes), weights[:originals], alpha)
    if originals == len(features):
        return replace(model, weights=clean * sharpness)

    def class_and_gate(rows: Rows) -> np.ndarray:
        return np.c_[_targets(classes, rows), np.arange(len(classes))[rows] < originals]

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
    weights = np.minimum(weights, 1000 * alpha).astype(np.float32)  # float32 needs that much regularisation
    with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
        return KernelRidge(alpha, kernel="precomputed").fit(kernel, targets, weights).dual_coef_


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
        left = scipy.linalg.blas.dsyrk(
            1, similarity.T, 1, left, overwrite_c=True
        )  # += similarity.T @ similarity
        right += similarity.T @ (roots * targets(rows))
    return scipy.linalg.cho_solve(scipy.linalg.cho_factor(left, overwrite_a=True), right)


def _score(outputs: np.ndarray, truth: np.ndarray, weights: np.ndarray) -> dict[str, float]:
    chances = np.array([softmax(outputs * sharpness, axis=1)[truth] for sharpness in SHARPNESSES])
    losses = np.average(-np.log(chances + 1e-9), axis=1, weights=weights)
    accuracy = np.average(outputs.argmax(axis=1) == truth.argmax(axis=1), weights=weights)
    return {"sharpness": SHARPNESSES[losses.argmin()], "val_loss": losses.min(), "val_accuracy": accuracy}


def draw_rows(weights: np.ndarray, most: int) -> np.ndarray:
    """At most so many rows, the weightier ones first, so that a small class keeps its few."""
    lots = np.random.default_rng(0).exponential(size=len(weights)) / weights
    return np.sort(np.argsort(lots)[:most])


def _targets(classes: np.ndarray, rows: Rows) -> np.ndarray:
    count = classes.max() + 1
    return np.eye(count, dtype=np.float32)[classes[rows]] - np.float32(1 / count)
