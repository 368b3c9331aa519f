"""Run the lessons at `workshop` with several values of SEED, and test what their text says of their figures.

    python benchmarks/claims.py [LESSON ...] [--practice] [--seeds 0 1 2]

Real audio needs savee, gtzan, gtzan-lists, esc10 and whisper-small on disk. Finished runs are kept, so it
resumes. It exits with 1 if a claim fails.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path
from typing import Any

import nbformat
import papermill
from lesson_claims import CLAIMS

from helpers import course

REAL = {"SPEECH": "savee", "MUSIC": "gtzan", "SOUNDS": "esc10"}
PRACTICE = {"SPEECH": "practice-speech", "MUSIC": "practice-music", "SOUNDS": "practice-sounds"}


def measuring_cell(number: str) -> Any:
    """A last cell that prints both sides of each of the lesson's claims."""
    source = f"""import json, sys
sys.path.append({str(Path(__file__).parent)!r})
from lesson_claims import CLAIMS
print(json.dumps([claim.measure(globals()) for claim in CLAIMS[{number!r}]]))"""
    return nbformat.v4.new_code_cell(source)


def measure(number: str, parameters: dict[str, Any], out: Path) -> list[list[float]]:
    [lesson] = course.lessons([number])
    notebook = nbformat.read(lesson, 4)
    notebook.cells.append(measuring_cell(number))
    declared = papermill.inspect_notebook(lesson)
    parameters = {name: value for name, value in parameters.items() if name in declared}
    quiet = {"progress_bar": False, "request_save_on_cell_execute": False}
    ran = papermill.execute_notebook(notebook, out / lesson.name, parameters, **quiet)
    return json.loads(ran.cells[-1].outputs[-1].text)


def report(number: str, runs: list[list[list[float]]], *, practice: bool) -> bool:
    """Print a row for each claim, and return whether all those that should hold do."""
    passed = True
    for claim, sides in zip(CLAIMS[number], zip(*runs, strict=True), strict=True):
        holds = all(higher > lower + claim.by for higher, lower in sides)
        claimed = not (practice and claim.holds in ("real", "whisper"))
        figures = "; ".join(f"{higher:.3g} > {lower:.3g}" for higher, lower in sides)
        outcome = "yes" if holds else "NO" if claimed else "no, and not claimed"
        print(f"| {number} | {claim.text} | {figures} | {outcome} |", flush=True)
        passed &= holds or not claimed
    return passed


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lessons", nargs="*", metavar="LESSON", help="all that have claims, by default")
    parser.add_argument("--practice", action="store_true", help="use the synthetic practice audio")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--out", type=Path, help="keep the last seed's executed notebooks here")
    args = parser.parse_args()
    course.fix_environment()
    sets, results = PRACTICE if args.practice else REAL, []
    print("| Lesson | Claim | Figures for each seed | Holds |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        (folder := args.out or Path(scratch)).mkdir(parents=True, exist_ok=True)
        for chosen in args.lessons or CLAIMS:
            runs = [measure(chosen, {**sets, "SEED": seed}, folder) for seed in args.seeds]
            results.append(report(chosen, runs, practice=args.practice))
    sys.exit(not all(results))
