"""For an encoder's layers: a linear probe on each, weighed by what it adds on held-out rows (stacking).

A layer has two probes, one for each half of its values. In Whisper's, those are its means and its SDs.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.utils import gen_batches

from .kernels import ROWS_AT_ONCE, standardised
from .ridge import Validation, targets_of

# That of a typical row to itself. An alpha then means about what it does for the radial kernel.
SIMILARITY = 1 / 3
EVENNESS = 0.003  # the penalty on the squares of the probes' shares, which spreads them over similar layers


@dataclass(frozen=True)
class Probes:
    """Their weighted sum, which is one linear model. It ends at the last layer that has any weight."""

    layer: int  # the one that counts most
    mean: np.ndarray  # (layers, values)
    spread: np.ndarray
    weights: np.ndarray  # (layers, values, classes)
    bias: np.ndarray

    @property
    def last_layer(self) -> int:
        return len(self.mean) - 1

    def probabilities(self, features: np.ndarray) -> np.ndarray:
        """(snippets, layers, values) to (snippets, classes)."""
        logits = []
        for rows in gen_batches(len(features), ROWS_AT_ONCE):
            values = standardised(features[rows, : len(self.mean)], self.mean, self.spread)
            logits.append(np.tensordot(values, self.weights) + self.bias)
        return softmax(np.concatenate(logits), axis=1)


def validate(
    features: np.ndarray, validation: Validation, alphas: Sequence[float]
) -> tuple[pd.DataFrame, float, np.ndarray]:
    """Each layer's own scores and weight at each alpha; the best alpha; and its (layers, halves) shares."""
    outputs = np.empty((len(alphas), features.shape[1], 2, *validation.truth.shape), np.float32)
    for layer in range(features.shape[1]):
        values = features[validation.rows, layer]
        values = standardised(values, values.mean(axis=0), values.std(axis=0) + 1e-3)
        for half, part in enumerate(np.array_split(values, 2, axis=1)):
            kernel = SIMILARITY * (1 + part @ part.T / part.shape[1])
            outputs[:, layer, half] = [validation.outputs(kernel, alpha) for alpha in alphas]

    stacks = [_stack(of_alpha, validation) for of_alpha in outputs]
    trials = []
    for layer in range(features.shape[1]):
        for alpha, of_alpha, (_, shares) in zip(alphas, outputs, stacks, strict=True):
            scores = validation.score(of_alpha[layer].mean(axis=0))
            trials.append(
                {"layer": layer, "alpha": alpha, **scores, "weight": shares[layer].sum() / shares.sum()}
            )
    best = int(np.argmin([loss for loss, _ in stacks]))
    return pd.DataFrame(trials), alphas[best], stacks[best][1]


def fit(
    features: np.ndarray, classes: np.ndarray, weights: np.ndarray, alpha: float, shares: np.ndarray
) -> Probes:
    from sklearn.linear_model import Ridge  # Prediction can do without.

    layers = np.flatnonzero(shares.any(axis=1)).max() + 1
    mean, spread = features[:, :layers].mean(axis=0), features[:, :layers].std(axis=0) + 1e-3
    targets = targets_of(classes, slice(None))
    coefficients = np.zeros((*mean.shape, targets.shape[1]), np.float32)
    bias = np.zeros(targets.shape[1], np.float32)
    halves = np.array_split(np.arange(features.shape[2]), 2)
    for layer, half in np.argwhere(shares):
        values = standardised(features[:, layer], mean[layer], spread[layer])[:, halves[half]]
        probe = Ridge(alpha * values.shape[1] / SIMILARITY).fit(values, targets, weights)
        coefficients[layer, halves[half]] = shares[layer, half] * probe.coef_.T
        bias += shares[layer, half] * probe.intercept_
    return Probes(int(shares.sum(axis=1).argmax()), mean, spread, coefficients, bias)


def _stack(outputs: np.ndarray, validation: Validation) -> tuple[float, np.ndarray]:
    """The lowest cross-entropy of a sum of the probes' outputs, and its shares, of which none is negative."""
    from scipy.optimize import minimize  # Prediction can do without.

    each_probe = outputs.reshape(-1, validation.truth.size).astype(float)
    weights = validation.held_weights / validation.held_weights.sum()

    def loss_and_gradient(shares: np.ndarray) -> tuple[float, np.ndarray]:
        probabilities = softmax((shares @ each_probe).reshape(validation.truth.shape), axis=1)
        loss = -weights @ np.log(probabilities[validation.truth] + 1e-300)
        errors = (probabilities - validation.truth) * weights[:, None]
        return loss + EVENNESS * shares @ shares, each_probe @ errors.ravel() + 2 * EVENNESS * shares

    even = np.full(len(each_probe), 0.3)
    found = minimize(loss_and_gradient, even, jac=True, bounds=[(0, None)] * len(even))
    shares = found.x if found.x.any() else even  # With very few recordings, every probe may look useless.
    return found.fun, shares.reshape(outputs.shape[:2])
