"""Try a learner's function, and say at once how it compares with the expected results."""

import copy
import html
import importlib
import inspect
import sys
import textwrap
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from data_download import UserError

from .source import runnable_source

Case = dict[str, Any]
"""The arguments of one trial, by name."""


@dataclass(frozen=True)
class Exercise:
    solution: Callable[..., Any]
    trials: list[tuple[Case, Any]]  # each with its result, worked out without the solution
    hint: str
    mistakes: dict[str, Callable[..., Any]]  # what to tell a learner whose result equals this function's
    view: Callable[..., Any] = field(default=lambda result, **case: result)  # what matters about a result
    tolerance: float = 1e-5
    unchanged: str | None = None  # an argument that the function must leave as it is

    def attempt(self, function: Callable[..., Any], case: Case) -> Any:
        arguments = {name: _copy(value) for name, value in case.items()}
        call = inspect.signature(self.solution).bind(**arguments)
        with np.errstate(all="ignore"):
            result = function(*call.args, **call.kwargs)
        if self.unchanged and not np.array_equal(arguments[self.unchanged], case[self.unchanged]):
            raise ValueError(f"your function changed the original {self.unchanged}. Work on a .copy().")
        return None if result is None or result is ... else self.view(result, **case)

    def advice(self, yours: Any, case: Case) -> str:
        for text, wrong in self.mistakes.items():
            with suppress(Exception):  # a mistake need not get through every trial
                if _same(yours, self.attempt(wrong, case), self.tolerance):
                    return text
        return "Compare the two results."

    def solution_text(self) -> str:
        """The solution with all that it needs, ready to be pasted into the lesson."""
        module = sys.modules[self.solution.__module__]
        return runnable_source(inspect.getsource(module), self.solution.__name__)


@dataclass(frozen=True)
class Feedback:
    state: str  # "not tried yet", "not yet" or "correct"
    exercise: Exercise = field(repr=False)
    advice: str = ""
    comparison: dict[str, Any] = field(default_factory=dict, repr=False)

    def _repr_html_(self) -> str:
        looks = {"correct": ("#009E73", "✓"), "not yet": ("#D55E00", "✗"), "not tried yet": ("#999", "○")}
        colour, sign = looks[self.state]
        cells = "".join(
            f'<td style="text-align: left; vertical-align: top; padding-right: 2em"><b>{name}</b>'
            f'<pre style="white-space: pre">{html.escape(_text(value))}</pre></td>'
            for name, value in self.comparison.items()
        )
        return (
            f'<div style="border-left: 5px solid {colour}; padding: 4px 12px">'
            f"<b>{sign} {self.state.capitalize()}.</b> {html.escape(self.advice)}"
            f"<table><tr>{cells}</tr></table>"
            f"<details><summary>Hint</summary><p>{html.escape(self.exercise.hint)}</p></details>"
            "<details><summary>Solution</summary>"
            f"<pre>{html.escape(self.exercise.solution_text())}</pre></details></div>"
        )


def labelled(labels: str, predictions: str) -> Case:
    """A trial's labels and predictions, from two rows of words."""
    return {"labels": np.array(labels.split()), "predictions": np.array(predictions.split())}


def find(name: str) -> Exercise:
    """Only the lesson's own module is imported, because some of them load TensorFlow."""
    for file in sorted(Path(__file__).parent.glob("lesson_*.py")):
        text = file.read_text(encoding="utf-8")
        if f"\ndef {name}(" not in text:
            continue
        if "import keras" in text:
            importlib.import_module("..backend", __package__)  # first, to keep it quiet
        for exercise in importlib.import_module(f"{__package__}.{file.stem}").EXERCISES:
            if exercise.solution.__name__ == name:
                return exercise
    raise UserError(f"There is no exercise called {name}. Keep the function's name as the lesson gives it.")


def check(function: Callable[..., Any]) -> Feedback:
    """Check the exercise that has this function's name. An error in the function is shown, not raised."""
    return try_out(function, find(function.__name__))


def try_out(function: Callable[..., Any], exercise: Exercise) -> Feedback:
    for number, (case, expected) in enumerate(exercise.trials):
        try:
            yours = exercise.attempt(function, case)
        except Exception as error:
            problem = f"That ended in {type(error).__name__}: {error}"
            return Feedback("not yet", exercise, problem, {"Given": case, "Expected": expected})
        if yours is None and number == 0:
            return Feedback("not tried yet", exercise, "Make it return a result, and run the cell again.")
        comparison = {"Given": case, "Yours": yours, "Expected": expected}
        if not _same(yours, expected, exercise.tolerance):
            return Feedback("not yet", exercise, exercise.advice(yours, case), comparison)
    praise = f"All {len(exercise.trials)} trials agree. This was the last:"
    return Feedback("correct", exercise, praise, comparison)


def _copy(value: Any) -> Any:
    """A learner's function may change an array, a table or a model in place."""
    changeable = isinstance(value, list | np.ndarray | pd.Series | pd.DataFrame) or hasattr(value, "fit")
    return copy.deepcopy(value) if changeable else value


def _same(a: Any, b: Any, tolerance: float) -> bool:
    if isinstance(a, dict | pd.Series) and isinstance(b, dict | pd.Series):
        return set(a.keys()) == set(b.keys()) and all(_same(a[key], b[key], tolerance) for key in dict(a))
    try:
        return np.shape(a) == np.shape(b) and np.allclose(a, b, atol=tolerance, equal_nan=True)
    except (TypeError, ValueError):  # they are not numbers
        return np.array_equal(np.array(a, object), np.array(b, object))


def _text(value: Any) -> str:
    if isinstance(value, dict):
        parts = {name: _text(each) for name, each in value.items()}
        return "\n".join(f"{name}:" + ("\n" if "\n" in text else " ") + text for name, text in parts.items())
    if type(value).__name__ == "KerasTensor":
        return f"a tensor of shape {value.shape}"
    if isinstance(value, Path):
        return value.name
    if isinstance(value, pd.Series | pd.DataFrame):
        return value.to_string(max_rows=10)
    with np.printoptions(precision=3, suppress=True, linewidth=40, threshold=40, legacy="1.25"):
        return "\n".join(textwrap.fill(line, 44) for line in str(value)[:600].splitlines())
