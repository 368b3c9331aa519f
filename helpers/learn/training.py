"""Train a recipe's network with Keras: the batches, the optimiser and the callbacks."""

import math
import random
from collections.abc import Sequence
from typing import Any
from unittest import mock

import numpy as np
import pandas as pd

from ..sound.augmentation import augment
from ..sound.parallel import progress_bar
from ..sound.snippets import SnippetSet, snippet_set
from . import models
from .backend import keras
from .inputs import balancing_weights, fitted_to, network_input
from .recipes import Recipe


class Batches(keras.utils.PyDataset):
    """(inputs, one-hot labels) for `model.fit`, read from the cache a batch at a time.

    With a seed the order is shuffled anew for each epoch. Without one it is fixed, as for validation.
    """

    def __init__(
        self, table: pd.DataFrame, recipe: Recipe, labels: Sequence[str], *, seed: int | None = None
    ):
        super().__init__()
        self.snippets: SnippetSet = snippet_set(table, recipe.features, recipe.slicing)
        self.recipe, rows = fitted_to(recipe, self.snippets), self.snippets.table
        self.targets = (rows["label"].to_numpy()[:, None] == np.array(labels, object)).astype(np.float32)
        self.chances = balancing_weights(rows) / len(rows) if recipe.balanced else None
        self.size = max(recipe.batch_size, 64) if seed is None else recipe.batch_size
        self.seed, self.epoch = seed, 0
        self._arrange()

    def __len__(self) -> int:
        return math.ceil(len(self.order) / self.size)

    def __getitem__(self, step: int) -> tuple[np.ndarray, np.ndarray]:
        chosen = self.order[step * self.size : (step + 1) * self.size]
        rng = None if self.seed is None else np.random.default_rng([self.seed, self.epoch, step + 1])
        inputs = np.stack([network_input(self.snippets[i], self.recipe, rng) for i in chosen])
        if rng and self.recipe.augment and self.recipe.crop:
            return augment(inputs, self.targets[chosen], self.recipe.features, rng)
        return inputs, self.targets[chosen]

    def on_epoch_end(self) -> None:
        self.epoch += 1
        self._arrange()

    def _arrange(self) -> None:
        count = len(self.snippets)
        self.order = np.arange(count)
        if self.seed is not None:
            rng = np.random.default_rng([self.seed, self.epoch])
            wanted = (self.recipe.steps_per_epoch or 0) * self.size or count
            if self.chances is None:
                self.order = np.resize(rng.permutation(count), wanted)
            else:
                self.order = rng.choice(count, wanted, p=self.chances)


def build_network(recipe: Recipe, classes: int, *, seed: int = 0) -> keras.Model:
    """The recipe's model with fresh weights."""
    keras.backend.clear_session(free_memory=False)  # or every model ever built stays in memory
    keras.utils.set_random_seed(seed)
    build: Any = getattr(models, recipe.model) if isinstance(recipe.model, str) else recipe.model
    # Keras seeds each layer from Python's shared generator, which other threads (Dask's) draw from too.
    with mock.patch("keras.src.random.seed_generator.python_random", random.Random(seed)):
        return build(recipe.input_shape, classes)


def article_callbacks(recipe: Recipe) -> list[keras.callbacks.Callback]:
    """Cut the learning rate on a plateau, stop early, and end with the weights of the best epoch."""
    callbacks = [
        keras.callbacks.EarlyStopping(patience=recipe.patience or recipe.epochs, restore_best_weights=True)
    ]
    if recipe.plateau:
        cut = keras.callbacks.ReduceLROnPlateau(
            factor=0.2, patience=recipe.plateau, min_lr=recipe.lowest_rate
        )
        callbacks.append(cut)
    return callbacks


def compile_network(network: keras.Model, recipe: Recipe) -> None:
    """Give a network the recipe's optimiser and loss."""
    metrics = ["accuracy", keras.metrics.Precision(name="precision"), keras.metrics.Recall(name="recall")]
    if recipe.crop:
        steps = recipe.epochs * (recipe.steps_per_epoch or 1)
        warm = {"warmup_target": recipe.learning_rate, "warmup_steps": steps // 10}
        rate = keras.optimizers.schedules.CosineDecay(0.0, steps - steps // 10, **warm)
        optimizer, smoothing, metrics = keras.optimizers.AdamW(rate, weight_decay=0.05), 0.1, metrics[:1]
    else:
        optimizer, smoothing = keras.optimizers.get(recipe.optimizer), 0.0
        optimizer.learning_rate = recipe.learning_rate
    loss = keras.losses.CategoricalCrossentropy(label_smoothing=smoothing)
    network.compile(optimizer, loss, metrics=metrics, jit_compile=False)  # XLA is slower on a CPU


def train_network(
    batches: Batches, validation: Batches | None, seed: int
) -> tuple[keras.Model, pd.DataFrame]:
    """A trained network, and its history with one row an epoch."""
    recipe = batches.recipe
    network = build_network(recipe, batches.targets.shape[1], seed=seed)
    compile_network(network, recipe)
    with progress_bar(recipe.epochs, "Epochs") as bar:
        callbacks = [] if validation is None else article_callbacks(recipe)
        callbacks.append(keras.callbacks.LambdaCallback(on_epoch_end=lambda *_: bar.update()))
        history = network.fit(
            batches,
            validation_data=validation,
            epochs=recipe.epochs,
            callbacks=callbacks,
            shuffle=False,
            verbose=0,
        )
    return network, pd.DataFrame(history.history).assign(epoch=np.array(history.epoch) + 1)
