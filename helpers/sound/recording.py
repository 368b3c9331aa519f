"""One pass over a recording gives its length, its hash, where its sound is, and its spectrogram."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO, Any

import numpy as np

from data_download.excerpts import file_and_times

from ..jobs import cache
from ..jobs.code import code_hash
from ..jobs.files import File, content_hash, state_of
from ..jobs.parallel import in_threads
from .blocks import Block
from .cutting import Cutter
from .decode import UnreadableAudio, centred, excerpt_blocks, file_blocks, resampled
from .foreground import Stretch, audible, foreground, octave_weights, stretches
from .spectra import Spectrogram, power_blocks

SILENT_AMPLITUDE = 1e-4  # -80 dB of full scale: a recording that never swings further is silent


@dataclass(frozen=True)
class Recording:
    """What is known of a recording. Its spectrogram stays on disk until a part of it is read."""

    file: File | None
    source: File | IO[bytes]  # of the spectrogram
    spectrogram: Any  # its settings, or None if there is none
    seconds: float
    rate: int
    audio: str  # equal for equal samples, whatever the file's format or tags
    silent: bool
    frames: int = 0
    stretches: tuple[Stretch, ...] = ()  # all but its silences
    foreground: tuple[Stretch, ...] = ()  # all but its silences and its stretches of background noise
    heard: float = 1.0  # the share of its power that lies below the spectrogram's highest frequency

    @property
    def key(self) -> str | None:
        """The name of its entry in the cache, if it has one."""
        return self.source.content if isinstance(self.source, File) else None

    def read(self, start: int, stop: int) -> np.ndarray:
        """Frames `start` to `stop` of the power spectrogram."""
        power = np.empty((min(stop, self.frames) - start, self.spectrogram.bands), np.float32)
        with self._opened() as file:
            file.seek(start * self.spectrogram.bands * power.itemsize)
            file.readinto(power.data)
        return power

    def _opened(self) -> AbstractContextManager[Any]:
        if not isinstance(self.source, File):
            return nullcontext(self.source)
        while True:
            with suppress(FileNotFoundError):
                return open(self.source, "rb")
            [again] = read_all([self.file], self.spectrogram)  # the cache has been cleared under the job
            if isinstance(again, UnreadableAudio):
                raise again
            if again.source != self.source:
                raise UnreadableAudio(str(self.file), "its spectrogram has gone from the cache")


def read_all(paths: Iterable[Any], spectrogram: Spectrogram | None) -> list[Recording | UnreadableAudio]:
    """Each file's recording, from the cache if it is there, or else what is wrong with the file."""
    paths, by_file = list(paths), defaultdict(list)
    for path in paths:
        by_file[file_and_times(path)[0]].append(path)
    code = code_hash(_survey, _hashed, file_blocks, Spectrogram, spectrogram and vars(spectrogram))
    read = partial(_read_each, spectrogram=spectrogram, code=code)
    found = {}
    for of_one_file in in_threads(read, list(by_file.values()), "Reading audio"):
        found.update(of_one_file)
    return [found[path] for path in paths]


@contextmanager
def temporary_recording(blocks: Iterable[Block], spectrogram: Spectrogram) -> Iterator[Recording]:
    """The same for audio that is heard once and leaves nothing in the cache."""
    facts: dict[str, Any] = {"audio": "0"}  # It is compared with no other, so it needs no hash.
    with SpooledTemporaryFile(max_size=2**24) as file:
        for chunk in _survey(blocks, spectrogram, facts):
            file.write(chunk)
        yield Recording(None, file, spectrogram, **facts)


def held_recording(power: np.ndarray, spectrogram: Spectrogram) -> Recording:
    """A spectrogram in memory, all of which is sound."""
    seconds, whole = len(power) / spectrogram.frames_per_second, ((0, len(power)),)
    source = BytesIO(power.tobytes())
    return Recording(
        None, source, spectrogram, seconds, spectrogram.rate, "0", False, len(power), whole, whole
    )


