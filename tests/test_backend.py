import numpy as np
import pytest

from helpers.backend import keras, tf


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
