"""Set spectrolab up in .venv, then start it. Needs nothing but Python.

python start.py                open the course in JupyterLab
python start.py test           run the tests
python start.py install EXTRA  add dev, cluster or site now. Otherwise each comes when it is first used
python start.py wheels         save every package in wheels/, to set up with no network
python start.py ARGUMENTS      the same as: spectrolab ARGUMENTS
"""

from __future__ import annotations  # so that an old Python gets as far as being told so

import hashlib
import os
import platform
import shutil
import signal
import subprocess
import sys
import sysconfig
import time
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV, WHEELS, LOCK = ROOT / ".venv", ROOT / "wheels", ROOT / "requirements.txt"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
STAMP, LOG = VENV / "set-up-finished", VENV / "set-up.log"
NEWEST = (ROOT / ".python-version").read_text(encoding="utf-8").strip()  # that TensorFlow is built for
EXTRAS = ("cluster", "dev", "site")


def require_suitable_machine() -> None:
    with_uv = (
        "With uv (https://docs.astral.sh/uv/), this command fetches a suitable Python and sets up with it:\n"
        f"  uv run --no-project --python {{}} {quoted(sys.argv[0])}"
    )
    if not (3, 11) <= sys.version_info[:2] <= tuple(map(int, NEWEST.split("."))):
        sys.exit(
            f"spectrolab needs Python 3.11 to {NEWEST}, and this is {platform.python_version()}. "
            f"TensorFlow has no build for it.\n{with_uv.format(NEWEST)}"
        )
    if sysconfig.get_config_var("Py_GIL_DISABLED"):
        sys.exit(f"TensorFlow has no build for a free-threaded Python.\n{with_uv.format(NEWEST + '+gil')}")
    if sys.platform == "win32" and sysconfig.get_platform() != "win-amd64":
        wanted = f"cpython-{NEWEST}-windows-x86_64"
        sys.exit(f"On Windows, TensorFlow needs a Python for x64, on ARM too.\n{with_uv.format(wanted)}")
    if sys.platform == "darwin" and platform.machine() != "arm64":
        sys.exit("TensorFlow has no build for Intel Macs, or for an Intel Python. See docs/elsewhere.md.")
    if sys.platform == "darwin" and platform.mac_ver()[0].split(".")[0] in ("11", "12"):
        sys.exit("The audio decoder needs macOS 13 or newer. Update macOS, or see docs/elsewhere.md.")


def set_up(extras: set[str]) -> None:
    """Install what the lessons need and these extras, unless that has been finished for this lock."""
    version = hashlib.sha256(LOCK.read_bytes() + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    finished = STAMP.read_text(encoding="utf-8").split() if STAMP.exists() and python_starts() else []
    if finished[:1] == [version] and extras <= set(finished):
        return
    if not finished:  # An install that was cut short can look whole, so it begins again.
        require_suitable_machine()
        print("Setting up in .venv. This takes a minute or more, once.", file=sys.stderr, flush=True)
        create_venv()
    extras = extras | set(finished[1:])
    LOG.write_text("", encoding="utf-8")
    install(extras)
    link_project()
    STAMP.write_text("\n".join([version, *sorted(extras)]), encoding="utf-8")


def python_starts() -> bool:
    """It does not if .venv was synced from another computer, or if the Python behind it has been removed."""
    try:
        return subprocess.call([str(PYTHON), "-I", "-S", "-c", ""], stderr=subprocess.DEVNULL) == 0
    except OSError:
        return False


def create_venv() -> None:
    try:
        venv.create(VENV, clear=True, with_pip=True, symlinks=os.name != "nt")
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"Could not make {VENV}: {error}\nOn Debian or Ubuntu, install python3-venv and try again.")


def install(extras: set[str]) -> None:
    """pip fetches uv, and uv fetches the rest, many at a time. The lock decides every version."""
    with open(VENV / "pyvenv.cfg", "a", encoding="utf-8") as settings:
        settings.write("relocatable = true\n")  # uv then writes commands that survive a move of the folder
    source = ["--no-index", "--find-links", WHEELS.name] if WHEELS.is_dir() else []
    locked = ["--constraint", LOCK.name, "--only-binary", ":all:", *source]
    step("1/3 Fetching the installer", "pip", "install", *locked, "uv")
    uv = ["uv", "pip", "install", "--python", str(PYTHON), "--system-certs"]
    uv += ["--link-mode=copy"] if os.name == "nt" else []  # OneDrive refuses hard links
    uv += [] if source else mirror()
    step("2/3 Installing the libraries", *uv, *locked, "--compile-bytecode", *requirements(extras))
    step("3/3 Installing the course", *uv, "--no-deps", "--no-index", "--no-build-isolation", "-e", ".")


