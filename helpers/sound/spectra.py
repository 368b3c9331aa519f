"""Samples to power spectrograms, time first. The values are librosa's; the blocks make it faster."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

import numpy as np
import scipy.fft

FRAMES_AT_ONCE = 128  # few enough to stay in the processor's cache


@dataclass(frozen=True)
class Features:
    """How to compute a spectrogram. With `n_mels=None` the frequency axis is linear."""

    rate: int = 22_050
    n_fft: int = 2048
    hop: int = 512
    n_mels: int | None = 100
    window: str = "hann"
    full_scale: float = 1.0  # 32768 gives the power of 16-bit integer samples
    lowest_hz: float = 0.0  # mel bands ignore what is below, such as a recorder's constant offset

    @property
    def bands(self) -> int:
        return self.n_mels or self.n_fft // 2 + 1

    @property
    def frames_per_second(self) -> float:
        return self.rate / self.hop

    def frames(self, seconds: float) -> int:
        """How many frames that much audio gives."""
        return 1 + round(seconds * self.rate) // self.hop


def spectrogram(samples: np.ndarray, features: Features) -> np.ndarray:
    """The power in each (frame, band) of samples that are already at `features.rate`.

    >>> spectrogram(np.zeros(3 * 22_050), Features()).shape
    (130, 100)
    """
    return np.concatenate(list(spectrogram_blocks([samples.astype(np.float32)], features)))


def spectrogram_blocks(blocks: Iterable[np.ndarray], features: Features) -> Iterator[np.ndarray]:
    """The same from a stream of samples, a few frames at a time."""
    n_fft, hop = features.n_fft, features.hop
    taper = {"hann": np.hanning, "hamming": np.hamming}[features.window](n_fft + 1)[:-1]
    taper = (taper * features.full_scale).astype(np.float32)
    waiting, skip = np.zeros(n_fft // 2, np.float32), 0  # padding at both ends centres the frames
    for block in chain(blocks, [np.zeros(n_fft - n_fft // 2, np.float32)]):
        waiting, skip = np.concatenate([waiting, block[skip:]]), max(0, skip - len(block))
        if len(waiting) < n_fft:
            continue
        frames = np.lib.stride_tricks.sliding_window_view(waiting, n_fft)[::hop]
        for start in range(0, len(frames), FRAMES_AT_ONCE):
            power = np.abs(scipy.fft.rfft(frames[start : start + FRAMES_AT_ONCE] * taper))
            power *= power
            yield _to_mel(power, features) if features.n_mels else power
        used = len(frames) * hop
        waiting, skip = waiting[used:], max(0, used - len(waiting))


def band_edges_hz(features: Features) -> np.ndarray:
    """The corners of the mel triangles: evenly spaced below 1 kHz, by equal ratios above (Slaney's scale)."""
    step, nyquist = np.log(6.4) / 27, features.rate / 2
    top = 15 + np.log(nyquist / 1000) / step if nyquist > 1000 else nyquist * 0.015
    mels = np.linspace(0, top, features.bands + 2)
    return np.where(mels < 15, mels / 0.015, 1000 * np.exp(step * (mels - 15)))


@lru_cache(maxsize=16)
def _mel_filters(features: Features) -> list[tuple[slice, np.ndarray]]:
    """`librosa.filters.mel` without its two seconds of imports, in strips that leave out the zeros."""
    edges = band_edges_hz(features)
    hertz = np.fft.rfftfreq(features.n_fft, 1 / features.rate)[:, None]
    low, centre, high = edges[:-2], edges[1:-1], edges[2:]
    triangles = np.minimum((hertz - low) / (centre - low), (high - hertz) / (high - centre)).clip(0)
    filters = (triangles * 2 / (high - low) * (hertz >= features.lowest_hz)).astype(np.float32)
    strips = []
    for first in range(0, features.bands, 16):
        used = np.flatnonzero(filters[:, first : first + 16].any(axis=1))
        bins = slice(used[0], used[-1] + 1) if len(used) else slice(0, 1)
        strips.append((bins, filters[bins, first : first + 16].copy()))
    return strips


def _to_mel(power: np.ndarray, features: Features) -> np.ndarray:
    return np.hstack([power[:, bins] @ strip for bins, strip in _mel_filters(features)])
