"""Long recordings whose sounds are marked in Audacity's label files or in Raven's selection tables."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from .excerpts import excerpt, read_times, seconds_in
from .folders import all_files, audio_files, tidy
from .messages import UserError, some, tell
from .spreadsheet import check_spellings, clean_label, lines_of

Mark = tuple[str, str, float, float, str]
"""Where it is written; its recording's name, if it says; its start, its end and its label."""

RAVEN_LABELS = ("label", "species", "class", "common name", "species code", "annotation", "call type")
HEADER = r"start\tend\tlabel\s"  # which people add to Audacity's
TIME = r"-?[\d.,]+(e[-+]?\d+)?"
FIRST_LINE = re.compile(rf"(?i)\s*({TIME}\t{TIME}\s|{HEADER}|[^\n\r]*\bBegin Time \(s\))")


def is_label_file(file: Path) -> bool:
    if file.suffix.lower() != ".txt" or not file.is_file():
        return False
    with open(file, "rb") as stream:
        beginning = stream.read(2000).decode("ascii", "ignore")
    return bool(FIRST_LINE.match(beginning.replace("\0", "")))  # UTF-16 too, so that it is refused by name


def label_files(folder: Path) -> list[Path]:
    return list(filter(is_label_file, all_files(folder)))


def annotated_rows(folder: Path, files: list[Path]) -> list[dict[str, str]]:
    """A row for each marked stretch. Its path is an excerpt of one of the folder's recordings.

    A mark that cannot be learnt from gets an empty label.
    """
    recordings, by_name = audio_files(folder), defaultdict(list)
    for recording in recordings:
        for name in {recording.name, recording.stem}:
            by_name[tidy(name).lower()].append(recording)
    rows, used, unusable = {}, set(), {}
    for file in files:
        lines = lines_of(file)
        marks = (
            _raven(file, lines) if "begin time (s)" in "".join(lines[:5]).lower() else _audacity(file, lines)
        )
        for where, name, start, end, label in marks:
            used.add(recording := _recording_of(file, name, by_name))
            if label and end - start >= 0.001:
                rows[excerpt(recording, start, end), label] = where  # Raven lists each once for every view
            else:
                unusable[excerpt(recording, start, end), ""] = where
    if not rows:
        raise UserError(f"{files[0]} marks no stretch. Each needs a start, a later end and a label.")
    check_spellings("label", {where: label for (_, label), where in rows.items()})
    if unusable:
        first = next(iter(unusable.values()))
        tell(f"Left out {len(unusable)} mark(s) with no label or no length, such as {first}.")
    if unmarked := [each for each in recordings if each not in used]:
        tell(f"Left out {len(unmarked)} recording(s) in which nothing is marked, such as {unmarked[0]}.")
    name_unread_texts(unmarked)
    return [{"path": path, "label": label} for path, label in [*rows, *unusable]]


def name_unread_texts(recordings: list[Path]) -> None:
    """A text file that has a recording's name was probably meant to hold its labels."""
    texts = (recording.with_suffix(".txt") for recording in recordings)
    if unread := [
        text for text in texts if text.is_file() and text.stat().st_size and not is_label_file(text)
    ]:
        others = f", nor {len(unread) - 1} more" if len(unread) > 1 else ""
        layout = "from its first line on, a label file holds a start, an end and a label, between tabs"
        tell(f"{unread[0]} was not read{others}: {layout}.")


def _audacity(file: Path, lines: list[str]) -> Iterator[Mark]:
    for number, line in enumerate(lines, start=1):
        has_frequencies = line.startswith("\\")  # those of the mark above
        if line.strip() and not has_frequencies and not re.match(HEADER, line.lower()):
            where = f"{file}, line {number}"
            start, end, label = [*line.split("\t", 2), "", ""][:3]
            start = re.sub(r"^-[\d.,]+$", "0", start)  # A mark can be dragged past the recording's start.
            yield where, "", *read_times(start, end, where), clean_label(label)


def _raven(file: Path, lines: list[str]) -> Iterator[Mark]:
    table = [(number, cells) for number, cells in enumerate(csv.reader(lines, "excel-tab"), 1) if any(cells)]
    header = [name.strip().lower() for name in table[0][1]]
    rows = {number: dict(zip(header, cells, strict=False)) for number, cells in table[1:]}
    column = _label_column(file, header, list(rows.values()))
    first_name = None
    for number, row in rows.items():
        where = f"{file}, line {number}"
        start, end = read_times(row.get("begin time (s)", ""), row.get("end time (s)", ""), where)
        name = re.split(r"[/\\]", row.get("begin file") or row.get("begin path") or "")[-1]
        first_name = first_name or name
        if name and "file offset (s)" in header:  # Begin Time counts through all the files of a table.
            offset = seconds_in(row.get("file offset (s)", ""), where)
            start, end = offset, offset + end - start
        elif name != first_name:
            raise UserError(f"{file} covers several recordings, so it needs the column File Offset (s).")
        yield where, name, start, end, clean_label(row.get(column, ""))


def _label_column(file: Path, header: list[str], rows: list[dict[str, str]]) -> str:
    """Annotation may hold the class, or only remarks beside a column of species."""
    present = [name for name in RAVEN_LABELS if name in header]
    if not present:
        raise UserError(f"{file} has no column of labels. Give it one of the names {some(RAVEN_LABELS)}.")
    filled = [name for name in present if any(row.get(name, "").strip() for row in rows)]
    if len(filled) > 1:
        tell(f"{file}: reading the column {filled[0]} as the label, and not {' or '.join(filled[1:])}.")
    return (filled or present)[0]


def _recording_of(file: Path, name: str, by_name: dict[str, list[Path]]) -> Path:
    """The one that a mark names, or else the one whose name begins the label file's."""
    own = tidy(file.name).lower()
    beginnings = [own[: gap.start()] for gap in re.finditer(r"[._ -](?!\d+\.txt$)", own)]
    for each in [tidy(name).lower()] if name else reversed(beginnings):
        found = by_name.get(each, [])
        found = [recording for recording in found if recording.parent == file.parent] or found
        if len(found) > 1:
            raise UserError(f"{file} could belong to {found[0]} or to {found[1]}. Give them different names.")
        if found:
            return found[0]
    wanted = (
        f"the recording {name}" if name else "its recording. Name it after that, as night1.txt for night1.wav"
    )
    raise UserError(f"{file}: cannot find {wanted}.")
