"""Run a lesson's own cells in this process, so that what is measured is what is taught."""

import contextlib
import io
from dataclasses import replace
from typing import Any

import matplotlib
import nbformat

from helpers import course

FOR_THE_EYE = ("first_run(", "show.explore", "exercises.check")


def run_lesson(
    number: str, dataset: str, *, profile: str = "workshop", until: str | None = None, **amounts: Any
) -> dict:
    """Its variables, just before the first cell that holds `until`. `amounts` replace the profile's."""
    matplotlib.use("agg")
    scope: dict[str, Any] = {"__name__": "__main__"}
    for cell in nbformat.read(course.lessons([number])[0], 4).cells:
        if cell.cell_type != "code" or any(call in cell.source for call in FOR_THE_EYE):
            continue
        if until and until in cell.source:
            break
        with contextlib.redirect_stdout(io.StringIO()):
            exec(cell.source, scope)
        scope.update(PROFILE=profile, SPEECH=dataset, MUSIC=dataset)
        if "get_profile(" in cell.source:
            scope["profile"] = replace(scope["profile"], **amounts)
    return scope
