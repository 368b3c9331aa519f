"""Examples of the background, from between the labelled stretches of long recordings."""

import json
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from data_download import UserError
from data_download.excerpts import Times, excerpt, file_and_times

from ..jobs.parallel import in_threads
from .blocks import Block
from .decode import UnreadableAudio, file_blocks
from .events import events
from .spectra import Spectrogram

BACKGROUND = "background"
SPECTROGRAM = Spectrogram(rate=16_000, n_fft=1024, hop=256, n_mels=80)
SECONDS = 3  # of an example in which nothing stands out
MARGIN_SECONDS = 0.5  # A sound may ring on after its mark.
FEWEST = 5  # of each kind from a recording; one with more labelled stretches gives as many as those


def with_background(table: pd.DataFrame) -> pd.DataFrame:
    """Add the class `background`. Every sound of the other classes must have been marked.

    Some examples are plain noise. Others stand out, and a detector must learn to pass over them.
    """
    places = [file_and_times(path) for path in table["path"]]
    if not any(times for _, times in places):
        raise UserError(
            "Background is taken from between labelled stretches, and these labels have no times."
        )
    marked = table.assign(file=[file for file, _ in places], times=[times for _, times in places])
    recordings = [rows for _, rows in marked.groupby("file") if rows["times"].notna().all()]
    unlabelled = [file_and_times(path) for path in json.loads(table.attrs.get("unlabelled marks", "[]"))]
    find = partial(_background_rows, unlabelled=unlabelled)
    added = in_threads(find, recordings, "Finding background", local=True)
    joined = pd.concat([table, *(rows[table.columns] for rows in added)], ignore_index=True)
    joined.attrs = table.attrs
    return joined


def _background_rows(rows: pd.DataFrame, unlabelled: list[tuple[str, Times | None]]) -> pd.DataFrame:
    """They keep the recording's other columns, such as its group, and keep clear of every mark."""
    file = rows["file"].iloc[0]
    marks = np.array([*rows["times"], *(times for each, times in unlabelled if each == file)])
    paths = []
    for candidates in _candidates(file):
        free = [
            (start, end)
            for start, end in candidates
            if not np.any((marks[:, 0] < end + MARGIN_SECONDS) & (start < marks[:, 1] + MARGIN_SECONDS))
        ]
        spread = np.linspace(0, len(free) - 1, min(len(free), max(FEWEST, len(marks)))).round().astype(int)
        paths += [excerpt(file, *free[number]) for number in spread]
    return rows.iloc[[0] * len(paths)].assign(path=paths, label=BACKGROUND)


def _candidates(file: str) -> tuple[list[Times], list[Times]]:
    """The times of the events, and of equal parts of the whole recording."""
    seconds, found = 0.0, []

    def timed() -> Iterator[Block]:
        nonlocal seconds
        for samples, rate in file_blocks(file):
            seconds += len(samples) / rate
            yield samples, rate

    try:
        for some in events(timed(), SPECTROGRAM):
            found += [(event.start, event.end) for event in some]
    except UnreadableAudio:
        return [], []  # The audit names it.
    return found, [(start, start + SECONDS) for start in range(0, int(seconds) - SECONDS + 1, SECONDS)]
