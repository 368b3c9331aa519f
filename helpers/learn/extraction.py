"""The features of many snippets: on all cores, and each computed once."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Protocol, runtime_checkable

import numpy as np

from data_download import UserError

from ..jobs import cache
from ..jobs.code import code_hash
from ..jobs.files import Unsure
from ..jobs.parallel import in_threads
from ..sound.augmentation import DEGRADATIONS, degraded
from ..sound.snippets import Snippet
from ..sound.spectra import Spectrogram
from .estimator import in_chunks

Features = Callable[[np.ndarray, Spectrogram], np.ndarray]
"""From a power spectrogram of any length to a row of values, or to a row for each layer of an encoder."""
SNIPPETS_A_JOB = 64  # With fewer, threads lose more by taking turns than they gain.
SLOW_SNIPPETS_A_JOB = 8


@runtime_checkable
class Encoder(Protocol):
    """Features from a pretrained network, which can stop at a layer."""

    def up_to(self, layer: int | None, power: np.ndarray, spectrogram: Spectrogram) -> np.ndarray: ...


def row_of(power: np.ndarray, features: Features, spectrogram: Spectrogram) -> np.ndarray:
    """(layers, values) for one power spectrogram."""
    return np.atleast_2d(features(power, spectrogram)).astype(np.float32)


def extract(snippets: list[Snippet], features: Features, copy: int | None = None) -> np.ndarray:
    """(snippets, layers, values) for the snippets, or for their degraded copies of that number."""
    if not callable(features):
        raise UserError(f"features must be a function, such as sound.mfcc_statistics, not {features!r}.")
    compute = partial(_compute, features=features, copy=copy)
    if snippets[0].recording.key:  # audio that is heard only once has none
        with suppress(Unsure):
            code = code_hash(_compute, Snippet, features, copy)
            through_cache = partial(_through_cache, compute=compute, code=code)
            slow = isinstance(getattr(features, "__self__", features), Encoder)  # or one of its methods
            jobs = in_chunks(snippets, SLOW_SNIPPETS_A_JOB if slow else SNIPPETS_A_JOB)
            return np.concatenate(in_threads(through_cache, jobs, "Features"))
    return np.stack([compute(snippet) for snippet in snippets])


def _compute(snippet: Snippet, features: Features, copy: int | None) -> np.ndarray:
    power, recording = snippet.power(), snippet.recording
    if copy is not None:
        rng = np.random.default_rng([int(recording.audio[:8], 16), snippet.start, copy])
        power = degraded(power, DEGRADATIONS[copy], recording.spectrogram, rng)
    return row_of(power, features, recording.spectrogram)


def _through_cache(snippets: list[Snippet], compute: Callable[..., np.ndarray], code: str) -> np.ndarray:
    values = []
    for snippet in snippets:
        slicing = snippet.slicing
        shaping = (slicing.elastic or slicing.seconds, slicing.normalise)
        place = (snippet.recording.key, snippet.start, snippet.stop)
        entry = cache.entry_path("features", place, shaping, code)
        if (stored := cache.read(entry)) is None:
            computed = compute(snippet)
            stored = computed.tobytes(), {"shape": computed.shape}
            cache.write(entry, [stored[0]], stored[1])
        values.append(np.frombuffer(stored[0], np.float32).reshape(stored[1]["shape"]))
    return np.stack(values)
