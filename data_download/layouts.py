"""What the file names of the known sets say about each recording."""

import re
from collections.abc import Callable
from pathlib import Path

from . import esc
from .folders import audio_files
from .messages import UserError
from .sources import SOURCES
from .storage import location

Row = dict[str, str]

_GENRES = "blues|classical|country|disco|hiphop|jazz|metal|pop|reggae|rock"
_SAVEE = dict(a="anger", d="disgust", f="fear", h="happiness", n="neutral", sa="sadness", su="surprise")
_EMODB = dict(W="anger", L="boredom", E="disgust", A="fear", F="happiness", T="sadness", N="neutral")
_RAVDESS = ("neutral", "calm", "happy", "sad", "angry", "fearful", "disgust", "surprised")
# The sentences of SAVEE's n16 to n30. Model-labelled, from Whisper transcripts of two speakers.
_SAVEE_REPEATS = ["common01", "common02", "common03"] + [
    code + number for code in ("a", "d", "f", "su", "sa", "h") for number in ("04", "05")
]
SPLIT_LISTS = {"train_filtered.txt": "train", "valid_filtered.txt": "validation", "test_filtered.txt": "test"}


def _gtzan(file: Path) -> Row | None:
    match = re.fullmatch(rf"({_GENRES})\.000\d\d", file.stem.lower())
    return {"id": match[0], "label": match[1]} if match else None


def _savee(file: Path) -> Row | None:
    name = file.stem if "_" in file.stem else f"{file.parent.name}_{file.stem}"
    match = re.fullmatch(r"(dc|je|jk|kl)_(a|d|f|h|n|sa|su)(\d\d)", name.lower())
    if not match:
        return None
    speaker, code, number = match[1].upper(), match[2], int(match[3])
    if not 1 <= number <= (30 if code == "n" else 15):
        return None
    own = f"{'common' if number <= 3 else code}{number:02}"
    sentence = _SAVEE_REPEATS[number - 16] if number > 15 else own
    return {
        "id": f"{speaker}_{code}{number:02}",
        "label": _SAVEE[code],
        "group": speaker,
        "sentence": sentence,
    }


def _emodb(file: Path) -> Row | None:
    match = re.fullmatch(r"(\d\d)([ab]\d\d)([WLEAFTN])[a-z]", file.stem)
    if not match:
        return None
    return {"id": match[0], "label": _EMODB[match[3]], "group": match[1], "sentence": match[2]}


def _ravdess(file: Path) -> Row | None:
    match = re.fullmatch(r"03-01-(0[1-8])-\d\d-(\d\d)-\d\d-(\d\d)", file.stem)
    if not match:
        return None
    return {"id": match[0], "label": _RAVDESS[int(match[1]) - 1], "group": match[3], "sentence": match[2]}


def _practice_speech(file: Path) -> Row | None:
    match = re.fullmatch(r"([a-z]+)_([a-z]+)_([a-z]+\d+)", file.stem)
    return {"id": match[0], "label": match[1], "group": match[2], "sentence": match[3]} if match else None


def _practice_music(file: Path) -> Row | None:
    match = re.fullmatch(r"(([a-z]+)_artist\d+)_\d+", file.stem)
    return {"id": match[0], "label": match[2], "group": match[1]} if match else None


def _practice_sounds(file: Path) -> Row | None:
    match = re.fullmatch(r"([a-z]+)_fold(\d)_source\w+", file.stem)
    return {"id": match[0], "label": match[1], **esc.in_fold(match[2])} if match else None


PARSERS: dict[str, Callable[[Path], Row | None]] = {
    "gtzan": _gtzan,
    "savee": _savee,
    "emodb": _emodb,
    "ravdess": _ravdess,
    "esc10": esc.esc10,
    "esc50": esc.esc50,
    "practice-speech": _practice_speech,
    "practice-music": _practice_music,
    "practice-sounds": _practice_sounds,
}


def recordings(name: str, folder: Path) -> dict[str, Row]:
    """Find a set's non-empty files anywhere under `folder`: one row each, keyed by its standard name."""
    found: dict[str, Row] = {}
    for file in audio_files(folder):
        if (row := PARSERS[name](file)) and file.is_file() and file.stat().st_size:
            found.setdefault(row.pop("id"), {"path": str(file), **row})
    return dict(sorted(found.items()))


def stored(name: str) -> dict[str, Row]:
    """The recordings of a set that are in the home folder."""
    return recordings(name, location(name)) if location(name).is_dir() else {}


def is_complete(name: str) -> bool:
    """Whether all of a set, or of an encoder, is in the home folder."""
    if name in PARSERS:
        return len(stored(name)) >= SOURCES[name].recordings
    return all((location(name) / file).is_file() for file in SOURCES[name].files)


def gtzan_lists(folder: Path) -> tuple[dict[str, str], dict[str, str]]:
    """Read each track's artist (blank if unknown) and its side of the fault-filtered split."""
    artists = dict(_entries(folder / "index.txt", r"^(\w+\.\d{5})\.\w+ *:::(.*?):::"))
    splits = {
        track: split
        for file, split in SPLIT_LISTS.items()
        for _, track in _entries(folder / file, r"^(\w+)/(\w+\.\d{5})\.")
    }
    return {track: artist.strip() for track, artist in artists.items()}, splits


def _entries(file: Path, pattern: str) -> list[tuple[str, str]]:
    entries = re.findall(pattern, file.read_text(encoding="utf-8-sig", errors="replace"), re.MULTILINE)
    if not entries:
        raise UserError(f"{file.name} lists no GTZAN tracks, so it is not the published file.")
    return entries
