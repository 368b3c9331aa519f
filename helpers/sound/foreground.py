"""Where in a recording is the sound, and where is only the room? Levels are judged against its own."""

from functools import lru_cache

import numpy as np
from scipy import ndimage

from .spectra import Spectrogram

Stretch = tuple[int, int]
"""A first frame, and the one after the last."""

PAUSE_SECONDS = 1.0  # a shorter gap is part of the sound's rhythm
SILENT_DB = 60  # below the loudest frame
NEAR_DB = 10  # below the loudest half second. What is louder counts even if it is steady, as rain is.
FAR_DB = 35  # What is quieter never counts.
RISE_DB = 12  # In between, it counts if it rises this far above its octave's noise floor.
ALIKE_DB = 4  # A frame whose octaves are this close to the background's, on average, is background.
LOWEST_HZ = 80  # Below it there is mostly hum, rumble and wind.


@lru_cache(maxsize=16)
def octave_weights(spectrogram: Spectrogram) -> np.ndarray:
    """A (bands, octaves) matrix that adds up the power in each octave."""
    hertz = np.maximum(spectrogram.centres_hz(), 1)
    octave = np.floor(np.log2(hertz / min(LOWEST_HZ, hertz.max())))
    members = octave[:, None] == np.unique(octave[octave >= 0])
    return (members * spectrogram.widths_hz()[:, None]).astype(np.float32)


def without_clicks(frames: np.ndarray, spectrogram: Spectrogram) -> np.ndarray:
    """A file's own ends sound like clicks. The frames that hear them are replaced by their neighbours."""
    blur = spectrogram.blur
    return np.pad(frames[blur : len(frames) - blur], ((blur, blur), (0, 0)), "edge")


def audible(power: np.ndarray) -> np.ndarray:
    """From each frame's power to whether it is more than silence."""
    return power >= power.max() * 10 ** (-SILENT_DB / 10)


def stretches(chosen: np.ndarray, spectrogram: Spectrogram) -> list[Stretch]:
    """The runs of chosen frames that lie between pauses."""
    frames = np.flatnonzero(chosen)
    pauses = np.flatnonzero(np.diff(frames) > PAUSE_SECONDS * spectrogram.frames_per_second)
    return [(int(run[0]), int(run[-1]) + 1) for run in np.split(frames, pauses + 1)]


def foreground(octaves: np.ndarray, spectrogram: Spectrogram) -> list[Stretch]:
    """Find what clearly stands out, and follow each end of it until only the background is left."""
    blur = spectrogram.blur
    if len(octaves) <= 2 * blur + 2 or not octaves.any():
        return [(0, len(octaves))]
    octaves = without_clicks(octaves, spectrogram)
    octaves = octaves / (octaves.max() or 1) + 1e-9
    heard = audible(octaves.sum(axis=1))
    cores = stretches(_stands_out(octaves, spectrogram) & heard, spectrogram)

    levels, kept = _decibels(octaves), np.zeros(len(octaves), bool)
    earlier_stops = [0] + [stop for _, stop in cores[:-1]]
    later_starts = [start for start, _ in cores[1:]] + [len(octaves)]
    for earlier, (start, stop), later in zip(earlier_stops, cores, later_starts, strict=True):
        inset = min(spectrogram.frames(0.05) + blur, (stop - start) // 2)
        backwards, forwards = np.arange(earlier, start + inset)[::-1], np.arange(stop - inset, later)
        first = start + inset - _reach(levels[backwards], heard[backwards], spectrogram)
        last = stop - inset + _reach(levels[forwards], heard[forwards], spectrogram)
        kept[slice(first, last) if last - first > 2 * blur else slice(start, stop)] = True
    return stretches(kept, spectrogram)


def _stands_out(octaves: np.ndarray, spectrogram: Spectrogram) -> np.ndarray:
    smooth = ndimage.uniform_filter1d(octaves, spectrogram.frames(0.1), axis=0)
    loudest = _decibels(ndimage.uniform_filter1d(octaves.sum(axis=1), spectrogram.frames(0.5)).max())
    loud = _decibels(smooth.sum(axis=1)) > loudest - NEAR_DB
    levels = _decibels(smooth)
    floor = ndimage.grey_opening(levels, size=(spectrogram.frames(1), 1))  # what lasts for a second
    rising = (levels > floor + RISE_DB) & (levels > loudest - FAR_DB)
    return loud | rising.any(axis=1)


def _reach(levels: np.ndarray, heard: np.ndarray, spectrogram: Spectrogram) -> int:
    """Of frames that lead out of a sound and through the gap beside it, how many belong to the sound?"""
    pause = spectrogram.frames(PAUSE_SECONDS)
    if len(levels) < pause + spectrogram.frames(0.05) + spectrogram.blur:
        return int(np.flatnonzero(heard).max(initial=-1)) + 1
    background = np.median(levels[: 2 * pause][-pause:], axis=0)
    alike = (np.abs(levels[:pause] - background).mean(axis=1) < ALIKE_DB) | ~heard[:pause]
    three_running = np.flatnonzero(alike[:-2] & alike[1:-1] & alike[2:])
    return int(three_running.min(initial=pause)) - spectrogram.blur


def _decibels(power: np.ndarray) -> np.ndarray:
    return 10 * np.log10(np.maximum(power, 1e-10))
