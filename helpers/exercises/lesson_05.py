"""Lesson 05's exercises: convolutions, by hand and in Keras."""

from typing import Any

import keras
import numpy as np
from keras import layers

from .checking import Exercise


def separable_weights(inputs: int, outputs: int) -> int:
    return 3 * 3 * inputs + inputs * outputs


def plain_block(x: Any, filters: int) -> Any:
    x = layers.Conv2D(filters, 3, padding="same", use_bias=False)(x)
    x = layers.BatchNormalization()(x)
    x = layers.ReLU()(x)
    return layers.MaxPooling2D(2)(x)


def convolve(image: np.ndarray, kernel: np.ndarray) -> np.ndarray:
    height, width = kernel.shape
    output = np.zeros((image.shape[0] - height + 1, image.shape[1] - width + 1))
    for i in range(output.shape[0]):
        for j in range(output.shape[1]):
            patch = image[i : i + height, j : j + width]
            output[i, j] = np.sum(patch * kernel)
    return output


def plain_cnn(shape: tuple[int, int], filters: list[int], classes: int) -> keras.Model:
    image = keras.Input(shape)
    x = layers.Reshape((*shape, 1))(image)
    for count in filters:
        x = layers.Conv2D(count, 3, padding="same", activation="relu")(x)
        x = layers.MaxPooling2D(2)(x)
    x = layers.GlobalAveragePooling2D()(x)
    probabilities = layers.Dense(classes, activation="softmax")(x)
    return keras.Model(image, probabilities)


def _block_facts(output: Any, x: Any, filters: int) -> dict[str, Any]:
    block = keras.Model(x, output)
    noise = np.random.default_rng(0).normal(size=(1, *x.shape[1:]))
    negative = bool(np.min(block(noise)) < 0)
    return {"output shape": output.shape[1:], "parameters": block.count_params(), "negative values": negative}


def _without_pooling(x: Any, filters: int) -> Any:
    return keras.Model(x, plain_block(x, filters)).layers[-1].input


def _model_facts(model: keras.Model, **_: Any) -> dict[str, Any]:
    return {
        "parameters": model.count_params(),
        "last image": model.layers[-2].input.shape[1:],
        "activations": [each.activation.__name__ for each in model.layers if hasattr(each, "activation")],
    }


IMAGE = np.array([[1, 2, 3], [4, 5, 6], [7, 8, 10]])
EXERCISES = [
    Exercise(
        separable_weights,
        [({"inputs": 64, "outputs": 128}, 8768), ({"inputs": 8, "outputs": 16}, 200)],
        "One 3 x 3 kernel for each input channel, then one weight for each pair of input and output.",
        {
            "That is an ordinary convolution.": lambda inputs, outputs: 9 * inputs * outputs,
            "The 3 x 3 kernels belong to the input channels.": lambda inputs, outputs: (9 + inputs) * outputs,
        },
    ),
    Exercise(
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
        view=_block_facts,
    ),
    Exercise(
        convolve,
        [
            ({"image": IMAGE, "kernel": np.array([[1, 0], [0, -1]])}, [[-4, -4], [-4, -5]]),
            ({"image": IMAGE, "kernel": np.ones((3, 3))}, [[46]]),
            ({"image": IMAGE, "kernel": np.array([[0.5, 1, 1.5]])}, [[7], [16], [26.5]]),
        ],
        "The output has image.shape[0] - kernel.shape[0] + 1 rows. Each cell is np.sum(patch * kernel).",
        {"Networks do not turn the kernel round.": lambda image, kernel: convolve(image, kernel[::-1, ::-1])},
    ),
    Exercise(
        plain_cnn,
        [
            (
                {"shape": (48, 48), "filters": [8, 16], "classes": 7},
                {"parameters": 1367, "last image": (12, 12, 16), "activations": ["relu", "relu", "softmax"]},
            ),
            (
                {"shape": (20, 12), "filters": [4], "classes": 3},
                {"parameters": 55, "last image": (10, 6, 4), "activations": ["relu", "softmax"]},
            ),
        ],
        "Follow mini_xception: keep the Input in a variable of its own, for keras.Model at the end.",
        {"Each number in filters needs its own two layers.": lambda s, f, c: plain_cnn(s, f[-1:], c)},
        view=_model_facts,
    ),
]
