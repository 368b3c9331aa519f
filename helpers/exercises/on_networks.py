"""Exercises on the parts of a network (lessons 05 and 10)."""

from typing import Any

import numpy as np

from ..backend import keras
from .checking import Exercise

layers = keras.layers


def separable_weights(inputs: int, outputs: int) -> int:
    return 3 * 3 * inputs + inputs * outputs


def plain_block(x: Any, filters: int) -> Any:
    x = layers.Conv2D(filters, 3, padding="same", use_bias=False)(x)
    x = layers.BatchNormalization()(x)
    x = layers.ReLU()(x)
    return layers.MaxPooling2D(2)(x)


def mixup(batch: np.ndarray, targets: np.ndarray, share: float) -> tuple[np.ndarray, np.ndarray]:
    mixed_batch = share * batch + (1 - share) * batch[::-1]
    mixed_targets = share * targets + (1 - share) * targets[::-1]
    return mixed_batch, mixed_targets


def pool_statistics(frames: np.ndarray) -> np.ndarray:
    return np.concatenate([frames.mean(axis=0), frames.std(axis=0)])


def _describe(output: Any, x: Any, filters: int) -> dict[str, Any]:
    block = keras.Model(x, output)
    noise = np.random.default_rng(0).normal(size=(1, *x.shape[1:]))
    negative = bool(np.min(block(noise)) < 0)
    return {"output shape": output.shape[1:], "parameters": block.count_params(), "negative values": negative}


def _without_pooling(x: Any, filters: int) -> Any:
    return keras.Model(x, plain_block(x, filters)).layers[-1].input


def _both(result: Any, **_: Any) -> dict[str, Any]:
    return {"batch": result[0], "targets": result[1]}


BATCH, TARGETS = np.array([[0.0, 4], [8, 0], [4, 12]]), np.array([[1.0, 0], [1, 0], [0, 1]])
EXERCISES = {
    "separable_weights": Exercise(
        separable_weights,
        [({"inputs": 64, "outputs": 128}, 8768), ({"inputs": 8, "outputs": 16}, 200)],
        "One 3 x 3 kernel for each input channel, then one weight for each pair of input and output.",
        {
            "That is an ordinary convolution.": lambda inputs, outputs: 9 * inputs * outputs,
            "The 3 x 3 kernels belong to the input channels.": lambda inputs, outputs: (9 + inputs) * outputs,
        },
    ),
    "plain_block": Exercise(
        plain_block,
        [
            (
                {"x": keras.Input((44, 44, 8)), "filters": 16},
                {"output shape": (22, 22, 16), "parameters": 1216, "negative values": False},
            ),
            (
                {"x": keras.Input((10, 10, 32)), "filters": 64},
                {"output shape": (5, 5, 64), "parameters": 18_688, "negative values": False},
            ),
        ],
        'Start with x = layers.Conv2D(filters, 3, padding="same", use_bias=False)(x).',
        {"The image should be half the size: end with the pooling.": _without_pooling},
        view=_describe,
    ),
    "mixup": Exercise(
        mixup,
        [
            (
                {"batch": BATCH, "targets": TARGETS, "share": 0.75},
                {"batch": [[1, 6], [8, 0], [3, 10]], "targets": [[0.75, 0.25], [1, 0], [0.25, 0.75]]},
            ),
            ({"batch": BATCH, "targets": TARGETS, "share": 1}, {"batch": BATCH, "targets": TARGETS}),
        ],
        "batch[::-1] is the batch in reverse order. Do the same sum for the targets.",
        {"Mix the targets too.": lambda batch, targets, share: (mixup(batch, targets, share)[0], targets)},
        view=_both,
    ),
    "pool_statistics": Exercise(
        pool_statistics,
        [
            ({"frames": np.array([[1.0, 10, 0], [3, 10, 8]])}, [2, 10, 4, 1, 0, 4]),
            ({"frames": np.array([[0.0], [0], [0], [0], [10]])}, [2, 4]),
        ],
        "Time is axis 0. np.concatenate joins the means and the standard deviations.",
        {"Wrong axis: pool over time, not over channels.": lambda frames: pool_statistics(frames.T)},
    ),
}
