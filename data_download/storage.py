"""Where data sets and encoders are kept, and how one is put in its place."""

import filecmp
import os
import shutil
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs
from filelock import FileLock

from .folders import all_files, is_audio
from .messages import UserError, tell
from .writing import move, naming_a_full_disk


def home() -> Path:
    """The folder for data, models and caches: `SPECTROLAB_HOME`, or else the user's cache folder."""
    folder = os.environ.get("SPECTROLAB_HOME") or platformdirs.user_cache_dir("spectrolab", appauthor=False)
    return Path(os.path.expanduser(folder)).absolute()


def free_gb() -> float:
    """On the disk of the home folder, which may not exist yet."""
    existing = next(folder for folder in [home(), *home().parents] if folder.exists())
    return shutil.disk_usage(existing).free / 1e9


def location(name: str) -> Path:
    """The folder of a set or an encoder. It exists only once it has been stored in full."""
    return home() / ("models" if name.startswith("whisper-") else "data") / name


def unfinished(name: str) -> Path:
    """Where a download that was cut short waits to be continued."""
    return location(name).with_name(f".{name}.unfinished")


@contextmanager
def workspace(name: str) -> Iterator[Path]:
    """Lock `name` against other processes and yield an empty scratch folder beside its location."""
    target = location(name)
    scratch = target.with_name(f".{name}.incomplete")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with naming_a_full_disk(target.parent), FileLock(target.with_name(f".{name}.lock")):
            shutil.rmtree(scratch, ignore_errors=True)  # What a killed process left behind.
            scratch.mkdir()
            try:
                yield scratch
            finally:
                shutil.rmtree(scratch, ignore_errors=True)
    except OSError as error:
        raise UserError(f"Could not store {name} in {target.parent}: {error}") from error


def publish(staged: Path, target: Path) -> None:
    """Rename a finished folder into place. Over an earlier copy, go file by file, so that none is lost."""
    if not target.exists():
        move(staged, target)
        return
    aside = home() / "replaced" / f"{target.name} {time.strftime('%Y-%m-%d %H.%M.%S')} {uuid.uuid4().hex[:4]}"
    for new, olds in earlier_versions(staged, target).items():
        for old in olds:
            (aside / old.relative_to(target)).parent.mkdir(parents=True, exist_ok=True)
            shutil.move(old, aside / old.relative_to(target))
        (target / new.relative_to(staged)).parent.mkdir(parents=True, exist_ok=True)
        move(new, target / new.relative_to(staged))
    if aside.exists():
        tell(f"The files that were replaced are in {aside}. Delete them if you do not need them.")


def earlier_versions(staged: Path, target: Path) -> dict[Path, list[Path]]:
    """For each new file, the stored ones that have its name, in any format, but another content."""
    stored: dict[Path, list[Path]] = {}
    for old in all_files(target) if target.exists() else []:
        if is_audio(old) or (staged / old.relative_to(target)).exists():
            stored.setdefault(old.relative_to(target).with_suffix(""), []).append(old)
    versions = {}
    for new in all_files(staged):
        olds = stored.get(new.relative_to(staged).with_suffix(""), [])
        versions[new] = [old for old in olds if old.suffix != new.suffix or not filecmp.cmp(old, new, False)]
    return versions
