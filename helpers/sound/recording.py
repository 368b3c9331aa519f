"""One pass over a recording gives its length, its fingerprint, where it is silent, and its spectrogram."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO, Any

import numpy as np

from . import cache
from .decode import Block, UnreadableAudio, file_blocks, resampled
from .spectra import Features, spectrogram_blocks

SILENT_AMPLITUDE = 1e-4  # -80 dB of full scale: a recording that never swings further is silent
SILENT_POWER_RATIO = 1e-6  # so is a frame that is 60 dB below the recording's loudest
PAUSE_SECONDS = 1.0  # a shorter silence is part of the sound's rhythm


@dataclass(frozen=True)
class Recording:
    """What is known of a recording. Its spectrogram stays on disk until a part of it is read."""

    source: Path | IO[bytes]
    seconds: float
    rate: int
    audio: str  # equal for equal samples, whatever the file's format or tags
    silent: bool
    frames: int = 0
    bands: int = 0
    stretches: tuple[tuple[int, int], ...] = ()  # (start, stop) frames of sound between the pauses

    def read(self, start: int, stop: int) -> np.ndarray:
        """Frames `start` to `stop` of the power spectrogram."""
        power = np.empty((min(stop, self.frames) - start, self.bands), np.float32)
        source: Any = self.source
        with open(source, "rb") if isinstance(source, Path) else nullcontext(source) as file:
            file.seek(start * self.bands * power.itemsize)
            file.readinto(power.data)
        return power


def cached_recording(path: str | Path, features: Features | None = None) -> Recording:
    """Survey a file, or find the survey of the same content and settings in the cache."""
    try:
        content = cache.file_digest(path)
    except OSError as error:
        raise UnreadableAudio(path, error.strerror or str(error)) from error
    code = cache.code_digest("sound/decode", "sound/spectra", "sound/recording")
    entry = cache.entry_path("spectrograms" if features else "audits", content, features, code)
    facts = cache.read_note(entry)
    if facts is None:
        facts = {}
        cache.write(entry, _survey(file_blocks(path), features, facts), facts)
    facts.pop("bytes", None)
    return Recording(entry, **facts)


@contextmanager
def temporary_recording(blocks: Iterable[Block], features: Features) -> Iterator[Recording]:
    """The same for audio that is heard once and leaves nothing in the cache."""
    facts: dict[str, Any] = {}
    with SpooledTemporaryFile(max_size=2**24) as file:
        for chunk in _survey(blocks, features, facts):
            file.write(chunk)
        yield Recording(file, **facts)


def _survey(blocks: Iterable[Block], features: Features | None, facts: dict[str, Any]) -> Iterator[bytes]:
    """Yield the spectrogram's bytes, and fill in `facts` on the way."""

    def watched() -> Iterator[Block]:
        digest, count, swing = hashlib.sha256(), 0, 0.0
        for samples, rate in blocks:
            digest.update(samples.data)
            count += len(samples)
            swing = max(swing, float(np.ptp(samples)) / 2)
            yield samples, rate
        audio = f"{digest.hexdigest()[:24]}@{rate}"
        facts.update(seconds=count / rate, rate=rate, audio=audio, silent=swing < SILENT_AMPLITUDE)

    if features is None:
        for _ in watched():
            pass
        return
    levels = []
    for power in spectrogram_blocks(resampled(watched(), features.rate), features):
        levels.append(power.sum(axis=1))
        yield power.tobytes()
    level = np.concatenate(levels)
    stretches = [] if facts["silent"] else _stretches(level, PAUSE_SECONDS * features.frames_per_second)
    facts.update(frames=len(level), bands=features.bands, stretches=stretches)


def _stretches(level: np.ndarray, pause_frames: float) -> list[tuple[int, int]]:
    loud = np.flatnonzero(level >= level.max() * SILENT_POWER_RATIO)
    runs = np.split(loud, np.flatnonzero(np.diff(loud) > pause_frames) + 1)
    return [(int(run[0]), int(run[-1]) + 1) for run in runs]
