"""Finished work on disk, found again by a key made of everything that it depends on.

An entry is its payload, a JSON note, the note's length and a checksum. It appears under its name only
when it is whole, so a killed process or two processes at once do no harm, and a damaged entry reads as
missing.
"""

import hashlib
import json
import os
import re
import struct
import zlib
from collections.abc import Iterable
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import Any, BinaryIO

from data_download import atomic_path, home
from data_download.writing import remove_leftovers

TRAILER = struct.Struct("<II")


def cache_folder() -> Path:
    return home() / "cache"


def entry_path(kind: str, *ingredients: object) -> Path:
    """Where the result of these ingredients lives, whether or not it is there yet."""
    return cache_folder() / kind / hashlib.sha256(repr(ingredients).encode()).hexdigest()[:32]


def write(path: Path, payload: Iterable[bytes], note: dict[str, Any]) -> None:
    """Store an entry. The note is read last, so making the payload may fill it in."""
    checksum = 0
    try:
        with atomic_path(path) as partial, open(partial, "wb") as file:
            for chunk in payload:
                checksum = zlib.crc32(chunk, checksum)
                file.write(chunk)
            text = json.dumps(note).encode()
            file.write(text + TRAILER.pack(len(text), zlib.crc32(text, checksum)))
    except PermissionError:  # Windows will not replace an entry that another writer finished and is reading
        if not note or read_note(path) is None:
            raise


def read_note(path: Path) -> dict[str, Any] | None:
    """An entry's note, with `bytes` set to the payload's size, or None if it is missing or damaged."""
    with suppress(OSError, ValueError), open(path, "rb") as file:
        return _checked_note(file)
    return None


def read(path: Path) -> tuple[bytes, dict[str, Any]] | None:
    """An entry's payload and note, or None if it is missing or damaged."""
    with suppress(OSError, ValueError):
        content = path.read_bytes()
        note = _checked_note(BytesIO(content))
        return content[: note["bytes"]], note
    return None


def _checked_note(file: BinaryIO) -> dict[str, Any]:
    end = file.seek(-TRAILER.size, os.SEEK_END)
    trailer = file.read()
    if len(trailer) < TRAILER.size:
        raise ValueError("The entry is cut short.")
    length, expected = TRAILER.unpack(trailer)
    checksum = file.seek(0)
    while chunk := file.read(min(2**20, end - file.tell())):
        checksum = zlib.crc32(chunk, checksum)
    if checksum != expected:
        raise ValueError("The entry is damaged.")
    size = file.seek(end - length)
    return {**json.loads(file.read(length)), "bytes": size}


def entries() -> dict[Path, int]:
    """The size of each entry. Other files may be there, since the user chooses the folder."""
    sizes = {}
    for path in sorted(cache_folder().glob("*/*")):
        if not (re.fullmatch("[0-9a-f]{32}", path.name) and path.is_file()):
            continue
        with suppress(OSError, ValueError), open(path, "rb") as file:
            end = file.seek(-TRAILER.size, os.SEEK_END)
            length, _ = TRAILER.unpack(file.read())
            file.seek(end - length)
            if isinstance(json.loads(file.read(length)), dict):
                sizes[path] = end + TRAILER.size
    return sizes


def clear() -> None:
    """Delete the entries. The folders stay, for any job that is writing to them."""
    for path in entries():
        with suppress(FileNotFoundError, PermissionError):  # Windows keeps a file that a job is reading
            path.unlink()
    for folder in cache_folder().glob("*/"):
        remove_leftovers(folder)
