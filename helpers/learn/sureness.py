"""Is a sound like any of the classes? A small kernel model measures that, on a scale from held-out data."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from data_download import UserError

from .kernels import KernelModel
from .ridge import solve
from .splits import Fold

THRESHOLD = 0.05  # about this share of true recordings is taken for unknown sounds
ALPHA = 0.1
DECOY = -1  # in place of a class's number, and of a recording's


@dataclass(frozen=True)
class Likeness(KernelModel):
    """`weights` has a column for each class, and a last one for the decoys."""

    centres: np.ndarray  # of each class's standardised features
    variances: np.ndarray
    usual: np.ndarray  # the likenesses of held-out recordings, in rising order

    def of(self, features: np.ndarray) -> np.ndarray:
        """High for a snippet that clearly has one class, is no decoy, and lies within that class's spread."""
        rows = self.standardise(features[..., : len(self.mean)])  # It may have learnt the first ones only.
        return self.from_outputs(rows, self.similarity(rows) @ self.weights)

    def from_outputs(self, rows: np.ndarray, outputs: np.ndarray) -> np.ndarray:
        best = outputs[:, :-1].argmax(axis=1)
        distance = np.mean((rows - self.centres[best]) ** 2 / self.variances[best], axis=1)
        return outputs[:, :-1].max(axis=1) - 2 * outputs[:, -1] - np.log(distance + 1e-6) / 2

    def familiarity(self, likenesses: np.ndarray) -> float:
        """From a recording's snippets to the share of true recordings that are less like their class."""
        return float(np.interp(likenesses.mean(), *_scale(self.usual), left=0))


def fit(
    features: np.ndarray, classes: np.ndarray, owners: np.ndarray, originals: int, folds: list[Fold]
) -> Likeness:
    """The rows are the `originals`, then any degraded copies and decoys. The folds hold recordings."""
    scaled = KernelModel.scaled_to(features[:originals])
    rows = scaled.standardise(features)
    blank = Likeness(0, scaled.mean, scaled.spread, rows, *[np.empty(0)] * 4)
    kernel, targets = blank.similarity(rows), np.eye(classes.max() + 2, dtype=np.float32)[classes]

    def fitted(kept: np.ndarray) -> Likeness:
        members = [rows[kept & (classes == each)] for each in range(classes.max() + 1)]
        members = [each if len(each) else rows for each in members]
        centres = np.stack([each.mean(axis=0) for each in members])
        variances = np.stack([each.var(axis=0) + 0.02 for each in members])
        weights = np.zeros_like(targets)
        weights[kept] = solve(kernel[kept][:, kept], targets[kept], np.ones(kept.sum()), ALPHA)
        return replace(blank, weights=weights, centres=centres, variances=variances)

    models, usual = [], []
    for known, held_out in folds:
        models.append(model := fitted(np.isin(owners, [*known, DECOY])))
        held = np.flatnonzero(np.isin(owners[:originals], held_out))
        likenesses = model.from_outputs(rows[held], kernel[held] @ model.weights)
        usual += pd.Series(likenesses).groupby(owners[held]).mean().tolist()
    # A model that had learnt every fold would find all sounds more familiar than the scale allows for.
    parts = ("weights", "centres", "variances")
    means: dict = {part: np.mean([getattr(model, part) for model in models], axis=0) for part in parts}
    return replace(blank, **means, usual=np.sort(usual))


def is_unsure(probabilities: np.ndarray, familiarity: float | None, threshold: float) -> bool:
    """Like none of the classes, or too close to call."""
    second, best = np.sort(probabilities)[-2:]
    return bool(best - second < 2 * threshold or (familiarity is not None and familiarity < threshold))


def checked(threshold: float | None, default: float = THRESHOLD) -> float:
    if threshold is not None and not 0 <= threshold <= 1:
        raise UserError(f"A threshold is a share from 0 to 1, not {threshold}.")
    return default if threshold is None else threshold


def _scale(usual: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of new recordings, 1 in n + 1 falls below the lowest of n. Below that, the share fades to none."""
    bottom = usual[0] - 0.25  # With four takes of each class, this leaves about 5% of true sounds unsure.
    return np.r_[bottom, usual], np.arange(len(usual) + 1) / (len(usual) + 1)
