"""Write the lessons' copied cells anew from their originals: python tools/copies.py

A cell whose metadata has "copy_of": ["helpers/sound/scaling.py:min_max", ...] holds those functions, or a
whole file. The original is in a helper, in the lesson that teaches it, or in tools/colab_cell.py.
Edit the original, then run this.
"""

import re
from pathlib import Path
from typing import Any

import nbformat

from helpers.exercises.source import plain_source

ROOT = Path(__file__).parents[1]


def original(reference: str) -> str:
    file, _, name = reference.partition(":")
    if not name:
        return (ROOT / file).read_text(encoding="utf-8").strip()
    if file.endswith(".py"):
        return plain_source((ROOT / file).read_text(encoding="utf-8"), name)
    cells = nbformat.read(ROOT / file, 4).cells
    pattern = re.compile(rf"(?m)^(def|class) {name}\(")
    [source] = [cell.source for cell in cells if cell.cell_type == "code" and pattern.search(cell.source)]
    return plain_source(source, name)


def refresh(notebook: Any) -> list[str]:
    """Bring a notebook's copies up to date, and return the references of those that were not."""
    stale: list[str] = []
    for cell in notebook.cells:
        if references := cell.metadata.get("copy_of"):
            source = "\n\n\n".join(map(original, references))
            stale += references if source != cell.source else []
            cell.source = source
    return stale


if __name__ == "__main__":
    for path in sorted((ROOT / "notebooks").glob("*.ipynb")):
        lesson = nbformat.read(path, 4)
        if changed := refresh(lesson):
            nbformat.write(lesson, path)
            print(path.name, *changed)
