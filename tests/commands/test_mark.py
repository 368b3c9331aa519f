import nbformat
import pandas as pd
from nbformat.v4 import new_code_cell

from helpers import course
from helpers.cli import main
from helpers.exercises.checking import find

ACCURACY, MAJORITY = (find(name).solution_text() for name in ("accuracy", "majority_share"))


def hand_in(file, *cells):
    """Lesson 00, with some cells added at its end."""
    notebook = nbformat.read(course.lessons(["00"])[0], 4)
    notebook.cells = [cell for cell in notebook.cells if "import keras" not in cell.source]  # It is slow.
    notebook.cells += map(new_code_cell, cells)
    file.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, file)


def test_each_notebook_gets_only_its_own_marks(tmp_path):
    folder = tmp_path / "week 1"
    hand_in(folder / "José/00.ipynb", "%time 1", ACCURACY, MAJORITY, "def oops(:")
    hand_in(folder / "José/.ipynb_checkpoints/00.ipynb")
    hand_in(folder / "=untouched.ipynb")
    hand_in(
        folder / "helper.ipynb",
        "ONE = 1\ndef same(a, b): return a == b",
        "def accuracy(a, b): return ONE * same(a, b).mean()",
    )
    hand_in(folder / "hangs.ipynb", "def accuracy(a, b):\n    while True: pass", MAJORITY)
    hand_in(folder / "crashes.ipynb", "import os\ndef majority_share(a): os._exit(0)", ACCURACY)
    hand_in(folder / "exits.ipynb", ACCURACY + "\nraise SystemExit")
    (folder / "torn.ipynb").write_text("{")
    nbformat.write(nbformat.v4.new_notebook(), folder / "empty.ipynb")

    assert main(["mark", str(folder), "--out", str(tmp_path / "marks.csv"), "--seconds", "25"]) == 0
    marks = pd.read_csv(tmp_path / "marks.csv", dtype=str, keep_default_na=False).set_index("notebook")
    assert {name: row.tolist() for name, row in marks.iterrows()} == {
        "José/00.ipynb": ["00", "2", "2", "", ""],
        "'=untouched.ipynb": ["00", "0", "2", "accuracy majority_share", ""],
        "helper.ipynb": ["00", "1", "2", "majority_share", ""],
        "hangs.ipynb": ["00", "1", "2", "accuracy", "it ran out of time in accuracy"],
        "crashes.ipynb": ["00", "1", "2", "majority_share", "it crashed in majority_share"],
        "exits.ipynb": ["00", "0", "2", "accuracy majority_share", "it crashed before the checks"],
        "torn.ipynb": ["", "0", "0", "", "it is not a notebook that can be read"],
        "empty.ipynb": ["", "0", "0", "", "it has none of the course's exercises"],
    }


def test_a_teachers_marks_are_never_replaced(tmp_path, capsys):
    hand_in(tmp_path / "a.ipynb")
    (tmp_path / "marks.csv").write_text("mine")
    assert main(["mark", str(tmp_path), "--out", str(tmp_path / "marks.csv")]) == 1
    assert (tmp_path / "marks.csv").read_text() == "mine" and "exists" in capsys.readouterr().err
