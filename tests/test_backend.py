import os
import platform

import numpy as np
import pytest

from helpers.backend import keras, tf
from helpers.learn.training import Network
from helpers.processor import prefer_onednn


@pytest.fixture
def tuning(monkeypatch):
    """The autotune option of each data set that is iterated."""
    seen, start = [], type(iter(tf.data.Dataset.range(1))).__init__

    def spy(iterator, dataset=None, **others):
        seen.append(dataset.options().autotune.enabled)
        start(iterator, dataset, **others)

    monkeypatch.setattr(type(iter(tf.data.Dataset.range(1))), "__init__", spy)
    return seen


def test_no_epoch_has_a_tuning_thread_to_wait_for(tuning):
    model = keras.Sequential([keras.Input((2,)), keras.layers.Dense(1)])
    model.compile("sgd", "mse")
    x, y = np.ones((4, 2)), np.ones(4)
    model.fit(x, y, epochs=2, validation_data=(x, y), verbose=0)
    assert len(tuning) >= 4 and set(tuning) == {False}


def test_a_data_set_that_asks_for_tuning_keeps_it(tuning):
    options = tf.data.Options()
    options.autotune.enabled = True
    assert [int(number) for number in tf.data.Dataset.range(3).with_options(options)] == [0, 1, 2]
    assert tuning == [True]


def trained_weights():
    """With a last, short batch, a validation step and batch norm on images."""
    keras.utils.set_random_seed(0)
    stack = [keras.Input((6, 6, 2)), keras.layers.Conv2D(3, 3), keras.layers.BatchNormalization(momentum=0.5)]
    model = keras.Sequential([*stack, keras.layers.ReLU(), keras.layers.Flatten(), keras.layers.Dense(1)])
    model.compile(keras.optimizers.SGD(0.01, momentum=0.9), "mse", metrics=["mae"])
    x, traces, step = (
        np.random.default_rng(0).normal(size=(7, 6, 6, 2)).astype("float32"),
        [],
        model.train_step,
    )
    object.__setattr__(model, "train_step", lambda batch: traces.append(1) or step(batch))
    history = model.fit(x, x[:, 0, 0, 0], 3, 2, validation_data=(x, x[:, 0, 0, 0]), verbose=0).history
    return np.concatenate([np.ravel(each) for each in [*model.get_weights(), *history.values()]]), len(traces)


def test_the_quicker_keras_learns_what_keras_does(monkeypatch):
    ours, our_traces = trained_weights()
    for owner, name in [(keras.Model, "_make_function"), (keras.layers.BatchNormalization, "call")]:
        monkeypatch.setattr(owner, name, getattr(owner, name).__wrapped__)
    usual, usual_traces = trained_weights()
    np.testing.assert_allclose(ours, usual, atol=1e-5)
    assert our_traces < usual_traces


@pytest.mark.parametrize("kind", ["Conv1D", "Conv2D", "SeparableConv2D"])
def test_a_lone_example_is_convolved_as_a_pair_with_the_same_result(kind):
    layer = getattr(keras.layers, kind)(3, 3, activation="tanh")
    x = tf.random.normal((1, 6, 2) if kind == "Conv1D" else (1, 6, 6, 2), seed=0)
    layer.build(x.shape)

    def outputs_and_gradients(call):
        with tf.GradientTape() as tape:
            tape.watch(x)
            outputs = call(layer, x)
        return [outputs, *tape.gradient(outputs, [x, *layer.trainable_weights])]

    ours, usual = type(layer).call, type(layer).call.__wrapped__
    for found, expected in zip(outputs_and_gradients(ours), outputs_and_gradients(usual), strict=True):
        np.testing.assert_allclose(found, expected, atol=1e-5)
    graph = tf.function(layer, autograph=False).get_concrete_function(x).graph
    assert [op.inputs[0].shape[0] for op in graph.get_operations() if op.type == "Conv2D"] == [2]


def test_our_networks_predict_for_a_lone_example_in_a_batch_of_two():
    batch_size = keras.layers.Lambda(lambda x: x + tf.cast(tf.shape(x)[0], tf.float32))
    network = Network(lambda: keras.Sequential([keras.Input((1,)), batch_size]))
    assert network.predict(np.zeros((1, 1))).tolist() == [[2]]
    assert network.predict(np.zeros((3, 1))).tolist() == [[3]] * 3


@pytest.mark.parametrize(
    ("processor", "own", "chosen"), [("AMD64", None, "1"), ("x86_64", "0", "0"), ("arm64", None, None)]
)
def test_onednn_is_chosen_on_x86_unless_the_user_has_chosen(monkeypatch, processor, own, chosen):
    monkeypatch.setattr(platform, "machine", lambda: processor)
    monkeypatch.setattr(os, "environ", {"TF_ENABLE_ONEDNN_OPTS": own} if own else {})
    prefer_onednn()
    assert os.environ.get("TF_ENABLE_ONEDNN_OPTS") == chosen
