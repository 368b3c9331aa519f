"""One fixed-size summary of each snippet, however long it is: what a head learns from."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from data_download import weights_path

from ..sound import cache
from ..sound.augmentation import DEGRADATIONS, degraded
from ..sound.parallel import in_threads
from ..sound.snippets import SnippetSet, snippet_set
from ..sound.statistics import mfcc_statistics, rich_statistics
from .recipes import Recipe

SUMMARY_CODE = (
    *(f"sound/{name}" for name in ("decode", "spectra", "snippets", "scaling", "statistics", "augmentation")),
    *("learn/summarising", "learn/whisper"),
)


def summarise(power: np.ndarray, recipe: Recipe) -> np.ndarray:
    """(layers, values) for one snippet. Only Whisper has more than one layer to choose from."""
    if recipe.encoder:
        from .whisper import embed

        return embed(power, weights_path(recipe.encoder))
    return (mfcc_statistics(power) if recipe.summary == "mfcc" else rich_statistics(power, recipe.features))[
        None
    ]


def encoder_digest(recipe: Recipe) -> str | None:
    """The SHA-256 of the recipe's pretrained weights, if it has any."""
    return cache.large_file_digest(weights_path(recipe.encoder)) if recipe.encoder else None


def summaries(snippets: SnippetSet, recipe: Recipe, degradation: str | None = None) -> np.ndarray:
    """(snippets, layers, values) for a set, or for degraded copies of it. Cached, if the spectrograms are."""
    if not all(isinstance(recording.source, Path) for recording in snippets.recordings.values()):
        return np.stack([summarise(snippets[i], recipe) for i in range(len(snippets))])
    version = (recipe.summary, encoder_digest(recipe), cache.code_digest(*SUMMARY_CODE), degradation)
    work = partial(_through_cache, recipe=recipe, degradation=degradation, version=version)
    return np.concatenate(in_threads(work, snippets.chunks(8), "Summarising"))


def degraded_summaries(table: pd.DataFrame, recipe: Recipe) -> tuple[pd.DataFrame, np.ndarray]:
    """The snippet table and summaries of each kind of degraded copy, for one snippet of every recording."""
    snippets = snippet_set(table, recipe.features, replace(recipe.slicing, most=1))
    copies = [summaries(snippets, recipe, degradation) for degradation in DEGRADATIONS]
    return pd.concat([snippets.table] * len(copies), ignore_index=True), np.concatenate(copies)


def _through_cache(
    snippets: SnippetSet, recipe: Recipe, degradation: str | None, version: tuple
) -> np.ndarray:
    slicing, values = snippets.slicing, []
    shaping = (snippets.features, slicing.elastic or slicing.seconds, slicing.normalise)
    for i, (recording, start, stop) in enumerate(snippets.places):
        audio = snippets.recordings[recording].audio
        entry = cache.entry_path("summaries", audio, start, stop, shaping, version)
        if (stored := cache.read(entry)) is None:
            power = snippets[i]
            if degradation:
                rng = np.random.default_rng([int(audio[:8], 16), start])
                power = degraded(power, degradation, snippets.features, rng)
            summary = summarise(power, recipe)
            stored = summary.astype(np.float32).tobytes(), {"shape": summary.shape}
            cache.write(entry, [stored[0]], stored[1])
        values.append(np.frombuffer(stored[0], np.float32).reshape(stored[1]["shape"]))
    return np.stack(values)
