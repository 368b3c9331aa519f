"""Put our figures from real audio into the lessons: python tools/figures.py OUT

OUT is the folder of a `spectrolab run` on the real data sets. A text cell whose metadata has
"figure_of": "some words" gets, as its attachment, the figure of the code cell that holds those words.
It takes figures from a run at `workshop` only, unless its metadata names another "profile".
"""

import sys
from pathlib import Path

import nbformat

from helpers import course

if __name__ == "__main__":
    for path in course.lessons():
        if not (Path(sys.argv[1]) / path.name).exists():
            continue
        lesson, executed = nbformat.read(path, 4), nbformat.read(Path(sys.argv[1]) / path.name, 4)
        profile = executed.metadata.papermill.parameters.get("PROFILE", "workshop")
        code = [cell for cell in executed.cells if cell.cell_type == "code"]
        for cell in lesson.cells:
            if "figure_of" not in cell.metadata or cell.metadata.get("profile", "workshop") != profile:
                continue
            [source] = [each for each in code if cell.metadata.figure_of in each.source]
            [figure] = [output.data for output in source.outputs if "image/png" in output.get("data", {})]
            cell.attachments = {"ours.png": {"image/png": figure["image/png"]}}
            print(f"{path.name}: {cell.metadata.figure_of}")
        nbformat.write(lesson, path)
