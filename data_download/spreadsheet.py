"""Read a CSV of paths and labels, as spreadsheets save it."""

import csv
import io
import os
import unicodedata
from collections.abc import Iterator
from functools import cache, partial
from itertools import islice
from pathlib import Path

from .folders import SPLIT_NAMES, audio_files, tidy
from .messages import UserError, tell

COLUMNS = ("path", "label", "group", "sentence", "split")
_HEADER_WITHIN_LINES = 20
_INVISIBLE = str.maketrans("", "", "\0\u200b\ufeff")  # Would make a second class that looks like the first.


def csv_rows(file: Path, audio_folder: Path) -> list[dict[str, str]]:
    """One row per recording. Relative paths start at `audio_folder`, or failing that at the CSV's folder."""
    rows = dict(_records(file))
    if not rows:
        raise UserError(f"{file} has a header but lists no recordings.")
    used = [name for name in COLUMNS if name in COLUMNS[:2] or any(row.get(name) for row in rows.values())]
    files: dict[str, tuple[int, dict[str, str]]] = {}
    spellings: dict[tuple[str, str], tuple[int, str]] = {}
    by_name = cache(partial(_files_by_name, audio_folder))
    for line, cells in rows.items():
        where = f"{file}, line {line}"
        row = {name: _cell(name, cells.get(name, ""), where) for name in used}
        row["path"] = _locate(row["path"], audio_folder, file.parent)
        if not os.path.exists(row["path"]) and (namesakes := by_name().get(tidy(cells["path"]))):
            if len(namesakes) > 1:
                raise UserError(
                    f"{where}: both {namesakes[0]} and {namesakes[1]} have that name. Give its folder."
                )
            row["path"] = os.path.abspath(namesakes[0])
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
    return [row for _, row in files.values()]


def _records(file: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield the line number and the cells, by column name, of each row that is not blank."""
    try:
        lines = io.StringIO(file.read_text(encoding="utf-8-sig")).readlines()
    except UnicodeDecodeError as error:
        raise UserError(f'{file} is not UTF-8 text. In your spreadsheet, save it as "CSV UTF-8".') from error
    except OSError as error:
        raise UserError(f"Cannot read {file}: {error.strerror}.") from error
    start, delimiter, header = _find_header(file, lines)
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
            if any(cells) and [cell.lower() for cell in cells] != header:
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
            if "path" in header and "label" in header:
                return number, delimiter, header
    raise UserError(f"{file} needs a header row with the columns path and label, as in: path,label,group")


def _cell(column: str, text: str, where: str) -> str:
    if "\n" in text:
        raise UserError(f"{where}: the {column} runs over several lines. Check the quotation marks.")
    if column == "split":
        if text and text.lower() not in SPLIT_NAMES:
            raise UserError(f"{where}: the split is {text!r}, but must be train, validation or test.")
        return SPLIT_NAMES.get(text.lower(), "")
    if not text:
        advice = "" if column in COLUMNS[:2] else " Fill it in on every row, or on none."
        raise UserError(f"{where}: the {column} is empty.{advice}")
    return text if column == "path" else " ".join(tidy(text).split())


def _files_by_name(folder: Path) -> dict[str, list[Path]]:
    """For a CSV that gives bare names, although the files lie in sub-folders."""
    found: dict[str, list[Path]] = {}
    for file in audio_files(folder):
        found.setdefault(tidy(file.name), []).append(file)
    return found


def _locate(text: str, *folders: Path) -> str:
    """The absolute path of a listed file. One that is nowhere keeps its first reading, for the audit."""
    text = os.path.expanduser(text.replace("\\", "/"))
    spellings = (text, unicodedata.normalize("NFC", text), unicodedata.normalize("NFD", text))
    paths = [os.path.abspath(folder / spelling) for folder in folders for spelling in spellings]
    return next(filter(os.path.exists, paths), paths[0])
