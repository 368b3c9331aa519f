"""Test the course with Colab's versions of its libraries: python tools/colab.py [PYTEST ARGUMENTS]

It builds such an environment in build/colab, runs the lessons' first cell there as Colab would, checks that
this changed nothing that was installed, and runs the tests of the lessons, the widgets and saved classifiers.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PLACE = ROOT / "build/colab"
PYTHON = PLACE / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
TESTS = ["tests/lessons/test_lessons.py", "tests/lessons/test_widgets.py", "tests/learn/test_storage.py"]


def uv(*arguments: object) -> bytes:
    command = [sys.executable, "-m", "uv", *map(str, arguments), "--system-certs", "--no-config"]
    return subprocess.check_output(command, cwd=ROOT)


def installed() -> set[str]:
    listed = json.loads(uv("pip", "list", "--python", PYTHON, "--format", "json"))
    return {f"{each['name']}=={each['version']}" for each in listed}


def run_the_first_cell() -> None:
    cell = (ROOT / "tools/colab_cell.py").read_text(encoding="utf-8")
    cell = cell.replace("\n\nif ", f"\nADDRESS = {str(ROOT)!r}\n\nif ", 1)
    pretence = "import sys, types; sys.modules['google.colab'] = types.ModuleType('google.colab')"
    script = f"{pretence}\n{cell}\nimport spectrolab"
    subprocess.run([PYTHON, "-m", "IPython", "--no-banner", "-c", script], cwd=PLACE, check=True)


if __name__ == "__main__":
    uv("venv", "--python", "3.13", "--seed", "--clear", "--quiet", PLACE)
    for_tests = ["hypothesis", "pytest-xdist"]
    uv("pip", "install", "--python", PYTHON, "--quiet", "-r", "tools/colab-versions.txt", *for_tests)
    before = installed()
    run_the_first_cell()
    if changed := before - installed():
        sys.exit(f"The first cell replaced {', '.join(sorted(changed))}.")
    settings = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    settings |= {"PYTHONPATH": str(ROOT), "JUPYTER_PREFER_ENV_PATH": "1"}
    sys.exit(subprocess.call([PYTHON, "-m", "pytest", *(sys.argv[1:] or TESTS)], cwd=ROOT, env=settings))
