"""An estimator as plain JSON and arrays, and back. Only what prediction needs is kept, and never code."""

from dataclasses import asdict, fields
from functools import partial
from typing import Any

import numpy as np

from data_download import UserError

from .. import learn
from ..sound import scaling
from ..sound.features import mfcc_moments, mfcc_statistics, rich_statistics, statistics_without_texture
from ..sound.snippets import Slicing
from ..sound.spectra import Spectrogram
from . import architecture
from .calibration import TEMPERATURES
from .ensemble import Ensemble
from .estimator import AudioEstimator, check_sizes
from .feature_classifiers import FeatureClassifier, FeatureRidge, FeatureSVM
from .kernels import GatedModel, KernelModel
from .probes import Probes
from .sureness import Likeness
from .svm import DuelPoints, SupportVectors

FEATURES: dict[str, Any] = {
    "mfcc": mfcc_moments,
    "mfcc-60": mfcc_statistics,
    "statistics": statistics_without_texture,
    "statistics-1440": rich_statistics,
}
SCALINGS: dict[str, Any] = {
    "min-max": scaling.min_max,
    "z-score": scaling.z_score,
    "z-score, rescaled": scaling.min_max,  # the same thing
    "log": scaling.log_scale,
    "decibels": scaling.scaled_decibels,
}
HEADS: dict[Any, Any] = {
    KernelModel: FeatureRidge,
    GatedModel: FeatureRidge,
    Probes: FeatureRidge,
    SupportVectors: FeatureSVM,
    DuelPoints: FeatureSVM,
}
FORMAT_1_SLICING = {"foreground": False}  # what those files leave unsaid


def describe(estimator: AudioEstimator) -> dict[str, Any]:
    """Raises a UserError that says why, if the estimator cannot be saved. It need not be fitted for that."""
    kernel, network = _parts(estimator)
    recipe = {
        "name": type(estimator).__name__,
        "features": asdict(estimator.spectrogram),
        "slicing": asdict(estimator.slicing),
        "vote_overlap": estimator.voting.overlap,
        **dict.fromkeys(["summary", "encoder", "model", "crop"]),
    }
    description: dict[str, Any] = {"recipe": recipe, "encoder_sha256": None, "network": None}
    description["temperature"] = estimator.temperature_
    if isinstance(estimator, Ensemble):
        description["share"] = estimator.share_
    if kernel and hasattr(kernel.features, "encoder"):
        recipe.update(summary="whisper", encoder=kernel.features.encoder)
        description["encoder_sha256"] = kernel.features.weights.content
    elif kernel:
        recipe["summary"] = _name_of(kernel.features, FEATURES)
    if network:
        description["network"] = architecture.layers_of(network)
        recipe.update(model="network", **_inputs_of(network))
    return description


def learnt_arrays(estimator: AudioEstimator) -> dict[str, Any]:
    kernel, network = _parts(estimator)
    of_kernel = asdict(kernel.model_) if kernel else {}
    weights = network.network_.model.get_weights() if network else []
    arrays = {f"head/{name}": value for name, value in of_kernel.items()}
    of_likeness = asdict(estimator.likeness_) if estimator.likeness_ else {}
    arrays |= {f"likeness/{name}": value for name, value in of_likeness.items()}
    return arrays | {f"network/{number:04d}": value for number, value in enumerate(weights)}


def rebuild(description: dict[str, Any], arrays: dict[str, Any], encoder: str | None) -> AudioEstimator:
    """A fitted estimator. The parameters that only training uses are left at their defaults."""
    recipe = description["recipe"]
    overlap = 0 if recipe["slicing"]["elastic"] else recipe["vote_overlap"]
    slicing = Slicing(**{**FORMAT_1_SLICING, **recipe["slicing"], "overlap": overlap})
    common: dict[str, Any] = {"spectrogram": Spectrogram(**recipe["features"]), "slicing": slicing}
    slicing.check(common["spectrogram"])
    parts: list[Any] = []
    if recipe["summary"]:
        parts.append(_kernel(description, _under("head/", arrays), encoder, common))
    if recipe["model"]:
        parts.append(_network(description, list(_under("network/", arrays).values()), common))
    estimator: Any = parts[0] if len(parts) == 1 else Ensemble(*parts)
    if len(parts) == 2:
        estimator.kernel_, estimator.network_ = parts
        estimator.share_ = float(np.clip(description.get("share", 0.5), 0, 1))  # formats 1 to 4 have none
    for each in (*parts, estimator):
        each.classes_ = np.array(description["labels"], object)
    if stored := _under("likeness/", arrays):  # formats 1 and 2 have none
        estimator.likeness_ = parts[0].likeness_ = Likeness(**{**stored, "layer": int(stored["layer"])})
    check_sizes(classes=len(estimator.classes_))
    temperature = description.get("temperature", 1)  # format 1 has none
    estimator.temperature_ = float(np.clip(temperature, *TEMPERATURES))
    return estimator


