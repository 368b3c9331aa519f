"""Where things are kept, and how they are written whole or not at all."""

import errno
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs
from filelock import FileLock

from .messages import UserError


def home() -> Path:
    """The folder for data, models and caches: `SPECTROLAB_HOME`, or else the user's cache folder."""
    folder = os.environ.get("SPECTROLAB_HOME") or platformdirs.user_cache_dir("spectrolab", appauthor=False)
    return Path(os.path.expanduser(folder)).absolute()


@contextmanager
def atomic_path(target: Path) -> Iterator[Path]:
    """Yield a unique hidden path beside `target`, with its suffix, that becomes `target` on success."""
    target.parent.mkdir(parents=True, exist_ok=True)
    temporary = target.with_name(f".{uuid.uuid4().hex}{target.suffix}")
    try:
        yield temporary
        temporary.replace(target)
    finally:
        if temporary.is_dir():
            shutil.rmtree(temporary)
        temporary.unlink(missing_ok=True)


def location(name: str) -> Path:
    """The folder of a set or an encoder. It exists only once it has been stored in full."""
    return home() / ("models" if name.startswith("whisper-") else "data") / name


@contextmanager
def workspace(name: str) -> Iterator[Path]:
    """Lock `name` against other processes and yield an empty scratch folder beside its location."""
    target = location(name)
    scratch = target.with_name(f".{name}.incomplete")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(target.with_name(f".{name}.lock")):
            shutil.rmtree(scratch, ignore_errors=True)  # What a killed process left behind.
            scratch.mkdir()
            try:
                yield scratch
            finally:
                shutil.rmtree(scratch, ignore_errors=True)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise UserError(
                f"The disk is full, so {name} could not be stored in {target.parent}. "
                "Free some space, or set SPECTROLAB_HOME to a folder on another disk."
            ) from error
        raise UserError(f"Could not store {name} in {target.parent}: {error}") from error


def publish(staged: Path, target: Path) -> None:
    """Rename a finished folder into place. Over an earlier copy, go file by file, so that none is lost."""
    if not target.exists():
        staged.rename(target)
        return
    for entry in staged.iterdir():
        if entry.is_dir():
            publish(entry, target / entry.name)
        else:
            entry.replace(target / entry.name)
            for other in list(target.glob(f"{entry.stem}.*")):  # The same recording in another format.
                if other.suffix != entry.suffix:
                    other.unlink()
