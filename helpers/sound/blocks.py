"""Audio travels in blocks of mono samples. This is how a block is made, and what is refused."""

from collections.abc import Iterable, Iterator

import numpy as np

MAX_HOURS = 24
MAX_CHANNELS = 64
RATES_HZ = (1_000, 768_000)
LARGEST_SAMPLE = 1e12  # its power still fits in float32
BLOCK_SAMPLES = 2**16
OPPOSED_CORRELATION = -0.5

Block = tuple[np.ndarray, int]
"""Mono float32 samples and their rate."""


def mono(frames: np.ndarray) -> np.ndarray:
    """The mean of the channels of (samples, channels), as float32."""
    samples = frames[:, 0].astype(np.float32)
    for channel in range(1, frames.shape[1]):
        other = frames[:, channel].astype(np.float32)
        # A channel that was wired the wrong way round would cancel the rest, so it is turned over.
        samples += -other if _opposed(samples, other) else other
    samples /= frames.shape[1]
    return samples


def _opposed(one: np.ndarray, other: np.ndarray) -> bool:
    one, other = one - one.mean(), other - other.mean()  # a recorder's constant offset is no sound
    return bool(one @ other < OPPOSED_CORRELATION * np.linalg.norm(one) * np.linalg.norm(other))


def checked(blocks: Iterable[Block]) -> Iterator[Block]:
    """The same blocks, with a ValueError as soon as they prove unusable."""
    seconds = 0.0
    for samples, rate in blocks:
        if not np.abs(samples).max() < LARGEST_SAMPLE:
            raise ValueError("it holds samples that are no sound (NaN, infinity or absurdly large)")
        seconds += len(samples) / rate
        check_limits(rate, 1, seconds)
        yield samples, rate
    if not seconds:
        raise ValueError("it holds no samples")


def check_limits(rate: int, channels: int, seconds: float) -> None:
    if not channels or not rate:
        raise ValueError("not audio, or damaged (no sample rate or no channels)")
    if channels > MAX_CHANNELS:
        raise ValueError(f"{channels} channels; the limit is {MAX_CHANNELS}")
    if not RATES_HZ[0] <= rate <= RATES_HZ[1]:
        raise ValueError(f"a sample rate of {rate:,} Hz; the limits are {RATES_HZ[0]:,} and {RATES_HZ[1]:,}")
    if seconds > MAX_HOURS * 3600:
        raise ValueError(f"longer than the limit of {MAX_HOURS} hours")
