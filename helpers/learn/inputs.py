"""From a snippet's power spectrogram to what a model is given."""

import numpy as np
import pandas as pd

from ..sound.scaling import resize, scale
from .recipes import Recipe


def network_input(power: np.ndarray, recipe: Recipe) -> np.ndarray:
    """Resize the snippet if the recipe says so, then scale it."""
    image = resize(power, recipe.image) if recipe.image else power
    return scale(image, recipe.scaling, epsilon=recipe.epsilon)


def balancing_weights(snippets: pd.DataFrame) -> np.ndarray:
    """A weight for each snippet, such that classes weigh the same, and recordings within a class."""
    per_recording = snippets.groupby("recording")["recording"].transform("size")
    per_class = snippets.groupby("label")["recording"].transform("nunique")
    weights = 1 / (per_recording * per_class).to_numpy()
    return weights / weights.mean()


def network_windows(power: np.ndarray, recipe: Recipe) -> np.ndarray:
    """The inputs that stand for a snippet at prediction."""
    return network_input(power, recipe)[None]
