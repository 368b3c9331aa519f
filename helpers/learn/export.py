"""Export snippet arrays in the files that SLAPP, the genre article's pipeline, writes."""

import json
import shutil
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from filelock import FileLock

import data_download
from data_download import UserError, atomic_path
from data_download.folders import tidy
from data_download.messages import tell

from ..sound import cache
from ..sound.auditing import keep_usable, survey
from ..sound.parallel import in_threads
from ..sound.scaling import decibels
from ..sound.snippets import SnippetSet, at_most, snippet_frames
from .export_settings import ExportSettings, read_slapp_config
from .splits import share_out

PARTS = ("train", "val", "test")
ROWS_AT_ONCE = 64


def prepare(
    folder: str | Path | None = None, out: str | Path | None = None, *, config: str | Path | None = None
) -> pd.DataFrame:
    """Export a folder of class folders with the article's settings, or as a SLAPP `config` file says.

    Returns the number of snippets of each label in each part.

    >>> prepare("genres/", "arrays/")
    """
    if config is not None and folder is None and out is None:
        settings = read_slapp_config(Path(config))
    elif config is None and folder is not None and out is not None:
        settings = ExportSettings(Path(folder), Path(out), Path(out) / "train_val_test_dict.json")
    else:
        raise UserError("Give a folder and where to write (FOLDER --out DIR), or else only --config FILE.")
    features, slicing = settings.features, settings.slicing
    listed, recordings = survey(data_download.load(settings.audio), features)
    listed["name"] = _track_names(listed, settings.audio)
    table = keep_usable(listed)
    table = table.assign(part=_parts(table, listed, settings))
    sets = {}
    for part in PARTS:
        chosen = {i: recordings[i] for i in table.index[table["part"] == part]}
        spans = {
            i: snippet_frames(0, each.frames, each.seconds, features, slicing) for i, each in chosen.items()
        }
        places = [(i, *span) for i in chosen for span in at_most(spans[i], chosen[i], slicing)]
        sets[part] = SnippetSet(places, chosen, table["label"].to_dict(), features, slicing)
    if not len(sets["train"]):
        raise UserError("The split leaves no track to train on.")
    _publish(sets, table, settings)
    counts = pd.DataFrame({part: sets[part].table["label"].value_counts() for part in PARTS})
    return counts.fillna(0).astype(int).sort_index()


def _track_names(table: pd.DataFrame, folder: Path) -> pd.Series:
    """File names without their suffix, or the path where two of a class would be the same."""
    names = table["path"].map(lambda path: tidy(Path(path).stem))
    longer = table["path"].map(
        lambda path: tidy(Path(path).as_posix().removeprefix(f"{folder.absolute().as_posix()}/"))
    )
    return names.mask(table.assign(name=names).duplicated(["label", "name"], keep=False), longer)


def _parts(table: pd.DataFrame, listed: pd.DataFrame, settings: ExportSettings) -> pd.Series:
    parts = pd.Series("train", table.index)
    if settings.custom_split:
        tracks = set(zip(listed["label"], listed["name"], strict=True))
        given: dict[tuple[str, str], str] = {}
        for label, sides in settings.custom_split.items():
            for part, name in ((part, name) for part, names in sides.items() for name in names):
                if (track := (tidy(label), tidy(name))) not in tracks:
                    raise UserError(
                        f"custom_train_val_test_dict: {settings.audio} has no {name!r} in {label!r}."
                    )
                if given.setdefault(track, part) != part:
                    raise UserError(f"custom_train_val_test_dict: {name!r} is in both val and test.")
        parts[:] = [given.get(track, "train") for track in zip(table["label"], table["name"], strict=True)]
    elif "split" in table:
        parts = table["split"].replace("validation", "val")
    else:
        for part, rows in zip(PARTS, share_out(table, settings.shares, seed=0), strict=True):
            parts[rows] = part
    for path in table["path"][parts.groupby(table["audio"]).transform("nunique") > 1]:
        tell(f"Your split puts a copy of this track in another part, which flatters the scores: {path}")
    return parts


def _publish(sets: dict[str, SnippetSet], table: pd.DataFrame, settings: ExportSettings) -> None:
    """Write everything aside, then swap it in, so that old and new files never stand together."""
    out, labels = settings.out, sorted(set(table["label"]))
    stage, lock = out / ".unfinished", cache.entry_path("locks", out.resolve())
    lock.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(lock):
        shutil.rmtree(stage, ignore_errors=True)
        stage.mkdir(parents=True)
        try:
            _write_arrays(sets, labels, stage, settings)
            lines = "".join(f"{label}, {number}\n" for number, label in enumerate(labels))
            (stage / "category_labels.txt").write_text(lines, encoding="utf-8", errors="replace")
            files = sorted(stage.iterdir(), reverse=True)  # category_labels.txt comes last
            for old in [*(out / file.name for file in reversed(files)), settings.split_file]:
                old.unlink(missing_ok=True)
            split = {
                label: {part: rows["name"][rows["part"] == part].tolist() for part in PARTS[1:]}
                for label, rows in table.groupby("label")
            }
            with atomic_path(settings.split_file) as partial:
                partial.write_text(json.dumps(split, indent=1), encoding="utf-8")
            for file in files:
                file.replace(out / file.name)
        finally:
            shutil.rmtree(stage, ignore_errors=True)


def _write_arrays(
    sets: dict[str, SnippetSet], labels: list[str], stage: Path, settings: ExportSettings
) -> None:
    shape = (settings.features.bands, settings.features.frames(settings.slicing.seconds))
    needed = 2 * 2 * shape[0] * shape[1] * sum(map(len, sets.values()))
    if needed > shutil.disk_usage(stage).free:
        raise UserError(
            f"The arrays need {needed / 1e9:.1f} GB, and the disk of {settings.out} has less free."
        )
    lookup = None
    for part, snippets in sets.items():
        raw, count = stage / f"specs_{part}.npy", len(snippets)
        extremes = _write_decibels(raw, snippets, shape)
        if lookup is None:  # training comes first, and its extremes scale all three
            lookup = _normalised(min(extremes), max(extremes), settings.norm_method)
        order = np.random.default_rng(0).permutation(count) if settings.shuffle else np.arange(count)
        _write_processed(stage / f"specs_{part}_{settings.suffix}.npy", raw, order, lookup, shape)
        numbers = pd.Index(labels).get_indexer(snippets.table["label"]).astype(np.int16)
        np.save(stage / f"labels_{part}.npy", numbers)
        np.save(stage / f"labels_{part}_{settings.suffix}.npy", numbers[order])


def _write_decibels(path: Path, snippets: SnippetSet, shape: tuple[int, int]) -> list[float]:
    """Write the snippets as (bands, frames), and return the lowest and highest value of each."""
    extremes: list[float] = []

    def row(i: int) -> np.ndarray:
        values = decibels(snippets[i])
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
