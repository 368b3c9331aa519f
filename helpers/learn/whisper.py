"""Whisper's encoder (Radford et al. 2022) in Keras, with the published weights."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np
from safetensors import SafetensorError, safe_open

from data_download import SOURCES, UserError, weights_path

from ..backend import keras, tf
from ..jobs.files import File, content_hash
from ..sound.spectra import Spectrogram

ops = keras.ops
HEAD_WIDTH = 64
_loading = threading.Lock()


@dataclass(frozen=True)
class Whisper:
    """Features for `FeatureRidge`: the mean and the standard deviation over time of each layer's output.

    `encoder` is "whisper-tiny", "whisper-base", "whisper-small" or a folder that holds model.safetensors.
    """

    encoder: str = "whisper-small"
    weights: File = field(init=False, repr=False)
    # What it was trained on, less the lowest band, where a recorder's offset would pass for a loud sound.
    spectrogram = Spectrogram(rate=16_000, n_fft=400, hop=160, n_mels=80, lowest_hz=50)

    def __post_init__(self) -> None:
        path = str(weights_path(self.encoder))
        object.__setattr__(self, "weights", File(path, content_hash(path)))
        if self.encoder not in SOURCES:  # a saved classifier must find the folder again from anywhere
            object.__setattr__(self, "encoder", path)

    def __call__(self, power: np.ndarray, spectrogram: Spectrogram) -> np.ndarray:
        return self.up_to(None, power, spectrogram)

    def up_to(self, layer: int | None, power: np.ndarray, spectrogram: Spectrogram) -> np.ndarray:
        """The same without the layers after this one, which saves their time."""
        if replace(spectrogram, lowest_hz=self.spectrogram.lowest_hz) != self.spectrogram:
            raise UserError("Whisper needs spectrogram=Whisper.spectrogram.")
        with _loading:
            encode = _loaded(self.weights).up_to(layer)
        return encode(log_mel(power)[None]).numpy()

    def middle_layer(self, power: np.ndarray, spectrogram: Spectrogram) -> np.ndarray:
        """Other features: those of the middle layer alone, which take half the time."""
        with _loading:
            depth = _loaded(self.weights).depth
        return self.up_to(depth // 2, power, spectrogram)[-1]


def log_mel(power: np.ndarray) -> np.ndarray:
    """Whisper's input scaling, after bringing the snippet to the level of ordinary speech."""
    level = np.log10(np.maximum(power / (power.max() or 1), 1e-8)) + 1.5
    return (level + 4) / 4


class Loaded(NamedTuple):
    depth: int
    up_to: Callable[[int | None], Any]  # from the last layer that is wanted to a function that stops there


@lru_cache(maxsize=1)
def _loaded(weights: File) -> Loaded:
    encoder = Encoder(weights.path)
    if content_hash(weights) != weights.content:
        raise UserError(f"{weights} changed while it was in use.")

    @cache
    def up_to(layer: int | None) -> Any:
        def pooled(mel: Any) -> Any:
            states = encoder(mel)[: None if layer is None else layer + 1]
            return ops.stack(
                [ops.concatenate([ops.mean(x[0], axis=0), ops.std(x[0], axis=0)]) for x in states]
            )

        return tf.function(pooled, autograph=False).get_concrete_function(tf.TensorSpec((1, None, 80)))

    return Loaded(encoder.depth, up_to)


class Encoder(keras.Model):
    """Log-mel frames (batch, time, 80) to the states after the stem and after each transformer block.

    A clip goes through at its own length, up to 30 s, with the table of positions cut to fit.
    """

    def __init__(self, weights: str) -> None:
        super().__init__()
        try:
            with safe_open(weights, "np") as file:
                names = [name for name in file.keys() if "encoder." in name]  # noqa: SIM118
                tensors = {name.split("encoder.")[1]: file.get_tensor(name) for name in names}
            if tensors["conv1.weight"].shape[1] != 80:
                raise KeyError("80 mel bands")
        except (SafetensorError, KeyError) as error:
            raise UserError(
                f"{weights} does not hold a Whisper encoder that can be used ({error})."
            ) from error
        self.depth = sum(name.endswith("fc1.weight") for name in tensors)
        self.tensors = {}
        for name in list(tensors):
            value = tensors.pop(name).astype(np.float32).T  # PyTorch keeps the output axis first
            self.tensors[name] = keras.Variable(value, trainable=False)
        self.built = True

    def call(self, mel: Any) -> list[Any]:
        x = self._convolve(self._convolve(mel, "conv1", stride=1), "conv2", stride=2)
        states = [x + ops.transpose(self.tensors["embed_positions.weight"][:, : ops.shape(x)[1]])]
        for block in (f"layers.{number}" for number in range(self.depth)):
            x = states[-1]
            x = x + self._attend(self._norm(x, f"{block}.self_attn_layer_norm"), f"{block}.self_attn")
            hidden = self._dense(self._norm(x, f"{block}.final_layer_norm"), f"{block}.fc1")
            states.append(x + self._dense(ops.gelu(hidden, approximate=False), f"{block}.fc2"))
        return [*states[:-1], self._norm(states[-1], "layer_norm")]

    def _convolve(self, x: Any, name: str, stride: int) -> Any:
        """A convolution of width 3, as a matrix product: oneDNN's own is very slow for a batch of one."""
        x = ops.pad(x, [(0, 0), (1, 1), (0, 0)])
        neighbours = ops.concatenate([x[:, :-2:stride], x[:, 1:-1:stride], x[:, 2::stride]], axis=-1)
        weight = ops.reshape(self.tensors[f"{name}.weight"], (neighbours.shape[-1], -1))
        return ops.gelu(ops.matmul(neighbours, weight) + self.tensors[f"{name}.bias"], approximate=False)

    def _dense(self, x: Any, name: str) -> Any:
        return ops.matmul(x, self.tensors[f"{name}.weight"]) + self.tensors.get(f"{name}.bias", 0.0)

    def _norm(self, x: Any, name: str) -> Any:
        x = x - ops.mean(x, axis=-1, keepdims=True)
        x = x * ops.rsqrt(ops.mean(x * x, axis=-1, keepdims=True) + 1e-5)
        return x * self.tensors[f"{name}.weight"] + self.tensors[f"{name}.bias"]

    def _attend(self, x: Any, name: str) -> Any:
        batch, width = ops.shape(x)[0], x.shape[-1]
        heads = (batch, -1, width // HEAD_WIDTH, HEAD_WIDTH)
        query, key, value = (
            ops.transpose(ops.reshape(self._dense(x, f"{name}.{part}_proj"), heads), (0, 2, 1, 3))
            for part in "qkv"
        )
        attention = ops.softmax(ops.matmul(query / HEAD_WIDTH**0.5, ops.swapaxes(key, 2, 3)))
        mixed = ops.transpose(ops.matmul(attention, value), (0, 2, 1, 3))
        return self._dense(ops.reshape(mixed, (batch, -1, width)), f"{name}.out_proj")
