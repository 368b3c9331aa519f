"""Lesson 04's exercises: steps, gradient descent and a first Keras model."""

import math
from typing import Any

import keras
import numpy as np
import pandas as pd
from keras import layers

from .checking import Exercise


def steps_taken(examples: int, batch_size: int, epochs: int) -> int:
    return math.ceil(examples / batch_size) * epochs


def best_batch_size(results: pd.DataFrame) -> int:
    means = results.groupby("batch_size")["val_accuracy"].mean()
    return means.idxmax()


def softmax(logits: np.ndarray) -> np.ndarray:
    raised = np.exp(logits - logits.max(axis=1, keepdims=True))
    return raised / raised.sum(axis=1, keepdims=True)


def sgd_epoch(weights: Any, rows: Any, targets: Any, batch_size: int, learning_rate: float) -> np.ndarray:
    for first in range(0, len(rows), batch_size):
        batch = rows[first : first + batch_size]
        wanted = targets[first : first + batch_size]
        probabilities = softmax(batch @ weights)
        gradient = batch.T @ (probabilities - wanted) / len(batch)
        weights = weights - learning_rate * gradient
    return weights


def dense_network(shape: tuple[int, ...], units: int, classes: int) -> keras.Model:
    model = keras.Sequential()
    model.add(keras.Input(shape))
    model.add(layers.Flatten())
    model.add(layers.Dense(units, activation="relu"))
    model.add(layers.Dense(classes, activation="softmax"))
    model.compile(keras.optimizers.SGD(), "sparse_categorical_crossentropy")
    return model


def _epoch(rows: list, classes: list[int], batch_size: int, learning_rate: float) -> dict[str, Any]:
    data = {"weights": np.zeros((len(rows[0]), 2)), "rows": np.array(rows), "targets": np.eye(2)[classes]}
    return {**data, "batch_size": batch_size, "learning_rate": learning_rate}


def _uncompiled(shape: tuple[int, ...], units: int, classes: int) -> keras.Model:
    return keras.Sequential([keras.Input(shape), *dense_network(shape, units, classes).layers])


def _facts(model: keras.Model, **_: Any) -> dict[str, Any]:
    loss = getattr(model, "loss", None)
    return {
        "parameters": model.count_params(),
        "activations": [each.activation.__name__ for each in model.layers if isinstance(each, layers.Dense)],
        "loss": getattr(loss, "name", loss),
    }


SEARCH = pd.DataFrame(
    {"batch_size": [5, 5, 25, 25], "seed": [0, 1] * 2, "val_accuracy": [0.5, 0.2, 0.4, 0.4]}
)
COMPILED = {"activations": ["relu", "softmax"], "loss": "sparse_categorical_crossentropy"}
EXERCISES = [
    Exercise(
        steps_taken,
        [
            ({"examples": 1000, "batch_size": 5, "epochs": 3}, 600),
            ({"examples": 1000, "batch_size": 300, "epochs": 3}, 12),
            ({"examples": 10, "batch_size": 64, "epochs": 2}, 2),
        ],
        "Each batch is one step. After import math, math.ceil rounds up.",
        {
            "The last, smaller batch of an epoch is a step too.": lambda n, size, epochs: n // size * epochs,
            "That is one epoch.": lambda examples, size, epochs: math.ceil(examples / size),
        },
    ),
    Exercise(
        best_batch_size,
        [
            ({"results": SEARCH}, 25),
            ({"results": SEARCH.assign(batch_size=[8, 64, 8, 64])}, 8),
        ],
        "Group by batch size, take the mean, and use idxmax.",
        {
            "That is one lucky seed. Average first.": lambda r: r["batch_size"][r["val_accuracy"].idxmax()],
            "That is only the last row's batch size.": lambda results: results["batch_size"].iloc[-1],
        },
    ),
    Exercise(
        sgd_epoch,
        [
            (_epoch([[1, 0], [0, 2]], [0, 1], 2, 1), [[0.25, -0.25], [-0.5, 0.5]]),
            (_epoch([[1], [1]], [0, 0], 1, 1), [[0.768941, -0.768941]]),  # 1/2, then 1 / (1 + e) more
            (_epoch([[1, 0], [1, 0], [0, 2]], [0, 0, 1], 2, 0.5), [[0.25, -0.25], [-0.5, 0.5]]),
        ],
        "Loop over range(0, len(rows), batch_size). Inside, do as descend does, on a slice of the rows.",
        {
            "That is one step on all the rows.": lambda w, x, y, size, rate: sgd_epoch(w, x, y, len(x), rate),
            "Move against the gradient.": lambda w, x, y, size, rate: sgd_epoch(w, x, y, size, -rate),
        },
    ),
    Exercise(
        dense_network,
        [
            ({"shape": (48, 48), "units": 32, "classes": 7}, {"parameters": 73_991, **COMPILED}),
            ({"shape": (10,), "units": 4, "classes": 2}, {"parameters": 54, **COMPILED}),
        ],
        "keras.Sequential takes a list of the four parts. Call compile on it, and then return it.",
        {"Compile it too.": _uncompiled},
        view=_facts,
    ),
]
