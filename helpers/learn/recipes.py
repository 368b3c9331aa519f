"""A recipe holds every setting between audio and verdict. Both articles are recipes of one pipeline."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from data_download import SOURCES, UserError, weights_path

from ..sound.snippets import Slicing
from ..sound.spectra import Features


@dataclass(frozen=True)
class Recipe:
    """A network, a head on summaries of each snippet, or both. Vary one with `dataclasses.replace`."""

    name: str
    features: Features
    slicing: Slicing
    vote_overlap: float = 0.0  # seconds by which snippets overlap at prediction
    shares: tuple[float, float] = (0.2, 0.2)  # validation and test, under the random protocol
    balanced: bool = False  # every class counts the same, and every recording within its class

    summary: str | None = None  # what the head sees: "mfcc", "statistics" or "whisper"
    encoder: str | None = None  # Whisper's weights: a name or a folder

    model: str | Callable[..., Any] | None = None  # a function like those in `models`, or the name of one
    scaling: str = "decibels"
    epsilon: float = 1e-10
    image: tuple[int, int] | None = None  # resize each snippet to this, before scaling it
    crop: int | None = None  # frames in the random crops to train on; 0 fits them and the steps to the data
    augment: bool = False  # degraded copies for the head; those, pitch shifts and mixup for the crops

    optimizer: str = "adam"  # training on crops always uses AdamW, with a cosine schedule
    learning_rate: float = 1e-4
    batch_size: int = 32
    epochs: int = 30
    steps_per_epoch: int | None = None  # None: one pass over the snippets
    plateau: int | None = None  # flat epochs before the rate is cut to a fifth
    lowest_rate: float = 0.0
    patience: int | None = None  # flat epochs before training stops

    @property
    def input_shape(self) -> tuple[int, int]:
        return self.image or (self.crop or self.features.frames(self.slicing.seconds), self.features.bands)

    @property
    def stops_early(self) -> bool:
        """Whether validation data only picks the epoch. Other recipes choose, then learn from it too."""
        return self.summary is None and self.crop is None

    @property
    def voting(self) -> Slicing:
        """The slicing at prediction, when all of a recording is heard."""
        return replace(self.slicing, overlap=self.vote_overlap, most=None)


XCEPTION = Recipe(
    "xception",
    Features(rate=44_100, n_fft=1102, hop=1102, n_mels=None, window="hamming", full_scale=32_768),
    Slicing(seconds=1, overlap=0.4, most=50, random=True),
    vote_overlap=0.4,
    model="mini_xception",
    scaling="log",
    image=(48, 48),
    optimizer="sgd",
    learning_rate=0.01,
    batch_size=5,
    epochs=100,
    plateau=5,
    lowest_rate=1e-4,
)
CRNN = Recipe(
    "crnn",
    Features(),
    Slicing(seconds=3, overlap=1, most=14, random=True, normalise=True),
    vote_overlap=2,
    shares=(0.1, 0.1),
    model="crnn",
    plateau=3,
    patience=6,
)
# With a fourteenth of the examples, an epoch is a fourteenth of the steps, so it gets more of them.
CRNN_30S = replace(
    CRNN,
    name="crnn-30s",
    slicing=Slicing(seconds=30, most=1, normalise=True),
    vote_overlap=0,
    model="crnn_30s",
    epochs=100,
    plateau=8,
    patience=16,
)
BASELINE = Recipe(
    "baseline",
    Features(n_mels=128),
    Slicing(seconds=30, most=4, random=True, elastic=True),
    balanced=True,
    summary="mfcc",
)
WHISPER = Recipe(
    "whisper",
    Features(rate=16_000, n_fft=400, hop=160, n_mels=80),
    Slicing(seconds=10, most=6, random=True, elastic=True),
    balanced=True,
    summary="whisper",
    encoder="whisper-small",
)
FAST = Recipe(
    "fast",
    Features(rate=16_000, n_fft=1024, hop=256, n_mels=80, lowest_hz=30),
    Slicing(seconds=6, most=20, random=True, elastic=True),
    balanced=True,
    summary="statistics",
    model="small_cnn",
    crop=0,
    augment=True,
    learning_rate=5e-3,
    epochs=10,
)
DEFAULT = "fast"
RECIPES = {recipe.name: recipe for recipe in (FAST, BASELINE, WHISPER, XCEPTION, CRNN, CRNN_30S)}


def get_recipe(recipe: str | Recipe, *, encoder: str | None = None) -> Recipe:
    """A recipe by name or as it is, with another size of Whisper if one is given."""
    if isinstance(recipe, str):
        if recipe not in RECIPES:
            raise UserError(f"Unknown recipe {recipe!r}. Choose from {', '.join(RECIPES)}.")
        recipe = RECIPES[recipe]
    if encoder and not recipe.encoder:
        raise UserError(f"The {recipe.name} recipe has no encoder; the whisper recipe does.")
    if encoder:  # a saved classifier must find a folder of weights again from anywhere
        recipe = replace(recipe, encoder=encoder if encoder in SOURCES else str(weights_path(encoder)))
    if recipe.encoder:
        weights_path(recipe.encoder)  # say now if they are missing
    return recipe
