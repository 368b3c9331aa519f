"""Held-out recordings decide how much an ensemble's network counts, and when it has learnt enough."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy.special import log_softmax, softmax

from .estimator import Examples

SHARES = np.linspace(0, 1, 21)  # of the network in the answer
SHARPNESSES = np.geomspace(0.5, 4, 8)  # `train` calibrates later, so each share is judged at its best one
USUAL_SHARE = 1 / 3  # On a few hundred recordings the network is mostly the weaker part.
WORTH = 0.25  # Four recordings count as one, since those of one speaker or place are much alike
PATIENCE = 3  # epochs
LEAST_GAIN = 0.01  # in cross-entropy, over that many epochs


@dataclass
class Referee:
    known: np.ndarray  # the recordings that the network may learn until the referee has finished
    held: Examples
    partner: np.ndarray  # the other part's probabilities for the held snippets
    share: float = USUAL_SHARE
    losses: list[float] = field(default_factory=list)  # of the pair at equal shares, after each epoch
    votes: np.ndarray | None = None  # the network's log-probabilities by recording; half is the last epoch's

    def judge(self, probabilities: np.ndarray) -> None:
        """Take the network's probabilities for the held snippets.

        The share is the mean of all shares, weighed by how probable each makes the true labels.
        So it stays near the usual one when there are few recordings to go by.
        """
        newest, theirs = self._votes(probabilities), self._votes(self.partner)
        self.votes = ours = newest if self.votes is None else (self.votes + newest) / 2
        classes = pd.Series(self.held.classes).groupby(self.held.owners).first().to_numpy()
        weights = 1 / np.bincount(classes)[classes]
        losses = [_loss(share * ours + (1 - share) * theirs, classes, weights) for share in SHARES]
        count = weights.sum() ** 2 / (weights @ weights)  # fewer than there are, if a rare class weighs much
        evidence = softmax(-WORTH * count * np.array(losses))
        beforehand = 1.001 - SHARES  # a prior: with no evidence, it gives about the usual share
        self.share = float(np.average(SHARES, weights=beforehand * evidence))
        # The best share would hide the progress of a network that is still too weak to count.
        self.losses.append(losses[len(SHARES) // 2])

    @property
    def satisfied(self) -> bool:
        """The last epochs have added nothing to the pair."""
        earlier, latest = self.losses[:-PATIENCE], self.losses[-PATIENCE:]
        return bool(earlier) and min(latest) > min(earlier) - LEAST_GAIN

    def _votes(self, probabilities: np.ndarray) -> np.ndarray:
        return pd.DataFrame(np.log(probabilities + 1e-9)).groupby(self.held.owners).mean().to_numpy()


def _loss(logits: np.ndarray, classes: np.ndarray, weights: np.ndarray) -> float:
    rows = np.arange(len(classes))
    logs = [log_softmax(logits * sharpness, axis=1)[rows, classes] for sharpness in SHARPNESSES]
    return float(-np.average(logs, axis=1, weights=weights).max())
