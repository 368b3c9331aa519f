"""From a snippet's power spectrogram to what a model is given."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd

from ..sound.scaling import relative_level, resize, scale
from ..sound.snippets import SnippetSet
from ..sound.statistics import looped
from .recipes import Recipe


def network_input(power: np.ndarray, recipe: Recipe, rng: np.random.Generator | None = None) -> np.ndarray:
    """One input to train on: the whole snippet, resized and scaled, or a random crop of it."""
    if recipe.crop:
        start = rng.integers(max(0, len(power) - recipe.crop) + 1) if rng else 0
        return relative_level(looped(power, recipe.crop)[start : start + recipe.crop], power.mean())
    image = resize(power, recipe.image) if recipe.image else power
    return scale(image, recipe.scaling, epsilon=recipe.epsilon)


def network_windows(power: np.ndarray, recipe: Recipe) -> np.ndarray:
    """The inputs that stand for a snippet at prediction: itself, or crops that overlap by half."""
    if not recipe.crop:
        return network_input(power, recipe)[None]
    level = relative_level(looped(power, recipe.crop), power.mean())
    room = len(level) - recipe.crop
    starts = np.linspace(0, room, 1 + math.ceil(2 * room / recipe.crop)).astype(int)
    return np.stack([level[start : start + recipe.crop] for start in starts])


def fitted_to(recipe: Recipe, snippets: SnippetSet) -> Recipe:
    """Size the crops by the typical snippet, and the steps by how much audio there is."""
    if recipe.crop != 0:
        return recipe
    frames = np.array([stop - start for _, start, stop in snippets.places])
    typical = np.median(pd.Series(frames).groupby(snippets.table["recording"]).median())
    seconds = frames.sum() / recipe.features.frames_per_second
    steps = int(np.clip(11 * seconds ** (1 / 3), 30, 600))
    return replace(recipe, crop=int(np.clip(typical // 8 * 8, 16, 96)), steps_per_epoch=steps)


def balancing_weights(snippets: pd.DataFrame) -> np.ndarray:
    """A weight for each snippet, such that classes weigh the same, and recordings within a class."""
    per_recording = snippets.groupby("recording")["recording"].transform("size")
    per_class = snippets.groupby("label")["recording"].transform("nunique")
    weights = 1 / (per_recording * per_class).to_numpy()
    return weights / weights.mean()
