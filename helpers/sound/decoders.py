"""An open file's blocks: from soundfile if it is uncompressed, and else as the ffmpeg command reads it."""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from typing import Any, BinaryIO

import numpy as np
import soundfile

from data_download.containers import open_container
from data_download.messages import tell

from .blocks import BLOCK_SAMPLES, Block, check_limits, mono

# soundfile is ten times faster on these. It would believe a compressed file that misstates its length.
SOUNDFILE_MAGIC = (b"RIFF", b"RIFX", b"RF64", b"FORM", b".snd")
UNCOMPRESSED = ("PCM", "FLOAT", "DOUBLE", "ULAW", "ALAW")
# What may follow the samples: a tag, or a chunk's name and its size. A second whole file may not.
TAG = re.compile(rb"(?s)\0?(ID3|TAG|APETAG|(?!RIFF)[\w ]{4}(\0...|...\0))")


def decode(file: BinaryIO) -> Iterator[Block]:
    """Raises a ValueError, or a library's own error, if the file cannot be read."""
    # soundfile would go by the suffix of a file that has a name.
    with open(file.fileno(), "rb", buffering=0, closefd=False) as nameless:
        if sound := _open_with_soundfile(nameless):
            with sound:
                _check_header(sound, nameless)
                yield from _soundfile_blocks(sound)
            return
        nameless.seek(0)
    yield from _pyav_blocks(file)


def _open_with_soundfile(file: Any) -> soundfile.SoundFile | None:
    head = file.read(10)
    if not head:
        raise ValueError("the file is empty")
    if head.startswith(b"ID3"):  # FFmpeg refuses a WAV behind a tag, whose length has seven bits to a byte
        file.seek(sum(byte << 7 * place for place, byte in enumerate(reversed(head[6:]))), os.SEEK_CUR)
        head = file.read(4)
    if not head.startswith(SOUNDFILE_MAGIC):
        return None
    file.seek(0)
    try:
        sound = soundfile.SoundFile(file)
    except soundfile.LibsndfileError:
        return None
    # A recorder that never finished its header leaves a length of zero or "unknown".
    if 0 < sound.frames < 2**62 and sound.subtype.startswith(UNCOMPRESSED):
        return sound
    sound.close()
    return None


def _check_header(sound: soundfile.SoundFile, file: Any) -> None:
    """A recorder whose battery dies leaves a header that counts only the first of its samples."""
    seconds = sound.frames / sound.samplerate
    check_limits(sound.samplerate, sound.channels, seconds)
    sound.seek(0, os.SEEK_END)
    counted_bytes = file.tell()
    left_bytes = os.fstat(file.fileno()).st_size - counted_bytes
    rest = file.read(2**20) if left_bytes > max(4096, counted_bytes / 20) else b""
    if rest.strip(b"\0") and not TAG.match(rest):
        raise ValueError(
            f"its header counts {seconds:.2f} s, but {left_bytes:,} more bytes follow. "
            "If they are sound, this repairs it: ffmpeg -ignore_length 1 -i FILE repaired.wav"
        )
    sound.seek(0)


def _soundfile_blocks(sound: soundfile.SoundFile) -> Iterator[Block]:
    # NumPy converts 16-bit samples faster than soundfile does.
    dtype, full_scale = ("int16", 2**15) if sound.subtype == "PCM_16" else ("float32", 1)
    while len(frames := sound.read(BLOCK_SAMPLES, dtype=dtype, always_2d=True)):
        yield mono(frames) / full_scale, sound.samplerate


def _pyav_blocks(file: BinaryIO) -> Iterator[Block]:
    import av

    try:
        with open_container(file) as container:
            stream = _main_track(container.streams.audio, file.name)
            codec = stream.codec_context
            check_limits(codec.sample_rate, codec.channels, (container.duration or 0) / av.time_base)
            yield from _gathered(_frames(container.demux(stream), file.name))
    except av.FFmpegError as error:
        raise ValueError(f"not audio, or damaged ({error.strerror})") from error


def _main_track(tracks: Iterable[Any], name: str) -> Any:
    """The one that is marked as the default, or else the first with the most channels."""
    usable = [track for track in tracks if track.codec_context is not None]
    if not usable:
        raise ValueError("it has no audio track that can be decoded")
    marked = [track for track in usable if track.disposition & type(track.disposition).default]
    chosen = max(marked or usable, key=lambda track: track.codec_context.channels)
    if len(usable) > 1:
        tell(f"{name} has {len(usable)} audio tracks. Only number {usable.index(chosen) + 1} is heard.")
    return chosen


def _frames(packets: Iterable[Any], name: str) -> Iterator[Any]:
    """Decode as a player does, stepping over bad packets: MP3s have tags and junk in odd places."""
    import av

    good = bad = 0
    for packet in packets:
        try:
            yield from packet.decode()
            good += packet.size > 0  # the last, empty one only tells the decoder to finish
        except av.FFmpegError as error:
            codec = packet.stream.codec_context
            if codec.name.startswith("amr") and isinstance(error, av.error.PatchWelcomeError):
                yield _silence(packet.duration, codec.sample_rate)  # a pause, to a Mac's older FFmpeg
            else:
                bad += 1
    damage = f"{bad} of its {good + bad} packets cannot be decoded"
    if bad > good:
        raise ValueError(f"not audio, or damaged ({damage})")
    if bad > good / 10:
        tell(f"{name} is damaged: {damage}. The others are heard.")


def _silence(samples: int, rate: int) -> Any:
    import av

    frame = av.AudioFrame.from_ndarray(np.zeros((1, samples), np.float32), format="fltp", layout="mono")
    frame.sample_rate = rate
    return frame


def _gathered(frames: Iterable[Any]) -> Iterator[Block]:
    """Blocks at the first frame's rate. Joined files change their channels or their rate midway."""
    import av

    rate = 0
    for _, alike in groupby(frames, lambda frame: (frame.format.name, frame.layout.name, frame.sample_rate)):
        first = next(alike)
        rate = rate or first.sample_rate
        gather = av.AudioResampler(format="flt", rate=rate, frame_size=BLOCK_SAMPLES)
        for frame in chain(_joined(chain([first], alike)), [None]):
            for block in gather.resample(frame):
                yield mono(block.to_ndarray().reshape(block.samples, -1)), rate


def _joined(frames: Iterable[Any]) -> Iterator[Any]:
    """A few long frames in place of many short ones, each of which would keep the other threads waiting."""
    import av

    waiting = av.AudioFifo()
    for frame in frames:
        frame.pts = None  # or a gap in the times would be refused
        waiting.write(frame)
        if waiting.samples >= BLOCK_SAMPLES:
            yield waiting.read()
    if waiting.samples:
        yield waiting.read()
