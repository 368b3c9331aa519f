"""The recordings table of any set, folder or CSV, and an overview of what is on disk."""

import json
import os
from pathlib import Path
from typing import Literal

import pandas as pd

from . import layouts, practice
from .annotations import annotated_rows, is_label_file, label_files, name_unread_texts
from .classes import folder_rows
from .folders import audio_files, is_audio
from .messages import COMMAND, UserError, remembering, tell
from .sources import SAVEE_GUIDE, SOURCES
from .spreadsheet import csv_rows
from .storage import location

Kind = Literal["speech", "music", "sounds"]
_REAL_SETS = {"speech": ("savee", "emodb", "ravdess"), "music": ("gtzan",), "sounds": ("esc10", "esc50")}


def load(dataset: str | Path, labels: str | Path | None = None) -> pd.DataFrame:
    """List a known set, a folder of class folders, a CSV, or a folder with `labels`.

    Those are a CSV, or label files of Audacity's or Raven's. Times give paths such as `a.wav#t=3,5`.
    The columns are `path`, `label` and, where known, `group`, `sentence`, `split` and `fold`.
    No audio is opened.
    """
    if isinstance(dataset, str) and dataset in layouts.PARSERS and labels is None:
        return _known_set(dataset)
    path = _absolute(dataset)
    with remembering() as notices:
        table = _own_table(dataset, path, labels)
    folder = path if path.is_dir() else path.parent
    table.attrs["notices"] = "\n".join(notices).replace(f"{folder}{os.sep}", "").replace(str(folder), ".")
    return table


def _own_table(dataset: str | Path, path: Path, labels: str | Path | None) -> pd.DataFrame:
    if os.path.isdir(path):
        return _table(
            _unlisted_rows(path) if labels is None else _listed_rows(path, _absolute(labels)), path.name
        )
    if labels is not None:
        raise UserError(f"{path} is not a folder. A CSV of labels goes with the folder that holds the audio.")
    if not os.path.exists(path):
        raise UserError(f"{dataset} is not a folder, a CSV or a known set ({', '.join(layouts.PARSERS)}).")
    if path.suffix.lower() not in (".csv", ".tsv", ".txt"):
        raise UserError(
            f'{path} is not a folder or a CSV. Unpack an archive first; save a spreadsheet as "CSV UTF-8".'
        )
    return _table(
        annotated_rows(path.parent, [path]) if is_label_file(path) else csv_rows(path), path.parent.name
    )


def choose(kind: Kind, name: str | None = None) -> pd.DataFrame:
    """The set called `name`; without one, the real set on disk, or else the synthetic practice set."""
    on_disk = (real for real in _REAL_SETS[kind] if layouts.stored(real))
    return load(name or next(on_disk, f"practice-{kind}"))


def name_of(table: pd.DataFrame) -> str:
    """A table's title for figures. pandas drops `attrs` in a merge, and then the paths say what it holds."""
    if "name" in table.attrs:
        return table.attrs["name"]
    paths = {Path(path).absolute() for path in table.filter(regex="^path(_x|_y)?$").stack().dropna()}
    names = []
    for name in layouts.PARSERS:
        if of_set := {path for path in paths if path.is_relative_to(location(name))}:
            names.append(_known_set(name).attrs["name"])
            paths -= of_set
    if paths:
        shared = set.intersection(*(set(path.parents) for path in paths))
        names.append(max(shared, default=Path()).name or "recordings")
    return " and ".join(names) or "recordings"


def status() -> pd.DataFrame:
    """What is on disk: each source's name, state, number of recordings and terms."""
    rows = []
    for name, source in SOURCES.items():
        count = len(layouts.stored(name)) if source.recordings else 0
        if layouts.is_complete(name):
            state = "ready"
        elif count:
            state = "partial"
        else:
            state = "made on first use" if name in practice.NAMES else "missing"
        rows.append({"name": name, "state": state, "recordings": count, "terms": source.terms})
    return pd.DataFrame(rows)


def _listed_rows(folder: Path, labels: Path) -> list[layouts.Row]:
    if not labels.is_dir():
        return annotated_rows(folder, [labels]) if is_label_file(labels) else csv_rows(labels, folder)
    if not (files := label_files(labels)):
        raise UserError(f"{labels} holds no label files of Audacity's or selection tables of Raven's.")
    return annotated_rows(folder, files)


def _unlisted_rows(folder: Path) -> list[layouts.Row]:
    """By the label files in it, unless it has class folders and most of its recordings have none."""
    if not (files := label_files(folder)):
        name_unread_texts([file for file in folder.iterdir() if is_audio(file)])
        return folder_rows(folder)
    recordings = audio_files(folder)
    if 2 * len(files) > len(recordings) or len({recording.parent for recording in recordings}) < 2:
        tell(f"Reading labels and their times from {len(files)} file(s), such as {files[0]}.")
        return annotated_rows(folder, files)
    tell(f"The folders are the classes. To use label files such as {files[0]}, add: --labels {folder}")
    return folder_rows(folder)


def _known_set(name: str) -> pd.DataFrame:
    if name in practice.NAMES:
        practice.generate(name)
    source, rows = SOURCES[name], layouts.stored(name)
    if not rows:
        advice = SAVEE_GUIDE if name == "savee" else f"Run: {COMMAND} download {name}"
        raise UserError(f"{source.title} is not in {location(name).parent}. {advice}")
    title = source.title
    if name == "gtzan":
        genres = len({row["label"] for row in rows.values()})
        title += f"-{genres}" if genres < 10 else ""
        if layouts.is_complete("gtzan-lists"):
            artists, splits = layouts.gtzan_lists(location("gtzan-lists"))
            for track, row in rows.items():
                row.update(group=artists.get(track) or track, split=splits.get(track, ""))
    table = _table(list(rows.values()), title if len(rows) >= source.recordings else f"{title} (partial)")
    if "fold" in table:
        last = table["fold"].max()
        if last < 5 and len(table) == last * source.recordings // 5:
            table.attrs["name"] = f"{title}, folds 1 to {last}"
    return table


def _absolute(path: str | Path) -> Path:
    return Path(os.path.abspath(os.path.expanduser(path)))


def _table(rows: list[layouts.Row], name: str) -> pd.DataFrame:
    table = pd.DataFrame([row for row in rows if row["label"]])
    if unlabelled := [row["path"] for row in rows if not row["label"]]:
        table.attrs["unlabelled marks"] = json.dumps(unlabelled)  # as text, which pandas need not copy
    if "fold" in table and table["fold"].str.isdecimal().all():
        table["fold"] = table["fold"].astype(int)
    table.attrs["name"] = name
    return table
