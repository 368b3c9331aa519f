"""Ordinary Keras, with TensorFlow started quietly and set up to be quick and repeatable."""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


@contextmanager
def _without_start_up_messages() -> Iterator[None]:
    """TensorFlow's C++ writes harmless lines marked as errors before any log level applies."""
    if sys.platform == "win32":  # There, a progress bar that wrote to the redirected console would hang.
        yield
        return
    real = os.dup(2)
    try:
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
            yield
    finally:
        os.dup2(real, 2)
        os.close(real)


os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ["KERAS_BACKEND"] = "tensorflow"
collecting = gc.isenabled()
gc.disable()  # A third of the import's time would go to searching its new objects for garbage.
try:
    with _without_start_up_messages():
        import keras
        import tensorflow as tf

        GPUS = tf.config.list_physical_devices("GPU")
finally:
    gc.freeze()
    if collecting:
        gc.enable()

tf.get_logger().setLevel("ERROR")
try:
    # A sum that is shared out among threads rounds differently, so each operation keeps to one thread and
    # the cores take different operations or different runs. On networks this small that is no slower.
    tf.config.threading.set_intra_op_parallelism_threads(1)
    for gpu in GPUS:
        tf.config.experimental.set_memory_growth(gpu, True)
        tf.config.experimental.enable_op_determinism()
except RuntimeError:
    pass  # The user's own code has started TensorFlow already, and its settings stand.


def _iterate_without_tuner(dataset: Any, iterate: Any = tf.data.Dataset.__iter__) -> Any:
    """Keras feeds every epoch through tf.data, whose tuning thread naps for twice as long each time.

    That thread often sleeps through the end of the epoch, and training then waits for it: up to as long again
    as the epoch took. Arrays in memory need no tuning, so it is off unless a data set asks for it.
    """
    if tf.executing_eagerly() and dataset.options().autotune.enabled is None:
        options = tf.data.Options()
        options.autotune.enabled = False
        dataset = dataset.with_options(options)
    return iterate(dataset)


tf.data.Dataset.__iter__ = _iterate_without_tuner

__all__ = ["GPUS", "keras", "tf"]
