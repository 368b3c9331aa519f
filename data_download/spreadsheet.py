"""Read a CSV of paths and labels, as spreadsheets save it."""

import csv
import io
import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from .classes import fold_named, split_named
from .folders import tidy
from .locating import Locator
from .messages import UserError, tell

COLUMNS = ("path", "label", "group", "sentence", "split", "fold")
# What public sets call the two columns that are required. The first name that a table has is the one read.
OTHER_NAMES = {
    "path": "filepath file_path filename file_name slice_file_name fname file audio_path audio",
    "label": "category class class_name emotion genre scene_label primary_label labels target classid",
}
_HEADER_WITHIN_LINES = 20
_INVISIBLE = str.maketrans("", "", "\0\u200b\ufeff")  # Would make a second class that looks like the first.


def csv_rows(file: Path, audio_folder: Path | None = None) -> list[dict[str, str]]:
    """One row per recording."""
    rows = dict(_records(file))
    if not rows:
        raise UserError(f"{file} has a header but lists no recordings.")
    used = [name for name in COLUMNS if name in COLUMNS[:2] or any(row.get(name) for row in rows.values())]
    files: dict[str, tuple[int, dict[str, str]]] = {}
    spellings: dict[tuple[str, str], tuple[int, str]] = {}
    locator = Locator(file, audio_folder)
    for line, cells in rows.items():
        where = f"{file}, line {line}"
        row = {name: _cell(name, cells.get(name, ""), where) for name in used}
        row["path"] = locator.find(row["path"], where)
        first_line, first = files.setdefault(row["path"], (line, row))
        for name in used[1:]:
            if row[name] != first[name]:
                clash = f"the {name} {row[name]!r} here but {first[name]!r} on line {first_line}"
                raise UserError(f"{where}: {cells['path']} has {clash}. List each file once.")
            other_line, other = spellings.setdefault((name, row[name].lower()), (line, row[name]))
            if other != row[name]:
                clash = f"{row[name]!r} differs only in case from {other!r} on line {other_line}"
                raise UserError(f"{where}: the {name} {clash}. Spell them alike, or clearly apart.")
    if len(files) > 1 and not any(map(os.path.exists, files)):
        raise UserError(
            f"{file}: none of its {len(files)} files exists. The first would be {next(iter(files))}."
        )
    if "split" in used and (blank := [line for line, row in files.values() if not row["split"]]):
        tell(f"{file}: {len(blank)} row(s) have no split and are on no side of it, first on line {blank[0]}.")
    if unlisted := locator.unlisted(files):
        tell(f"Left out {len(unlisted)} audio file(s) that {file} does not list, such as {unlisted[0]}.")
    if "fold" in used and "group" not in used:
        return [{**row, "group": f"fold {row['fold']}"} for _, row in files.values()]
    return [row for _, row in files.values()]


def _records(file: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield the line number and the cells, by column name, of each row that is not blank."""
    try:
        lines = io.StringIO(file.read_text(encoding="utf-8-sig")).readlines()
    except UnicodeDecodeError as error:
        raise UserError(f'{file} is not UTF-8 text. In your spreadsheet, save it as "CSV UTF-8".') from error
    except OSError as error:
        raise UserError(f"Cannot read {file}: {error.strerror}.") from error
    start, delimiter, written = _find_header(file, lines)
    header = _with_our_names(written)
    for theirs, ours in zip(written, header, strict=True):
        if theirs != ours:
            tell(f"{file}: reading the column {theirs} as the {ours}.")
    if repeated := [name for name in COLUMNS if header.count(name) > 1]:
        raise UserError(f"{file}, line {start}: there is more than one column called {repeated[0]}.")
    if unused := [name for name in header if name and name not in COLUMNS]:
        tell(f"{file}: ignoring the column(s) {', '.join(unused)}. Those read are {', '.join(COLUMNS)}.")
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
        found = [name for name in [ours, *others.split()] if name in header]
        renamed.update(dict.fromkeys(found[:1], ours))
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
    return text if column == "path" else " ".join(tidy(text).split())
