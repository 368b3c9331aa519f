"""Read a CSV of paths and labels, as spreadsheets save it."""

import csv
import io
import os
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from .classes import fold_named, split_named
from .excerpts import excerpt, file_and_times, read_times, seconds_in
from .folders import tidy
from .locating import Locator
from .messages import UserError, tell

TIMES = ("start", "end", "length")
COLUMNS = ("path", "label", "group", "sentence", "split", "fold", *TIMES)
# What public sets call our columns. The first name that a table has is the one read.
OTHER_NAMES = {
    "path": "filepath file_path filename file_name slice_file_name fname file audio_path audio",
    "label": "category class class_name emotion genre scene_label primary_label labels target classid "
    "event_label species annotation",
    "start": "start_time start_s start_sec start_seconds onset onset_s begin begin_time",
    "end": "end_time end_s end_sec end_seconds offset offset_s stop stop_time",
    "length": "duration",
}
_HEADER_WITHIN_LINES = 20
_INVISIBLE = str.maketrans("", "", "\0\u200b\ufeff")  # Would make a second class that looks like the first.


def csv_rows(file: Path, audio_folder: Path | None = None) -> list[dict[str, str]]:
    """One row per recording, or per excerpt if there are times."""
    rows = dict(_records(file))
    if not rows:
        raise UserError(f"{file} has a header but lists no recordings.")
    used = [
        name
        for name in COLUMNS[: -len(TIMES)]
        if name in COLUMNS[:2] or any(r.get(name) for r in rows.values())
    ]
    files: dict[str, tuple[int, dict[str, str]]] = {}
    locator = Locator(file, audio_folder)
    for line, cells in rows.items():
        where = f"{file}, line {line}"
        row = {name: _cell(name, cells.get(name, ""), where) for name in used}
        row["path"] = _with_times(locator.find(row["path"], where), cells, where)
        first_line, first = files.setdefault(row["path"], (line, row))
        for name in used[1:]:
            if row[name] != first[name]:
                clash = f"the {name} {row[name]!r} here but {first[name]!r} on line {first_line}"
                raise UserError(f"{where}: {cells['path']} has {clash}. List each file once.")
    for name in used[1:]:
        check_spellings(name, {f"{file}, line {line}": row[name] for line, row in files.values()})
    wholes = list(dict.fromkeys(file_and_times(path)[0] for path in files))
    for whole, times in map(file_and_times, files):
        if times and whole in files:
            raise UserError(
                f"{file}, line {files[whole][0]}: it has no times, but other rows of that file do."
            )
    if len(wholes) > 1 and not any(map(os.path.exists, wholes)):
        raise UserError(f"{file}: none of its {len(wholes)} files exists. The first would be {wholes[0]}.")
    if "split" in used and (blank := [line for line, row in files.values() if not row["split"]]):
        tell(f"{file}: {len(blank)} row(s) have no split and are on no side of it, first on line {blank[0]}.")
    if unlisted := locator.unlisted(wholes):
        tell(f"Left out {len(unlisted)} audio file(s) that {file} does not list, such as {unlisted[0]}.")
    if "fold" in used and "group" not in used:
        return [{**row, "group": f"fold {row['fold']}"} for _, row in files.values()]
    return [row for _, row in files.values()]


def check_spellings(column: str, values: dict[str, str]) -> None:
    """`values` has each one under the place where it is written."""
    spellings: dict[str, tuple[str, str]] = {}
    for where, value in values.items():
        other_place, other = spellings.setdefault(value.lower(), (where, value))
        if other != value:
            clash = f"{value!r} differs only in case from {other!r} in {other_place}"
            raise UserError(f"{where}: the {column} {clash}. Spell them alike, or clearly apart.")


def clean_label(text: str) -> str:
    return " ".join(tidy(text.translate(_INVISIBLE)).split())


def lines_of(file: Path) -> list[str]:
    try:
        return io.StringIO(file.read_text(encoding="utf-8-sig")).readlines()
    except UnicodeDecodeError as error:
        raise UserError(
            f'{file} is not UTF-8 text. Save it with that encoding, which a spreadsheet calls "CSV UTF-8".'
        ) from error
    except OSError as error:
        raise UserError(f"Cannot read {file}: {error.strerror}.") from error


