"""Exercises on the parts of a network (lessons 05 and 10)."""

from typing import Any

import numpy as np

from ..learn.backend import keras
from ..learn.models import residual_block
from .checking import Exercise


def separable_weights(inputs: int, outputs: int) -> int:
    return 3 * 3 * inputs + inputs * outputs


def mixup(batch: np.ndarray, targets: np.ndarray, share: float) -> tuple[np.ndarray, np.ndarray]:
    return share * batch + (1 - share) * batch[::-1], share * targets + (1 - share) * targets[::-1]


def pool_statistics(frames: np.ndarray) -> np.ndarray:
    return np.concatenate([frames.mean(axis=0), frames.std(axis=0)])


def _describe(output: Any, x: Any, filters: int) -> dict[str, Any]:
    block = keras.Model(x, output)
    joins = sum(type(step).__name__ == "Add" for step in block.operations)
    return {"output shape": output.shape[1:], "parameters": block.count_params(), "additions": joins}


def _main_path_only(x: Any, filters: int) -> Any:
    return keras.Model(x, residual_block(x, filters)).layers[-1].input[0]


EXERCISES = {
    "separable_weights": Exercise(
        separable_weights,
        [{"inputs": 64, "outputs": 128}, {"inputs": 8, "outputs": 16}],
        "One 3 x 3 kernel for each input channel, then one weight for each pair of input and output.",
        {
            "That is an ordinary convolution.": lambda inputs, outputs: 9 * inputs * outputs,
            "The 3 x 3 kernels belong to the input channels.": lambda inputs, outputs: (9 + inputs) * outputs,
        },
    ),
    "residual_block": Exercise(
        residual_block,
        [{"x": keras.Input((44, 44, 8)), "filters": 16}, {"x": keras.Input((11, 11, 32)), "filters": 64}],
        "Call each layer on the shortcut, as the main path does on x. End with layers.Add()([x, shortcut]).",
        {"The main path is right, but the shortcut is never added to it.": _main_path_only},
        view=_describe,
    ),
    "mixup": Exercise(
        mixup,
        [
            {"batch": np.array([[0.0, 4], [8, 0]]), "targets": np.eye(2), "share": share}
            for share in (0.75, 0.5)
        ],
        "batch[::-1] is the batch in reverse order. Do the same sum for the targets.",
        {"Mix the targets too.": lambda batch, targets, share: (mixup(batch, targets, share)[0], targets)},
    ),
    "pool_statistics": Exercise(
        pool_statistics,
        [{"frames": np.array([[1.0, 10], [3, 10], [5, 40]])}, {"frames": np.arange(8.0).reshape(4, 2)}],
        "Time is axis 0. np.concatenate joins the means and the standard deviations.",
        {"Wrong axis: pool over time, not over channels.": lambda frames: pool_statistics(frames.T)},
    ),
}
