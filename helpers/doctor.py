"""Can the course run on this computer? Each check gives what it found, or raises what to do about it."""

import importlib.metadata
import platform
import subprocess
import sys
import tempfile
from pathlib import Path

from data_download import UserError, free_gb, home
from data_download.messages import COMMAND, PYTHON, printable

from .places import PROJECT

PYTHONS = ((3, 11), (3, 14))
LEAST_FREE_GB = 2
SECONDS = 300  # A virus scanner can make a first import that slow.
LIBRARIES = (
    "av, ipywidgets, librosa.feature, matplotlib.pyplot, pandas, papermill, seaborn, sklearn, soundfile"
)
KERNEL_TEST = """
import nbclient, nbformat
cell = nbformat.v4.new_code_cell("import sys, spectrolab; print(sys.prefix)")
nbclient.execute(nbformat.v4.new_notebook(cells=[cell]), kernel_name="python3")
print(cell.outputs[-1].text)"""
if Path(sys.prefix).resolve() == PROJECT / ".venv":
    REINSTALL = f"Delete the folder {sys.prefix}, which holds no work of yours, and run: {COMMAND} doctor"
else:
    REINSTALL = f"This names what is missing or does not fit, for pip to install: {PYTHON} -m pip check"


def examine() -> bool:
    """Print a line for each check, and return whether all passed."""
    checks = {"Python": python, "Packages": packages, "TensorFlow": tensorflow, "Kernel": kernel}
    checks |= {"Widgets": widgets, "Home folder": home_folder, "Disk": disk}
    passed = True
    for name, check in checks.items():
        try:
            print(printable(f"ok      {name}: {check()}"), flush=True)
        except UserError as error:
            print(printable(f"FAILED  {name}: {error}").replace("\n", "\n        "), flush=True)
            passed = False
    return passed


def python() -> str:
    found = f"{platform.python_version()} on {platform.system()}, {platform.machine()}"
    oldest, newest = (f"{major}.{minor}" for major, minor in PYTHONS)
    if not PYTHONS[0] <= sys.version_info[:2] <= PYTHONS[1]:
        raise UserError(f"{found}\nTensorFlow has no build for it. Use a Python from {oldest} to {newest}.")
    return found


def packages() -> str:
    _run(f"import {LIBRARIES}", REINSTALL)
    names = ["jupyterlab", "librosa", "numpy", "scikit-learn"]
    return ", ".join(f"{name} {_version(name)}" for name in names)


def tensorflow() -> str:
    advice = {
        "win32": "On Windows it needs Microsoft's Visual C++ Redistributable for x64:\n"
        "https://aka.ms/vs/17/release/vc_redist.x64.exe\n",
        "linux": "It needs a processor with AVX, which a virtual machine may hide.\n",
    }
    backend = f"from {__package__}.backend import keras, tf"
    code = f"{backend}; keras.ops.ones(2) + 1; print(f'{{tf.__version__}}, with Keras {{keras.__version__}}')"
    return _run(code, f"{advice.get(sys.platform, '')}Otherwise: {REINSTALL}")


def kernel() -> str:
    code = f"import os; os.environ['JUPYTER_PREFER_ENV_PATH'] = '1'\n{KERNEL_TEST}"
    prefix = _run(code, f"A firewall must let Python use connections within this computer.\nOr: {REINSTALL}")
    if Path(prefix).resolve() != Path(sys.prefix).resolve():
        advice = f"{PYTHON} -m ipykernel install --sys-prefix"
        raise UserError(f"Jupyter starts another Python, in {prefix}\nRun: {advice}")
    return "it starts, and finds the course"


def widgets() -> str:
    extensions = Path(sys.prefix, "share/jupyter/labextensions")
    for name in ("@jupyter-widgets/jupyterlab-manager", "anywidget"):
        if not (extensions / name / "package.json").is_file():
            raise UserError(f"JupyterLab's extension {name} is missing.\n{REINSTALL}")
    return f"ipywidgets {_version('ipywidgets')} and anywidget {_version('anywidget')}, with their extensions"


def home_folder() -> str:
    try:
        home().mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=home()):
            return str(home())
    except OSError as error:
        advice = "Set the environment variable SPECTROLAB_HOME to a folder that you may write to."
        raise UserError(f"cannot write to {home()}: {error.strerror}\n{advice}") from error


def disk() -> str:
    free = free_gb()
    if free < LEAST_FREE_GB:
        raise UserError(
            f"{free:.1f} GB free, and the lessons need {LEAST_FREE_GB}.\n"
            "Set the environment variable SPECTROLAB_HOME to a folder on another disk, or free some space.\n"
            f"This frees some: {COMMAND} cache --clear"
        )
    return f"{free:.0f} GB free"


def _version(package: str) -> str:
    try:
        return importlib.metadata.version(package)
    except importlib.metadata.PackageNotFoundError as error:
        raise UserError(f"{package} is missing.\n{REINSTALL}") from error


def _run(code: str, advice: str) -> str:
    """In a process of its own, since a broken library may crash it. Returns the last line that it printed."""
    command = [sys.executable, "-P", "-X", "utf8", "-c", code]
    try:
        done = subprocess.run(
            command, capture_output=True, encoding="utf-8", errors="replace", timeout=SECONDS
        )
    except subprocess.TimeoutExpired as error:
        raise UserError(f"no answer in {SECONDS} s\n{advice}") from error
    if done.returncode:
        cause = done.stderr.strip().rpartition("\n")[2] or f"it crashed, with status {done.returncode}"
        raise UserError(f"{cause}\n{advice}")
    return done.stdout.strip().rpartition("\n")[2]
