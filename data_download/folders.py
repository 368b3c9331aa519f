"""List the audio in a folder."""

import os
import unicodedata
import zipfile
from collections.abc import Iterator
from pathlib import Path

from .messages import UserError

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
_AUDIO_SUFFIXES = {".wav", ".flac", ".aiff", ".au", ".mp3", ".m4a", ".ogg", ".opus", ".webm"}


def audio_files(folder: Path) -> list[Path]:
    """Every file under `folder` that may be audio, sorted. Only litter and plain non-audio are left out."""
    return list(filter(is_audio, all_files(folder)))


def is_audio(file: Path) -> bool:
    """Whether a file may be audio. A saved classifier is not: it is a zip file, under any name."""
    name, suffix = file.name.lower(), file.suffix.lower()
    if suffix in _NOT_AUDIO_SUFFIXES or name in _PAPERWORK or is_litter(name):
        return False
    return suffix in _AUDIO_SUFFIXES or not (file.is_file() and zipfile.is_zipfile(file))


def is_litter(name: str) -> bool:
    name = name.lower()
    return name.startswith((".", "~$")) or name in _LITTER or name.endswith("zone.identifier")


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
        if is_litter(entry.name):
            continue
        if entry.is_dir():
            yield from _walk(entry, (*above, real))
        elif entry.is_file() or entry.is_symlink():  # A broken link stays, to be reported as unreadable.
            yield entry


def below_shared_folders(paths: list[str]) -> list[str]:
    """Each path without the folders that all of them share."""
    shared = os.path.dirname(os.path.commonprefix(paths))  # noqa: RUF071  (paths may be on two drives)
    return [path[len(shared) :].lstrip(r"\/") for path in paths]


def tidy(text: str) -> str:
    """Trim a label, keep it on one line, and spell its accents one way (NFC), whichever system wrote it."""
    return " ".join(unicodedata.normalize("NFC", text).strip().splitlines())
