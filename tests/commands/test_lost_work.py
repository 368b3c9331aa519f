"""A command replaces or deletes only what it wrote itself, and leaves nothing behind when it is killed."""

import errno
import os
import shutil
import subprocess
import sys
import tempfile
import time
import zipfile

import numpy as np
import psutil
import pytest
import soundfile

import helpers
from data_download import UserError, atomic_path
from helpers import course, learn
from helpers.cli import main
from helpers.jobs import cache


def test_train_replaces_a_classifier_and_nothing_else(folder, tmp_path, capsys):
    def train(out):
        return main(["train", str(folder), "--recipe", "baseline", "--out", str(out)])

    (model := tmp_path / "model").touch()  # as `mktemp` leaves it
    assert train(model) == train(model) == 0
    with zipfile.ZipFile(model, "a") as archive:
        archive.writestr("my notes.txt", "mine")
    (tmp_path / "labels.csv").write_text("path,label")
    shutil.copy(folder / "low/low.00.wav", tmp_path)
    capsys.readouterr()
    for file in tmp_path.iterdir():
        before = file.read_bytes()
        assert train(file) == 1 and file.read_bytes() == before
        out, err = capsys.readouterr()
        assert "not a saved classifier" in err and not out  # before any work


@pytest.mark.parametrize(
    "name", ["index.html", "glossary.html", "01_get_the_data.html", "01_get_the_data.ipynb"]
)
def test_run_keeps_a_file_that_it_did_not_write(tmp_path, capsys, name):
    (tmp_path / name).write_text("mine")
    assert main(["run", "1", "--profile", "smoke", "--out", str(tmp_path)]) == 1
    assert name in capsys.readouterr().err
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


def test_run_replaces_its_own_files_until_they_are_edited(tmp_path, monkeypatch):
    monkeypatch.setattr(course, "_execute", lambda lesson, folder, *_: shutil.copy(lesson, folder) and "")
    monkeypatch.setattr(course, "fix_environment", lambda: None)
    command = ["run", "3", "--out", str(tmp_path)]
    assert [main(command) for _ in range(2)] == [0, 0]
    notebook = tmp_path / "03_scaling.ipynb"
    notebook.write_bytes(edited := notebook.read_bytes().replace(b"return ...", b"return 111"))
    assert main(command) == 1 and notebook.read_bytes() == edited


def test_clearing_the_cache_spares_other_files(folder, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("SPECTROLAB_HOME", str(tmp_path))
    helpers.train(folder, "baseline", quiet=True)
    others = {
        tmp_path / "cache" / name for name in ("notes.txt", "runs/notes.txt", f"pip/{'a' * 32}", "a/b/c")
    }
    for file in others:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("someone else's file")
    assert main(["cache"]) == 0 and "spectrograms 36 entries" in " ".join(capsys.readouterr().out.split())
    assert main(["cache", "--clear"]) == 0
    assert {file for file in tmp_path.rglob("*") if file.is_file()} == others


def test_a_job_survives_the_clearing_of_the_cache(table, tmp_path, monkeypatch):
    monkeypatch.setenv("SPECTROLAB_HOME", str(tmp_path))
    [recording] = learn.FeatureSVM().read(table[:1])
    before = recording.read(0, 10)
    cache.clear()
    assert not cache.entries()
    np.testing.assert_array_equal(recording.read(0, 10), before)


def test_a_full_disk_is_named(tmp_path):
    with pytest.raises(UserError, match="disk is full") as caught, atomic_path(tmp_path / "model"):
        raise OSError(errno.ENOSPC, "No space left on device")
    assert str(tmp_path) in str(caught.value)


def test_a_full_disk_costs_only_the_file_that_needs_it(classifier, table, monkeypatch):
    write = tempfile.SpooledTemporaryFile.write

    def full_at_first(file, content):
        monkeypatch.setattr(tempfile.SpooledTemporaryFile, "write", write)
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(tempfile.SpooledTemporaryFile, "write", full_at_first)
    first, second = classifier.predict_all(table["path"][:2])
    assert "No space left" in first.problem and second.label == "high"


def test_files_that_are_classified_together_get_their_own_answers(classifier, table, tmp_path):
    soundfile.write(tmp_path / "silent.wav", np.zeros(8000), 8000)
    paths = [table["path"][0], tmp_path / "silent.wav", tmp_path / "missing.wav", *table["path"][::2]]
    answers = classifier.predict_all(paths)
    assert [each.path for each in answers] == list(map(str, paths))
    assert answers[1].problem == "silent" and "No such file" in answers[2].problem
    for each in [answers[0], *answers[3:]]:
        assert each.scores == pytest.approx(classifier.predict(each.path).scores, abs=1e-4)


def test_a_killed_process_leaves_no_worker_and_no_partial_file(tmp_path):
    script = """
import os, pathlib, time
from data_download import atomic_path
from helpers.jobs.parallel import as_finished
def job(_):
    with atomic_path(pathlib.Path("result").absolute()) as partial:
        partial.touch()
        time.sleep(300)
list(as_finished(job, [0], "processes"))"""
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path, stderr=subprocess.DEVNULL) as process:
        while not os.listdir(tmp_path) and process.poll() is None:
            time.sleep(0.05)
        workers = psutil.Process(process.pid).children()
        process.kill()
    _, alive = psutil.wait_procs(workers, timeout=20)
    assert workers and not [each for each in alive if each.status() != psutil.STATUS_ZOMBIE]
    with atomic_path(tmp_path / "result") as partial:
        partial.touch()
    assert os.listdir(tmp_path) == ["result"]
