"""Unpack zip and tar archives without trusting them."""

import gzip
import lzma
import re
import shutil
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath
from typing import IO

from .messages import UserError
from .transfer import refuse_web_page

MAX_UNPACKED_BYTES = 10 * 10**9
MAX_FILES = 100_000
NOT_ON_WINDOWS = re.compile(r'(?i)[<>:"|?*]|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))')  # in a file's name
_DAMAGE = (tarfile.TarError, zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, lzma.LZMAError, EOFError)

Member = tuple[str, int, IO[bytes]]  # Name, size in bytes, content.


def unpack(archive: Path, folder: Path) -> None:
    """Write the files of an archive, recognised by its content, under `folder`."""
    refuse_web_page(archive, str(archive))
    folder.mkdir()
    total = 0
    try:
        members = _tar_members(archive) if tarfile.is_tarfile(archive) else _zip_members(archive)
        for count, (name, size, content) in enumerate(members, start=1):
            total += size
            if total > MAX_UNPACKED_BYTES or count > MAX_FILES:
                limit = f"{MAX_UNPACKED_BYTES / 10**9:g} GB or {MAX_FILES:,} files"
                raise UserError(f"{archive} unpacks to more than the limit of {limit}.")
            path = PureWindowsPath(name)  # Knows both kinds of slash, and drive letters.
            if path.anchor or ".." in path.parts:
                raise _unsafe(archive, name)
            target = folder.joinpath(*(NOT_ON_WINDOWS.sub("_", part) for part in path.parts))
            target.parent.mkdir(parents=True, exist_ok=True)
            with content, target.open("wb") as copy:
                shutil.copyfileobj(content, copy)
    except _DAMAGE as error:
        raise UserError(f"{archive} is cut off, damaged, or not a zip or tar archive ({error}).") from error
    except RuntimeError as error:  # From zipfile: a password, or an unknown compression method.
        raise UserError(f"Cannot unpack {archive} ({error}). Unpack it and import the folder.") from error


def _zip_members(archive: Path) -> Iterator[Member]:
    with zipfile.ZipFile(archive) as opened:
        for member in opened.infolist():
            if stat.S_ISLNK(member.external_attr >> 16):
                raise _unsafe(archive, member.filename)
            if not member.filename.endswith(("/", "\\")):
                yield member.filename, member.file_size, opened.open(member)


def _tar_members(archive: Path) -> Iterator[Member]:
    with tarfile.open(archive) as opened:
        for member in opened:
            if member.isfile() and (content := opened.extractfile(member)):
                yield member.name, member.size, content
            elif not member.isdir():
                raise _unsafe(archive, member.name)
        if isinstance(opened.fileobj, gzip.GzipFile):
            opened.fileobj.seek(MAX_UNPACKED_BYTES)  # gzip checks its CRC only on reaching the end.


def _unsafe(archive: Path, name: str) -> UserError:
    return UserError(f"{archive} is refused: its entry {name!r} is a link or would write outside its folder.")
