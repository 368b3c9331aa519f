import random
from dataclasses import replace

import numpy as np
import pytest
from sklearn.svm import SVC

from helpers import learn, sound
from helpers.learn import heads, whisper
from helpers.learn.inputs import balancing_weights, fitted_to


def test_the_networks_have_the_articles_sizes():
    assert learn.build_network(learn.XCEPTION, 7).count_params() == 58_423
    full, half = (learn.build_network(recipe, 10).count_params() for recipe in (learn.CRNN, learn.CRNN_30S))
    assert 380_000 < full < 420_000 and 0.45 < half / full < 0.55


def test_starting_weights_do_not_depend_on_who_else_draws_random_numbers():
    def disturbed(shape, classes):
        random.random()
        return learn.models.mini_xception(shape, classes)

    plain, other = (
        learn.build_network(replace(learn.XCEPTION, model=m), 3) for m in ("mini_xception", disturbed)
    )
    np.testing.assert_array_equal(plain.get_weights()[0], other.get_weights()[0])


def test_no_shortcut_uses_the_strided_convolution_that_crashes():
    layers = learn.build_network(learn.XCEPTION, 7).layers
    pointwise = [layer for layer in layers if getattr(layer, "kernel_size", None) == (1, 1)]
    assert [layer.strides for layer in pointwise] == [(1, 1)] * 4
    x = np.random.default_rng(0).random((1, 11, 11, 2), np.float32)
    thinning = next(layer for layer in layers if isinstance(layer, learn.keras.layers.AveragePooling2D))
    np.testing.assert_array_equal(thinning(x), x[:, ::2, ::2])


@pytest.mark.parametrize("count", [2, 5])
def test_the_svm_in_arrays_decides_as_scikit_learn_does(count):
    rng = np.random.default_rng(0)
    x, classes, new = rng.normal(size=(90, 1, 6)), np.arange(90) % count, rng.normal(size=(200, 1, 6))
    head = heads.fit_svm(x, classes, np.ones(90))
    svm = SVC(C=10, gamma=1 / 6, break_ties=True).fit(head.standardise(x), classes)
    np.testing.assert_array_equal(head(new).argmax(axis=1), svm.predict(head.standardise(new)))


def test_the_head_finds_the_layer_that_holds_the_label():
    classes = np.arange(120) % 3
    x = np.random.default_rng(0).normal(size=(120, 4, 10)).astype(np.float32)
    x[:, 2, :3] += 4 * np.eye(3)[classes]
    early, ones = np.arange(120) < 60, np.ones(120)
    head = heads.fit_ridge(x, classes, ones, heads.try_settings(x, classes, ones, [(early, ~early)]))
    assert head.layer == 2 and (head(x).argmax(axis=1) == classes).mean() > 0.95


def test_classes_and_recordings_weigh_the_same():
    import pandas as pd

    rows = pd.DataFrame({"recording": [0] * 20 + [1, 2, 3], "label": ["a"] * 22 + ["b"]})
    totals = pd.Series(balancing_weights(rows)).groupby(rows["recording"]).sum()
    np.testing.assert_allclose(totals / totals.sum(), [1 / 6, 1 / 6, 1 / 6, 1 / 2])


def test_crops_and_steps_fit_the_data(make_folder, tmp_path):
    import data_download

    def plan(seconds):
        table = data_download.load(make_folder(tmp_path / str(seconds), 3, seconds))
        return fitted_to(learn.FAST, sound.snippet_set(table, learn.FAST.features, learn.FAST.slicing))

    words, songs = plan(0.5), plan(40)
    assert (words.crop, songs.crop) == (32, 96) and words.steps_per_epoch < songs.steps_per_epoch


def test_equal_steps_means_equal_steps(table):
    for size in (2, 100):
        recipe = replace(learn.XCEPTION, batch_size=size, steps_per_epoch=7)
        batches = learn.Batches(table, recipe, ["high", "low", "middle"], seed=0)
        assert len(batches) == 7 and batches[6][0].shape == (size, 48, 48)


def test_whisper_equals_the_reference(whisper_tiny):
    """The values are from transformers 5.27.1, given the same input."""
    mel = 0.8 * np.sin(np.arange(3000)[:, None] * 0.05 + np.arange(80) ** 2 * 0.01)
    states = np.stack(whisper.Encoder(whisper_tiny / "model.safetensors")(mel[None].astype(np.float32)))
    expected = [
        [-0.0968, -0.5972, 0.8319],
        [0.2994, 0.1591, 0.8550],
        [-0.1652, -0.2016, 1.0536],
        [-0.0365, -0.2657, 0.4537],
        [0.3083, -1.0673, -0.2199],
    ]
    np.testing.assert_allclose(states[:, 0, [0, 700, 1499], [0, 100, 383]], expected, atol=3e-4)
