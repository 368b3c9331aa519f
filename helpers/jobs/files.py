"""What a file holds, as a hash, and which files a piece of work has touched."""

import hashlib
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path
from traceback import walk_stack
from typing import Any

from .cache import cache_folder

MOST_FILES_IN_A_FOLDER = 100_000
SETTLED_SECONDS = 2  # the coarsest clock of a common file system
NOT_DATA = (sys.prefix, sys.base_prefix, "/proc", "/sys", "/dev", "/etc")
_known_hashes: dict[tuple, str] = {}
_watchers: dict[int, set[str]] = {}


class Unsure(Exception):
    """We cannot tell all that a result depends on, so it must be computed every time."""


@dataclass(frozen=True)
class File:
    """A path, with the hash of what it held when a job began. The job keeps to that content."""

    path: str
    content: str

    def __fspath__(self) -> str:
        return self.path

    def __str__(self) -> str:
        return self.path


def content_hash(path: str | os.PathLike) -> str:
    """The SHA-256 of a file, remembered for as long as the file is untouched."""
    with open(path, "rb") as file:
        stat = os.fstat(file.fileno())
        signature = (os.fspath(path), stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)
        found = _known_hashes.get(signature) or hashlib.file_digest(file, "sha256").hexdigest()
    if time.time() - max(stat.st_mtime, stat.st_ctime) > SETTLED_SECONDS:
        _known_hashes[signature] = found
    return found


def state_of(path: str) -> str | None:
    """A hash of a file's content, or of the names, sizes and times in a folder. None if it is unreadable."""
    with suppress(OSError):
        if os.path.isfile(path):
            return content_hash(path)
        if os.path.isdir(path):
            return _listing_hash(path)
    return None


def _listing_hash(folder: str) -> str:
    inside = sorted(islice(Path(folder).rglob("*"), MOST_FILES_IN_A_FOLDER))
    if len(inside) == MOST_FILES_IN_A_FOLDER:
        raise Unsure(f"it uses the folder {folder}, which is too large to check")
    stats = {file.relative_to(folder).as_posix(): file.stat() for file in inside if file.is_file()}
    listing = [(name, stat.st_size, stat.st_mtime_ns) for name, stat in stats.items()]
    return hashlib.sha256(repr(listing).encode()).hexdigest()


@contextmanager
def watching() -> Iterator[set[str]]:
    """Yield a set that ends up with the data files and folders that Python opened meanwhile."""
    _start_listening()
    touched: set[str] = set()
    _watchers[id(touched)] = touched
    try:
        yield touched
    finally:
        del _watchers[id(touched)]
    ignored = tuple(os.path.join(folder, "") for folder in (*NOT_DATA, str(cache_folder())))
    touched -= {path for path in list(touched) if path.startswith(ignored) or path.endswith(".py")}


@cache
def _start_listening() -> None:
    sys.addaudithook(_listen)


def _listen(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in ("open", "os.listdir", "os.scandir") or not _watchers or isinstance(arguments[0], int):
        return
    if any("importlib" in frame.f_code.co_filename for frame, _ in walk_stack(sys._getframe())):
        return  # Python is looking for a module.
    path = os.path.abspath(os.fsdecode(arguments[0] or "."))
    if event == "open" and os.path.isdir(path):
        return  # That is how a temporary file with no name is made.
    for touched in list(_watchers.values()):
        touched.add(path)
