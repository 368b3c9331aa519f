"""Estimators that summarise each snippet in a row of features, and classify the rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from data_download import UserError

from ..sound.augmentation import DEGRADATIONS
from ..sound.features import mfcc_statistics, rich_statistics
from ..sound.recording import Recording
from ..sound.snippets import Slicing, Snippet
from ..sound.spectra import Spectrogram
from . import probes, ridge, svm
from .estimator import SLICING, SPECTROGRAM, AudioEstimator, Examples, cut
from .extraction import Encoder, Features, extract
from .kernels import KernelModel
from .splits import as_table, protocol_with_every_class, validation_folds
from .unknowns import learn_likeness

BASELINE_SPECTROGRAM = Spectrogram(rate=22_050, n_fft=2048, hop=512, n_mels=128, lowest_hz=30)
BASELINE_SLICING = Slicing(seconds=30, most=4, random=True, elastic=True)
COPY_WEIGHT = 0.3  # of a degraded copy, beside the snippet itself
FEWEST_COPIES = 5  # of each recording
ROWS_WITH_COPIES = 4000  # a small set gets more copies, up to this


class FeatureClassifier(AudioEstimator):
    features: Features
    model_: KernelModel | probes.Probes

    def classify(self, snippets: list[Snippet]) -> np.ndarray:
        return self.hear(snippets)[0]

    def hear(self, snippets: list[Snippet]) -> tuple[np.ndarray, np.ndarray]:
        rows = self._rows(snippets)
        likenesses = self.likeness_.of(rows) if self.likeness_ else np.full(len(rows), np.nan)
        return self.model_.probabilities(rows), likenesses

    def learn_unknowns(self, table: pd.DataFrame) -> None:
        recordings = self.read(table)
        table = as_table(table, audio=[recording.audio for recording in recordings])
        examples = self.examples(recordings, table)
        folds = validation_folds(table, protocol_with_every_class(table), seed=0)
        self.likeness_ = learn_likeness(examples, self._to_degrade, self.features, self.model_.layer, folds)

    def _to_degrade(self, examples: Examples) -> list[Examples]:
        """For each degraded copy, a snippet of every recording."""
        return []

    def _rows(self, snippets: list[Snippet]) -> np.ndarray:
        features = self.features
        if isinstance(features, Encoder) and not snippets[0].recording.key:  # the cache holds every layer
            features = partial(features.up_to, self.model_.last_layer)
        return extract(snippets, features)

    def transform(self, X: Any) -> np.ndarray:
        """(recordings, layers, values): the mean features of each recording's snippets. It needs no `fit`."""
        snippets, owners = cut(self.read(X), self.slicing)
        ends = np.flatnonzero(np.diff(owners)) + 1
        return np.stack([each.mean(axis=0) for each in np.split(extract(snippets, self.features), ends)])

    def precompute(self, X: Any) -> None:
        extract(cut(self.read(X), self.slicing)[0], self.features)


@dataclass(kw_only=True, eq=False, repr=False)
class FeatureSVM(FeatureClassifier):
    """A support-vector machine with a radial kernel. As it stands, it is the `baseline` recipe.

    >>> FeatureSVM(C=1).fit(table, table["label"]).predict(["new.wav"])
    """

    features: Features = mfcc_statistics
    spectrogram: Spectrogram = BASELINE_SPECTROGRAM
    slicing: Slicing = BASELINE_SLICING
    C: float = 10

    def learn(self, recordings: list[Recording], table: pd.DataFrame) -> None:
        examples = self.examples(recordings, table)
        features = extract(examples.snippets, self.features)
        if features.shape[1] > 1:
            raise UserError("These features have several layers. FeatureRidge can weigh them.")
        self.model_ = svm.fit(features, examples.classes, examples.weights(), self.C)


@dataclass(kw_only=True, eq=False, repr=False)
class FeatureRidge(FeatureClassifier):
    """Kernel ridge regression or, on features with several layers, a weighted sum of linear ones.

    It chooses its alpha, and the layers' weights, on validation folds. `trials_` lists their scores.

    >>> FeatureRidge(protocol="strict").fit(table, table["label"]).trials_
    """

    features: Features = rich_statistics
    spectrogram: Spectrogram = SPECTROGRAM
    slicing: Slicing = SLICING
    alphas: Sequence[float] = (0.01, 0.1, 1.0)  # the regularisation strengths to try
    augment: bool = True  # also learn from muffled, noisy and telephone-rate copies
    protocol: str | None = None  # the rule for the validation folds; None keeps groups apart if there are any
    random_state: int | None = None  # draws those folds

    def learn(self, recordings: list[Recording], table: pd.DataFrame) -> None:
        examples = self.examples(recordings, table)
        features = extract(examples.snippets, self.features)
        classes, weights = examples.classes, examples.weights()
        folds = validation_folds(table, self.protocol, self.random_state or 0)
        masks = [(np.isin(examples.owners, fit), np.isin(examples.owners, held)) for fit, held in folds]
        validation, originals = ridge.Validation(classes, weights, masks), len(features)
        for number, copies in enumerate(self._to_degrade(examples)):
            features = np.concatenate([features, extract(copies.snippets, self.features, number)])
            classes = np.concatenate([classes, copies.classes])
            weights = np.concatenate([weights, COPY_WEIGHT * copies.weights()])
        if features.shape[1] > 1:
            self.trials_, alpha, shares = probes.validate(features, validation, self.alphas)
            self.model_ = probes.fit(features, classes, weights, alpha, shares)
        else:
            self.trials_ = ridge.validate(features, validation, self.alphas)
            chosen = self.trials_.loc[self.trials_["val_loss"].idxmin()]
            model = KernelModel.scaled_to(features[:originals])
            self.model_ = ridge.fit(model, features, classes, weights, chosen, originals)

    def precompute(self, X: Any) -> None:
        super().precompute(X)
        snippets, owners = cut(self.read(X), self.slicing)
        for number, copies in enumerate(self._to_degrade(Examples(snippets, owners, owners))):
            extract(copies.snippets, self.features, number)

    def _to_degrade(self, examples: Examples) -> list[Examples]:
        room = (ROWS_WITH_COPIES - len(examples.snippets)) // len(set(examples.owners))
        count = np.clip(room, FEWEST_COPIES, len(DEGRADATIONS)) if self.augment else 0
        return [examples.one_each(turn) for turn in range(count)]
