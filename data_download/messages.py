"""How the package speaks to its user."""

import sys


class UserError(Exception):
    """A problem that the user can put right; its message names the file and the cause."""


def tell(message: str) -> None:
    """Print progress or a warning to standard error."""
    print(message, file=sys.stderr)
