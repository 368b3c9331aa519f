"""How the package speaks to its user."""

import os
import sys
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
    print(message, file=notice_stream())
