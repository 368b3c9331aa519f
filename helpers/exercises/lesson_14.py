"""Lesson 14's exercises: embeddings, and a frozen backbone."""

from typing import Any

import keras
import numpy as np
from keras import layers

from .checking import Exercise


def most_similar(embeddings: np.ndarray, query: np.ndarray) -> int:
    lengths = np.linalg.norm(embeddings, axis=1) * np.linalg.norm(query)
    similarities = embeddings @ query / lengths
    return similarities.argmax()


def nearest_prototype(embeddings: np.ndarray, labels: np.ndarray, new: np.ndarray) -> list[str]:
    classes = np.unique(labels)
    prototypes = np.stack([embeddings[labels == label].mean(axis=0) for label in classes])
    predictions = []
    for row in new:
        distances = np.linalg.norm(prototypes - row, axis=1)
        predictions.append(classes[distances.argmin()])
    return predictions


def with_new_classes(model: keras.Model, name: str, classes: int) -> keras.Model:
    backbone = keras.Model(model.input, model.get_layer(name).output)
    backbone.trainable = False
    probabilities = layers.Dense(classes, activation="softmax")(backbone.output)
    return keras.Model(backbone.input, probabilities)


def _trained() -> keras.Model:
    """Its first weights are all 7, by which we can recognise them."""
    inputs = keras.Input((4,))
    x = layers.Dense(3, name="first")(inputs)
    x = layers.Dense(5, name="second")(x)
    model = keras.Model(inputs, layers.Dense(2, name="old_classes")(x))
    model.get_layer("first").set_weights([np.full((4, 3), 7), np.zeros(3)])
    return model


def _facts(result: keras.Model, **_: Any) -> dict[str, Any]:
    output = result(np.ones((1, 4), np.float32))
    return {
        "parameters": result.count_params(),
        "trainable": sum(int(np.prod(weight.shape)) for weight in result.trainable_weights),
        "weights kept": any(np.all(weight == 7) for weight in result.get_weights()),
        "adds up to 1": abs(np.sum(output) - 1) < 1e-4,
    }


def _unfrozen(*given: Any) -> keras.Model:
    model = with_new_classes(*given)
    for layer in model.layers:
        layer.trainable = True
    return model


def _nearest_example(embeddings: np.ndarray, labels: np.ndarray, new: np.ndarray) -> list[str]:
    return [labels[np.linalg.norm(embeddings - row, axis=1).argmin()] for row in new]


ROWS = np.array([[10.0, 0], [0.1, 0.1], [1, 1.5], [0, 3]])
PETS = {"embeddings": np.array([[0.0, 0], [8, 0], [7, 1], [11, 1]]), "labels": np.repeat(["dog", "cat"], 2)}
SOUND = {"weights kept": True, "adds up to 1": True}
EXERCISES = [
    Exercise(
        most_similar,
        [
            ({"embeddings": ROWS, "query": np.array([1.0, 1])}, 1),
            ({"embeddings": ROWS, "query": np.array([0.0, 0.2])}, 3),
            ({"embeddings": ROWS, "query": np.array([2.0, -1])}, 0),
        ],
        "embeddings @ query gives all the dot products, and np.linalg.norm(..., axis=1) all the lengths.",
        {
            "Divide by the lengths, or long rows always win.": lambda rows, query: (rows @ query).argmax(),
            "That is the nearest by distance.": lambda rows, q: np.linalg.norm(rows - q, axis=1).argmin(),
        },
    ),
    Exercise(
        nearest_prototype,
        [
            ({**PETS, "new": np.array([[8.0, 0], [6, 1]])}, ["cat", "dog"]),  # prototypes: (4, 0) and (9, 1)
            ({**PETS, "new": np.array([[-5.0, 9]])}, ["dog"]),
        ],
        "First make one mean for each class. Then measure from each new row to those means.",
        {"That is the nearest example. Average each class first.": _nearest_example},
    ),
    Exercise(
        with_new_classes,
        [
            (
                {"model": _trained(), "name": "first", "classes": 6},
                {"parameters": 39, "trainable": 24, **SOUND},
            ),
            (
                {"model": _trained(), "name": "second", "classes": 2},
                {"parameters": 47, "trainable": 12, **SOUND},
            ),
        ],
        "backbone_of shows how to cut a model, and adapt shows how to freeze it and add a layer.",
        {"Freeze the backbone.": _unfrozen},
        view=_facts,
    ),
]
