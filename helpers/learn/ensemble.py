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


@dataclass(eq=False, repr=False)
class Ensemble(AudioEstimator):
    """The geometric mean of both parts' probabilities for each snippet.

    >>> Ensemble(FeatureRidge(), CropNetwork()).set_params(network__epochs=5)
    """

    kernel: AudioEstimator
    network: AudioEstimator

    has_network = True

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
        self.kernel_, self.network_ = clone(self.kernel), clone(self.network)
        for part in (self.kernel_, self.network_):
            part.classes_ = self.classes_
            part.learn(recordings, table)

    def classify(self, snippets: list[Snippet]) -> np.ndarray:
        return self.hear(snippets)[0]

    def hear(self, snippets: list[Snippet]) -> tuple[np.ndarray, np.ndarray]:
        probabilities, likenesses = self.kernel_.hear(snippets)
        opinions = np.array([probabilities, self.network_.classify(snippets)])
        return softmax(np.log(opinions + 1e-9).mean(axis=0), axis=1), likenesses

    def learn_unknowns(self, table: pd.DataFrame) -> None:
        self.kernel_.learn_unknowns(table)
        self.likeness_ = self.kernel_.likeness_

    def precompute(self, X: Any) -> None:
        self.kernel.precompute(X)
