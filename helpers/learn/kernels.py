"""What a kernel method has learnt, as plain arrays that can be saved without pickle."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import softmax
from sklearn.utils import gen_batches

ROWS_AT_ONCE = 32


@dataclass(frozen=True)
class KernelModel:
    """Standardise the features, measure their similarity to stored examples, and weigh the similarities."""

    layer: int  # which layer of the features to use
    mean: np.ndarray
    spread: np.ndarray
    examples: np.ndarray
    weights: np.ndarray

    @classmethod
    def scaled_to(cls, features: np.ndarray) -> "KernelModel":
        """A model with no weights yet, whose examples are these features, standardised."""
        values = features[:, 0]
        model = cls(0, values.mean(axis=0), values.std(axis=0) + 1e-3, np.empty(0), np.empty(0))
        return replace(model, examples=model.standardise(features))

    @property
    def last_layer(self) -> int:
        return self.layer

    def probabilities(self, features: np.ndarray) -> np.ndarray:
        """(snippets, layers, values) to (snippets, classes)."""
        chunks = (self.standardise(features[rows]) for rows in gen_batches(len(features), ROWS_AT_ONCE))
        return softmax(np.concatenate([self.logits(self.similarity(chunk)) for chunk in chunks]), axis=1)

    def logits(self, similarity: np.ndarray) -> np.ndarray:
        return similarity @ self.weights

    def standardise(self, features: np.ndarray) -> np.ndarray:
        return standardised(features[:, self.layer], self.mean, self.spread)

    def similarity(self, rows: np.ndarray) -> np.ndarray:
        """scikit-learn's `rbf_kernel` with gamma = 1 / (2 x values), which is far slower on a single clip."""
        closeness = rows @ self.examples.T  # From here on it is changed in place, to save memory.
        closeness -= _half_squares(rows)[:, None]
        closeness -= self._halves
        closeness /= rows.shape[1]
        return np.exp(closeness, out=closeness)

    @cached_property
    def _halves(self) -> np.ndarray:
        return _half_squares(self.examples)


@dataclass(frozen=True)
class GatedModel(KernelModel):
    """`weights` also learnt from degraded copies, which costs a little on clean audio.

    So a second set learnt from the originals alone, and a gate judges which of the two a snippet needs.
    """

    clean_weights: np.ndarray  # for the first examples, which are the originals
    gate_weights: np.ndarray  # they give about 1 for an original and 0 for a copy

    def logits(self, similarity: np.ndarray) -> np.ndarray:
        cleanness = np.interp(similarity @ self.gate_weights, [0.25, 0.6], [0, 1])[:, None]
        clean = similarity[:, : len(self.clean_weights)] @ self.clean_weights
        return cleanness * clean + (1 - cleanness) * (similarity @ self.weights)


def standardised(values: np.ndarray, mean: np.ndarray, spread: np.ndarray) -> np.ndarray:
    """The clipping keeps one odd value, such as a band that a codec cut, from outweighing the rest."""
    return ((values - mean) / spread).clip(-4, 4)


def _half_squares(x: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", x, x) / 2
