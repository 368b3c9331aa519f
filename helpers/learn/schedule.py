"""A learning rate that rises, holds for as long as training pays, and falls to zero."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ..backend import keras
from .referee import Referee

STEADY_SHARE = 0.6  # of the epochs come before the fall
SNAPSHOTS = 8  # of the weights, in an epoch


class Schedule(keras.callbacks.Callback):
    """The rate rises until epoch `rise`, holds until epoch `steady`, and reaches zero at `epochs`."""

    def __init__(self, rate: float, epochs: int, steps_per_epoch: int) -> None:
        super().__init__()
        self.rate, self.steps_per_epoch = rate, steps_per_epoch
        self.rise = min(1, epochs / 10)
        self.steady, self.epochs = math.floor(STEADY_SHARE * epochs), epochs

    def cool_down_after(self, steady: int) -> None:
        """If the steady part has ended early, shorten the fall in proportion."""
        self.steady, self.epochs = steady, math.ceil(self.epochs * steady / self.steady)

    def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
        self.epoch = epoch

    def on_train_batch_begin(self, batch: int, logs: Any = None) -> None:
        now = self.epoch + (batch + 0.5) / self.steps_per_epoch
        rising, falling = now / self.rise, (self.epochs - now) / (self.epochs - self.steady)
        self.model.optimizer.learning_rate = self.rate * min(rising, 1, falling)


class AskReferee(keras.callbacks.Callback):
    """After each epoch. At a steady rate the weights jitter, so their mean over the epoch is judged."""

    def __init__(self, referee: Referee, classify: Callable[..., np.ndarray]) -> None:
        super().__init__()
        self.referee, self.classify = referee, classify

    def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
        self.snapshots: list[list[np.ndarray]] = []

    def on_train_batch_begin(self, batch: int, logs: Any = None) -> None:
        if batch % math.ceil(self.params["steps"] / SNAPSHOTS) == 0 and batch > 0:
            self.snapshots.append(self.model.get_weights())

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        latest = self.model.get_weights()
        self.model.set_weights([np.mean(each, axis=0) for each in zip(*self.snapshots, latest, strict=True)])
        self.referee.judge(self.classify(self.referee.held.snippets))
        self.model.set_weights(latest)
        logs.update(val_loss=self.referee.losses[-1], share=self.referee.share)
        self.model.stop_training = self.referee.satisfied
