"""Snippets are positions in a recording's spectrogram. Their frames are read only when needed."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pandas as pd

from .auditing import survey
from .decode import UnreadableAudio
from .recording import Recording
from .spectra import Features


@dataclass(frozen=True)
class Slicing:
    """How to cut a recording into snippets."""

    seconds: float = 3.0
    overlap: float = 0.0  # in seconds
    most: int | None = None  # per recording
    random: bool = False  # which ones `most` keeps: a random choice, or the first
    normalise: bool = False  # divide each snippet by its own peak
    elastic: bool = False  # equal parts of about `seconds`, so that nothing is dropped or padded

    def __post_init__(self) -> None:
        if not 0 <= self.overlap < self.seconds:
            raise ValueError(f"An overlap of {self.overlap} s does not fit a snippet of {self.seconds} s.")


def snippet_starts(duration: float, *, seconds: float, overlap: float) -> np.ndarray:
    """When each whole snippet starts, in seconds. A recording shorter than a snippet still gives one.

    >>> snippet_starts(8, seconds=3, overlap=1)
    array([0, 2, 4])
    """
    step = seconds - overlap
    count = 1 + int(max(0, duration - seconds) / step + 1e-9)
    return step * np.arange(count)


def snippet_frames(
    start: int, stop: int, duration: float, features: Features, slicing: Slicing
) -> list[tuple[int, int]]:
    """The (start, stop) frames of the snippets in a stretch of spectrogram that lasts `duration` seconds."""
    if slicing.elastic:
        count = max(1, round(duration / slicing.seconds))
        return list(pairwise(np.linspace(start, stop, count + 1).round().astype(int).tolist()))
    size = min(features.frames(slicing.seconds), stop - start)
    times = snippet_starts(duration, seconds=slicing.seconds, overlap=slicing.overlap)
    firsts = np.minimum(start + np.round(times * features.frames_per_second).astype(int), stop - size)
    return [(first, first + size) for first in firsts.tolist()]


def at_most(spans: list[tuple[int, int]], recording: Recording, slicing: Slicing) -> list[tuple[int, int]]:
    """Keep `slicing.most` snippets. A random choice is seeded by the audio, so it never changes."""
    if slicing.most is None or len(spans) <= slicing.most or not slicing.random:
        return spans[: slicing.most]
    rng = np.random.default_rng(int(recording.audio[:8], 16))
    return [spans[i] for i in sorted(rng.choice(len(spans), slicing.most, replace=False))]


def sounding_snippets(recording: Recording, features: Features, slicing: Slicing) -> list[tuple[int, int]]:
    """A recording's snippets, leaving out its silences and any scrap of sound that stands among them."""
    spans = [
        span
        for start, stop in recording.stretches
        for span in snippet_frames(
            start, stop, (stop - start) / features.frames_per_second, features, slicing
        )
    ]
    longest = max((stop - start for start, stop in spans), default=0)
    return at_most(
        [(start, stop) for start, stop in spans if stop - start >= longest / 4], recording, slicing
    )


@dataclass(frozen=True)
class SnippetSet:
    """Snippets of many recordings. `snippets[i]` is one's power spectrogram."""

    places: list[tuple[int, int, int]]  # (recording, start frame, stop frame)
    recordings: dict[int, Recording]
    labels: dict[int, str]
    features: Features
    slicing: Slicing

    def __len__(self) -> int:
        return len(self.places)

    def __getitem__(self, i: int) -> np.ndarray:
        recording, start, stop = self.places[i]
        power = self.recordings[recording].read(start, stop)
        missing = 0 if self.slicing.elastic else self.features.frames(self.slicing.seconds) - len(power)
        if missing:
            power = np.pad(power, ((0, missing), (0, 0)))
        return power / (power.max() or 1) if self.slicing.normalise else power

    def chunks(self, size: int) -> list["SnippetSet"]:
        """The same snippets in order, `size` to a set."""
        parts = (self.places[first : first + size] for first in range(0, len(self), size))
        return [
            replace(self, places=part, recordings={i: self.recordings[i] for i, _, _ in part}, labels={})
            for part in parts
        ]

    @property
    def table(self) -> pd.DataFrame:
        """One row a snippet: its recording's index, its start and stop in seconds, and its label."""
        frame = pd.DataFrame(self.places, columns=["recording", "start", "stop"], dtype=int)
        frame[["start", "stop"]] = frame[["start", "stop"]] / self.features.frames_per_second
        return frame.assign(label=frame["recording"].map(self.labels))


def snippet_set(table: pd.DataFrame, features: Features, slicing: Slicing) -> SnippetSet:
    """Cut every recording of a table, computing the spectrograms that are not yet cached."""
    audited, recordings = survey(table, features)
    for row in audited[audited["problem"] != ""].itertuples():
        raise UnreadableAudio(row.path, f"{row.problem}. sound.usable(table) leaves such files out.")
    places = [
        (i, *span) for i, each in recordings.items() for span in sounding_snippets(each, features, slicing)
    ]
    return SnippetSet(places, recordings, table["label"].to_dict(), features, slicing)
