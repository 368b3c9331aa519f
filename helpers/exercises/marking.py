"""Run the checks over a folder of learners' notebooks. This runs their code, each in a process of its own."""

import json
import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import nbformat
import psutil

from data_download import UserError
from data_download.folders import all_files

from ..jobs.parallel import in_threads

MOST_BYTES_OF_MEMORY = 2 * 10**9
_two_at_once = threading.Semaphore(2)  # each may load TensorFlow


def exercises_in(cells: list[Any]) -> list[str]:
    """The names of the exercises in our lessons' cells."""
    cells = [cell for cell in cells if "exercise" in cell.metadata.get("tags", [])]
    return [name for cell in cells for name in re.findall(r"exercises\.check\((\w+)\)", cell.source)]


def mark(folder: Path, lessons: Sequence[Path], seconds: float) -> list[dict[str, Any]]:
    """A row for each notebook under `folder`. The exercises that count are those of our `lessons`."""
    files = [file for file in all_files(folder) if file.suffix.lower() == ".ipynb"]
    if not files:
        raise UserError(f"{folder} holds no notebooks.")
    wanted = {lesson.name[:2]: exercises_in(nbformat.read(lesson, 4).cells) for lesson in lessons}
    work = partial(_mark_one, wanted=wanted, seconds=seconds)
    marks = in_threads(work, files, "Marking", local=True)
    return [
        {"notebook": file.relative_to(folder).as_posix(), **row}
        for file, row in zip(files, marks, strict=True)
    ]


def _mark_one(file: Path, wanted: dict[str, list[str]], seconds: float) -> dict[str, Any]:
    row: dict[str, Any] = {"lesson": "", "passed": 0, "out_of": 0, "not_passed": ""}
    try:
        cells = json.loads(file.read_text(encoding="utf-8-sig"))["cells"]
        code = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    except (OSError, ValueError, LookupError, TypeError):
        return {**row, "problem": "it is not a notebook that can be read"}
    defined = set(re.findall(r"(?m)^def (\w+)", "\n".join(code)))
    lesson = max(wanted, key=lambda number: len(defined & set(wanted[number])) / len(wanted[number]))
    names = wanted[lesson]
    if not defined & set(names):
        return {**row, "problem": "it has none of the course's exercises"}

    states: dict[str, str] = {}
    problems = []
    while left := [name for name in names if name not in states]:
        found, problem = _run(code, names, left, seconds)
        states |= found
        if problem and not found:  # it did not get as far as a check
            problems.append(f"{problem} before the checks")
            break
        if problem:
            problems.append(f"{problem} in {list(found)[-1]}")
    missed = [name for name in names if states.get(name) != "correct"]
    row.update(lesson=lesson, passed=len(names) - len(missed), out_of=len(names), not_passed=" ".join(missed))
    return {**row, "problem": "; ".join(problems)}


def _run(code: list[str], names: list[str], left: list[str], seconds: float) -> tuple[dict[str, str], str]:
    """The state of each exercise that the process reached, and what stopped it, if anything did."""
    with _two_at_once, tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        task, results = Path(scratch, "task.json"), Path(scratch, "results.txt")
        task.write_text(json.dumps({"code": code, "names": names, "left": left}), encoding="utf-8")
        results.touch()
        nowhere = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        command = [sys.executable, "-m", "helpers.exercises.answers", str(task), str(results)]
        process = psutil.Popen(command, cwd=scratch, env=os.environ | {"MPLBACKEND": "agg"}, **nowhere)
        problem = _watch(process, time.monotonic() + seconds)
        states = dict(line.split(":") for line in results.read_text(encoding="utf-8").splitlines())
    unfinished = len(states) < len(left) or "started" in states.values()
    return states, problem or ("it crashed" if unfinished else "")


def _watch(process: psutil.Popen, deadline: float) -> str:
    family = [process]
    try:
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                if time.monotonic() > deadline:
                    return "it ran out of time"
                if max(each.memory_info().rss for each in family) > MOST_BYTES_OF_MEMORY:
                    return "it ran out of memory"
                process.wait(0.1)
        return ""
    finally:
        for each in family:
            with suppress(psutil.Error):
                each.kill()
        process.wait()
