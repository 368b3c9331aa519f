"""The networks. Each function takes the shape of one input and the number of classes."""

from collections.abc import Sequence
from typing import Any

from .backend import keras

layers = keras.layers
Shape = tuple[int, ...]


def batch_norm(x: Any) -> Any:
    """With Keras's momentum of 0.99, the running averages lag so far that validation scores mislead."""
    return layers.BatchNormalization(momentum=0.9)(x)


def residual_block(x: Any, filters: int) -> Any:
    """Two separable convolutions and a pooling, plus a shortcut round them."""
    # Every second row and column, then a 1 x 1 convolution, is a 1 x 1 convolution with stride 2.
    # Training the strided form crashes TensorFlow's oneDNN kernels on some processors.
    shortcut = layers.AveragePooling2D(pool_size=1, strides=2)(x)
    shortcut = batch_norm(layers.Conv2D(filters, 1, use_bias=False)(shortcut))
    x = batch_norm(layers.SeparableConv2D(filters, 3, padding="same", use_bias=False)(x))
    x = layers.ReLU()(x)
    x = batch_norm(layers.SeparableConv2D(filters, 3, padding="same", use_bias=False)(x))
    x = layers.MaxPooling2D(3, strides=2, padding="same")(x)
    return layers.Add()([x, shortcut])


def mini_xception(shape: Shape, classes: int) -> keras.Model:
    """The CNN of Arriaga et al. (2017): 58,423 parameters for 48 x 48 images and 7 classes."""
    image = keras.Input(shape)
    x = layers.Reshape((*shape, 1))(image)
    for _ in range(2):
        x = layers.Conv2D(8, 3, use_bias=False, kernel_regularizer=keras.regularizers.L2(0.01))(x)
        x = layers.ReLU()(batch_norm(x))
    for filters in (16, 32, 64, 128):
        x = residual_block(x, filters)
    x = layers.GlobalAveragePooling2D()(layers.Conv2D(classes, 3, padding="same")(x))
    return keras.Model(image, layers.Softmax()(x), name="mini_xception")


def crnn(shape: Shape, classes: int) -> keras.Model:
    """Our reconstruction of the genre article's CRNN, with about 400,000 parameters."""
    blocks = [(32, (4, 8), (4, 4)), (64, (3, 3), (2, 2)), (128, (3, 3), (1, 3))]
    return convolutions_then_gru(shape, classes, blocks, width=256, units=128)


def crnn_30s(shape: Shape, classes: int) -> keras.Model:
    """A CRNN of half the size for whole tracks, with longer strides in time."""
    blocks = [(32, (8, 8), (8, 4)), (64, (3, 3), (2, 2)), (96, (3, 3), (2, 3))]
    return convolutions_then_gru(shape, classes, blocks, width=128, units=96)


def small_cnn(shape: Shape, classes: int) -> keras.Model:
    """The fast recipe's network: one 2-D convolution, three along time, and statistics pooling."""
    crop = keras.Input(shape)
    # With each band's mean gone, the network cannot lean on the microphone or the mastering.
    x = layers.Subtract()([crop, layers.GlobalAveragePooling1D(keepdims=True)(crop)])
    x = layers.Reshape((*shape, 1))(layers.Rescaling(1 / 20)(x))
    x = layers.Conv2D(16, (5, 7), (4, 2), "same", use_bias=False)(x)
    x = layers.ReLU()(batch_norm(layers.Reshape((x.shape[1], -1))(x)))  # the bands become channels
    for kernel, stride in (1, 1), (3, 2), (3, 1):
        x = layers.ReLU()(batch_norm(layers.Conv1D(64, kernel, stride, "same", use_bias=False)(x)))
    mean = layers.GlobalAveragePooling1D(keepdims=True)(x)
    above = layers.ReLU()(layers.Subtract()([x, mean]))  # its mean is half the mean deviation
    spread = layers.Rescaling(2.5)(layers.GlobalAveragePooling1D()(above))
    x = layers.Dropout(0.2)(layers.Concatenate()([layers.Flatten()(mean), spread]))
    return keras.Model(crop, layers.Dense(classes, activation="softmax")(x), name="small_cnn")


def convolutions_then_gru(shape: Shape, classes: int, blocks: Sequence[Any], width: int, units: int) -> Any:
    snippet = keras.Input(shape)
    x = layers.Reshape((*shape, 1))(snippet)
    for filters, kernel, strides in blocks:  # kernels and strides are (time, frequency)
        x = layers.Conv2D(filters, kernel, strides, padding="same", use_bias=False)(x)
        x = layers.ReLU()(batch_norm(x))
    x = layers.Conv2D(width, (1, x.shape[2]), use_bias=False)(x)  # one frequency bin is left
    x = layers.ReLU()(batch_norm(x))
    x = layers.GRU(units)(layers.Reshape((-1, width))(x))
    scores = layers.Dense(classes, activation="softmax")(layers.Dropout(0.3)(x))
    return keras.Model(snippet, scores, name="crnn")
