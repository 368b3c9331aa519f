"""How the package speaks to its user."""

import os
import re
import shutil
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import TextIO


def _as_typed(program: str, otherwise: str) -> str:
    """A program's bare name, if that finds the one in this environment."""
    if "google.colab" in sys.modules:  # where commands are run in a cell
        return f"!{program}"
    found = shutil.which(program)
    return program if found and Path(found).parent == Path(sysconfig.get_path("scripts")) else otherwise


PYTHON = _as_typed("python", f'"{sys.executable}"' if " " in sys.executable else sys.executable)
COMMAND = os.environ.get("SPECTROLAB_COMMAND") or _as_typed("spectrolab", f"{PYTHON} -m spectrolab")
"""What the user types to run us. start.py sets it to the way that it was started itself."""
_told: ContextVar[list[str] | None] = ContextVar("told", default=None)


class UserError(Exception):
    """A problem that the user can put right; its message names the file and the cause."""

    def _render_traceback_(self) -> list[str]:
        """What a notebook shows in place of a traceback."""
        return [str(self), *getattr(self, "__notes__", [])]


class Stopped(KeyboardInterrupt):
    """An interrupt during long work."""

    def _render_traceback_(self) -> list[str]:
        return ["Stopped. Finished files and runs are kept: run the cell again to go on."]


def notice_stream() -> TextIO:
    """Standard error, except in a notebook, which would show it in an alarming red."""
    return sys.stdout if type(sys.stdout).__module__.startswith("ipykernel") else sys.stderr


def tell(message: str) -> None:
    """Print progress or a warning."""
    print(printable(message), file=notice_stream())
    if (told := _told.get()) is not None:
        told.append(message)


@contextmanager
def remembering() -> Iterator[list[str]]:
    """Yield a list of all that is told meanwhile."""
    told: list[str] = []
    token = _told.set(told)
    try:
        yield told
    finally:
        _told.reset(token)


def printable(text: str) -> str:
    """A terminal obeys control characters, and a file's name may hold them. They are shown as escapes."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff]", lambda found: ascii(found[0])[1:-1], text)


def some(names: Iterable[object], most: int = 20) -> str:
    """Names for a message, in order."""
    names = sorted(map(str, names))
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(map(repr, names[:most])) + more
