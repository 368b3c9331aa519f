"""How the package speaks to its user."""

import sys
from typing import TextIO


class UserError(Exception):
    """A problem that the user can put right; its message names the file and the cause."""


def notice_stream() -> TextIO:
    """Standard error, except in a notebook, which would show it in an alarming red."""
    return sys.stdout if type(sys.stdout).__module__.startswith("ipykernel") else sys.stderr


def tell(message: str) -> None:
    """Print progress or a warning."""
    print(message, file=notice_stream())
