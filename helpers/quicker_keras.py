"""Ordinary Keras code, sooner. Each replacement computes what Keras would, and leaves unusual cases to it.

`helpers.backend` installs them. docs/performance.md says what each saves.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any

import keras
import tensorflow as tf


def install() -> None:
    _replace(tf.data.Dataset, "__iter__", _iterate_without_tuner)
    _replace(keras.Model, "_make_function", _with_variables_first)
    _replace(keras.layers.BatchNormalization, "call", _fused_batch_norm)
    for layer in (keras.layers.Conv1D, keras.layers.Conv2D, keras.layers.SeparableConv2D):
        _replace(layer, "call", _never_alone)


def _replace(owner: type, name: str, replacement: Callable[..., Any]) -> None:
    """The replacement gets the usual method as its first argument."""
    usual = getattr(owner, name)

    @wraps(usual)
    def method(*arguments: Any, **options: Any) -> Any:
        return replacement(usual, *arguments, **options)

    setattr(owner, name, method)


def _iterate_without_tuner(usual: Any, dataset: Any) -> Any:
    """Keras feeds every epoch through tf.data, whose tuning thread naps for twice as long each time.

    That thread often sleeps through the end of the epoch, and training then waits for it: up to as long again
    as the epoch took. Arrays in memory need no tuning, so it is off unless a data set asks for it.
    """
    if tf.executing_eagerly() and dataset.options().autotune.enabled is None:
        options = tf.data.Options()
        options.autotune.enabled = False
        dataset = dataset.with_options(options)
    return usual(dataset)


def _with_variables_first(usual: Any, model: Any, step: Any) -> Any:
    """Keras turns a step into a graph twice if the step makes variables, as an optimizer's first one does."""
    as_usual = usual(model, step)
    is_plain = type(model).__name__ in ("Functional", "Sequential") and model._distribute_strategy is None
    has_options = model.run_eagerly or model.jit_compile or model.steps_per_execution > 1
    if step != model.train_step or not is_plain or has_options:
        return as_usual
    graph = tf.function(step, autograph=False, reduce_retracing=True)

    def run(batches: Any) -> Any:
        if not isinstance(batches, tf.data.Iterator):
            return as_usual(batches)
        batch = next(batches)
        if not graph.experimental_get_tracing_count():
            model._symbolic_build(data_batch=batch)
        return graph(batch)

    return run


def _fused_batch_norm(usual: Any, layer: Any, inputs: Any, training: Any = None, mask: Any = None) -> Any:
    """One operation in place of some twenty, and one for its gradient in place of sixty."""
    is_plain = layer.scale and layer.center and not layer.synchronized and not getattr(layer, "renorm", False)
    fits = layer.axis == -1 and len(inputs.shape) == 4 and inputs.dtype == "float32" and mask is None
    if not (training and layer.trainable and is_plain and fits and layer.epsilon > 1e-4):
        return usual(layer, inputs, training=training, mask=mask)
    outputs, mean, variance = tf.compat.v1.nn.fused_batch_norm(
        inputs, layer.gamma, layer.beta, epsilon=layer.epsilon
    )
    count = tf.cast(tf.size(inputs) // inputs.shape[-1], tf.float32)
    variance *= (count - 1) / count  # The operation divides by one fewer than Keras does.
    for average, newest in ((layer.moving_mean, mean), (layer.moving_variance, variance)):
        average.assign(average * layer.momentum + newest * (1 - layer.momentum))
    return outputs


def _never_alone(usual: Any, layer: Any, inputs: Any) -> Any:
    """A batch of one gets oneDNN's reference convolution, which takes up to 100 times as long as two do."""
    if inputs.shape[0] != 1:
        return usual(layer, inputs)
    return usual(layer, tf.concat([inputs, inputs], axis=0))[:1]
