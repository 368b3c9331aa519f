"""Write a file whole or not at all, and leave nothing half-written behind."""

import errno
import os
import platform
import shutil
import time
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from .messages import UserError

PAUSES_SECONDS = (0.05, 0.2, 0.5, 1.5)


def check_writable(path: Path) -> None:
    """Refuse a place where no file can be written."""
    folder = next(parent for parent in path.absolute().parents if os.path.lexists(parent))
    if path.is_dir():
        raise UserError(f"{path} is a folder, so a file cannot have that name.")
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise UserError(f"Cannot write {path}: {folder} is not a folder that you may write to.")


@contextmanager
def atomic_path(target: Path) -> Iterator[Path]:
    """Yield a unique hidden path beside `target`, with its suffix, that becomes `target` on success."""
    with scratch_path(target.parent, target.suffix) as temporary:
        yield temporary
        move(temporary, target)


def move(source: Path, target: Path) -> None:
    """Rename, patiently: Windows refuses while a virus scanner or OneDrive is reading either file."""
    for pause in PAUSES_SECONDS:
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(pause)
    source.replace(target)


@contextmanager
def scratch_path(folder: Path, suffix: str = "") -> Iterator[Path]:
    """Yield a unique hidden path in `folder`. Whatever is there afterwards is deleted."""
    temporary = folder / f"{_prefix()}{os.getpid()}-{uuid.uuid4().hex[:12]}{suffix}"
    with naming_a_full_disk(folder):
        folder.mkdir(parents=True, exist_ok=True)
        _remove_leftovers_once(folder)
        try:
            yield temporary
        finally:
            with suppress(PermissionError):  # Windows keeps what is open. A later process deletes it.
                _remove(temporary)


@contextmanager
def naming_a_full_disk(folder: Path) -> Iterator[None]:
    """The system's own error does not say which disk it is."""
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise UserError(
                f"The disk is full, so nothing more can be written to {folder}. Free some space. "
                "SPECTROLAB_HOME can move the data sets and the cache to another disk."
            ) from error
        raise


def remove_leftovers(folder: Path) -> None:
    """Delete the scratch files of processes on this computer that were killed."""
    for path in folder.glob(f"{_prefix()}[0-9]*-*"):
        with suppress(OSError, ValueError):
            if not _is_running(int(path.name.split("-")[2])):
                _remove(path)


def _is_running(process_id: int) -> bool:
    import psutil

    try:
        return psutil.Process(process_id).status() != psutil.STATUS_ZOMBIE
    except psutil.Error as error:
        return not isinstance(error, psutil.NoSuchProcess)


@cache
def _remove_leftovers_once(folder: Path) -> None:
    remove_leftovers(folder)


def _prefix() -> str:
    return f".spectrolab-{zlib.crc32(platform.node().encode()):08x}-"


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)