def requirements(extras: set[str]) -> list[str]:
    import tomllib

    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    groups = project["optional-dependencies"]
    for_lessons = [each for each in project["dependencies"] if each not in groups["site"]]
    return for_lessons + [each for name in ("set-up", *sorted(extras)) for each in groups[name]]


def mirror() -> list[str]:
    """A school may have pointed pip at its own copy of PyPI. uv does not read pip's settings."""
    asking = [str(PYTHON), "-m", "pip", "config", "get", "global.index-url"]
    address = os.environ.get("PIP_INDEX_URL") or subprocess.run(asking, capture_output=True).stdout.decode()
    return ["--default-index", address.strip()] if address.strip() else []


def link_project() -> None:
    """Python skips a .pth file under iCloud, misreads one with an accent, and loses the way after a move."""
    [packages] = [*VENV.glob("Lib/site-packages"), *VENV.glob("lib/python*/site-packages")]
    for file in packages.glob("*spectrolab*.pth"):
        file.unlink()
    for name in ("data_download", "helpers", "spectrolab"):
        (packages / name).mkdir(exist_ok=True)
        shutil.copyfile(ROOT / "tools/signpost.py", packages / name / "__init__.py")


def step(title: str, *arguments: str) -> None:
    """Run a module of .venv. What it prints goes to the log, and a terminal sees only the latest of it."""
    started, live = time.monotonic(), sys.stderr.isatty()
    print(title, end="" if live else "\n", file=sys.stderr, flush=True)
    command = [str(PYTHON), "-m", *arguments]
    with open(LOG, "ab") as log, subprocess.Popen(command, cwd=ROOT, stdout=log, stderr=log) as process:
        while live and process.poll() is None:
            latest = "".join(last_of_the_log(1)).strip()
            line = f"{title}, {time.monotonic() - started:.0f} s. {latest}"
            print(f"\r{line:78.78}", end="", file=sys.stderr, flush=True)
            time.sleep(0.2)
    if live:
        print(f"\r{title:78}", file=sys.stderr)
    if process.returncode:
        sys.exit(
            "\n".join(last_of_the_log(12)) + f"\n\nSet-up failed. The whole log is in {LOG}\n"
            "The usual causes are no network, a full disk, a wheels folder for another system or release,\n"
            "or on Windows a JupyterLab that is still open. Put it right and run this command again."
        )


def last_of_the_log(count: int) -> list[str]:
    return LOG.read_text(encoding="utf-8", errors="replace").splitlines()[-count:]


def save_wheels() -> Path:
    """The folder gets its name only when it is complete."""
    staged = WHEELS if WHEELS.is_dir() else VENV / "wheels"
    download = ["pip", "download", "--no-deps", "--only-binary", ":all:"]
    step("Saving the packages", *download, "--requirement", LOCK.name, "--dest", str(staged))
    return staged if staged == WHEELS else staged.rename(WHEELS)


def as_typed() -> str:
    """How this user starts us, for the messages that say what to run."""
    own_name = Path(sys.executable).stem if os.name == "nt" else Path(sys.executable).name
    on_path = (name for name in (own_name, "py", "python3", "python") if shutil.which(name))
    return f"{next(on_path, quoted(sys.executable))} {quoted(sys.argv[0])}"


def quoted(path: str) -> str:
    return path if all(letter.isalnum() or letter in "./\\:_-" for letter in path) else f'"{path}"'


def main(arguments: list[str]) -> int:
    if (ROOT / "spectrolab-home").is_dir():
        os.environ.setdefault("SPECTROLAB_HOME", str(ROOT / "spectrolab-home"))
    first, *rest = arguments or ["lab"]
    if first == "install" and not set(rest) <= set(EXTRAS):
        sys.exit(f"The extras are {', '.join(EXTRAS)}.")
    try:
        set_up(set({"test": EXTRAS, "install": rest}.get(first, ())))
        if first == "wheels":
            print(save_wheels())
    except KeyboardInterrupt:
        sys.exit("\nSet-up was interrupted. Run this command again.")
    if first in ("install", "wheels"):
        return 0
    signal.signal(signal.SIGINT, lambda *_: None)  # From here on, Ctrl+C is for the program below.
    if first == "test":
        return subprocess.call([str(PYTHON), "-m", "pytest", *rest], cwd=ROOT)
    settings = {**os.environ, "SPECTROLAB_COMMAND": as_typed()}
    return subprocess.call([str(PYTHON), "-P", "-m", "helpers.cli", first, *rest], env=settings)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
