"""What `predict` and `detect` print: a table for people, JSON or CSV."""

import csv
import json
import sys
from collections.abc import Iterable
from typing import Any

from data_download.messages import printable


def predictions(done: list[Any], labels: list[str], style: str | None) -> None:
    if style == "json":
        rows = [
            {
                "path": p.path,
                "label": p.label,
                "scores": p.scores,
                "silent": bool(p.problem),
                "unsure": p.unsure,
            }
            for p in done
        ]
        print(json.dumps(rows, indent=1))
    elif style == "csv":
        _csv_row(["path", "label", "silent", *(f"score:{label}" for label in labels), "unsure"])
        for each in done:
            scores = [f"{each.scores[label]:.4f}" if each.scores else "" for label in labels]
            _csv_row([each.path, each.label, bool(each.problem), *scores, each.unsure])
    else:
        width = max(map(len, ["(silent)", *labels]))
        for each in done:
            score = f"{max(each.scores.values()):.0%}" if each.scores else ""
            _line(f"{each.label or '(silent)':{width}}  {score:>4}  {each.path}{'  (unsure)' * each.unsure}")


def detections(table: Any, style: str | None) -> None:
    if style == "json":
        print(json.dumps(table.to_dict("records"), indent=1))
    elif style == "csv":
        for row in [table.columns, *table.itertuples(index=False)]:
            _csv_row(row)
    else:
        width = max((len(str(label)) for label in table["label"]), default=0)
        for row in table.itertuples():
            times = f"{_clock(row.start)}  {_clock(row.end)}"
            _line(f"{times}  {row.label:{width}}  {row.probability:4.0%}  {row.path}")


def as_text(cell: Any) -> Any:
    """A spreadsheet runs a cell that begins like a formula, unless an apostrophe comes first."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else cell


def _csv_row(cells: Iterable[Any]) -> None:
    csv.writer(sys.stdout, lineterminator="\n").writerow(map(as_text, cells))


def _line(text: str) -> None:
    print(printable(text).replace("\n", r"\n"))


def _clock(seconds: float) -> str:
    minutes, tenths = divmod(round(10 * seconds), 600)
    return f"{minutes // 60:2}:{minutes % 60:02}:{tenths / 10:04.1f}"
