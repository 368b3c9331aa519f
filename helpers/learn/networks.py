"""The networks. Each function takes the shape of one input and the number of classes.

The lessons hold copies of these functions, which `tools/copies.py` keeps the same.
"""

from typing import Any

from ..backend import keras

layers = keras.layers
Shape = tuple[int, ...]


def batch_norm() -> keras.Layer:
    """With Keras's momentum of 0.99, the running averages lag far behind training."""
    return layers.BatchNormalization(momentum=0.9)


def residual_block(x: Any, filters: int) -> Any:
    """Two separable convolutions and a pooling, plus a shortcut round them."""
    # Every second row and column, then a 1 x 1 convolution, is a 1 x 1 convolution with
    # stride 2. Training the strided form crashes TensorFlow on some processors.
    shortcut = layers.AveragePooling2D(pool_size=1, strides=2)(x)
    shortcut = layers.Conv2D(filters, 1, use_bias=False)(shortcut)
    shortcut = batch_norm()(shortcut)

    x = layers.SeparableConv2D(filters, 3, padding="same", use_bias=False)(x)
    x = batch_norm()(x)
    x = layers.ReLU()(x)
    x = layers.SeparableConv2D(filters, 3, padding="same", use_bias=False)(x)
    x = batch_norm()(x)
    x = layers.MaxPooling2D(3, strides=2, padding="same")(x)
    return layers.Add()([x, shortcut])


def mini_xception(shape: Shape, classes: int) -> keras.Model:
    """The CNN of Arriaga et al. (2017)."""
    image = keras.Input(shape)
    x = layers.Reshape((*shape, 1))(image)  # one channel, as in a grey photograph
    for filters in (8, 8):
        penalty = keras.regularizers.L2(0.01)
        x = layers.Conv2D(filters, 3, use_bias=False, kernel_regularizer=penalty)(x)
        x = batch_norm()(x)
        x = layers.ReLU()(x)
    for filters in (16, 32, 64, 128):
        x = residual_block(x, filters)
    x = layers.Conv2D(classes, 3, padding="same")(x)
    x = layers.GlobalAveragePooling2D()(x)
    probabilities = layers.Softmax()(x)
    return keras.Model(image, probabilities, name="mini_xception")


def conv_block(x: Any, filters: int, kernel: Shape, strides: Shape, padding: str) -> Any:
    """Convolution, batch norm and ReLU. Kernels and strides are (time, frequency)."""
    x = layers.Conv2D(filters, kernel, strides, padding, use_bias=False)(x)
    x = batch_norm()(x)
    return layers.ReLU()(x)


def crnn(shape: Shape, classes: int) -> keras.Model:
    """Our reconstruction of the genre article's CRNN."""
    snippet = keras.Input(shape)
    x = layers.Reshape((*shape, 1))(snippet)
    x = conv_block(x, 32, kernel=(4, 8), strides=(4, 4), padding="same")
    x = conv_block(x, 64, kernel=(3, 3), strides=(2, 2), padding="same")
    x = conv_block(x, 128, kernel=(3, 3), strides=(1, 3), padding="same")
    bands_left = x.shape[2]
    x = conv_block(x, 256, kernel=(1, bands_left), strides=(1, 1), padding="valid")
    x = layers.Reshape((-1, x.shape[-1]))(x)  # (time steps, channels)
    x = layers.GRU(128)(x)
    x = layers.Dropout(0.3)(x)
    probabilities = layers.Dense(classes, activation="softmax")(x)
    return keras.Model(snippet, probabilities, name="crnn")


def crnn_30s(shape: Shape, classes: int) -> keras.Model:
    """A CRNN of half the size for whole tracks, with longer strides in time."""
    track = keras.Input(shape)
    x = layers.Reshape((*shape, 1))(track)
    x = conv_block(x, 32, kernel=(8, 8), strides=(8, 4), padding="same")
    x = conv_block(x, 64, kernel=(3, 3), strides=(2, 2), padding="same")
    x = conv_block(x, 96, kernel=(3, 3), strides=(2, 3), padding="same")
    bands_left = x.shape[2]
    x = conv_block(x, 128, kernel=(1, bands_left), strides=(1, 1), padding="valid")
    x = layers.Reshape((-1, x.shape[-1]))(x)
    x = layers.GRU(96)(x)
    x = layers.Dropout(0.3)(x)
    probabilities = layers.Dense(classes, activation="softmax")(x)
    return keras.Model(track, probabilities, name="crnn_30s")


def small_cnn(shape: Shape, classes: int) -> keras.Model:
    """One 2-D convolution, three along time, and statistics pooling."""
    crop = keras.Input(shape)
    # Removing each band's mean removes the microphone's frequency response too.
    band_means = layers.GlobalAveragePooling1D(keepdims=True)(crop)
    x = layers.Subtract()([crop, band_means])
    x = layers.Rescaling(1 / 20)(x)
    x = layers.Reshape((*shape, 1))(x)
    x = layers.Conv2D(16, (5, 7), strides=(4, 2), padding="same", use_bias=False)(x)
    x = layers.Reshape((x.shape[1], -1))(x)  # the bands become channels
    x = batch_norm()(x)
    x = layers.ReLU()(x)
    for kernel, stride in [(1, 1), (3, 2), (3, 1)]:
        x = layers.Conv1D(64, kernel, stride, padding="same", use_bias=False)(x)
        x = batch_norm()(x)
        x = layers.ReLU()(x)

    mean = layers.GlobalAveragePooling1D(keepdims=True)(x)
    deviation = layers.Subtract()([x, mean])
    above = layers.ReLU()(deviation)
    spread = layers.GlobalAveragePooling1D()(above)  # half the mean deviation
    spread = layers.Rescaling(2.5)(spread)  # which makes it about one standard deviation
    x = layers.Concatenate()([layers.Flatten()(mean), spread])
    x = layers.Dropout(0.2)(x)
    probabilities = layers.Dense(classes, activation="softmax")(x)
    return keras.Model(crop, probabilities, name="small_cnn")
