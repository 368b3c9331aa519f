"""The saved classifier: a zip of one JSON file and plain arrays. docs/reference.md gives the format."""

import io
import json
import re
import zipfile
from pathlib import Path

import numpy as np

from data_download import UserError, atomic_path, check_writable

from .description import describe, learnt_arrays, rebuild
from .estimator import AudioEstimator

FORMAT_VERSION = 5
MAX_UNPACKED_BYTES = 2**31
MEMBER = re.compile(r"classifier\.json|(head|likeness|network)/\w+\.npy")


def check_target(path: Path) -> None:
    """Refuse, before training, a place where a classifier cannot be saved, or that holds something else."""
    check_writable(path)
    if path.exists() and not (path.is_file() and (path.stat().st_size == 0 or _is_classifier(path))):
        raise UserError(f"{path} exists and is not a saved classifier, so it stays. Choose another name.")


def _is_classifier(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return "classifier.json" in archive.namelist() and all(map(MEMBER.fullmatch, archive.namelist()))
    except zipfile.BadZipFile:
        return False


def save(estimator: AudioEstimator, path: Path) -> None:
    check_target(path)
    description = {"format": FORMAT_VERSION, "labels": estimator.classes_.tolist(), **describe(estimator)}
    np.savez(buffer := io.BytesIO(), **learnt_arrays(estimator))
    with zipfile.ZipFile(buffer, "a") as archive:
        archive.writestr("classifier.json", json.dumps(description, indent=1))
    _unpack(buffer.getvalue(), path, None)  # never write what could not be read back
    with atomic_path(path) as partial:
        partial.write_bytes(buffer.getvalue())


def load(path: Path, encoder: str | None) -> AudioEstimator:
    try:
        if path.stat().st_size > MAX_UNPACKED_BYTES:
            raise UserError(f"{path} is too large to be a saved classifier.")
        return _unpack(path.read_bytes(), path, encoder)
    except OSError as error:
        raise UserError(f"Cannot read the classifier {path}: {error.strerror}.") from error


def _unpack(content: bytes, path: Path, encoder: str | None) -> AudioEstimator:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise ValueError("it unpacks to more than 2 GB")
            description = json.loads(archive.read("classifier.json"))
            if description["format"] > FORMAT_VERSION:
                raise UserError(
                    f"It has format {description['format']}, from a newer spectrolab. "
                    f"This one reads up to format {FORMAT_VERSION}: upgrade it."
                )
            members = sorted(set(archive.namelist()) - {"classifier.json"})
            arrays = {m.removesuffix(".npy"): np.load(io.BytesIO(archive.read(m))) for m in members}
        return rebuild(description, arrays, encoder)
    except UserError as error:
        raise UserError(f"{path}: {error}") from error
    except ImportError:
        raise
    except Exception as error:  # zipfile, json, NumPy and Keras each have their own ways to refuse
        raise UserError(f"{path} is damaged, or is not a spectrolab classifier: {error}") from error