def _parts(estimator: Any) -> tuple[Any, Any]:
    """Its classifier of features and its network, fitted if it is. Either may be None."""
    if type(estimator) is Ensemble:
        parts = (
            getattr(estimator, "kernel_", estimator.kernel),
            getattr(estimator, "network_", estimator.network),
        )
    else:
        parts = (estimator, None) if isinstance(estimator, FeatureClassifier) else (None, estimator)
    kernel, network = parts
    plain_kernel = kernel is None or type(kernel) in (FeatureSVM, FeatureRidge)
    plain_network = network is None or type(network) in (learn.CropNetwork, learn.SnippetNetwork)
    if not (plain_kernel and plain_network):
        raise UserError("This classifier cannot be saved: the file has no place for this kind of estimator.")
    return parts


def _name_of(function: Any, known: dict[str, Any]) -> str:
    for name, each in known.items():
        if function is each:
            return name
    own = getattr(function, "__name__", function)
    raise UserError(f"This classifier cannot be saved: it uses {own}, and the file can hold no code.")


def _inputs_of(network: Any) -> dict[str, Any]:
    if isinstance(network, learn.CropNetwork):
        return {"crop": getattr(network, "crop_", None)}
    function, epsilon = network.scaling, 1e-10
    if isinstance(function, partial) and set(function.keywords) == {"epsilon"}:
        epsilon = function.keywords["epsilon"]
        function = function.func
    return {"scaling": _name_of(function, SCALINGS), "epsilon": epsilon, "image": network.image}


def _under(folder: str, arrays: dict[str, Any]) -> dict[str, Any]:
    return {name.removeprefix(folder): value for name, value in arrays.items() if name.startswith(folder)}


def _kernel(description: dict[str, Any], arrays: dict[str, Any], encoder: str | None, common: dict) -> Any:
    recipe = description["recipe"]
    features = None if recipe["encoder"] else FEATURES[recipe["summary"]]
    if features is None:
        features = learn.Whisper(encoder or recipe["encoder"])
        if features.weights.content != description["encoder_sha256"]:
            raise UserError(f"It was trained on other weights than those of {features.encoder}.")
    [kind] = [each for each in HEADS if {field.name for field in fields(each)} == set(arrays)]
    kernel = HEADS[kind](features=features, **common)
    kernel.model_ = kind(**{**arrays, "layer": int(arrays["layer"])})
    return kernel


def _network(description: dict[str, Any], weights: list[Any], common: dict) -> Any:
    recipe = description["recipe"]
    shape = [recipe["crop"], common["spectrogram"].bands] if recipe["crop"] else recipe["image"]
    architecture.check(description["network"], shape, weights)
    from .training import Network  # only now, because it loads TensorFlow

    network: Any
    if recipe["crop"]:
        network = learn.CropNetwork(crop=recipe["crop"], **common)
        network.crop_ = recipe["crop"]
    else:
        function = SCALINGS[recipe["scaling"]]
        network = learn.SnippetNetwork(
            scaling=partial(function, epsilon=recipe["epsilon"]) if recipe["scaling"] == "log" else function,
            image=recipe["image"] and tuple(recipe["image"]),
            vote_overlap=common["slicing"].overlap / common["slicing"].seconds,
            **common,
        )
    network.network_ = Network(partial(architecture.rebuild, description["network"]), weights=weights)
    return network
