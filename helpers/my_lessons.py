"""A learner's own copies of the lessons. An update refreshes the untouched ones, and never the others."""

import hashlib
import json
from contextlib import suppress
from itertools import count
from pathlib import Path

from data_download import atomic_path
from data_download.messages import tell

from .places import CODE, NOTEBOOKS, PROJECT

LEDGER = ".copied.json"  # for each lesson, the hashes of the versions that were copied into the folder
# Copies from before 0.2.0 have no ledger. These are the hashes of every lesson of that time.
EARLIER = Path(__file__).with_name("earlier_lessons.txt")
REFERENCE = "reference"


def copy_lessons(folder: Path) -> None:
    """Bring the folder up to date. One that is outside the project also gets the docs and helpers to read."""
    originals = {Path(file.name): file for file in NOTEBOOKS.glob("*.ipynb")}
    if not folder.is_relative_to(PROJECT):
        originals |= _for_reference()
    ledger, earlier = _read_ledger(folder), EARLIER.read_text(encoding="utf-8").split()
    for name, original in sorted(originals.items()):
        copied, newest = ledger.setdefault(name.as_posix(), []), hash_of_work(original)
        if newest not in copied or not (folder / name).exists():
            _update(folder / name, original, untouched={newest, *copied, *earlier})
            ledger[name.as_posix()] = [*(each for each in copied if each != newest), newest]
    with atomic_path(folder / LEDGER) as unfinished:
        unfinished.write_text(json.dumps(ledger, indent=1), encoding="utf-8")


def hash_of_work(file: Path) -> str:
    """Of a notebook, the cells and their outputs count. JupyterLab rewrites the rest on opening it."""
    content = file.read_bytes()
    with suppress(ValueError, LookupError, TypeError):
        cells = json.loads(content)["cells"]
        work = [(cell["cell_type"], "".join(cell["source"]), cell.get("outputs", [])) for cell in cells]
        content = json.dumps(work).encode()
    return hashlib.sha256(content).hexdigest()[:16]


def _update(mine: Path, original: Path, untouched: set[str]) -> None:
    """Put the original in the first place that holds no work of the learner's."""
    beside = (mine.with_stem(f"{mine.stem}_new{number if number > 1 else ''}") for number in count(1))
    place = mine
    while place.exists() and hash_of_work(place) not in untouched:
        place = next(beside)
    if place != mine:
        tell(f"{mine.name} holds your work, so it is kept. Its newer version is beside it: {place.name}")
    if place.exists() and hash_of_work(place) == hash_of_work(original):
        return
    if place == mine and mine.exists() and mine.suffix == ".ipynb":
        tell(f"{mine.name} is updated.")
    with atomic_path(place) as unfinished:
        unfinished.write_bytes(original.read_bytes())


def _for_reference() -> dict[Path, Path]:
    pages = [*PROJECT.glob("*.md"), *PROJECT.glob("docs/*.md"), *PROJECT.glob("docs/images/*")]
    places = {file.relative_to(PROJECT): file for file in pages}
    places |= {file.relative_to(CODE.parent): file for file in CODE.rglob("*.py")}
    return {REFERENCE / place: file for place, file in places.items()}


def _read_ledger(folder: Path) -> dict[str, list[str]]:
    with suppress(OSError, ValueError):
        return json.loads((folder / LEDGER).read_bytes())
    return {}
