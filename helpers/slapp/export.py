"""Export snippet arrays in the files that SLAPP, the genre article's pipeline, writes."""

import json
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from filelock import FileLock

import data_download
from data_download import UserError, check_writable
from data_download.folders import tidy
from data_download.messages import tell
from data_download.writing import scratch_path

from ..jobs import cache
from ..jobs.outputs import Outputs
from ..learn.splits import parts_joined, share_out
from ..sound.auditing import keep_usable, survey
from ..sound.snippets import all_snippets
from .settings import ExportSettings, Split, read_slapp_config, read_split
from .writing import Part, write_arrays

PARTS = ("train", "val", "test")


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
    outputs = Outputs(settings.out)
    outputs.check([*_files(settings), *_earlier_arrays(outputs)])
    check_writable(settings.split_file)
    keep_split = not outputs.is_free(settings.split_file)
    if keep_split:
        settings = _with_the_projects_split(settings)
    listed, recordings = survey(data_download.load(settings.audio), settings.spectrogram)
    listed["name"] = _track_names(listed, settings.audio)
    table = keep_usable(listed)
    table = table.assign(part=_parts(table, listed, settings))
    labels = sorted(set(table["label"]))
    parts: dict[str, Part] = {name: ([], []) for name in PARTS}
    for row in table.itertuples():
        snippets, numbers = parts[row.part]
        cut = all_snippets(recordings[row.Index], settings.slicing)
        snippets += cut
        numbers += [labels.index(row.label)] * len(cut)
    if not parts["train"][0]:
        raise UserError("The split leaves no track to train on.")
    split = {
        label: {part: rows["name"][rows["part"] == part].tolist() for part in PARTS[1:]}
        for label, rows in table.groupby("label")
    }
    _publish(parts, labels, None if keep_split else split, settings)
    counts = {name: np.bincount(numbers, minlength=len(labels)) for name, (_, numbers) in parts.items()}
    return pd.DataFrame(counts, pd.Index(labels, name="label"))


def _with_the_projects_split(settings: ExportSettings) -> ExportSettings:
    """A split that SLAPP or the user wrote may have results that rest on it. So it is followed, and stays."""
    split = read_split(settings.split_file)
    if settings.custom_split not in (None, split):
        raise UserError(f"{settings.split_file} differs from custom_train_val_test_dict. Move or delete it.")
    tell(f"Using the split in {settings.split_file}. For a new one, move or delete that file.")
    return replace(settings, custom_split=split, split_source=str(settings.split_file))


def _track_names(table: pd.DataFrame, folder: Path) -> pd.Series:
    """File names without their suffix, or the path where two of a class would be the same."""
    names = table["path"].map(lambda path: tidy(Path(path).stem))
    longer = table["path"].map(
        lambda path: tidy(Path(path).as_posix().removeprefix(f"{folder.absolute().as_posix()}/"))
    )
    return names.mask(table.assign(name=names).duplicated(["label", "name"], keep=False), longer)


def _parts(table: pd.DataFrame, listed: pd.DataFrame, settings: ExportSettings) -> pd.Series:
    parts = pd.Series("train", table.index)
    if settings.custom_split is not None:
        tracks = set(zip(listed["label"], listed["name"], strict=True))
        given: dict[tuple[str, str], str] = {}
        for label, sides in settings.custom_split.items():
            for part, name in ((part, name) for part, names in sides.items() for name in names):
                if (track := (tidy(label), tidy(name))) not in tracks:
                    raise UserError(
                        f"{settings.split_source}: {settings.audio} has no {name!r} in {label!r}."
                    )
                if given.setdefault(track, part) != part:
                    raise UserError(f"{settings.split_source}: {name!r} is in both val and test.")
        parts[:] = [given.get(track, "train") for track in zip(table["label"], table["name"], strict=True)]
    elif "split" in table:
        parts = table["split"].replace("validation", "val")
    else:
        for part, rows in zip(PARTS, share_out(table, settings.shares, seed=0), strict=True):
            parts[rows] = part
    for path in table["path"][parts.groupby(parts_joined(table)["audio"]).transform("nunique") > 1]:
        tell(f"Your split puts a copy or a piece of {path} in another part, which flatters the scores.")
    return parts


def _publish(
    parts: dict[str, Part], labels: list[str], split: Split | None, settings: ExportSettings
) -> None:
    """Write everything aside, then swap it in, so that old and new files never stand together."""
    outputs, lock = Outputs(settings.out), cache.entry_path("locks", settings.out.resolve())
    lock.parent.mkdir(parents=True, exist_ok=True)
    with (
        FileLock(lock),
        scratch_path(settings.out) as stage,
        scratch_path(settings.split_file.parent) as new_split,
    ):
        stage.mkdir()
        write_arrays(parts, stage, settings)
        lines = "".join(f"{label}, {number}\n" for number, label in enumerate(labels))
        (stage / "category_labels.txt").write_text(lines, encoding="utf-8", errors="replace")
        new = {path: stage / path.name for path in _files(settings)}
        if split is not None:
            new_split.write_text(json.dumps(split, indent=1), encoding="utf-8")
            new = {settings.split_file: new_split, **new}
        outputs.swap(new, old=_earlier_arrays(outputs))


def _files(settings: ExportSettings) -> list[Path]:
    """What goes into the folder, in the order in which it appears."""
    names = product(("specs", "labels"), PARTS, ("", f"_{settings.suffix}"))
    return [
        *(settings.out / f"{kind}_{part}{end}.npy" for kind, part, end in names),
        settings.out / "category_labels.txt",
    ]


def _earlier_arrays(outputs: Outputs) -> list[Path]:
    return [path for path in outputs.written() if path.suffix == ".npy"]
