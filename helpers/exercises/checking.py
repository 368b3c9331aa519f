"""Try a learner's function, and say at once how it compares with the expected results."""

import copy
import html
import importlib
import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from .source import plain_source

MODULES = ("on_sound", "on_scores", "on_networks")  # the last loads TensorFlow, so it is searched last
IMPORTS = {
    "math": "import math",
    "Path": "from pathlib import Path",
    "librosa": "import librosa",
    "np": "import numpy as np",
    "pd": "import pandas as pd",
    "GroupShuffleSplit": "from sklearn.model_selection import GroupShuffleSplit",
}


@dataclass(frozen=True)
class Exercise:
    solution: Callable[..., Any]
    trials: list[tuple[dict[str, Any], Any]]  # the arguments by name, and the result, worked out separately
    hint: str
    mistakes: dict[str, Callable[..., Any]]  # what to tell a learner whose result equals this function's
    view: Callable[..., Any] = field(default=lambda result, **case: result)  # what matters about a result

    def attempt(self, function: Callable[..., Any], case: dict[str, Any]) -> Any:
        arguments = {
            name: copy.deepcopy(value) if isinstance(value, COPIED) else value for name, value in case.items()
        }
        call = inspect.signature(self.solution).bind(**arguments)
        with np.errstate(all="ignore"):
            result = function(*call.args, **call.kwargs)
        return None if result is None or result is ... else self.view(result, **case)

    def solution_text(self) -> str:
        """The solution with its imports, ready to be pasted into the lesson."""
        imports = [line for name, line in IMPORTS.items() if name in self.solution.__code__.co_names]
        function = plain_source(inspect.getsource(self.solution), self.solution.__name__)
        return "\n".join([*imports, "", function]).strip()


COPIED = (list, np.ndarray, pd.Series, pd.DataFrame)  # a learner's function may change these in place


@dataclass(frozen=True)
class Feedback:
    state: str  # "not tried yet", "not yet" or "correct"
    exercise: Exercise = field(repr=False)
    advice: str = ""
    comparison: dict[str, Any] = field(default_factory=dict, repr=False)

    def _repr_html_(self) -> str:
        colour, sign = {"correct": ("#009E73", "✓"), "not yet": ("#D55E00", "✗")}.get(
            self.state, ("#999", "○")
        )
        cells = "".join(
            f'<td style="text-align: left; vertical-align: top; padding-right: 2em"><b>{name}</b>'
            f"<pre>{html.escape(_text(value))}</pre></td>"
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


def find(name: str) -> Exercise:
    for module in MODULES:
        if exercise := importlib.import_module(f"{__package__}.{module}").EXERCISES.get(name):
            return exercise
    raise KeyError(f"There is no exercise called {name}. Keep the function's name as the lesson gives it.")


def check(function: Callable[..., Any]) -> Feedback:
    """Check the exercise that has this function's name. An error in the function is shown, not raised."""
    exercise = find(function.__name__)
    for number, (case, expected) in enumerate(exercise.trials):
        try:
            yours = exercise.attempt(function, case)
        except Exception as error:
            problem = f"That ended in {type(error).__name__}: {error}"
            return Feedback("not yet", exercise, problem, {"Given": case, "Expected": expected})
        if yours is None and number == 0:
            return Feedback(
                "not tried yet", exercise, "Make the function return a result, and run the cell again."
            )
        comparison = {"Given": case, "Yours": yours, "Expected": expected}
        if not _same(yours, expected):
            known = (
                text
                for text, wrong in exercise.mistakes.items()
                if _same(yours, exercise.attempt(wrong, case))
            )
            return Feedback("not yet", exercise, next(known, "Compare the two results."), comparison)
    return Feedback(
        "correct", exercise, f"All {len(exercise.trials)} trials agree. This was the last:", comparison
    )


def _same(a: Any, b: Any) -> bool:
    if isinstance(a, dict | pd.Series) and isinstance(b, dict | pd.Series):
        return set(a.keys()) == set(b.keys()) and all(_same(a[key], b[key]) for key in dict(a))
    try:
        return np.shape(a) == np.shape(b) and np.allclose(a, b, atol=1e-5, equal_nan=True)
    except (TypeError, ValueError):
        return isinstance(a, str) and isinstance(b, str) and a == b


def _text(value: Any) -> str:
    if isinstance(value, dict):
        parts = {name: _text(each) for name, each in value.items()}
        return "\n".join(f"{name}:" + ("\n" if "\n" in text else " ") + text for name, text in parts.items())
    with np.printoptions(precision=3, suppress=True, linewidth=40, threshold=40):
        return value.to_string() if isinstance(value, pd.Series | pd.DataFrame) else str(value)[:600]
