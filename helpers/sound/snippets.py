"""Snippets are positions in a recording's spectrogram. Their frames are read only when needed."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from data_download import UserError

from .recording import Recording
from .spectra import Spectrogram

SECONDS = (0.01, 3600)
MOST_SNIPPETS_AT_A_TIME = 1000  # that overlap at one moment
MOST_VALUES_A_SNIPPET = 2**24


@dataclass(frozen=True)
class Slicing:
    """How to cut a recording into snippets."""

    seconds: float = 3.0
    overlap: float = 0.0  # in seconds
    most: int | None = None  # per recording
    random: bool = False  # which ones `most` keeps: a random choice, or the first
    normalise: bool = False  # divide each snippet by its own peak
    elastic: bool = False  # equal parts of about `seconds`, so that nothing is dropped or padded
    foreground: bool = True  # leave out the stretches that hold only background noise, as well as silences

    def __post_init__(self) -> None:
        if not SECONDS[0] <= self.seconds <= SECONDS[1]:
            raise UserError(f"A snippet lasts from {SECONDS[0]} to {SECONDS[1]} s, not {self.seconds}.")
        if not 0 <= self.overlap <= self.seconds * (1 - 1 / MOST_SNIPPETS_AT_A_TIME):
            raise UserError(f"An overlap of {self.overlap} s does not fit a snippet of {self.seconds} s.")
        if self.elastic and self.overlap:
            raise UserError("Elastic snippets are equal parts of a recording, so they cannot overlap.")

    def check(self, spectrogram: Spectrogram) -> None:
        """Refuse snippets that are too large, or too close together, for this spectrogram."""
        if (values := spectrogram.frames(self.seconds) * spectrogram.bands) > MOST_VALUES_A_SNIPPET:
            raise UserError(
                f"A snippet would have {values:,} values. The limit is {MOST_VALUES_A_SNIPPET:,}."
            )
        if (self.seconds - self.overlap) * spectrogram.frames_per_second < 1:
            raise UserError("A snippet's overlap must be less than its length, by one hop or more.")


# The genre article's.
ARTICLE_SLICING = Slicing(seconds=3, overlap=1, most=14, random=True, normalise=True, foreground=False)


@dataclass(frozen=True)
class Snippet:
    """Frames `start` to `stop` of a recording."""

    recording: Recording
    start: int
    stop: int
    slicing: Slicing

    @property
    def start_seconds(self) -> float:
        return self.start / self.recording.spectrogram.frames_per_second

    def power(self) -> np.ndarray:
        """Its power spectrogram, padded with silence if the recording is too short."""
        power = self.recording.read(self.start, self.stop)
        missing = self.recording.spectrogram.frames(self.slicing.seconds) - len(power)
        if missing and not self.slicing.elastic:
            power = np.pad(power, ((0, missing), (0, 0)))
        return power / (power.max() or 1) if self.slicing.normalise else power


def snippet_starts(duration: float, seconds: float, step: float) -> np.ndarray:
    """When each whole snippet starts, in seconds. A very short recording still gives one."""
    spare = max(0, duration - seconds)
    count = 1 + int(spare / step + 1e-9)  # the 1e-9 makes up for rounding
    return step * np.arange(count)


def all_snippets(recording: Recording, slicing: Slicing) -> list[Snippet]:
    """A recording's snippets, silent ones included."""
    return _at_most(_cut(recording, 0, recording.frames, recording.seconds, slicing), slicing)


def sounding_snippets(recording: Recording, slicing: Slicing) -> list[Snippet]:
    """A recording's snippets, leaving out its pauses and any scrap of sound that stands among them."""
    snippets = []
    for start, stop in recording.foreground if slicing.foreground else recording.stretches:
        duration = (stop - start) / recording.spectrogram.frames_per_second
        snippets += _cut(recording, start, stop, duration, slicing)
    longest = max((each.stop - each.start for each in snippets), default=0)
    return _at_most([each for each in snippets if each.stop - each.start >= longest / 4], slicing)


def _cut(recording: Recording, start: int, stop: int, duration: float, slicing: Slicing) -> list[Snippet]:
    """The snippets in a stretch of frames that lasts `duration` seconds."""
    if slicing.elastic:
        count = max(1, round(duration / slicing.seconds))
        edges = np.linspace(start, stop, count + 1).round().astype(int).tolist()
        return [Snippet(recording, first, last, slicing) for first, last in pairwise(edges)]
    size = min(recording.spectrogram.frames(slicing.seconds), stop - start)
    times = snippet_starts(duration, slicing.seconds, slicing.seconds - slicing.overlap)
    firsts = start + np.round(times * recording.spectrogram.frames_per_second).astype(int)
    return [
        Snippet(recording, first, first + size, slicing) for first in firsts.clip(max=stop - size).tolist()
    ]


def _at_most(snippets: list[Snippet], slicing: Slicing) -> list[Snippet]:
    """Keep `slicing.most` snippets. A random choice is seeded by the audio, so it never changes."""
    if slicing.most is None or len(snippets) <= slicing.most or not slicing.random:
        return snippets[: slicing.most]
    rng = np.random.default_rng(int(snippets[0].recording.audio[:8], 16))
    return [snippets[i] for i in sorted(rng.choice(len(snippets), slicing.most, replace=False))]
