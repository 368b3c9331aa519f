"""What an SVM or kernel ridge regression has learnt, as plain arrays that can be saved without pickle."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np
from scipy.special import softmax
from sklearn.svm import SVC


@dataclass(frozen=True)
class KernelModel:
    """Standardise the features, measure their similarity to stored examples, and weigh the similarities."""

    layer: int  # which layer of the features to use
    mean: np.ndarray
    spread: np.ndarray
    examples: np.ndarray
    weights: np.ndarray
    duel_bias: np.ndarray | None = None  # only in an SVM, which has a column for each pair of classes

    @classmethod
    def scaled_to(cls, features: np.ndarray, layer: int) -> "KernelModel":
        """A model with no weights yet, whose examples are these features, standardised."""
        values = features[:, layer]
        model = cls(layer, values.mean(axis=0), values.std(axis=0) + 1e-3, np.empty(0), np.empty(0))
        return replace(model, examples=model.standardise(features))

    def with_svm(self, svm: SVC, classes: np.ndarray) -> "KernelModel":
        """Take over what an SVC with gamma = 1 / values has learnt from the examples and their `classes`."""
        owner, pairs = classes[svm.support_], list(combinations(range(len(svm.classes_)), 2))
        duals = [(owner == i) * svm.dual_coef_[j - 1] + (owner == j) * svm.dual_coef_[i] for i, j in pairs]
        sign = -1 if len(pairs) == 1 else 1  # scikit-learn turns the two-class case round
        weights = sign * np.stack(duals, axis=1)
        return replace(self, examples=svm.support_vectors_, weights=weights, duel_bias=sign * svm.intercept_)

    def probabilities(self, features: np.ndarray) -> np.ndarray:
        """(snippets, layers, values) to (snippets, classes)."""
        similarity = self.similarity(self.standardise(features))
        if self.duel_bias is None:
            return softmax(similarity @ self.weights, axis=1)
        return softmax(_duel_points(similarity**2 @ self.weights + self.duel_bias), axis=1)

    def standardise(self, features: np.ndarray) -> np.ndarray:
        """The clipping keeps one odd value, such as a band that a codec cut, from outweighing the rest."""
        return ((features[:, self.layer] - self.mean) / self.spread).clip(-4, 4)

    def similarity(self, rows: np.ndarray) -> np.ndarray:
        """scikit-learn's `rbf_kernel` with gamma = 1 / (2 x values), which is far slower on a single clip."""
        halved_distances = _half_squares(rows)[:, None] + self._halves - rows @ self.examples.T
        return np.exp(-halved_distances / rows.shape[1])

    @cached_property
    def _halves(self) -> np.ndarray:
        return _half_squares(self.examples)


def _half_squares(x: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", x, x) / 2


def _duel_points(margins: np.ndarray) -> np.ndarray:
    """A point for each pair that a class wins, with the margins to break ties: SVC's `decision_function`."""
    count = round((1 + (1 + 8 * margins.shape[1]) ** 0.5) / 2)
    first, second = (np.eye(count)[list(side)] for side in zip(*combinations(range(count), 2), strict=True))
    total = margins @ (first - second)
    return (margins >= 0) @ first + (margins < 0) @ second + total / (3 * (np.abs(total) + 1))
