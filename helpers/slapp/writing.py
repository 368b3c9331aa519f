"""Write SLAPP's arrays a few rows at a time, so that none has to fit in memory."""

import shutil
from collections.abc import Callable
from pathlib import Path

import numpy as np

from data_download import UserError

from ..jobs.parallel import in_threads
from ..sound.scaling import decibels
from ..sound.snippets import Snippet
from .settings import ExportSettings

ROWS_AT_ONCE = 64
Part = tuple[list[Snippet], list[int]]
"""Snippets, and the number of each one's label."""


def write_arrays(parts: dict[str, Part], stage: Path, settings: ExportSettings) -> None:
    """Write each part's snippets and labels into `stage`: as they are, and normalised and shuffled."""
    shape = (settings.spectrogram.bands, settings.spectrogram.frames(settings.slicing.seconds))
    needed = 2 * 2 * shape[0] * shape[1] * sum(len(snippets) for snippets, _ in parts.values())
    if needed > shutil.disk_usage(stage).free:
        raise UserError(
            f"The arrays need {needed / 1e9:.1f} GB, and the disk of {settings.out} has less free."
        )
    lookup = None
    for part, (snippets, labels) in parts.items():
        raw, count = stage / f"specs_{part}.npy", len(snippets)
        extremes = _write_decibels(raw, snippets, shape)
        if lookup is None:  # training comes first, and its extremes scale all three
            lookup = _normalised(min(extremes), max(extremes), settings.norm_method)
        order = np.random.default_rng(0).permutation(count) if settings.shuffle else np.arange(count)
        _write_processed(stage / f"specs_{part}_{settings.suffix}.npy", raw, order, lookup, shape)
        numbers = np.array(labels, np.int16)
        np.save(stage / f"labels_{part}.npy", numbers)
        np.save(stage / f"labels_{part}_{settings.suffix}.npy", numbers[order])


def _write_decibels(path: Path, snippets: list[Snippet], shape: tuple[int, int]) -> list[float]:
    """Write the snippets as (bands, frames), and return the lowest and highest value of each."""
    extremes: list[float] = []

    def row(i: int) -> np.ndarray:
        values = decibels(snippets[i].power())
        extremes.extend([values.min(), values.max()])
        return values.T.astype(np.float16, order="C")

    _write_rows(path, (len(snippets), *shape), row)
    return extremes


def _write_processed(
    path: Path, raw: Path, order: np.ndarray, lookup: np.ndarray, shape: tuple[int, int]
) -> None:
    size = shape[0] * shape[1]
    header = raw.stat().st_size - 2 * size * len(order)

    def row(i: int) -> np.ndarray:
        with open(raw, "rb") as file:
            file.seek(header + 2 * size * int(order[i]))
            return lookup.take(np.frombuffer(file.read(2 * size), np.uint16))

    _write_rows(path, (len(order), *shape), row)


def _normalised(low: float, high: float, method: str | None) -> np.ndarray:
    """What each of the 65,536 float16 values becomes. Looking it up is far faster than float16 sums."""
    values = np.arange(2**16, dtype=np.uint16).view(np.float16)
    if method is None:
        return values
    low, high = float(np.float16(low)), float(np.float16(high))
    with np.errstate(invalid="ignore"):
        scaled = ((values.astype(float) - low) / (high - low or 1)).clip(0, 1)
        return (scaled + 0.001 * (method == "non_zero_min_max")).astype(np.float16)


def _write_rows(path: Path, shape: tuple[int, int, int], row: Callable[[int], np.ndarray]) -> None:
    """Write a float16 .npy file a few rows at a time, on all cores."""
    with open(path, "wb") as file:
        np.lib.format.write_array_header_1_0(file, {"descr": "<f2", "fortran_order": False, "shape": shape})
        offset = file.tell()

    def write(first: int) -> None:
        with open(path, "r+b") as file:
            file.seek(offset + 2 * first * shape[1] * shape[2])
            for i in range(first, min(first + ROWS_AT_ONCE, shape[0])):
                file.write(row(i).tobytes())

    in_threads(write, range(0, shape[0], ROWS_AT_ONCE), f"Writing {path.name}", local=True)
