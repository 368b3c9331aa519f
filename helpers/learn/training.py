"""What the two network estimators share: a seeded Keras model, and batches that are read from the cache."""

import math
import random
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from data_download import UserError

from ..backend import keras, tf
from ..jobs.parallel import progress_bar
from .estimator import Examples

Batch = tuple[np.ndarray, np.ndarray]
"""Inputs and one-hot targets."""


class Network:
    """A Keras model with the function that built it. It is pickled as the two, so any layer may be in it."""

    def __init__(self, build: Callable[[], Any], seed: int = 0, weights: Sequence[Any] | None = None) -> None:
        self.build = build
        self._forward: Any = None
        state = random.getstate()  # Keras seeds each layer from Python's generator, which we only borrow.
        random.seed(seed)
        try:
            self.model = build()
        finally:
            random.setstate(state)
        if weights is not None:
            self.model.set_weights(weights)

    def __reduce__(self) -> tuple:
        return Network, (self.build, 0, self.model.get_weights())

    def train(self, batches: "Batches", epochs: int, callbacks: Sequence[Any] = (), **options: Any) -> Any:
        """Fit the compiled model from `batches.epoch` until `epochs` are done, and return their history."""
        with progress_bar(epochs - batches.epoch, "Epochs") as bar:
            callbacks = [*callbacks, keras.callbacks.LambdaCallback(on_epoch_end=lambda *_: bar.update())]
            options["initial_epoch"] = batches.epoch
            history = self.model.fit(
                batches, epochs=epochs, callbacks=callbacks, shuffle=False, verbose=0, **options
            )
        return pd.DataFrame(history.history).assign(epoch=np.array(history.epoch) + 1)

    def predict(self, inputs: np.ndarray) -> np.ndarray:
        """As `model.predict`, which takes far longer to get going than a short clip takes to classify."""
        if self._forward is None:
            model, signature = self.model, [tf.TensorSpec((None, *inputs.shape[1:]))]
            self._forward = tf.function(lambda x: model(x, training=False), signature, autograph=False)
        batch = inputs.repeat(2, axis=0) if len(inputs) == 1 else inputs  # oneDNN is very slow for one alone
        return self._forward(batch.astype(np.float32, copy=False)).numpy()[: len(inputs)]


def built(model: Callable[..., Any], shape: tuple[int, int], classes: int) -> Any:
    if not callable(model):
        raise UserError(f"model must be a function of (shape, classes), such as learn.crnn, not {model!r}.")
    network = model(shape, classes)
    if not network.built:  # it has no Input
        network(np.zeros((1, *shape), np.float32))
    return network


class Batches(keras.utils.PyDataset):
    """`count` examples an epoch for `model.fit`. `make(snippets, targets, rng)` turns some into a batch.

    They are drawn anew for each epoch: by their weights if `balanced`, and else each in turn.
    """

    def __init__(
        self,
        examples: Examples,
        classes: int,
        make: Callable[..., Batch],
        *,
        size: int,
        seed: int,
        balanced: bool,
        count: int | None = None,
        first_epoch: int = 0,
    ) -> None:
        super().__init__()
        self.snippets, self.make = examples.snippets, make
        self.targets = keras.utils.to_categorical(examples.classes, classes).astype(np.float32)
        self.chances = examples.weights() / len(self.snippets) if balanced else None
        self.count = count or len(self.snippets)
        self.size, self.seed, self.epoch = size, seed, first_epoch
        self._draw()

    def __len__(self) -> int:
        return math.ceil(self.count / self.size)

    def __getitem__(self, step: int) -> Batch:
        chosen = self.order[step * self.size : (step + 1) * self.size]
        rng = np.random.default_rng([self.seed, self.epoch, step + 1])
        return self.make([self.snippets[i] for i in chosen], self.targets[chosen], rng)

    def on_epoch_end(self) -> None:
        self.epoch += 1
        self._draw()

    def _draw(self) -> None:
        rng = np.random.default_rng([self.seed, self.epoch])
        by_weight = self.chances is not None
        self.order = rng.choice(len(self.snippets), self.count, replace=by_weight, p=self.chances)
