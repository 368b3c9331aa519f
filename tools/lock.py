"""Check that the lock is made of wheels alone, for every system and Python that the course supports.

    python tools/lock.py [--renew]

With --renew, every package is first moved to its latest release. Nothing is installed.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from itertools import product
from pathlib import Path

ROOT = Path(__file__).parents[1]
HEADER = "# The lock: exact versions for every platform. `python tools/lock.py --renew` writes it.\n"
SYSTEMS = ("x86_64-pc-windows-msvc", "aarch64-apple-darwin", "x86_64-manylinux_2_28")
OLDEST_MACOS = "13.0"
NEWEST = int((ROOT / ".python-version").read_text(encoding="utf-8").split(".")[1])
PYTHONS = [f"3.{minor}" for minor in range(11, NEWEST + 1)]


def uv(*arguments: str) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, "-m", "uv", "pip", *arguments, "--system-certs"]
    settings = os.environ | {"MACOSX_DEPLOYMENT_TARGET": OLDEST_MACOS}
    return subprocess.run(command, cwd=ROOT, env=settings, capture_output=True, encoding="utf-8")


def renew() -> None:
    plain = ["--no-header", "--no-annotate"]
    done = uv("compile", "pyproject.toml", "--universal", "--all-extras", "--python-version", "3.11", *plain)
    if done.returncode:
        sys.exit(done.stderr)
    (ROOT / "requirements.txt").write_text(HEADER + done.stdout, encoding="utf-8", newline="\n")


def problem(system: str, python: str, lock: str = "requirements.txt") -> str:
    """Why the resolver cannot install the project from the lock's wheels, or ""."""
    with tempfile.TemporaryDirectory() as nowhere:
        target = ["--target", nowhere, "--python-platform", system, "--python-version", python]
        wanted = ["--requirement", "pyproject.toml", "--all-extras", "--constraint", lock]
        done = uv("install", "--dry-run", "--only-binary", ":all:", *target, *wanted)
    if done.returncode:
        return done.stderr
    locked = (ROOT / lock).read_text(encoding="utf-8").split()
    chosen = [line.split()[1] for line in done.stderr.splitlines() if line.startswith(" + ")]
    return " ".join(f"{each} is not in the lock." for each in chosen if each not in locked)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--renew", action="store_true")
    if parser.parse_args().renew:
        renew()
    problems = {machine: problem(*machine) for machine in product(SYSTEMS, PYTHONS)}
    for (system, python), found in problems.items():
        print(f"{system}, Python {python}: {found or 'wheels alone'}")
    sys.exit(any(problems.values()))
