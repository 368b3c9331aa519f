"""A recipe is a name for an estimator with its parameters set."""

from data_download import UserError, weights_path

from .. import learn
from ..sound.scaling import log_scale
from ..sound.snippets import Slicing
from ..sound.spectra import Spectrogram
from .estimator import AudioEstimator

DEFAULT = "fast"
TEST_SHARES = {"crnn": 0.1, "crnn-30s": 0.1}  # under the random protocol, as in the genre article


def fast() -> AudioEstimator:
    return learn.Ensemble(learn.FeatureRidge(), learn.CropNetwork())


def light() -> AudioEstimator:
    return learn.FeatureRidge()


def baseline() -> AudioEstimator:
    return learn.FeatureSVM()


def whisper(encoder: str = "whisper-small") -> AudioEstimator:
    weights_path(encoder)  # If they are missing, say so before TensorFlow is loaded.
    return learn.FeatureRidge(
        features=learn.Whisper(encoder),
        spectrogram=learn.Whisper.spectrogram,
        slicing=Slicing(seconds=10, most=6, random=True, elastic=True),
        augment=False,
    )


def xception() -> AudioEstimator:
    return learn.SnippetNetwork(
        model=learn.mini_xception,
        spectrogram=Spectrogram(
            44_100, n_fft=1102, hop=1102, n_mels=None, window="hamming", full_scale=32_768
        ),
        slicing=Slicing(seconds=1, overlap=0.4, most=50, random=True, foreground=False),
        vote_overlap=0.4,
        image=(48, 48),
        scaling=log_scale,
        optimizer="sgd",
        learning_rate=0.01,
        lowest_learning_rate=1e-4,
        batch_size=5,
        epochs=100,
        plateau=5,
        patience=100,
        validation_share=1 / 4,
    )


def crnn() -> AudioEstimator:
    return learn.SnippetNetwork()


def crnn_30s() -> AudioEstimator:
    """With a fourteenth of the examples, an epoch is a fourteenth of the steps, so it gets more of them."""
    return learn.SnippetNetwork(
        model=learn.crnn_30s,
        slicing=Slicing(seconds=30, most=1, normalise=True, foreground=False),
        vote_overlap=0,
        epochs=100,
        plateau=8,
        patience=16,
    )


RECIPES = {
    "fast": fast,
    "light": light,
    "baseline": baseline,
    "whisper": whisper,
    "xception": xception,
    "crnn": crnn,
    "crnn-30s": crnn_30s,
}


def get_recipe(name: str, *, encoder: str | None = None) -> AudioEstimator:
    """A new, unfitted estimator. `encoder` gives the whisper recipe another size of Whisper.

    >>> get_recipe("fast").set_params(network__epochs=5).fit(table, table["label"])
    """
    if name not in RECIPES:
        raise UserError(f"Unknown recipe {name!r}. Choose from {', '.join(RECIPES)}.")
    if encoder and name != "whisper":
        raise UserError(f"The {name} recipe has no encoder; the whisper recipe does.")
    return whisper(encoder) if encoder else RECIPES[name]()


def resolve(recipe: str | AudioEstimator, encoder: str | None = None) -> tuple[str, AudioEstimator]:
    """A name for reports, and the estimator."""
    if isinstance(recipe, str):
        return recipe, get_recipe(recipe, encoder=encoder)
    if not isinstance(recipe, AudioEstimator) or encoder:
        raise UserError("Give a recipe's name, or else one of our estimators with its features set.")
    return type(recipe).__name__, recipe