def _with_times(path: str, cells: dict[str, str], where: str) -> str:
    """A row whose times are both empty stands for the whole file."""
    first, last = cells.get("start", ""), cells.get("end", "")
    if first and "length" in cells:
        last = f"{seconds_in(first, where) + seconds_in(cells['length'], where):.3f}"
    if not (first or last):
        return path
    start, end = read_times(first, last, where)
    if start == end:
        raise UserError(f"{where}: it starts and ends at {cells['start']}. Give it a length.")
    return excerpt(path, start, end)


def _records(file: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield the line number and the cells, by column name, of each row that is not blank."""
    lines = lines_of(file)
    start, delimiter, written = _find_header(file, lines)
    header = _with_our_names(written)
    for theirs, ours in zip(written, header, strict=True):
        if theirs != ours and ours in COLUMNS:
            tell(f"{file}: reading the column {theirs} as the {ours}.")
    if repeated := [name for name in COLUMNS if header.count(name) > 1]:
        raise UserError(f"{file}, line {start}: there is more than one column called {repeated[0]}.")
    if unused := [name for name, ours in zip(written, header, strict=True) if name and ours not in COLUMNS]:
        read = f"{', '.join(COLUMNS[: -len(TIMES)])}, and start together with end or length"
        tell(f"{file}: ignoring the column(s) {', '.join(unused)}. Those read are {read}.")
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True, strict=True)
    line = start + 1
    try:
        for raw in reader:
            cells = [cell.translate(_INVISIBLE).strip() for cell in raw]
            if any(cells[len(header) :]):
                raise UserError(f"{file}, line {line}: too many cells. Quote text that holds {delimiter!r}.")
            if any(cells) and [cell.lower() for cell in cells] != written:
                yield line, dict(zip(header, cells, strict=False))
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise UserError(f"{file}, line {line}: check the quotation marks ({error}).") from error


def _find_header(file: Path, lines: list[str]) -> tuple[int, str, list[str]]:
    """The header's line number, the delimiter and the column names. A title may stand above it."""
    for number, line in enumerate(islice(lines, _HEADER_WITHIN_LINES), start=1):
        for delimiter in ",;\t|":
            cells = next(
                csv.reader([line[: csv.field_size_limit()]], delimiter=delimiter, skipinitialspace=True)
            )
            header = [cell.strip().lower() for cell in cells]
            if {"path", "label"} <= set(_with_our_names(header)):
                return number, delimiter, header
    raise UserError(f"{file} needs a header row with the columns path and label, as in: path,label,group")


def _with_our_names(header: list[str]) -> list[str]:
    renamed = {}
    for ours, others in OTHER_NAMES.items():
        plain = {re.sub(r"[ _]\(s\)$", "", name).replace(" ", "_"): name for name in header}
        found = [plain[name] for name in [ours, *others.split()] if name in plain]
        renamed.update(dict.fromkeys(found[:1], ours))
    # UrbanSound8K's times say where its clips were cut from. A lone `offset` may be anything.
    times = {"start", "end" if "end" in renamed.values() else "length"}
    if "slice_file_name" in renamed or not times <= set(renamed.values()):
        times = set()
    renamed = {name: "unused" if ours in {*TIMES} - times else ours for name, ours in renamed.items()}
    return [renamed.get(name, name) for name in header]


def _cell(column: str, text: str, where: str) -> str:
    if "\n" in text:
        raise UserError(f"{where}: the {column} runs over several lines. Check the quotation marks.")
    if column == "split":
        if text and not split_named(text):
            raise UserError(f"{where}: the split is {text!r}, but must be train, validation or test.")
        return split_named(text) or ""
    if not text:
        advice = "" if column in COLUMNS[:2] else " Fill it in on every row, or on none."
        raise UserError(f"{where}: the {column} is empty.{advice}")
    if column == "fold":
        return fold_named(text) or text
    return text if column == "path" else clean_label(text)
