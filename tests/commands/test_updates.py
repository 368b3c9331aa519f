"""An update loses nothing of a learner's."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

from helpers import my_lessons
from helpers.my_lessons import copy_lessons, hash_of_work

ROOT = Path(__file__).parents[2]


def edit(file, change):
    change(notebook := nbformat.read(file, 4))
    nbformat.write(notebook, file)
    return file.read_bytes()


def add(text):
    return lambda notebook: notebook.cells.append(nbformat.v4.new_code_cell(text))


@pytest.fixture
def course(tmp_path, monkeypatch):
    """A project with four small lessons."""
    (tmp_path / "course/notebooks").mkdir(parents=True)
    for name in "abcd":
        lesson = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(name)])
        nbformat.write(lesson, tmp_path / f"course/notebooks/{name}.ipynb")
    monkeypatch.setattr(my_lessons, "PROJECT", tmp_path / "course")
    monkeypatch.setattr(my_lessons, "NOTEBOOKS", tmp_path / "course/notebooks")
    return tmp_path / "course"


def release(course, text):
    return {file.stem: edit(file, add(text)) for file in (course / "notebooks").iterdir()}


def contents(folder):
    return {file.stem: file.read_bytes() for file in folder.glob("*.ipynb")}


def test_untouched_copies_are_refreshed_and_the_others_get_the_new_one_beside_them(course, capsys):
    copy_lessons(mine := course / "my-lessons")
    edit(mine / "a.ipynb", lambda opened: opened.metadata.update(language_info={"name": "python"}))
    ran = edit(mine / "b.ipynb", lambda run: run.cells[0].outputs.append(nbformat.v4.new_output("stream")))
    answered = edit(mine / "c.ipynb", add("my answer"))
    (mine / "d.ipynb").write_bytes(damaged := b"{half a file")
    copy_lessons(mine)
    assert len(contents(mine)) == 4 and not capsys.readouterr().err

    second = release(course, "second")
    copy_lessons(mine)
    beside = {f"{name}_new": second[name] for name in "bcd"}
    assert contents(mine) == {"a": second["a"], "b": ran, "c": answered, "d": damaged, **beside}
    assert re.search(r"c\.ipynb holds your work.*c_new\.ipynb", capsys.readouterr().err)

    again = edit(mine / "c_new.ipynb", add("my next answer"))
    (mine / "a.ipynb").unlink()
    third = release(course, "third")
    copy_lessons(mine)
    found = contents(mine)
    assert [found[name] for name in ("a", "b_new", "c_new2")] == [third[name] for name in "abc"]
    assert (found["c"], found["c_new"], len(found)) == (answered, again, 8)


def test_the_changelogs_steps_keep_edits_that_were_made_in_notebooks(course, tmp_path, monkeypatch):
    def git(folder, *arguments):
        identity = ["-c", "user.name=A", "-c", "user.email=a@example.org"]
        return subprocess.run(["git", *identity, *arguments], cwd=folder, capture_output=True).returncode

    earlier = tmp_path / "earlier.txt"
    earlier.write_text(" ".join(map(hash_of_work, (course / "notebooks").iterdir())))
    for arguments in (["init"], ["add", "."], ["commit", "-m", "first"], ["clone", ".", tmp_path / "clone"]):
        assert git(course, *arguments) == 0
    second, clone = release(course, "second"), tmp_path / "clone"
    git(course, "commit", "-am", "second")
    answered = edit(clone / "notebooks/a.ipynb", add("my answer"))
    shutil.copytree(clone / ".git/hooks", clone / "notebooks/my_sounds")
    assert git(clone, "pull") != 0

    changelog = (ROOT / "CHANGELOG.md").read_text(encoding="utf-8")
    copy, *others = re.search(r"(?s)```\n *(python -c .*?)\n *```", changelog)[1].splitlines()
    subprocess.run([sys.executable, "-c", copy.split('"')[1]], cwd=clone, check=True)
    assert [git(clone, *step.split()[1:]) for step in others] == [0, 0]
    for name, value in {"PROJECT": clone, "NOTEBOOKS": clone / "notebooks", "EARLIER": earlier}.items():
        monkeypatch.setattr(my_lessons, name, value)
    copy_lessons(clone / "my-lessons")
    assert contents(clone / "my-lessons") == {**second, "a": answered, "a_new": second["a"]}
    assert (clone / "my-lessons/my_sounds").is_dir()
