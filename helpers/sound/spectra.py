"""librosa's power spectrogram, time first, from a stream of samples: no file is too long for it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

import numpy as np
import scipy.fft

from data_download import UserError

from . import mel
from .blocks import RATES_HZ

SAMPLES_AT_ONCE = 2**18  # in the frames of one transform: few enough to stay in the processor's cache
LIMITS = {"rate": RATES_HZ, "n_fft": (16, 65_536), "hop": (1, 65_536), "n_mels": (1, 1024)}
MOST_VALUES_A_SECOND = 2**20  # stored; the genre article has 4,307
MOST_SAMPLES_A_SECOND = 2**25  # transformed, with their overlap


@dataclass(frozen=True)
class Spectrogram:
    """How to compute a spectrogram. With `n_mels=None` the frequency axis is linear."""

    rate: int = 22_050
    n_fft: int = 2048
    hop: int = 512
    n_mels: int | None = 100
    window: str = "hann"
    full_scale: float = 1.0  # 32768 gives the power of 16-bit integer samples
    lowest_hz: float = 0.0  # what is below is ignored, such as a recorder's constant offset

    def __post_init__(self) -> None:
        for name, (low, high) in LIMITS.items():
            if (value := getattr(self, name)) is not None and not low <= value <= high:
                raise UserError(f"A spectrogram's {name} must be from {low:,} to {high:,}, not {value}.")
        fewest = self.rate * max(self.bands / MOST_VALUES_A_SECOND, self.n_fft / MOST_SAMPLES_A_SECOND)
        if self.hop < fewest:
            raise UserError(
                f"With {self.bands:,} bands from {self.n_fft:,} samples at {self.rate:,} Hz, "
                f"the limit is a hop of {np.ceil(fewest):.0f} or more, not {self.hop}."
            )

    @property
    def bands(self) -> int:
        return self.n_mels or self.n_fft // 2 + 1

    @property
    def frames_per_second(self) -> float:
        return self.rate / self.hop

    @property
    def blur(self) -> int:
        """So many frames hear a sound before it starts."""
        return self.n_fft // (2 * self.hop)

    def frames(self, seconds: float) -> int:
        """How many frames that much audio gives."""
        return 1 + round(seconds * self.rate) // self.hop

    def centres_hz(self) -> np.ndarray:
        """The frequency in the middle of each band."""
        if self.n_mels is None:
            return np.fft.rfftfreq(self.n_fft, 1 / self.rate)
        return _mel_centres(self.n_mels, self.rate).copy()

    def widths_hz(self) -> np.ndarray:
        """A band holds power per hertz, so `power @ widths_hz()` is each frame's whole power."""
        return _widths(self).copy()


ARTICLE_SPECTROGRAM = Spectrogram(rate=22_050, n_fft=2048, hop=512, n_mels=100)  # the genre article's


def power_blocks(blocks: Iterable[np.ndarray], spectrogram: Spectrogram) -> Iterator[np.ndarray]:
    """The power in each (frame, band), a few frames at a time, of samples that are at `spectrogram.rate`."""
    n_fft, hop = spectrogram.n_fft, spectrogram.hop
    window, at_once = _window(spectrogram), SAMPLES_AT_ONCE // n_fft
    waiting, skip = np.zeros(n_fft // 2, np.float32), 0  # padding at both ends centres the frames
    for block in chain(blocks, [np.zeros(n_fft - n_fft // 2, np.float32)]):
        waiting, skip = np.concatenate([waiting, block[skip:]]), max(0, skip - len(block))
        if len(waiting) < n_fft:
            continue
        frames = np.lib.stride_tricks.sliding_window_view(waiting, n_fft)[::hop]
        for start in range(0, len(frames), at_once):
            power = np.abs(scipy.fft.rfft(frames[start : start + at_once] * window))
            power *= power
            yield _to_bands(power, spectrogram)
        used = len(frames) * hop
        waiting, skip = waiting[used:], max(0, used - len(waiting))


def _to_bands(power: np.ndarray, spectrogram: Spectrogram) -> np.ndarray:
    power[:, : int(np.ceil(spectrogram.lowest_hz * spectrogram.n_fft / spectrogram.rate))] = 0
    if spectrogram.n_mels is None:
        return power
    return np.hstack([power[:, bins] @ strip for bins, strip in _mel_strips(spectrogram)])


@lru_cache(maxsize=16)
def _mel_centres(n_mels: int, rate: int) -> np.ndarray:
    return mel.corners_hz(n_mels, rate)[1:-1]


@lru_cache(maxsize=16)
def _widths(spectrogram: Spectrogram) -> np.ndarray:
    return np.diff(spectrogram.centres_hz(), prepend=0).clip(min=spectrogram.rate / spectrogram.n_fft)


@lru_cache(maxsize=16)
def _window(spectrogram: Spectrogram) -> np.ndarray:
    if spectrogram.window == "hann":
        window = np.hanning(spectrogram.n_fft + 1)[:-1]
    else:
        from scipy.signal import get_window  # which is slow to import

        window = get_window(spectrogram.window, spectrogram.n_fft)
    return (window * spectrogram.full_scale).astype(np.float32)


@lru_cache(maxsize=16)
def _mel_strips(spectrogram: Spectrogram) -> list[tuple[slice, np.ndarray]]:
    """The mel filters, in strips that leave out most of their zeros."""
    filters = mel.filters(spectrogram.bands, spectrogram.rate, spectrogram.n_fft)
    strips = []
    for first in range(0, spectrogram.bands, 16):
        used = np.flatnonzero(filters[:, first : first + 16].any(axis=1))
        bins = slice(used[0], used[-1] + 1) if len(used) else slice(0, 1)
        strips.append((bins, filters[bins, first : first + 16].copy()))
    return strips
