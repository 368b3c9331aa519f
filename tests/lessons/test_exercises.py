import ast

import nbformat
import numpy as np
import pytest

from helpers import course, exercises
from helpers.exercises.checking import find, try_out
from helpers.exercises.marking import exercises_in

CELLS = [cell for path in course.lessons() for cell in nbformat.read(path, 4).cells]
STUBS = {name: cell.source for cell in CELLS for name in exercises_in([cell])}


@pytest.mark.parametrize("name", STUBS)
def test_the_pasted_solution_passes_and_the_stub_and_each_mistake_fail(name):
    exercise, scope = find(name), {"exercises": exercises}
    exec(STUBS[name], scope)
    assert exercises.check(scope[name]).state == "not tried yet"
    exec(exercise.solution_text(), scope := {})  # with nothing imported beforehand
    assert exercises.check(scope[name]).state == "correct"
    assert exercise.mistakes and len(exercise.trials) >= 2
    for advice, wrong in exercise.mistakes.items():
        result = try_out(wrong, exercise)
        assert (result.state, result.advice) == ("not yet", advice)
        assert "Yours" in result._repr_html_() and "Expected" in result._repr_html_()


def test_a_learner_writes_about_250_lines():
    lines = 0
    for name in STUBS:
        [solution] = [n for n in ast.parse(find(name).solution_text()).body if getattr(n, "name", "") == name]
        lines += sum(isinstance(node, ast.stmt) for node in ast.walk(solution)) - 1
    assert 220 <= lines <= 300


def test_other_right_answers_pass():
    def in_place(x):
        for row in x:
            row -= row.mean()
        return x

    def last_tracks(tracks, share):
        return [track in sorted(set(tracks))[-round(share * len(set(tracks))) :] for track in tracks]

    def from_an_array(table):
        return np.array([key for key, rows in table.groupby("audio") if len(set(rows["label"])) > 1])

    answers = {"centre_bands": in_place, "in_test_set": last_tracks, "conflicting_hashes": from_an_array}
    for name, answer in answers.items():
        assert try_out(answer, find(name)).state == "correct"


def test_changing_the_original_is_noticed():
    def in_place(example, first, last):
        example[first:last] = -1
        return example

    assert "changed the original example" in try_out(in_place, find("hide_frames")).advice


@pytest.mark.parametrize("answer", [lambda *_: 1 / 0, lambda *_: "<b>", lambda *_: np.ones((2, 9))])
def test_a_wild_answer_is_shown_not_raised(answer):
    for name in STUBS:
        result = try_out(answer, find(name))
        assert result.state == "not yet" and 'pre"><b>' not in result._repr_html_()
