"""A small network that learns from random crops of the snippets."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax

from ..backend import keras
from ..sound.augmentation import augment, noise_under
from ..sound.features import looped
from ..sound.recording import Recording
from ..sound.scaling import relative_level
from ..sound.snippets import Slicing, Snippet
from ..sound.spectra import Spectrogram
from .estimator import SLICING, SPECTROGRAM, AudioEstimator, Examples, in_chunks
from .networks import small_cnn
from .referee import Referee
from .schedule import AskReferee, Schedule
from .training import Batch, Batches, Network, built

SHORTEST_CROP, LONGEST_CROP = 16, 96
USUAL_EPOCHS, MOST_EPOCHS = 10, 20
NOISY_SHARE = 0.5  # of the crops


@dataclass(kw_only=True, eq=False, repr=False)
class CropNetwork(AudioEstimator):
    """It trains on random crops, with AdamW and a rate that ends at zero, so its last epoch is a good one.

    >>> CropNetwork(epochs=5).fit(table, table["label"]).history_
    """

    model: Callable[..., Any] = small_cnn  # a function of (shape, classes) that returns a Keras model
    spectrogram: Spectrogram = SPECTROGRAM
    slicing: Slicing = SLICING
    crop: int | None = None  # in frames; None fits it to the typical snippet
    augment: bool = True  # backgrounds, pitch shifts, degraded copies and mixup
    learning_rate: float = 5e-3
    batch_size: int = 32
    epochs: int | None = None  # None is 10, or at most 20 in an ensemble, which can stop it
    steps_per_epoch: int | None = None  # None fits them to the amount of audio
    random_state: int | None = None

    has_network = True

    def new_network(self, classes: int, crop: int | None = None) -> Network:
        shape = (crop or self.crop or LONGEST_CROP, self.spectrogram.bands)
        return Network(partial(built, self.model, shape, classes), self.random_state or 0)

    def learn(self, recordings: list[Recording], table: pd.DataFrame) -> None:
        self.learn_beside(None, recordings, table)

    def learn_beside(self, referee: Referee | None, recordings: list[Recording], table: pd.DataFrame) -> None:
        """Learn at a steady rate, then cool down. A referee keeps its recordings out of the first part."""
        examples = self.examples(recordings, table)
        frames = pd.Series([snippet.stop - snippet.start for snippet in examples.snippets])
        typical = frames.groupby(examples.owners).median().median()
        # A multiple of 8, by which small_cnn's strides shorten it.
        self.crop_ = self.crop or int(np.clip(typical // 8 * 8, SHORTEST_CROP, LONGEST_CROP))
        seconds = frames.sum() / self.spectrogram.frames_per_second
        # Eight times the audio gets twice the steps: 170 for an hour.
        self.steps_per_epoch_ = self.steps_per_epoch or int(np.clip(11 * seconds ** (1 / 3), 30, 600))

        self.network_ = self.new_network(len(self.classes_), self.crop_)
        optimizer = keras.optimizers.AdamW(weight_decay=0.05)
        loss = keras.losses.CategoricalCrossentropy(label_smoothing=0.1)
        self.network_.model.compile(optimizer, loss, metrics=["accuracy"], jit_compile=False)
        epochs = self.epochs or (MOST_EPOCHS if referee else USUAL_EPOCHS)
        schedule = Schedule(self.learning_rate, epochs, self.steps_per_epoch_)
        history = []
        if referee and schedule.steady:
            callbacks = [schedule, AskReferee(referee, self.classify)]
            history.append(self._train(examples.of(referee.known), 0, schedule.steady, callbacks))
            schedule.cool_down_after(len(history[0]))
        history.append(self._train(examples, sum(map(len, history)), schedule.epochs, [schedule]))
        self.history_ = pd.concat(history, ignore_index=True)

    def classify(self, snippets: list[Snippet]) -> np.ndarray:
        """The geometric mean over each snippet's crops."""
        means = []
        for chunk in in_chunks(snippets):
            crops = [self._all_crops(snippet.power()) for snippet in chunk]
            logs = np.log(self.network_.predict(np.concatenate(crops)) + 1e-9)
            ends = np.cumsum([len(each) for each in crops])
            means += [part.mean(axis=0) for part in np.split(logs, ends[:-1])]
        return softmax(means, axis=1)

    def _train(self, examples: Examples, first: int, last: int, callbacks: list[Any]) -> pd.DataFrame:
        batches = Batches(
            examples,
            len(self.classes_),
            self._random_crops,
            size=self.batch_size,
            count=self.batch_size * self.steps_per_epoch_,
            seed=self.random_state or 0,
            balanced=True,
            first_epoch=first,
        )
        return self.network_.train(batches, last, callbacks)

    def _random_crops(self, snippets: list[Snippet], targets: np.ndarray, rng: np.random.Generator) -> Batch:
        crops = []
        for snippet in snippets:
            power = snippet.power()
            start = rng.integers(max(0, len(power) - self.crop_) + 1)
            crop = looped(power, self.crop_)[start : start + self.crop_]
            spectrum = power.mean(axis=0)
            if self.augment and rng.random() < NOISY_SHARE:
                loudness = spectrum @ self.spectrogram.widths_hz()
                noise = noise_under(loudness, rng.uniform(3, 33), len(crop), self.spectrogram, rng)
                crop, spectrum = crop + noise, spectrum + noise.mean(axis=0)
            crops.append(relative_level(crop, spectrum.mean()))
        inputs = np.stack(crops)
        return augment(inputs, targets, self.spectrogram, rng) if self.augment else (inputs, targets)

    def _all_crops(self, power: np.ndarray) -> np.ndarray:
        """Crops that cover a snippet and overlap by half."""
        level = relative_level(looped(power, self.crop_), power.mean())
        room = len(level) - self.crop_
        starts = np.linspace(0, room, 1 + math.ceil(2 * room / self.crop_)).astype(int)
        return np.stack([level[start : start + self.crop_] for start in starts])
