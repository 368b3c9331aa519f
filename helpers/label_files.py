"""Write detections as Audacity's labels or as Raven's selection tables, one file for each recording."""

import os
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path

import pandas as pd

from data_download import UserError

from .jobs.outputs import Outputs
from .learn.classifier import files_in

RAVEN_COLUMNS = [
    *("Selection", "View", "Channel", "Begin Time (s)", "End Time (s)", "Low Freq (Hz)", "High Freq (Hz)"),
    *("Annotation", "Probability"),
]


def audacity(detections: pd.DataFrame, highest_hz: float) -> str:
    return _lines([f"{row.start:.6f}", f"{row.end:.6f}", row.label] for row in detections.itertuples())


def raven(detections: pd.DataFrame, highest_hz: float) -> str:
    """Each box spans the frequencies that the classifier hears."""
    rows = [
        [number, "Spectrogram 1", 1, row.start, row.end, 0.0, highest_hz, row.label, row.probability]
        for number, row in enumerate(detections.itertuples(), start=1)
    ]
    return _lines([RAVEN_COLUMNS, *rows])


FORMATS: dict[str, tuple[Callable[[pd.DataFrame, float], str], str]] = {
    "audacity": (audacity, ".txt"),
    "raven": (raven, ".Table.1.selections.txt"),
}


class LabelFiles:
    """Made before the long work, so that it refuses at once to replace labels that somebody has edited."""

    def __init__(self, style: str, folder: Path, paths: list[str]) -> None:
        self.text_of, suffix = FORMATS[style]
        self.targets = _targets([file for file in files_in(paths) if file.is_file()], folder, suffix)
        self.outputs = Outputs(folder)
        self.outputs.check(self.targets.values())

    def write(self, detections: pd.DataFrame, highest_hz: float) -> None:
        by_path = dict(list(detections.groupby("path")))
        texts = {
            target: self.text_of(by_path.get(str(recording), detections[:0]), highest_hz)
            for recording, target in self.targets.items()
            if str(recording) not in detections.attrs["problems"]
        }
        self.outputs.write_all(texts)


def _targets(recordings: list[Path], folder: Path, suffix: str) -> dict[Path, Path]:
    """Each recording's label file. Namesakes keep as many of their folders as it takes to tell them apart."""
    depth = dict.fromkeys(recordings, 1)
    while True:
        names = {
            each: Path(*Path(os.path.abspath(each)).parts[1:][-depth[each] :]).with_suffix(suffix)
            for each in depth
        }
        counts = Counter(str(name).lower() for name in names.values())
        clashing = [each for each, name in names.items() if counts[str(name).lower()] > 1]
        if not clashing:
            return {each: folder / name for each, name in names.items()}
        if all(depth[each] >= len(each.absolute().parts) for each in clashing):
            raise UserError(f"{clashing[0]} and {clashing[1]} would get the same label file. Rename one.")
        depth.update({each: depth[each] + 1 for each in clashing})


def _lines(rows: Iterable[list]) -> str:
    return "".join("\t".join(" ".join(str(cell).split()) for cell in row) + "\n" for row in rows)
