import numpy as np

from helpers import learn
from helpers.backend import keras
from helpers.learn import whisper


def test_the_networks_have_the_articles_sizes():
    assert learn.mini_xception((48, 48), 7).count_params() == 58_423
    full, half = learn.crnn((130, 100), 10).count_params(), learn.crnn_30s((1292, 100), 10).count_params()
    assert 380_000 < full < 420_000 and 0.45 < half / full < 0.55


def test_no_shortcut_uses_the_strided_convolution_that_crashes():
    layers = learn.mini_xception((48, 48), 7).layers
    pointwise = [layer for layer in layers if getattr(layer, "kernel_size", None) == (1, 1)]
    assert [layer.strides for layer in pointwise] == [(1, 1)] * 4
    x = np.random.default_rng(0).random((1, 11, 11, 2), np.float32)
    thinning = next(layer for layer in layers if isinstance(layer, keras.layers.AveragePooling2D))
    np.testing.assert_array_equal(thinning(x), x[:, ::2, ::2])


def test_whisper_equals_the_reference(whisper_tiny):
    """The values are from transformers 5.27.1, given the same input."""
    mel = 0.8 * np.sin(np.arange(3000)[:, None] * 0.05 + np.arange(80) ** 2 * 0.01)
    states = np.stack(whisper.Encoder(str(whisper_tiny / "model.safetensors"))(mel[None].astype(np.float32)))
    expected = [
        [-0.0968, -0.5972, 0.8319],
        [0.2994, 0.1591, 0.8550],
        [-0.1652, -0.2016, 1.0536],
        [-0.0365, -0.2657, 0.4537],
        [0.3083, -1.0673, -0.2199],
    ]
    np.testing.assert_allclose(states[:, 0, [0, 700, 1499], [0, 100, 383]], expected, atol=3e-4)


def test_whisper_gives_its_middle_layer_alone(table, whisper_tiny):
    recipe = learn.get_recipe("whisper", encoder=str(whisper_tiny))
    by_layer = recipe.transform(table[:2])
    alone = recipe.set_params(features=recipe.features.middle_layer).transform(table[:2])
    assert by_layer.shape[1] == 5
    np.testing.assert_allclose(alone, by_layer[:, 2:3], atol=1e-5)
