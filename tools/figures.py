"""Put our figures from real audio into the lessons: python tools/figures.py OUT

OUT is the folder of a `spectrolab run` at `workshop`, on the real data sets. A text cell whose metadata has
"figure_of": "some words" gets, as its attachment, the figure of the code cell that holds those words.
"""

import sys
from pathlib import Path

import nbformat

from helpers import course

if __name__ == "__main__":
    for path in course.lessons():
        lesson, executed = nbformat.read(path, 4), Path(sys.argv[1]) / path.name
        cells = [cell for cell in lesson.cells if "figure_of" in cell.metadata]
        if not (cells and executed.exists()):
            continue
        code = [cell for cell in nbformat.read(executed, 4).cells if cell.cell_type == "code"]
        for cell in cells:
            [source] = [each for each in code if cell.metadata.figure_of in each.source]
            [figure] = [output.data for output in source.outputs if "image/png" in output.get("data", {})]
            cell.attachments = {"ours.png": {"image/png": figure["image/png"]}}
        nbformat.write(lesson, path)
        print(path.name)
