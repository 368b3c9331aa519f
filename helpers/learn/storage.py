"""The saved classifier: a zip of one JSON file and plain arrays. docs/reference.md gives the format."""

import io
import json
import os
import zipfile
from pathlib import Path

import numpy as np

from data_download import UserError, atomic_path

from .description import describe, learnt_arrays, rebuild
from .estimator import AudioEstimator

FORMAT_VERSION = 1
MAX_UNPACKED_BYTES = 2**31


def check_target(path: Path) -> None:
    """Refuse, before any training, a place where a classifier cannot be saved."""
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if path.is_dir():
        raise UserError(f"{path} is a folder. Give the classifier a file name.")
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise UserError(f"Cannot write {path}: {folder} is not a folder that you may write to.")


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
    except (ImportError, MemoryError):
        raise
    except Exception as error:  # zipfile, json, NumPy and Keras each have their own ways to refuse
        raise UserError(f"{path} is damaged, or is not a spectrolab classifier: {error}") from error
