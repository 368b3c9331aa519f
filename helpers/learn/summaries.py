"""One fixed-size summary of each snippet, however long it is: what a head learns from."""

import io
from functools import partial
from pathlib import Path

import numpy as np

from data_download import weights_path

from ..sound import cache
from ..sound.parallel import in_threads
from ..sound.snippets import SnippetSet
from ..sound.statistics import mfcc_statistics
from .recipes import Recipe


def summarise(power: np.ndarray, recipe: Recipe) -> np.ndarray:
    """(layers, values) for one snippet. Only Whisper has more than one layer to choose from."""
    if recipe.encoder:
        from .whisper import embed

        return embed(power, weights_path(recipe.encoder))
    return {"mfcc": mfcc_statistics}[str(recipe.summary)](power)[None]


def encoder_digest(recipe: Recipe) -> str | None:
    """The SHA-256 of the recipe's pretrained weights, if it has any."""
    return cache.large_file_digest(weights_path(recipe.encoder)) if recipe.encoder else None


def summaries(snippets: SnippetSet, recipe: Recipe) -> np.ndarray:
    """(snippets, layers, values) for a whole set. Each summary is cached, if its spectrogram is."""
    if not all(isinstance(recording.source, Path) for recording in snippets.recordings.values()):
        return np.stack([summarise(snippets[i], recipe) for i in range(len(snippets))])
    code = cache.code_digest(
        *(["learn/whisper"] if recipe.encoder else ["sound/statistics", "sound/scaling"])
    )
    work = partial(_through_cache, recipe=recipe, version=(recipe.summary, encoder_digest(recipe), code))
    return np.concatenate(in_threads(work, snippets.chunks(8), "Summarising"))


def _through_cache(snippets: SnippetSet, recipe: Recipe, version: tuple) -> np.ndarray:
    shaping = (
        snippets.features,
        snippets.slicing.elastic or snippets.slicing.seconds,
        snippets.slicing.normalise,
    )
    values = []
    for i, (recording, start, stop) in enumerate(snippets.places):
        entry = cache.entry_path(
            "summaries", snippets.recordings[recording].audio, start, stop, shaping, version
        )
        if (stored := cache.read(entry)) is None:
            np.save(buffer := io.BytesIO(), summarise(snippets[i], recipe))
            cache.write(entry, [stored := buffer.getvalue()], {})
        values.append(np.load(io.BytesIO(stored)))
    return np.stack(values)
