"""Beside a user's own code, on a computer that is out of order, and under Windows's rules, simulated."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import data_download
from data_download import writing
from data_download.archives import NOT_ON_WINDOWS
from helpers import doctor
from helpers.cli import main


def run(script, folder, **settings):
    done = subprocess.run(
        [sys.executable, script], cwd=folder, env=os.environ | settings, capture_output=True
    )
    assert done.returncode == 0, done.stderr.decode(errors="replace")
    return done.stdout + done.stderr


def test_spectrolab_is_the_same_as_helpers():
    from spectrolab.learn.recipes import light

    import helpers
    import spectrolab

    assert spectrolab.train is helpers.train and spectrolab.sound is helpers.sound
    assert type(light()) is helpers.learn.FeatureRidge and helpers.learn.__spec__.name == "helpers.learn"


def test_spectrolab_works_beside_a_helpers_of_the_users_own_in_workers_too(folder, tmp_path, workers):
    (tmp_path / "helpers.py").write_text("def double(number):\n    return 2 * number\n")
    (tmp_path / "mine.py").write_text(f"""
import os, sys
import spectrolab
from spectrolab import learn
spectrolab.train({str(folder)!r}, "baseline", quiet=True)[0].save("model")
assert spectrolab.load("model").predict_all({str(folder / "low")!r})[0].label == "low"
assert "helpers" not in sys.modules
import helpers
def work(seed):
    return {{"twice": helpers.double(seed), "process": os.getpid()}}
results = learn.repeat(work, seed=[1, 2])
assert results["twice"].tolist() == [2, 4], results
assert os.cpu_count() == 1 or os.getpid() not in results["process"].tolist()
""")
    assert b"one at a time" not in run("mine.py", tmp_path)


def test_a_message_names_a_command_that_works(tmp_path):
    (tmp_path / "ask.py").write_text("from data_download.messages import COMMAND; print(COMMAND)")
    for path in (os.pathsep.join([str(Path(sys.executable).parent), os.defpath]), str(tmp_path)):
        command = run("ask.py", tmp_path, PATH=path, SPECTROLAB_COMMAND="").decode().strip()
        said = subprocess.check_output(f"{command} --version", shell=True, env=os.environ | {"PATH": path})
        assert said.startswith(b"spectrolab 0.")


def test_the_doctor_passes_a_sound_set_up(capsys):
    assert main(["doctor"]) == 0
    assert [line[:2] for line in capsys.readouterr().out.splitlines()] == ["ok"] * 7


def test_the_doctor_says_what_to_do_about_each_failure(tmp_path, monkeypatch, capsys):
    for name, code in {"av": "import gone", "keras": "import os; os._exit(132)", "nbclient": "1 / 0"}.items():
        (tmp_path / f"{name}.py").write_text(code)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setenv("SPECTROLAB_HOME", str(tmp_path / "av.py" / "home"))
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    monkeypatch.setattr(doctor, "PYTHONS", ((3, 0), (3, 1)))
    monkeypatch.setattr(doctor, "LEAST_FREE_GB", 10**9)
    assert main(["doctor"]) == 1
    failures = capsys.readouterr().out.split("FAILED  ")[1:]
    causes = ["3.0 to 3.1", "'gone'", "status 132", "firewall", "is missing", "SPECTROLAB_HOME", "--clear"]
    assert all(cause in text and text.count("\n") > 1 for cause, text in zip(causes, failures, strict=True))


def test_a_rename_waits_for_a_file_that_is_held_open(tmp_path, monkeypatch):
    refusals, rename = [PermissionError(), PermissionError()], Path.replace

    def as_on_windows(source, target):
        if refusals:
            raise refusals.pop()
        return rename(source, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    monkeypatch.setattr(writing, "PAUSES_SECONDS", (0, 0))
    with data_download.atomic_path(tmp_path / "kept") as unfinished:
        unfinished.write_text("whole")
    assert (tmp_path / "kept").read_text() == "whole"


@pytest.mark.parametrize(("name", "safe"), [("aux.wav", "_aux.wav"), ("a?:b", "a__b"), ("conga", "conga")])
def test_an_archives_names_are_made_fit_for_windows(name, safe):
    assert NOT_ON_WINDOWS.sub("_", name) == safe


def test_commands_keep_to_windowss_rules(folder, tmp_path):
    """An old console, no default encoding, no renaming or deleting of an open file, and short paths."""
    shutil.copytree(folder / "low", tmp_path / "José/鳥")
    shutil.copytree(folder / "high", tmp_path / "José/ñu")
    (tmp_path / "strict.py").write_text(
        """
import os, sys, warnings, psutil
warnings.filterwarnings("error", category=EncodingWarning, module="helpers|data_download")
def watch(event, arguments):
    if event in ("os.rename", "os.remove"):
        paths = {os.path.abspath(each) for each in arguments[:2] if isinstance(each, str)}
        assert not paths & {file.path for file in psutil.Process().open_files()}, paths
        assert all(len(path.removeprefix(os.getcwd())) < 150 for path in paths), paths
sys.addaudithook(watch)
from helpers.cli import main
for command in [
    "train José --recipe baseline --out m --report r.html",
    "predict m José --csv",
    "detect m José --audacity labels",
    "prepare José --out arrays",
    "cache --clear",
]:
    assert main(command.split()) == 0, command
""",
        encoding="utf-8",
    )
    settings = {"PYTHONIOENCODING": "cp437", "PYTHONWARNDEFAULTENCODING": "1", "LOKY_MAX_CPU_COUNT": "1"}
    assert "鳥".encode() in run("strict.py", tmp_path, SPECTROLAB_HOME=str(tmp_path / "home"), **settings)
