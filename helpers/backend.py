"""Ordinary Keras, with TensorFlow started quietly and set up to be quick and repeatable."""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from .processor import prefer_onednn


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
prefer_onednn()
os.environ["KERAS_BACKEND"] = "tensorflow"
collecting = gc.isenabled()
gc.disable()  # A third of the import's time would go to searching its new objects for garbage.
try:
    with _without_start_up_messages():
        import keras
        import tensorflow as tf

        from . import quicker_keras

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

quicker_keras.install()

__all__ = ["GPUS", "keras", "tf"]
