import re
import statistics

import nbformat
import numpy as np
import pandas as pd
import pytest

from helpers import course, exercises, learn
from helpers.exercises.checking import find

LESSONS = {path.stem: nbformat.read(path, 4) for path in course.lessons()}
STUBS = {
    re.match(r"def (\w+)", cell.source)[1]: cell.source
    for notebook in LESSONS.values()
    for cell in notebook.cells
    if "exercise" in cell.metadata.get("tags", [])
}


def verdict(name, function):
    def answer(*arguments, **options):
        return function(*arguments, **options)

    answer.__name__ = name
    return exercises.check(answer)


@pytest.mark.parametrize("name", STUBS)
def test_the_solution_passes_and_the_stub_and_each_mistake_fail(name):
    exercise, scope = find(name), {"exercises": exercises, "layers": learn.keras.layers}
    exec(STUBS[name], scope)
    assert exercises.check(scope[name]).state == "not tried yet"
    assert verdict(name, exercise.solution).state == "correct"
    assert exercise.mistakes
    for advice, wrong in exercise.mistakes.items():
        result = verdict(name, wrong)
        assert (result.state, result.advice) == ("not yet", advice)
        assert "Yours" in result._repr_html_() and "Expected" in result._repr_html_()


def test_other_right_answers_pass():
    def votes(scores):
        return pd.crosstab(scores.index.get_level_values("recording"), scores.idxmax(axis=1).to_numpy())

    def in_place(x):
        x -= x.min()
        return x / x.max() if x.max() else x

    def last_tracks(tracks, share):
        return [track in sorted(set(tracks))[-round(share * len(set(tracks))) :] for track in tracks]

    for name, answer in {"majority_vote": votes, "min_max": in_place, "in_test_set": last_tracks}.items():
        assert verdict(name, answer).state == "correct"


@pytest.mark.parametrize(
    "answer", [lambda *_, **__: 1 / 0, lambda *_, **__: "<b>", lambda *_, **__: np.ones((2, 9))]
)
def test_a_wild_answer_is_shown_not_raised(answer):
    for name in STUBS:
        result = verdict(name, answer)
        assert result.state == "not yet" and "<pre><b>" not in result._repr_html_()


@pytest.mark.parametrize("name", LESSONS)
def test_each_lesson_has_the_house_style(name):
    cells, following = LESSONS[name].cells, [*LESSONS][[*LESSONS].index(name) + 1 :][:1]
    code = [cell for cell in cells if cell.cell_type == "code"]
    lengths = [len(cell.source.splitlines()) for cell in code]
    assert statistics.median(lengths) <= 6 and max(lengths) <= 30
    assert re.search(r"\*\*\d+ minutes", cells[0].source) and "**Objectives**" in cells[0].source
    assert "## Key points" in cells[-1].source and all(f"]({n}.ipynb)" in cells[-1].source for n in following)
    assert code[0].metadata.tags == ["parameters"] and not any(cell.outputs for cell in code)
    assert sum(cell.source in STUBS.values() for cell in code) >= 2
