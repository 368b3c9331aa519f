import ast
import re

import copies
import nbformat
import numpy as np
import pytest

from helpers import course, exercises
from helpers.backend import keras
from helpers.exercises.checking import find

LESSONS = {path.stem: nbformat.read(path, 4) for path in course.lessons()}
STUBS = {
    re.match(r"def (\w+)", cell.source)[1]: cell.source
    for notebook in LESSONS.values()
    for cell in notebook.cells
    if "exercise" in cell.metadata.get("tags", [])
}


def feedback(name, function):
    def answer(*arguments, **options):
        return function(*arguments, **options)

    answer.__name__ = name
    return exercises.check(answer)


def code(name):
    return [cell for cell in LESSONS[name].cells if cell.cell_type == "code"]


@pytest.mark.parametrize("name", STUBS)
def test_the_pasted_solution_passes_and_the_stub_and_each_mistake_fail(name):
    exercise, scope = find(name), {"exercises": exercises, "layers": keras.layers}
    exec(STUBS[name], scope)
    assert exercises.check(scope[name]).state == "not tried yet"
    exec(exercise.solution_text(), scope)
    assert exercises.check(scope[name]).state == "correct"
    assert exercise.mistakes
    for advice, wrong in exercise.mistakes.items():
        result = feedback(name, wrong)
        assert (result.state, result.advice) == ("not yet", advice)
        assert "Yours" in result._repr_html_() and "Expected" in result._repr_html_()


def test_other_right_answers_pass():
    def in_place(x):
        for row in x:
            row -= row.mean()
        return x

    def last_tracks(tracks, share):
        return [track in sorted(set(tracks))[-round(share * len(set(tracks))) :] for track in tracks]

    for name, answer in {"centre_bands": in_place, "in_test_set": last_tracks}.items():
        assert feedback(name, answer).state == "correct"


@pytest.mark.parametrize(
    "answer", [lambda *_, **__: 1 / 0, lambda *_, **__: "<b>", lambda *_, **__: np.ones((2, 9))]
)
def test_a_wild_answer_is_shown_not_raised(answer):
    for name in STUBS:
        result = feedback(name, answer)
        assert result.state == "not yet" and "<pre><b>" not in result._repr_html_()


@pytest.mark.parametrize("name", LESSONS)
def test_no_other_cell_needs_an_exercise(name):
    others = [ast.parse(cell.source) for cell in code(name) if cell.source not in STUBS.values()]
    used = {node.id for tree in others for node in ast.walk(tree) if isinstance(node, ast.Name)}
    own = {stub for stub, source in STUBS.items() if source in [cell.source for cell in code(name)]}
    assert len(own) >= 2 and not used & own


@pytest.mark.parametrize("name", LESSONS)
def test_each_lesson_has_the_house_style(name):
    cells, following = LESSONS[name].cells, [*LESSONS][[*LESSONS].index(name) + 1 :][:1]
    assert max(len(cell.source.splitlines()) for cell in code(name)) <= 40
    assert re.search(r"\*\*\d+ minutes", cells[0].source) and "**Objectives**" in cells[0].source
    assert "## Key points" in cells[-1].source and all(f"]({n}.ipynb)" in cells[-1].source for n in following)
    assert code(name)[0].metadata.tags == ["parameters"] and not any(cell.outputs for cell in code(name))


def test_the_articles_lessons_seldom_name_a_helper():
    text = "\n".join(cell.source for name in list(LESSONS)[2:9] for cell in LESSONS[name].cells)
    assert len(re.findall(r"\b(learn|sound)\.\w", text)) <= 25


@pytest.mark.parametrize("path", course.lessons(), ids=lambda path: path.stem)
def test_no_copy_has_drifted_from_its_original(path):
    assert copies.refresh(nbformat.read(path, 4)) == [], "Edit the original, and run tools/copies.py."


def test_a_drift_is_noticed():
    notebook = nbformat.read(course.lessons(["07"])[0], 4)
    [cell] = [cell for cell in notebook.cells if "GRU(128)" in cell.source]
    cell.source = cell.source.replace("GRU(128)", "GRU(64)")
    assert "helpers/learn/networks.py:crnn" in copies.refresh(notebook) and "GRU(128)" in cell.source
