"""A network that is trained on whole snippets, as in both articles."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image

from data_download import UserError

from ..backend import keras
from ..sound.recording import Recording
from ..sound.scaling import scaled_decibels
from ..sound.snippets import ARTICLE_SLICING, Slicing, Snippet
from ..sound.spectra import ARTICLE_SPECTROGRAM, Spectrogram
from .estimator import AudioEstimator, Examples, in_chunks
from .networks import crnn
from .splits import validation_folds
from .training import Batch, Batches, Network, built


@dataclass(kw_only=True, eq=False, repr=False)
class SnippetNetwork(AudioEstimator):
    """It keeps the epoch with the lowest validation loss. As it stands, it is the `crnn` recipe.

    >>> SnippetNetwork(model=my_network, epochs=10).fit(table, table["label"]).history_
    """

    model: Callable[..., Any] = crnn  # a function of (shape, classes) that returns a Keras model
    spectrogram: Spectrogram = ARTICLE_SPECTROGRAM
    slicing: Slicing = ARTICLE_SLICING
    vote_overlap: float = 2 / 3  # the share of a snippet that the next one overlaps, at prediction
    image: tuple[int, int] | None = None  # resize each snippet to this
    scaling: Callable[[np.ndarray], np.ndarray] = scaled_decibels
    optimizer: str = "adam"
    learning_rate: float = 1e-4
    lowest_learning_rate: float = 0.0
    batch_size: int = 32
    epochs: int = 30
    plateau: int = 3  # epochs without improvement before the learning rate is cut to a fifth
    patience: int = 6  # and before training stops
    balanced: bool = False  # every class counts the same, and every recording within its class
    validation_share: float = 1 / 9  # of the recordings that `fit` is given
    protocol: str | None = None  # the rule that holds them out; None keeps groups apart if there are any
    random_state: int | None = None

    has_network = True

    @property
    def voting(self) -> Slicing:
        return replace(self.slicing, overlap=self.vote_overlap * self.slicing.seconds, most=None)

    def new_network(self, classes: int) -> Network:
        shape = self.image or (self.spectrogram.frames(self.slicing.seconds), self.spectrogram.bands)
        return Network(partial(built, self.model, shape, classes), self.random_state or 0)

    def learn(self, recordings: list[Recording], table: pd.DataFrame) -> None:
        self._check()
        examples = self.examples(recordings, table)
        folds = round(1 / self.validation_share)
        train, validation = validation_folds(table, self.protocol, self.random_state or 0, folds)[0]
        network = self.new_network(len(self.classes_))
        optimizer = keras.optimizers.get(self.optimizer)
        optimizer.learning_rate = self.learning_rate
        network.model.compile(optimizer, "categorical_crossentropy", metrics=["accuracy"], jit_compile=False)
        callbacks = [
            keras.callbacks.EarlyStopping(patience=self.patience, restore_best_weights=True),
            keras.callbacks.ReduceLROnPlateau(
                factor=0.2, patience=self.plateau, min_lr=self.lowest_learning_rate
            ),
        ]
        training = self._batches(examples.of(train), self.batch_size, self.balanced)
        validating = self._batches(examples.of(validation), 64, balanced=False)
        self.history_ = network.train(training, self.epochs, callbacks, validation_data=validating)
        self.network_ = network

    def classify(self, snippets: list[Snippet]) -> np.ndarray:
        return np.concatenate([self.network_.predict(self._inputs(chunk)) for chunk in in_chunks(snippets)])

    def _check(self) -> None:
        """Refuse now what would otherwise fail only after the training."""
        if not callable(self.scaling):
            raise UserError(f"scaling must be a function, such as sound.log_scale, not {self.scaling!r}.")
        if self.voting.elastic and not self.image:
            raise UserError("Elastic snippets differ in length, so this network needs an image size.")
        if not 0 < self.validation_share <= 0.5:
            raise UserError("validation_share must be above 0, and at most 0.5.")

    def _batches(self, examples: Examples, size: int, balanced: bool) -> Batches:
        def make(snippets: list[Snippet], targets: np.ndarray, _: np.random.Generator) -> Batch:
            return self._inputs(snippets), targets

        seed = self.random_state or 0
        return Batches(examples, len(self.classes_), make, size=size, seed=seed, balanced=balanced)

    def _inputs(self, snippets: list[Snippet]) -> np.ndarray:
        return np.stack([self.scaling(self._resized(snippet.power())) for snippet in snippets])

    def _resized(self, power: np.ndarray) -> np.ndarray:
        if self.image is None:
            return power
        return np.asarray(Image.fromarray(power).resize(self.image[::-1], Image.Resampling.BILINEAR))
