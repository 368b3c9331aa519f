"""Read each file's class, and its split or fold, from the folders that it lies in."""

import re
from pathlib import Path

from .folders import audio_files, is_litter, tidy
from .messages import UserError, some, tell

Places = dict[Path, tuple[str, ...]]
"""The folders above each file, from the top down."""
Row = dict[str, str]

_SPLIT_WORDS = {
    "train": "train|training",
    "validation": "validation|valid|val|dev|devel|development",
    "test": "test|testing|eval|evaluation|holdout",
}
_FILLER = "data|set|dataset|split|audio|files|wav|wavs|clips"


def split_named(name: str) -> str | None:
    """Which split a name such as `Train`, `test_set` or `audio-val` stands for, if any."""
    for split, words in _SPLIT_WORDS.items():
        if re.fullmatch(rf"(({_FILLER})[-_ ]?)?({words})([-_ ]?({_FILLER}))?", name.strip().lower()):
            return split
    return None


def fold_named(name: str) -> str | None:
    """The number in a name such as `fold1` or `Fold 01`."""
    match = re.fullmatch(r"fold[-_ ]?(\d+)", name.strip().lower())
    return str(int(match[1])) if match else None


def folder_rows(folder: Path) -> list[Row]:
    """Label each file by its class folder, looking through wrapper folders, splits and folds."""
    places = {file: file.relative_to(folder).parts[:-1] for file in audio_files(folder)}
    if not places:
        raise UserError(f"{folder} holds no audio files.")
    top, places = folder, _drop_loose(places, folder)
    while len(names := _names(places, 0)) == 1 and _nested(places):
        top /= names.pop()
        places = _drop_loose(_below(places), folder)
    if len(names) == 1 and _tables_in(folder):
        raise _no_classes(folder)

    class_level, part_level = _levels(places, top)
    if class_level:
        places = {file: places[file] for file in _drop_loose(_below(places), folder)}
    class_folders = {top.joinpath(*place[: class_level + 1]) for place in places.values()}
    _check_class_folders(class_folders)
    rows = []
    for file, place in places.items():
        part = {} if part_level is None else _part(place[part_level])
        rows.append({"path": str(file), "label": tidy(place[class_level]), **part})
    return rows


def _levels(places: Places, top: Path) -> tuple[int, int | None]:
    """How far down the classes are, and how far down the splits or folds, if there are any."""
    tops, seconds = _names(places, 0), _names(places, 1)
    if _all_parts(tops):
        if seconds and _all_parts(seconds):
            raise UserError(f"{top} has two levels of splits or folds. Give one of {some(tops)}, or a CSV.")
        return 1, 0
    if all(len(place) > 1 for place in places.values()) and len(seconds) > 1 and _all_parts(seconds):
        return 0, 1
    shared = _in_several(places)
    others = {name for name in tops if not _part(name)}
    classes = {place[1] for place in places.values() if len(place) > 1 and place[0] not in others}
    if len(classes) > 1 and 2 * len(others) <= len(tops):
        raise UserError(
            f"{top} seems to hold splits or folds above the classes {some(classes)}, but it also holds "
            f"{some(others or tops)}. Keep only train, validation and test, or only fold1, fold2 and so on. "
            "If these folders are the classes, give a CSV with the columns path and label."
        )
    if len(parts := set(filter(_part, shared))) > 1:
        raise UserError(
            f"The class folders in {top} hold {some(parts)}, but also audio outside them. "
            "Move it into one of them, or give a CSV with the columns path, label and split."
        )
    if len(shared) > 1:
        tell(
            f"The classes are the top folders ({some(tops)}), and the folders in them are merged "
            f"({some(shared)}). If those are the classes, or speakers, give a CSV with path, label and group."
        )
    return 0, None


def _all_parts(names: set[str]) -> bool:
    return all(map(split_named, names)) or all(map(fold_named, names))


def _part(name: str) -> Row:
    """The columns that a split's or a fold's folder gives its files. A fold is also their group."""
    if fold := fold_named(name):
        return {"group": f"fold {fold}", "fold": fold}
    return {"split": split} if (split := split_named(name)) else {}


def _check_class_folders(folders: set[Path]) -> None:
    """Name the folders that have no audio, and those whose names are easily taken for one another."""
    labels = {tidy(folder.name) for folder in folders}
    spellings: dict[str, Path] = {}
    for folder in sorted(folders):
        other = spellings.setdefault(tidy(folder.name).lower(), folder)
        if tidy(other.name) != tidy(folder.name):
            raise UserError(f"{other} and {folder} differ only in case. Spell them alike, or clearly apart.")
        if other.name != folder.name:
            tell(f"The folders {other.name!r} and {folder.name!r} are one class.")
    beside = [entry for parent in {folder.parent for folder in folders} for entry in parent.iterdir()]
    unused = {entry.name for entry in beside if entry.is_dir() and not is_litter(entry.name)}
    if empty := {name for name in unused if tidy(name) not in labels}:
        tell(f"Left out {len(empty)} folder(s) with no audio: {some(empty)}.")


def _names(places: Places, level: int) -> set[str]:
    return {place[level] for place in places.values() if len(place) > level}


def _in_several(places: Places) -> set[str]:
    """The names of sub-folders that more than one top folder has."""
    tops: dict[str, set[str]] = {}
    for place in places.values():
        if len(place) > 1:
            tops.setdefault(place[1], set()).add(place[0])
    return {name for name, above in tops.items() if len(above) > 1}


def _below(places: Places) -> Places:
    return {file: place[1:] for file, place in places.items()}


def _nested(places: Places) -> bool:
    """Whether most files lie at least one level further down."""
    return 2 * sum(len(place) > 1 for place in places.values()) > len(places)


def _drop_loose(places: Places, folder: Path) -> Places:
    loose = [file for file, place in places.items() if not place]
    if len(loose) == len(places):
        raise _no_classes(folder)
    if loose:
        tell(f"Left out {len(loose)} file(s) that are in no class folder, such as {loose[0]}.")
    return {file: place for file, place in places.items() if place}


def _no_classes(folder: Path) -> UserError:
    tables = _tables_in(folder)
    return UserError(
        f"{folder} has audio but no class folders. Put each class in a sub-folder of its own, "
        "or give a CSV with the columns path and label"
        + (f", as in: --labels {tables[0]}" if tables else ".")
    )


def _tables_in(folder: Path) -> list[Path]:
    return sorted(
        file for file in [*folder.glob("*.csv"), *folder.glob("*/*.csv")] if not is_litter(file.name)
    )
