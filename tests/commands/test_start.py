"""start.py, in a folder of its own, with stand-ins for venv and for the programs that it calls."""

import importlib.util
import shutil
import subprocess
import sys
from pathlib import Path

import lock
import pytest

ROOT = Path(__file__).parents[2]


def load_start(folder, monkeypatch):
    spec = importlib.util.spec_from_file_location("start", folder / "start.py")
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    module.steps, module.made, real_step = [], [], module.step

    def step(title, *arguments):
        module.steps.append(" ".join(arguments))
        if getattr(module, "fails", False):
            real_step(title, "no_such_module")

    def create(*_, **__):
        module.made.append(True)
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", "--clear", module.VENV], check=True)

    monkeypatch.setattr(module, "step", step)
    monkeypatch.setattr(module, "mirror", list)
    monkeypatch.setattr(module.venv, "create", create)
    monkeypatch.setattr(module.signal, "signal", lambda *_: None)
    return module


@pytest.fixture
def start(tmp_path, monkeypatch):
    folder = tmp_path / "José's course"
    (folder / "tools").mkdir(parents=True)
    for name in ("start.py", "requirements.txt", "pyproject.toml", ".python-version", "tools/signpost.py"):
        shutil.copyfile(ROOT / name, folder / name)
    return load_start(folder, monkeypatch)


def test_a_failed_set_up_shows_its_cause_and_begins_again(start):
    start.fails = True
    with pytest.raises(
        SystemExit, match=r"(?s)No module named no_such_module.*whole log is in .*set-up\.log"
    ):
        start.main(["install"])
    start.fails = False
    assert start.main(["install"]) == start.main(["install"]) == 0
    assert (len(start.made), len(start.steps)) == (2, 4)


def test_extras_come_when_asked_for_and_a_failure_spares_the_set_up(start):
    start.main(["install"])
    assert "tensorflow" in start.steps[1]
    assert not any(name in " ".join(start.steps) for name in ("xdist", "dask", "myst-nb", "playwright"))
    start.fails = True
    with pytest.raises(SystemExit):
        start.main(["test"])
    start.fails, before = False, len(start.steps)
    start.main(["install"])
    assert len(start.steps) == before
    start.main(["install", "cluster"])
    start.LOCK.write_text("# an update\n")
    start.main(["install"])
    assert sum("dask" in step for step in start.steps[before:]) == 2 and len(start.made) == 1


def test_a_moved_folder_needs_no_set_up_and_no_pth_file(start, tmp_path, monkeypatch):
    start.main(["install"])
    (start.ROOT / "helpers").mkdir()
    (start.ROOT / "helpers/__init__.py").touch()
    (start.ROOT / "helpers/cli.py").write_text("import helpers; print(ascii(helpers.__file__))")
    moved = load_start(start.ROOT.rename(tmp_path / "Ünï 2"), monkeypatch)
    moved.main(["install"])
    assert not moved.steps and not list(moved.VENV.rglob("*.pth"))
    found = subprocess.check_output([moved.PYTHON, "-I", "-m", "helpers.cli"], text=True)
    assert found.strip() == ascii(str(moved.ROOT / "helpers" / "__init__.py"))


def test_an_environment_from_another_computer_is_made_again(start):
    start.main(["install"])
    start.PYTHON.unlink()
    start.main(["install"])
    assert len(start.made) == 2


def test_a_wheels_folder_turns_the_network_off(start):
    start.WHEELS.mkdir()
    start.main(["install"])
    assert len(start.steps) == 3 and all("--no-index" in step for step in start.steps)


@pytest.mark.parametrize("version", [(3, 10, 0), (3, 99, 0)])
def test_an_unsuitable_python_is_told_so_before_anything_is_installed(start, monkeypatch, version):
    with monkeypatch.context() as patch, pytest.raises(SystemExit, match=r"--python 3\.14"):
        patch.setattr(sys, "version_info", version)
        start.main([])
    assert not start.VENV.exists() and not start.steps


@pytest.mark.parametrize(
    ("system", "processor", "advice"),
    [
        ("darwin", "x86_64", "Intel Macs"),
        ("darwin", "arm64", "macOS 13"),
        ("win32", "ARM64", "windows-x86_64"),
    ],
)
def test_an_unsuitable_computer_is_told_plainly(start, monkeypatch, system, processor, advice):
    monkeypatch.setattr(start.platform, "machine", lambda: processor)
    monkeypatch.setattr(start.platform, "mac_ver", lambda: ("12.7",))
    monkeypatch.setattr(start.sysconfig, "get_platform", lambda: "win-arm64")
    with monkeypatch.context() as patch, pytest.raises(SystemExit, match=advice):
        patch.setattr(sys, "platform", system)
        start.main([])


def test_messages_get_the_command_as_it_works_from_here(start, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["My Course/start.py"])
    monkeypatch.setattr(shutil, "which", lambda name: name == "py")
    assert start.as_typed() == 'py "My Course/start.py"'


def test_the_lock_check_notices_a_missing_wheel_and_a_missing_pin(tmp_path, unavailable):
    text, machine = (ROOT / "requirements.txt").read_text(), ("x86_64-pc-windows-msvc", "3.14")
    if found := lock.problem(*machine):
        unavailable(found)
    for old, new, cause in [("\nsoxr==", "\nsoxr==0.5.0 #", "soxr"), ("\ntqdm==", "\n#", "not in the lock")]:
        (tmp_path / "lock.txt").write_text(text.replace(old, new))
        assert cause in lock.problem(*machine, str(tmp_path / "lock.txt"))
