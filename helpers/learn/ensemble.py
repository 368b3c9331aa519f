"""Two estimators that make different mistakes, joined."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.base import clone

from data_download import UserError

from ..sound.recording import Recording
from ..sound.snippets import Slicing, Snippet
from ..sound.spectra import Spectrogram
from .estimator import AudioEstimator
from .referee import USUAL_SHARE, Referee
from .ridge import draw_rows
from .splits import Protocol, validation_folds

FEWEST_RECORDINGS = 100  # to spare a fold of
FEWEST_HELD = 10
MOST_SNIPPETS = 400  # to judge by, after every epoch


@dataclass(eq=False, repr=False)
class Ensemble(AudioEstimator):
    """A weighted geometric mean of both parts' probabilities for each snippet.

    A validation fold sets the network's `share_`, and stops its training when further epochs add nothing.
    Both parts learn that fold in the end. It takes a CropNetwork and 100 recordings; else the share is 1/3.

    >>> Ensemble(FeatureRidge(), CropNetwork()).set_params(network__epochs=5)
    """

    kernel: AudioEstimator
    network: AudioEstimator
    protocol: str | None = None  # the rule for the validation fold; None keeps groups apart if there are any
    random_state: int | None = None  # draws that fold

    has_network = True
    share_ = USUAL_SHARE

    @property
    def spectrogram(self) -> Spectrogram:  # type: ignore[override]
        return self.network.spectrogram

    @property
    def slicing(self) -> Slicing:  # type: ignore[override]
        return self.network.slicing

    @property
    def voting(self) -> Slicing:
        return self.network.voting

    def learn(self, recordings: list[Recording], table: pd.DataFrame) -> None:
        if (self.kernel.spectrogram, self.kernel.slicing) != (self.spectrogram, self.slicing):
            raise UserError("Both parts of an ensemble need the same spectrogram and the same slicing.")
        Protocol(self.protocol or "random")  # refuses an unknown name
        self.kernel_, self.network_ = self._copy_of(self.kernel), self._copy_of(self.network)
        self.kernel_.learn(recordings, table)
        if hasattr(self.network_, "learn_beside") and (referee := self._referee(recordings, table)):
            self.network_.learn_beside(referee, recordings, table)
            self.share_ = referee.share
        else:
            self.network_.learn(recordings, table)
            self.share_ = USUAL_SHARE

    def classify(self, snippets: list[Snippet]) -> np.ndarray:
        return self.hear(snippets)[0]

    def hear(self, snippets: list[Snippet]) -> tuple[np.ndarray, np.ndarray]:
        probabilities, likenesses = self.kernel_.hear(snippets)
        of_kernel = np.log(probabilities + 1e-9)
        of_network = np.log(self.network_.classify(snippets) + 1e-9)
        return softmax((1 - self.share_) * of_kernel + self.share_ * of_network, axis=1), likenesses

    def learn_unknowns(self, table: pd.DataFrame) -> None:
        self.kernel_.learn_unknowns(table)
        self.likeness_ = self.kernel_.likeness_

    def precompute(self, X: Any) -> None:
        self.kernel.precompute(X)

    def _copy_of(self, part: AudioEstimator) -> AudioEstimator:
        """It gets the ensemble's classes, and its protocol and seed wherever its own are left open."""
        copy = clone(part)
        copy.classes_ = self.classes_
        for name in ("protocol", "random_state"):
            if hasattr(copy, name) and getattr(copy, name) is None:
                setattr(copy, name, getattr(self, name))
        return copy

    def _referee(self, recordings: list[Recording], table: pd.DataFrame) -> Referee | None:
        """None if too few recordings can be held out to judge by."""
        if len(table) < FEWEST_RECORDINGS:
            return None
        partner = self._copy_of(self.kernel)
        if "augment" in partner.get_params():  # The copies take most of its time, and are for other audio.
            partner.set_params(augment=False)
        try:
            folds = validation_folds(table, self.protocol, self.random_state or 0)
            fair = [fold for fold in folds if _is_fair(table["label"], *fold)]
            if not fair:
                return None
            known, held = fair[0]
            partner.learn([recordings[i] for i in known], table.iloc[known].reset_index(drop=True))
        except UserError:  # What is left cannot be divided again.
            return None
        examples = self.examples(recordings, table).of(held)
        examples = examples.at(draw_rows(examples.weights(), MOST_SNIPPETS))
        return Referee(known, examples, partner.classify(examples.snippets))


def _is_fair(labels: pd.Series, known: np.ndarray, held: np.ndarray) -> bool:
    """Every class is learnt, and enough recordings of several classes are left to judge by."""
    varied = labels.iloc[known].nunique() == labels.nunique() and labels.iloc[held].nunique() > 1
    return varied and FEWEST_HELD <= len(held) <= len(known)
