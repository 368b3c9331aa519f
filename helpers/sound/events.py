"""What stands out from the background of a long recording? It is heard a minute at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy import ndimage

from .blocks import Block
from .decode import centred, resampled
from .foreground import Stretch, audible, octave_weights, stretches, without_clicks
from .spectra import Spectrogram, power_blocks

WINDOW_SECONDS = 60  # A sound that fills most of a window is that window's background.
RISE_DB = 3  # above an octave's floor, plus more where the background itself wavers
WAVERS = 5
MOST_RISE_DB = 12
FAINTEST = 1e-9  # as a share of a full-scale tone's power: about the step of 16-bit audio


@dataclass(frozen=True)
class Event:
    start: float  # in seconds
    end: float
    power: np.ndarray
    noise: np.ndarray  # the mean power of the background around it, in each band

    def cleaned(self) -> np.ndarray:
        """Spectral subtraction: the power, turned down by up to 15 dB wherever it is mostly noise."""
        above_noise = ndimage.uniform_filter(self.power / (self.noise + 1e-20), (5, 3))
        return self.power * np.maximum(1 - 2 / np.maximum(above_noise, 1), 0.03)


def events(blocks: Iterable[Block], spectrogram: Spectrogram) -> Iterator[list[Event]]:
    """The events of each half minute. One that is longer than that comes in parts."""
    size = spectrogram.frames(WINDOW_SECONDS)
    heard = 0  # Windows overlap, so up to this frame the events are known.
    for first, power, last in _windows(blocks, spectrogram, size):
        found, loudness = [], ndimage.uniform_filter1d(power.sum(axis=1), spectrogram.frames(0.5))
        noise = power[loudness <= np.percentile(loudness, 25)].mean(axis=0)
        for start, stop in standing_out(power, spectrogram):
            carries_on = start < heard - first
            start = max(start, heard - first)
            if stop > start + carries_on * spectrogram.frames(0.1) and (last or start < size * 3 // 4):
                rate = spectrogram.frames_per_second
                found.append(
                    Event((first + start) / rate, (first + stop - 1) / rate, power[start:stop], noise)
                )
                heard = first + stop
        yield found


def standing_out(power: np.ndarray, spectrogram: Spectrogram) -> list[Stretch]:
    """The stretches in which an octave rises clearly above its floor, each followed down to half of that."""
    octaves = power @ octave_weights(spectrogram)
    if len(octaves) <= 2 * spectrogram.blur:
        return []
    octaves = without_clicks(octaves, spectrogram)
    smooth = ndimage.uniform_filter1d(octaves.astype(float), spectrogram.frames(0.1), axis=0)
    least = FAINTEST * _full_scale(spectrogram)
    levels = 10 * np.log10(np.maximum(smooth, max(least, smooth.max() * 1e-6)))
    low, floor, high = np.percentile(levels, [10, 25, 40], axis=0)
    needed = np.minimum(RISE_DB + WAVERS * (high - low), MOST_RISE_DB)
    rise = ((levels - floor) / needed).max(axis=1)
    runs, _ = ndimage.label(rise > 0.5)
    chosen = np.isin(runs, runs[rise > 1]) & audible(smooth.sum(axis=1))
    return stretches(chosen, spectrogram) if chosen.any() else []


@lru_cache(maxsize=4)
def _full_scale(spectrogram: Spectrogram) -> float:
    """About the power of a frame that holds the loudest possible tone."""
    tone = np.sin(np.arange(4 * spectrogram.n_fft, dtype=np.float32))
    return float((np.concatenate(list(power_blocks([tone], spectrogram))) @ spectrogram.widths_hz()).max())


def _windows(
    blocks: Iterable[Block], spectrogram: Spectrogram, size: int
) -> Iterator[tuple[int, np.ndarray, bool]]:
    """Windows that overlap by half: the first frame's number, the power, and whether it is the last."""
    first, waiting, count = 0, [], 0
    for power in power_blocks(resampled(centred(blocks), spectrogram.rate), spectrogram):
        waiting.append(power)
        count += len(power)
        if count >= size * 3 // 2:  # so that the last window is never a short one
            joined = np.concatenate(waiting)
            yield first, joined[:size], False
            first, waiting, count = first + size // 2, [joined[size // 2 :]], count - size // 2
    yield first, np.concatenate(waiting), True
