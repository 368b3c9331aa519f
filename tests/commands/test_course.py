import importlib.util
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from helpers import course
from helpers.cli import main

ROOT = Path(__file__).parents[2]


def test_run_writes_pages_that_need_no_network(tmp_path, spectrolab):
    done = spectrolab("run", "3", "--profile", "smoke", "--out", tmp_path)
    assert done.returncode == 0, done.stderr
    page, index = (
        (tmp_path / name).read_text(encoding="utf-8") for name in ("03_scaling.html", "index.html")
    )
    assert page.count('src="data:image/png') == 3  # two figures and the widget's picture
    assert "<script" not in page and 'href="04_batch_size.html"' in page and "<summary>Solution" in page
    assert 'href="03_scaling.html"' in index and "batch size (not run)" in index


def test_a_missing_set_fails_the_run_and_is_not_replaced(tmp_path, spectrolab):
    done = spectrolab("run", "02", "--profile", "smoke", "--speech", "savee", "--out", tmp_path)
    assert done.returncode == 1 and "SAVEE is not in" in done.stderr and "Traceback" not in done.stderr


def test_a_learners_lessons_are_never_overwritten(tmp_path):
    course.copy_lessons(tmp_path)
    mine = tmp_path / "03_scaling.ipynb"
    mine.write_bytes(edited := mine.read_bytes().replace(b"return ...", b"return 1"))
    (tmp_path / "glossary.ipynb").unlink()
    course.copy_lessons(tmp_path)
    assert main(["run", "3", "--out", str(tmp_path)]) == 1
    assert len(list(tmp_path.iterdir())) == 17
    assert mine.read_bytes() == edited


def test_the_wheel_carries_the_lessons(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True
    )
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path)
    script = "from helpers import course, sound; sound.Spectrogram; print(course.lessons()[11])"
    found = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert Path(found.strip()).samefile(tmp_path / "helpers/notebooks/11_your_own_audio.ipynb")


@pytest.fixture
def start(tmp_path, monkeypatch):
    """start.py in a folder of its own, with stand-ins for venv and for the programs that it calls."""
    for name in ("start.py", "requirements.txt", "pyproject.toml", ".python-version"):
        (tmp_path / name).write_bytes((ROOT / name).read_bytes())
    spec = importlib.util.spec_from_file_location("start", tmp_path / "start.py")
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    module.calls, module.status = [], 0

    def create(*_, **__):
        module.PYTHON.parent.mkdir(parents=True, exist_ok=True)
        module.PYTHON.touch()

    monkeypatch.setenv("SPECTROLAB_COMMAND", "spectrolab")  # so that what start.py sets is undone
    monkeypatch.setattr(module.venv, "create", create)
    monkeypatch.setattr(module.signal, "signal", lambda *_: None)
    monkeypatch.setattr(
        subprocess, "call", lambda command, **_: module.calls.append(command) or module.status
    )
    return module


def test_a_failed_set_up_says_so_and_is_tried_again_once(start):
    start.status = 1
    with pytest.raises(SystemExit, match="Set-up failed"):
        start.main([])
    start.status = 0
    assert start.main([]) == start.main(["test"]) == 0
    assert [call[2] for call in start.calls] == ["pip", "pip", "pip", "-m", "pytest"]


def test_a_wheels_folder_turns_the_network_off(start):
    start.WHEELS.mkdir()
    start.main(["cache"])
    assert ["--no-index" in call for call in start.calls] == [True, True, False]


@pytest.mark.parametrize("version", [(3, 10, 0), (3, 99, 0)])
def test_an_unsuitable_python_is_told_so_before_anything_is_installed(start, monkeypatch, version):
    with monkeypatch.context() as patch, pytest.raises(SystemExit, match=r"--python 3\.14"):
        patch.setattr(sys, "version_info", version)
        start.main([])
    assert not start.VENV.exists() and not start.calls


def test_an_intel_mac_is_told_plainly(start, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(start.platform, "machine", lambda: "x86_64")
    with pytest.raises(SystemExit, match="Intel Macs"):
        start.main([])
