"""Audio files to mono samples, a block at a time, so that no file is too long to read."""

import os
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, BinaryIO

import numpy as np
import soundfile
import soxr

from data_download import UserError

MAX_HOURS = 24
MAX_CHANNELS = 64
RATES_HZ = (1_000, 768_000)
BLOCK_SAMPLES = 2**16
# soundfile is ten times faster on these. PyAV reads the rest, and copes with MP3s that misstate their length.
SOUNDFILE_MAGIC = (b"RIFF", b"RF64", b"fLaC", b"FORM", b".snd")

Block = tuple[np.ndarray, int]
"""Mono float32 samples and their rate."""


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
    """Decode a file, whatever its suffix claims. Raises `UnreadableAudio` with the cause."""
    try:
        with open(path, "rb") as file:
            sound = _open_with_soundfile(file)
            yield from _checked(_soundfile_blocks(sound) if sound else _pyav_blocks(file))
    except OSError as error:
        raise UnreadableAudio(path, error.strerror or str(error)) from error
    except soundfile.LibsndfileError as error:
        raise UnreadableAudio(path, f"damaged or cut off ({error.error_string})") from error
    except ValueError as error:
        raise UnreadableAudio(path, str(error)) from error


def array_blocks(samples: np.ndarray, rate: int) -> Iterator[Block]:
    """The same blocks from an array: mono, or with its channels along the shorter axis."""
    try:
        if samples.ndim not in (1, 2):
            raise ValueError(f"expected 1 or 2 dimensions, got shape {samples.shape}")
        frames = samples[:, None] if samples.ndim == 1 else samples
        frames = frames.T if samples.ndim == 2 and len(frames) < frames.shape[1] else frames
        _check_limits(rate, frames.shape[1], len(frames) / max(rate, 1))
        starts = range(0, len(frames), BLOCK_SAMPLES)
        yield from _checked((_mono(frames[start : start + BLOCK_SAMPLES]), rate) for start in starts)
    except ValueError as error:
        raise UnreadableAudio("the array", str(error)) from error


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


def _open_with_soundfile(file: BinaryIO) -> soundfile.SoundFile | None:
    head = file.read(10)
    if not head:
        raise ValueError("the file is empty")
    if head.startswith(b"ID3"):  # a tag in front; its length is written seven bits to a byte
        file.seek(sum(byte << 7 * place for place, byte in enumerate(head[:5:-1])), os.SEEK_CUR)
        head = file.read(4)
    file.seek(0)
    try:
        sound = soundfile.SoundFile(file) if head[:4] in SOUNDFILE_MAGIC else None
    except soundfile.LibsndfileError:
        return None
    # A recorder that never finished its header leaves a length of zero or "unknown".
    return sound if sound is not None and 0 < sound.frames < 2**62 else None


def _soundfile_blocks(sound: soundfile.SoundFile) -> Iterator[Block]:
    with sound:
        _check_limits(sound.samplerate, sound.channels, sound.frames / sound.samplerate)
        dtype = "int16" if sound.subtype == "PCM_16" else "float32"  # NumPy converts faster than libsndfile
        while len(frames := sound.read(BLOCK_SAMPLES, dtype=dtype, always_2d=True)):
            yield _mono(frames), sound.samplerate


def _pyav_blocks(file: BinaryIO) -> Iterator[Block]:
    import av

    file.seek(0)
    try:
        # With no protocol allowed, a playlist cannot make the decoder open other files or addresses.
        with av.open(
            file, "r", options={"protocol_whitelist": "none"}, metadata_errors="ignore"
        ) as container:
            if not container.streams.audio or container.streams.audio[0].codec_context is None:
                raise ValueError("it has no audio track that can be decoded")
            stream = container.streams.audio[0]
            _check_limits(stream.rate, stream.channels, (container.duration or 0) / av.time_base)
            gather = av.AudioResampler(format="flt", frame_size=BLOCK_SAMPLES)
            for frame in chain(_frames(container.demux(stream)), [None]):
                for block in gather.resample(frame):
                    yield _mono(block.to_ndarray().reshape(block.samples, -1)), block.sample_rate
    except av.FFmpegError as error:
        raise ValueError(f"not audio, or damaged ({error.strerror})") from error


def _frames(packets: Iterable[Any]) -> Iterator[Any]:
    """Decode as a player does, stepping over a few bad packets: MP3s have tags and junk in odd places."""
    import av

    good = bad = 0
    for packet in packets:
        try:
            yield from packet.decode()
            good += 1
        except av.InvalidDataError:
            bad += 1
    if bad > good / 10:
        raise ValueError(f"not audio, or damaged ({bad} of its {good + bad} packets cannot be decoded)")


def _mono(frames: np.ndarray) -> np.ndarray:
    """(samples, channels) of any number type to mono float32 on the scale -1 to 1."""
    channels = frames.shape[1]
    samples = frames[:, 0].astype(np.float32)
    for channel in range(1, channels):
        other = frames[:, channel].astype(np.float32)
        # A channel that was wired the wrong way round would cancel the rest, so it is turned over.
        opposed = samples @ other < -0.9 * np.linalg.norm(samples) * np.linalg.norm(other)
        samples += -other if opposed else other
    full_scale = 2.0 ** (8 * min(frames.itemsize, 4) - 1) if frames.dtype.kind in "iu" else 1.0
    samples /= channels * full_scale
    return samples - 1 if frames.dtype.kind == "u" else samples


def _checked(blocks: Iterable[Block]) -> Iterator[Block]:
    seconds = 0.0
    for samples, rate in blocks:
        if not np.isfinite(samples).all():
            raise ValueError("it holds samples that are not numbers (NaN or infinity)")
        seconds += len(samples) / rate
        _check_limits(rate, 1, seconds)
        yield samples, rate
    if not seconds:
        raise ValueError("it holds no samples")


def _check_limits(rate: int, channels: int, seconds: float) -> None:
    if not channels or not rate:
        raise ValueError("not audio, or damaged (no sample rate or no channels)")
    if channels > MAX_CHANNELS:
        raise ValueError(f"{channels} channels; the limit is {MAX_CHANNELS}")
    if not RATES_HZ[0] <= rate <= RATES_HZ[1]:
        raise ValueError(f"a sample rate of {rate:,} Hz; the limits are {RATES_HZ[0]:,} and {RATES_HZ[1]:,}")
    if seconds > MAX_HOURS * 3600:
        raise ValueError(f"longer than the limit of {MAX_HOURS} hours")