def _read_each(paths: list[Any], spectrogram: Spectrogram | None, code: str) -> dict[Any, Any]:
    """For paths that lead to one file, which is decoded once for all its excerpts."""
    cutter = Cutter(file_blocks(file_and_times(paths[0])[0]))
    in_order = sorted(paths, key=lambda path: file_and_times(path)[1] or (0, 0))
    return {path: _read(path, spectrogram, code, cutter) for path in in_order}


def _read(
    path: Any, spectrogram: Spectrogram | None, code: str, cutter: Cutter
) -> Recording | UnreadableAudio:
    try:
        file = _pinned(path)
        entry = cache.entry_path("spectrograms" if spectrogram else "audits", file.content, code)
        facts = cache.read_note(entry)
        if facts is None:
            facts = {}
            blocks = _hashed(_blocks_of(file, cutter), facts)
            cache.write(entry, _survey(blocks, spectrogram, facts), facts)
    except UnreadableAudio as error:
        return error
    facts.pop("bytes", None)
    for name in ("stretches", "foreground"):
        facts[name] = tuple(map(tuple, facts.get(name, ())))
    return Recording(file, File(str(entry), entry.name), spectrogram, **facts)


def _pinned(path: str | Path | File) -> File:
    whole, times = file_and_times(path)
    try:
        return (
            path if isinstance(path, File) else File(os.fspath(path), f"{content_hash(whole)}{times or ''}")
        )
    except OSError as error:
        raise UnreadableAudio(path, error.strerror or str(error)) from error


def _blocks_of(file: File, cutter: Cutter) -> Iterator[Block]:
    whole, times = file_and_times(file)
    yield from excerpt_blocks(file, cutter) if times else file_blocks(file)
    if f"{state_of(whole)}{times or ''}" != file.content:
        raise UnreadableAudio(file, "it changed while the job was running")


def _hashed(blocks: Iterable[Block], facts: dict) -> Iterator[Block]:
    """The same blocks. Their hash goes into `facts`."""
    digest = hashlib.sha256()
    for samples, rate in blocks:
        digest.update(samples.data)
        yield samples, rate
    facts["audio"] = f"{digest.hexdigest()[:24]}@{rate}"


def _survey(blocks: Iterable[Block], spectrogram: Spectrogram | None, facts: dict) -> Iterator[bytes]:
    """Yield the spectrogram's bytes, and fill in `facts` on the way."""

    def watched() -> Iterator[Block]:
        count, swing = 0, 0.0
        for samples, rate in blocks:
            count += len(samples)
            swing = max(swing, float(np.ptp(samples)) / 2)
            yield samples, rate
        facts.update(seconds=count / rate, rate=rate, silent=swing < SILENT_AMPLITUDE)

    if spectrogram is None:
        for _ in watched():
            pass
        return
    levels, octaves, energies = [], [], {"native": 0.0, "heard": 0.0}

    def metered(blocks: Iterable[Block], name: str) -> Iterator[Block]:
        for samples, rate in blocks:
            swing = samples - samples.mean() if len(samples) else samples
            energies[name] += float(swing @ swing) / rate
            yield samples, rate

    native = metered(centred(watched()) if spectrogram.lowest_hz else watched(), "native")
    lowered = ((samples, spectrogram.rate) for samples in resampled(native, spectrogram.rate))
    for power in power_blocks((samples for samples, _ in metered(lowered, "heard")), spectrogram):
        levels.append(power.sum(axis=1))
        octaves.append(power @ octave_weights(spectrogram))
        yield power.tobytes()
    level = np.concatenate(levels)
    facts.update(frames=len(level), heard=energies["heard"] / (energies["native"] or 1))
    if not facts["silent"]:
        facts["stretches"] = stretches(audible(level), spectrogram)
        facts["foreground"] = foreground(np.concatenate(octaves), spectrogram)
