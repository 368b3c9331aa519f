"""What a learner sees in a notebook when something goes wrong."""

import os

import nbformat
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

from helpers import course


def errors(notebook, folder):
    NotebookClient(notebook, kernel_name="python3", allow_errors=True, timeout=200).execute(cwd=folder)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    return ["\n".join(output.traceback) for output in outputs if output.output_type == "error"]


def test_a_mistake_and_an_interrupt_take_one_line_each(tmp_path):
    cells = [
        "import data_download, signal; from helpers import learn",
        "data_download.load('nowhere')",
        "learn.repeat(lambda: signal.raise_signal(signal.SIGINT))",
    ]
    mistake, interrupt = errors(new_notebook(cells=list(map(new_code_cell, cells))), tmp_path)
    assert mistake.startswith("nowhere is not a folder") and "\n" not in mistake
    assert interrupt == "Stopped. Finished files and runs are kept: run the cell again to go on."


def test_after_a_load_error_lesson_11_saves_nothing(tmp_path, make_folder):
    """The learner has run the lesson on one folder, and then names another that cannot be read."""
    (tmp_path / "birds").mkdir()
    (model := tmp_path / "birds-lesson-11.model").write_text("from yesterday")
    notebook = nbformat.read(course.lessons(["11"])[0], 4)
    code = [cell.source for cell in notebook.cells[1:] if cell.cell_type == "code"]
    code.remove('show.Recorder(FOLDER or "my_sounds")')
    earlier = f"FOLDER = {str(make_folder(tmp_path / 'tones', 3))!r}"
    later = f"FOLDER = {str(tmp_path / 'birds')!r}"
    sources = [code[0], earlier, *code[1:3], later, *code[2:4]]
    notebook.cells = list(map(new_code_cell, sources))
    assert errors(notebook, tmp_path) == [f"{tmp_path / 'birds'} holds no audio files."] * 2
    assert list(tmp_path.glob("*.model")) == [model] and model.read_text() == "from yesterday"


def test_a_message_names_the_command_that_start_py_was_given(spectrolab):
    done = spectrolab("evaluate", "emodb", env=os.environ | {"SPECTROLAB_COMMAND": "py start.py"})
    assert "Run: py start.py download emodb" in done.stderr
