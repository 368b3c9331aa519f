"""Audio files to mono samples, a block at a time, so that no file is too long to read."""

import os
from collections.abc import Iterable, Iterator

import numpy as np
import soxr

from data_download import UserError
from data_download.excerpts import file_and_times

from .blocks import BLOCK_SAMPLES, Block, check_limits, checked, mono
from .cutting import Cutter
from .decoders import decode


class UnreadableAudio(UserError):
    """A file that cannot be used, and why."""

    def __init__(self, path: str | os.PathLike, cause: str) -> None:
        super().__init__(path, cause)
        self.path, self.cause = path, cause

    def __str__(self) -> str:
        return f"{self.path}: {self.cause}"


def load_audio(path: str | os.PathLike, *, rate: int = 22_050, seconds: float | None = None) -> np.ndarray:
    """A file's mono samples at `rate`, or only its first `seconds`.

    >>> samples = load_audio("song.mp3", rate=22_050, seconds=5)
    """
    wanted = None if seconds is None else round(seconds * rate)
    pieces, count = [], 0
    for samples in resampled(file_blocks(path), rate):
        pieces.append(samples)
        count += len(samples)
        if wanted is not None and count >= wanted:
            break
    return np.concatenate(pieces)[:wanted]


def file_blocks(path: str | os.PathLike) -> Iterator[Block]:
    """Decode a file or an excerpt, whatever its suffix claims. Raises `UnreadableAudio` with the cause."""
    file, times = file_and_times(path)
    return excerpt_blocks(path, Cutter(_whole(file))) if times else _whole(path)


def excerpt_blocks(path: str | os.PathLike, cutter: Cutter) -> Iterator[Block]:
    """The same from a cutter that the file's excerpts share."""
    try:
        yield from cutter.cut(file_and_times(path)[1] or (0, 0))
    except ValueError as error:
        raise UnreadableAudio(path, str(error)) from error


def _whole(path: str | os.PathLike) -> Iterator[Block]:
    try:
        with open(path, "rb") as file:
            yield from checked(decode(file))
    except OSError as error:
        cause = "the folder holds no audio files" if os.path.isdir(path) else error.strerror or str(error)
        raise UnreadableAudio(path, cause) from error
    except ValueError as error:
        raise UnreadableAudio(path, str(error)) from error
    except Exception as error:  # a decoder may refuse in any way, and the other files must still be done
        raise UnreadableAudio(path, f"not audio, or damaged ({error})") from error


def array_blocks(samples: np.ndarray, rate: int) -> Iterator[Block]:
    """The same blocks from an array: mono, or with its channels along the shorter axis."""
    try:
        if samples.ndim not in (1, 2):
            raise ValueError(f"expected 1 or 2 dimensions, got shape {samples.shape}")
        if samples.dtype.kind not in "fiu":
            raise ValueError(f"expected real numbers, got {samples.dtype}")
        frames = samples[:, None] if samples.ndim == 1 else samples
        frames = frames.T if samples.ndim == 2 and len(frames) < frames.shape[1] else frames
        check_limits(rate, frames.shape[1], len(frames) / max(rate, 1))
        full_scale, middle = _full_scale(samples), int(samples.dtype.kind == "u")
        pieces = (frames[start : start + BLOCK_SAMPLES] for start in range(0, len(frames), BLOCK_SAMPLES))
        yield from checked((mono(piece / full_scale - middle), rate) for piece in pieces)
    except ValueError as error:
        raise UnreadableAudio("the array", str(error)) from error


def _full_scale(samples: np.ndarray) -> float:
    """Wide integers, such as those of a list, mostly hold 16-bit or 24-bit samples. Their peak tells."""
    if samples.dtype.kind == "f":
        return 1.0
    if samples.itemsize <= 2:
        return 2.0 ** (8 * samples.itemsize - 1)
    peak = max(int(samples.max(initial=0)), -int(samples.min(initial=0)))
    return next(2.0**bits for bits in (15, 23, 31, 64) if peak <= 2**bits)


def centred(blocks: Iterable[Block]) -> Iterator[Block]:
    """Without a recorder's constant offset, which would sound as a click at each end of the file."""
    offset = None
    for samples, rate in blocks:
        offset = samples.mean() if offset is None else offset
        yield samples - offset, rate


def resampled(blocks: Iterable[Block], rate: int) -> Iterator[np.ndarray]:
    """The blocks' samples at `rate`, as `librosa.load` would resample them."""
    stream = None
    for samples, native_rate in blocks:
        if native_rate != rate:
            stream = stream or soxr.ResampleStream(native_rate, rate, 1, quality="HQ")
            samples = stream.resample_chunk(samples)
        yield samples
    if stream:
        yield stream.resample_chunk(np.zeros(0, np.float32), last=True)
