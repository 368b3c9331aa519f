"""Set spectrolab up in .venv, then start it. Needs nothing but Python.

python start.py              open the course in JupyterLab
python start.py test         run the tests
python start.py wheels       save every package in wheels/, to set up with no network
python start.py ARGUMENTS    the same as: spectrolab ARGUMENTS
"""

from __future__ import annotations  # so that an old Python gets as far as being told so

import hashlib
import os
import platform
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV, WHEELS, LOCK = ROOT / ".venv", ROOT / "wheels", ROOT / "requirements.txt"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
STAMP = VENV / "set-up-finished"
NEWEST = (ROOT / ".python-version").read_text().strip()  # the newest Python that TensorFlow is built for


def require_suitable_python() -> None:
    if (3, 11) <= sys.version_info[:2] <= tuple(map(int, NEWEST.split("."))):
        return
    sys.exit(
        f"spectrolab needs Python 3.11 to {NEWEST}, and this is {platform.python_version()}.\n"
        f"TensorFlow has no build for a newer one yet. Run start.py once with Python {NEWEST}.\n"
        "With uv (https://docs.astral.sh/uv/), this command fetches that Python and does so:\n"
        f'  uv run --no-project --python {NEWEST} "{Path(__file__)}"'
    )


def pip(*arguments: object) -> None:
    if subprocess.call([str(PYTHON), "-m", "pip", "--disable-pip-version-check", *map(str, arguments)]):
        sys.exit(
            "\nSet-up failed: pip's reason is above. The usual ones are no network, a full disk,\n"
            "or wheels made for another system. Put it right and run this command again."
        )


def set_up() -> None:
    """Install the lock and the project, unless that has been finished for these files in this place."""
    wanted = hashlib.sha256(
        LOCK.read_bytes() + (ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)
    ).hexdigest()
    if PYTHON.exists() and STAMP.exists() and STAMP.read_text() == wanted:
        return
    require_suitable_python()
    if sys.platform == "darwin" and platform.machine() != "arm64":
        sys.exit("TensorFlow has no build for Intel Macs, or for an Intel Python. See docs/elsewhere.md.")
    print("Setting up in .venv. This takes a few minutes, once.", file=sys.stderr, flush=True)
    try:  # Always afresh: an install that was cut short can look whole to pip.
        venv.create(VENV, clear=True, with_pip=True, symlinks=os.name != "nt")
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"Could not make {VENV}: {error}\nOn Debian or Ubuntu, install python3-venv and try again.")
    offline = ["--no-index", "--find-links", WHEELS] if WHEELS.is_dir() else []
    pip("install", "--no-deps", *offline, "-r", LOCK)
    pip("install", "--no-deps", "--no-index", "--no-build-isolation", "--quiet", "-e", ROOT)
    STAMP.write_text(wanted)


def main(arguments: list[str]) -> int:
    if (ROOT / "spectrolab-home").is_dir():
        os.environ.setdefault("SPECTROLAB_HOME", str(ROOT / "spectrolab-home"))
    try:
        set_up()
        if arguments == ["wheels"]:  # The folder gets its name only when it is complete.
            staged = VENV / "wheels"
            pip("wheel", "--no-deps", "-r", LOCK, "--wheel-dir", WHEELS if WHEELS.is_dir() else staged)
            print(WHEELS if WHEELS.is_dir() else staged.rename(WHEELS))
            return 0
    except KeyboardInterrupt:
        sys.exit("\nSet-up was interrupted. Run this command again.")
    signal.signal(signal.SIGINT, lambda *_: None)  # From here on, Ctrl+C is for the program below.
    if arguments[:1] == ["test"]:
        return subprocess.call([str(PYTHON), "-m", "pytest", *arguments[1:]], cwd=ROOT)
    os.environ["SPECTROLAB_COMMAND"] = "python start.py"  # for the messages that say what to run
    return subprocess.call([str(PYTHON), "-P", "-m", "helpers.cli", *(arguments or ["lab"])])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
