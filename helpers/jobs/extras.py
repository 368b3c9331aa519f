"""The libraries that no lesson needs are installed when they are first used."""

import importlib
import importlib.util
import subprocess
import sys
from pathlib import Path

from data_download import UserError
from data_download.messages import PYTHON, tell

from ..places import PROJECT

MODULES = {"cluster": "distributed", "site": "myst_nb"}
PACKAGES = {"cluster": '"dask[distributed]"', "site": "myst-nb furo sphinx-copybutton latex2mathml"}


def require_extra(name: str) -> None:
    if importlib.util.find_spec(MODULES[name]):
        return
    if Path(sys.prefix).resolve() != PROJECT / ".venv":  # An environment of the user's is theirs to change.
        raise UserError(f"This needs more libraries. Run: {PYTHON} -m pip install {PACKAGES[name]}")
    tell(f"Installing the {name} tools, once.")
    command = [sys.executable, str(PROJECT / "start.py"), "install", name]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise UserError(done.stderr)
    importlib.invalidate_caches()
