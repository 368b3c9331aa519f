"""How the package speaks to its user."""

import os
import re
import sys
from collections.abc import Iterable
from typing import TextIO

COMMAND = os.environ.get("SPECTROLAB_COMMAND", "spectrolab")
"""What the user types to run us. start.py sets it, since its `spectrolab` is not on the PATH."""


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


def printable(text: str) -> str:
    """A terminal obeys control characters, and a file's name may hold them. They are shown as escapes."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff]", lambda found: ascii(found[0])[1:-1], text)


def some(names: Iterable[object], most: int = 20) -> str:
    """Names for a message, in order."""
    names = sorted(map(str, names))
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(map(repr, names[:most])) + more
