"""Recognise the parts of one recording: excerpts, and files with a suffix such as `_part3` but not `_3`."""

import re
from collections import defaultdict
from pathlib import Path

import pandas as pd

from data_download.excerpts import file_and_times

PART = re.compile(
    r"(?i)(?:(.*?)[-_. (]+)??(?:part|pt|chunk|segment|seg|slice)[-_. ]?(\d+)(?:[-_ ]?of[-_ ]?\d+)?\)?"
)


def with_parts(table: pd.DataFrame) -> pd.DataFrame:
    """If there are such files, add the column `part_of`: a number that is the same for one recording."""
    if "path" not in table or "part_of" in table:
        return table
    places = [file_and_times(path) for path in table["path"]]
    paths = [Path(file) for file, _ in places]
    matches = [PART.fullmatch(path.stem) for path in paths]
    numbers: dict[str, list[int]] = defaultdict(list)
    for part in filter(None, dict(zip(paths, matches, strict=True)).values()):
        numbers[part[1] or ""].append(int(part[2]))
    if not numbers and not any(times for _, times in places):
        return table
    # Parts may lie in several folders. But if a number comes twice, each folder has its own recording.
    spread = {name for name, found in numbers.items() if name and len(set(found)) == len(found)}
    recordings = []
    for path, match in zip(paths, matches, strict=True):
        name = (match[1] or "") if match else path.stem  # the uncut file may be there too
        whole = path.parent / name if name in numbers else path
        recordings.append(name if name in spread else f"/{whole}")
    return table.assign(part_of=pd.factorize(pd.Series(recordings))[0])
