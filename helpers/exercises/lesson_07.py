"""Lesson 07's exercises: metrics, early stopping and a recurrent network."""

from typing import Any

import keras
import numpy as np
from keras import layers
from sklearn.metrics import confusion_matrix

from .checking import Exercise, labelled


def precision_and_recall(labels: np.ndarray, predictions: np.ndarray, genre: str) -> tuple[float, float]:
    true_positives = np.sum((labels == genre) & (predictions == genre))
    named = np.sum(predictions == genre)
    present = np.sum(labels == genre)
    precision = true_positives / named if named else 0
    recall = true_positives / present if present else 0
    return precision, recall


def epochs_run(val_losses: list[float], patience: int) -> int:
    best = float("inf")
    waited = 0
    for epoch, loss in enumerate(val_losses, start=1):
        waited += 1
        if loss < best:
            best = loss
            waited = 0
        if waited == patience:
            return epoch
    return len(val_losses)


def commonest_mistake(labels: np.ndarray, predictions: np.ndarray) -> tuple[str, str]:
    classes = np.union1d(labels, predictions)
    counts = confusion_matrix(labels, predictions, labels=classes)
    np.fill_diagonal(counts, 0)
    row, column = np.unravel_index(counts.argmax(), counts.shape)
    return classes[row], classes[column]


def lstm_network(shape: tuple[int, int], units: int, classes: int) -> keras.Model:
    snippet = keras.Input(shape)
    x = layers.Conv1D(32, 5, strides=2, use_bias=False)(snippet)
    x = layers.BatchNormalization()(x)
    x = layers.ReLU()(x)
    x = layers.LSTM(units)(x)
    x = layers.Dropout(0.3)(x)
    probabilities = layers.Dense(classes, activation="softmax")(x)
    return keras.Model(snippet, probabilities)


def _facts(model: keras.Model, **_: Any) -> dict[str, Any]:
    used = [layer for layer in model.layers if not isinstance(layer, layers.InputLayer)]
    return {
        "layers": "\n".join(type(layer).__name__ for layer in used),
        "parameters": model.count_params(),
        "stride": used[0].strides[0],
        "last activation": used[-1].activation.__name__,
    }


AS_ASKED = {"layers": "Conv1D\nBatchNormalization\nReLU\nLSTM\nDropout\nDense", "stride": 2}
AS_ASKED["last activation"] = "softmax"
EXERCISES = [
    Exercise(
        precision_and_recall,
        [
            ({**labelled("pop pop pop jazz", "pop pop jazz jazz"), "genre": "jazz"}, (0.5, 1)),
            ({**labelled("pop jazz", "pop pop"), "genre": "jazz"}, (0, 0)),
            ({**labelled("pop pop", "pop jazz"), "genre": "jazz"}, (0, 0)),
            ({**labelled("pop pop pop pop jazz", "pop jazz jazz jazz pop"), "genre": "pop"}, (0.5, 0.25)),
        ],
        "Count the true positives. Divide by how often the genre was named, and by how often it was true.",
        {"They are swapped.": lambda labels, said, genre: precision_and_recall(said, labels, genre)},
    ),
    Exercise(
        epochs_run,
        [
            ({"val_losses": [0.9, 0.5, 0.7, 0.6, 0.65, 0.4], "patience": 2}, 4),
            ({"val_losses": [0.9, 1.0, 0.8, 0.9, 0.7], "patience": 2}, 5),
            ({"val_losses": [0.5, 0.5, 0.5, 0.5, 0.1], "patience": 3}, 4),
        ],
        "Keep the best loss so far, and a count of the epochs since. A new best sets the count to 0.",
        {
            "Off by one: count epochs from 1.": lambda losses, patience: epochs_run(losses, patience) - 1,
            "Off by one: stop when the count reaches `patience`.": lambda x, p: epochs_run(x, p + 1),
        },
    ),
    Exercise(
        commonest_mistake,
        [
            (labelled("pop pop pop rock rock jazz", "pop pop pop jazz jazz pop"), ("rock", "jazz")),
            (labelled("pop pop pop", "pop pop blues"), ("pop", "blues")),
        ],
        "np.union1d lists the classes. Set the diagonal to 0, and turn argmax into a row and a column.",
        {"The true label comes first.": lambda labels, predictions: commonest_mistake(predictions, labels)},
    ),
    Exercise(
        lstm_network,
        [
            ({"shape": (130, 100), "units": 16, "classes": 6}, {**AS_ASKED, "parameters": 19_366}),
            ({"shape": (20, 8), "units": 4, "classes": 2}, {**AS_ASKED, "parameters": 2010}),
        ],
        "No Reshape is needed: (frames, bands) is already a sequence with channels.",
        {"Give the LSTM `units`.": lambda shape, units, classes: lstm_network(shape, 128, classes)},
        view=_facts,
    ),
]
