"""List the audio in a folder, and label it by sub-folder."""

import os
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from .messages import UserError, tell

SPLIT_NAMES = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("validation", "valid", "val", "dev"), "validation"),
    **dict.fromkeys(("test", "testing"), "test"),
}
_LITTER = {
    "__macosx",
    "__pycache__",
    "$recycle.bin",
    "system volume information",
    "@eadir",
    "lost+found",
    "icon\r",
}
_PAPERWORK = {"readme", "license", "licence", "copying", "makefile"}
_NOT_AUDIO = """
    txt md rst rtf pdf doc docx odt pages ppt pptx html htm xml json jsonl yaml yml toml ini cfg log nfo
    csv tsv xls xlsx xlsm ods numbers db sqlite parquet npy npz mat h5 pkl keras safetensors
    png jpg jpeg gif bmp tif tiff svg webp heic ico zip tar gz tgz bz2 xz zst 7z rar dmg iso
    m3u m3u8 pls cue wpl xspf mf lrc srt vtt lab textgrid eaf asd pk pkf sfk reapeaks aup aup3 mid midi
    py pyc ipynb r m sh bat exe dll lnk url webloc md5 sha256 sfv tmp part crdownload
"""
_NOT_AUDIO_SUFFIXES = {f".{suffix}" for suffix in _NOT_AUDIO.split()}


def audio_files(folder: Path) -> list[Path]:
    """Every file under `folder` that may be audio, sorted. Only litter and plain non-audio are left out."""
    return [
        file
        for file in all_files(folder)
        if file.suffix.lower() not in _NOT_AUDIO_SUFFIXES and file.name.lower() not in _PAPERWORK
    ]


def all_files(folder: Path) -> list[Path]:
    """Every file under `folder` but litter, sorted alike on all systems. Links keep their own path."""
    try:
        return sorted(_walk(Path(folder), ()), key=lambda file: file.parts)
    except OSError as error:
        raise UserError(f"Cannot read the folder {error.filename}: {error.strerror}.") from error


def _walk(folder: Path, above: tuple[Path, ...]) -> Iterator[Path]:
    real = Path(os.path.realpath(folder))
    if any(earlier.is_relative_to(real) for earlier in above):
        return  # A link that leads back up.
    if above and not os.access(folder, os.R_OK | os.X_OK):
        yield folder  # To be reported as unreadable, while the other files are still done.
        return
    for entry in folder.iterdir():
        name = entry.name.lower()
        if name.startswith((".", "~$")) or name in _LITTER or name.endswith("zone.identifier"):
            continue
        if entry.is_dir():
            yield from _walk(entry, (*above, real))
        elif entry.is_file() or entry.is_symlink():  # A broken link stays, to be reported as unreadable.
            yield entry


def folder_rows(folder: Path) -> list[dict[str, str]]:
    """Label each file by its class folder, looking through wrapper folders and train/test folders."""
    places = {file: file.relative_to(folder).parts[:-1] for file in audio_files(folder)}
    if not places:
        raise UserError(f"{folder} holds no audio files.")
    places = _drop_loose(places, folder)
    while len(tops := {place[0] for place in places.values()}) == 1 and _nested(places):
        folder /= tops.pop()
        places = _drop_loose({file: place[1:] for file, place in places.items()}, folder)
    if all(top.lower() in SPLIT_NAMES for top in tops) and any(len(place) > 1 for place in places.values()):
        classes = _drop_loose({file: place[1:] for file, place in places.items()}, folder)
        return [
            {"path": str(file), "label": tidy(place[0]), "split": SPLIT_NAMES[places[file][0].lower()]}
            for file, place in classes.items()
        ]
    return [{"path": str(file), "label": tidy(place[0])} for file, place in places.items()]


def tidy(text: str) -> str:
    """Trim a label and give its accents one spelling (NFC), whichever system wrote it."""
    return unicodedata.normalize("NFC", text).strip()


def _nested(places: dict[Path, tuple[str, ...]]) -> bool:
    """Whether most files lie at least one level further down."""
    return 2 * sum(len(place) > 1 for place in places.values()) > len(places)


def _drop_loose(places: dict[Path, tuple[str, ...]], folder: Path) -> dict[Path, tuple[str, ...]]:
    loose = [file for file, place in places.items() if not place]
    if len(loose) == len(places):
        raise UserError(
            f"{folder} has audio but no class folders. Put each class in a sub-folder of its own, "
            "or give a CSV with the columns path and label."
        )
    if loose:
        tell(f"Left out {len(loose)} file(s) that are in no class folder, such as {loose[0]}.")
    return {file: place for file, place in places.items() if place}
