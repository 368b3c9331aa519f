"""The saved classifier: a zip of one JSON file and plain arrays. docs/reference.md gives the format."""

import io
import json
import os
import re
import zipfile
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from data_download import UserError, atomic_path

from ..sound.snippets import Slicing
from ..sound.spectra import Features
from .classifier import Classifier
from .heads import Head
from .recipes import Recipe
from .summarising import encoder_digest

FORMAT_VERSION = 1
MAX_UNPACKED_BYTES = 2**31
# Keras can rebuild layers that run code or open files. A saved network may hold only these, which cannot.
PLAIN_PARTS = re.compile(
    r"Functional|Sequential|InputLayer|__keras_tensor__|__tuple__|DTypePolicy|Dense|(Separable|Depthwise)?Conv[12]D"
    r"|\w*Pooling[12]D|(Batch|Layer|Group)Normalization|\w*Dropout([12]D)?|GRU|LSTM|SimpleRNN|Bidirectional"
    r"|Activation|\w*ReLU|Softmax|Reshape|Flatten|Permute|Rescaling|Add|Subtract|Multiply|Average|Concatenate"
    r"|(Cropping|ZeroPadding)[12]D|Zeros|Ones|Constant|Orthogonal|(Glorot|He)(Uniform|Normal)|L1|L2|L1L2"
)


def check_target(path: Path) -> None:
    """Refuse, before any training, a place where a classifier cannot be saved."""
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if path.is_dir():
        raise UserError(f"{path} is a folder. Give the classifier a file name.")
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise UserError(f"Cannot write {path}: {folder} is not a folder that you may write to.")


def save(classifier: Classifier, path: Path) -> None:
    check_target(path)
    content = to_bytes(classifier)
    from_bytes(content, str(path))  # never write what could not be read back
    with atomic_path(path) as partial:
        partial.write_bytes(content)


def load(path: str | Path, *, encoder: str | None = None) -> Classifier:
    """Read a saved classifier. `encoder` says where its pretrained weights are, if they have moved."""
    try:
        if Path(path).stat().st_size > MAX_UNPACKED_BYTES:
            raise UserError(f"{path} is too large to be a saved classifier.")
        return from_bytes(Path(path).read_bytes(), str(path), encoder)
    except OSError as error:
        raise UserError(f"Cannot read the classifier {path}: {error.strerror}.") from error


def to_bytes(classifier: Classifier) -> bytes:
    recipe, network = classifier.recipe, classifier.network
    description = {
        "format": FORMAT_VERSION,
        "labels": classifier.labels,
        "recipe": asdict(replace(recipe, model=getattr(recipe.model, "__name__", recipe.model))),
        "encoder_sha256": encoder_digest(recipe),
        "network": {**json.loads(network.to_json()), "compile_config": None} if network else None,
    }
    head = asdict(classifier.head) if classifier.head else {}
    arrays = {f"head/{name}": value for name, value in head.items() if value is not None}
    arrays |= {f"network/{i:04d}": value for i, value in enumerate(network.get_weights() if network else [])}
    np.savez(buffer := io.BytesIO(), **arrays)
    with zipfile.ZipFile(buffer, "a") as archive:
        archive.writestr("classifier.json", json.dumps(description, indent=1))
    return buffer.getvalue()


def from_bytes(content: bytes, name: str, encoder: str | None = None) -> Classifier:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise ValueError("it unpacks to more than 2 GB")
            description = json.loads(archive.read("classifier.json"))
            if description["format"] > FORMAT_VERSION:
                raise UserError(
                    f"{name} has format {description['format']}, from a newer spectrolab. "
                    f"This one reads up to format {FORMAT_VERSION}: upgrade it."
                )
            members = sorted(set(archive.namelist()) - {"classifier.json"})
            arrays = {m.removesuffix(".npy"): np.load(io.BytesIO(archive.read(m))) for m in members}
        classifier = _rebuild(description, arrays, encoder)
    except (UserError, ImportError, MemoryError):
        raise
    except Exception as error:  # zipfile, json, NumPy and Keras each have their own ways to refuse
        raise UserError(f"{name} is damaged, or is not a spectrolab classifier: {error}") from error
    if encoder_digest(classifier.recipe) != description["encoder_sha256"]:
        raise UserError(f"{name} was trained on other weights than those of {classifier.recipe.encoder}.")
    return classifier


def _rebuild(description: dict[str, Any], arrays: dict[str, Any], encoder: str | None) -> Classifier:
    settings = description["recipe"]
    settings.update({key: tuple(value) for key, value in settings.items() if isinstance(value, list)})
    settings.update(features=Features(**settings["features"]), slicing=Slicing(**settings["slicing"]))
    settings["encoder"] = settings["encoder"] and (encoder or settings["encoder"])
    recipe, network, head = Recipe(**settings), None, None
    if recipe.summary:
        parts = {key.removeprefix("head/"): value for key, value in arrays.items() if key.startswith("head/")}
        head = Head(**{**parts, "layer": int(parts["layer"])})
    if recipe.model:
        text = json.dumps(description["network"])
        json.loads(text, object_hook=_require_plain)
        from .backend import keras

        network = keras.models.model_from_json(text)
        network.set_weights([value for key, value in arrays.items() if key.startswith("network/")])
    return Classifier(recipe, description["labels"], network, head)


def _require_plain(part: dict[str, Any]) -> dict[str, Any]:
    if "class_name" in part:
        names = (part["class_name"], part.get("registered_name") or part["class_name"])
        if (part.get("module") or "keras").split(".")[0] != "keras" or not all(
            map(PLAIN_PARTS.fullmatch, names)
        ):
            raise ValueError(f"its network holds a {names[0]}, and only Keras's plain layers can be saved")
    return part
