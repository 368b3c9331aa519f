"""Features of a mel spectrogram: a fixed number of values for audio of any length."""

from functools import cache

import numpy as np
import scipy.fft

from data_download import UserError

from .scaling import decibels, relative_level
from .spectra import Spectrogram
from .texture import coskewness, ripples

BEAT_LAGS = np.geomspace(6, 256, 12).astype(int)[:-1]  # in frames: 0.1 to 4 s at the fast recipe's hop
TEXTURE_VALUES = 658  # at the end of the rich statistics


def mfcc_statistics(power: np.ndarray, spectrogram: Spectrogram) -> np.ndarray:
    """The mean and standard deviation of 20 MFCCs, and the standard deviation of their changes.

    The changes' mean is left out: it is only the last frame less the first, so it tells where a clip was cut.
    """
    return np.delete(mfcc_moments(power, spectrogram), slice(40, 60))


def mfcc_moments(power: np.ndarray, spectrogram: Spectrogram) -> np.ndarray:
    """The mean and standard deviation of 20 MFCCs and of their changes from frame to frame."""
    mfcc = scipy.fft.dct(decibels(power), norm="ortho")[:, :20]  # as in librosa.feature.mfcc
    change = np.diff(mfcc, axis=0, prepend=mfcc[:1])
    return np.concatenate([mfcc.mean(axis=0), mfcc.std(axis=0), change.mean(axis=0), change.std(axis=0)])


def rich_statistics(power: np.ndarray, spectrogram: Spectrogram) -> np.ndarray:
    """1,440 values on timbre, change, pitch, rhythm, order in time and texture, whatever the loudness."""
    if spectrogram.bands < 16:
        raise UserError(f"rich_statistics needs 16 bands or more, not {spectrogram.bands}.")
    power = looped(power, 8)
    level = relative_level(power)
    basis = _cosines(spectrogram.bands)
    cepstra = level @ basis
    energy = relative_level(power.mean(axis=1))
    loud = energy >= _median(energy)
    envelope = cepstra[:, :12] @ basis[:, :12].T  # the spectrum's broad shape
    coarse = cepstra[:, 12:32] @ basis[:, 12:32].T
    ripple = level - envelope  # what is left holds the harmonics
    change = level[2:] - level[:-2]
    heard = np.flatnonzero(energy >= energy.max() - 30)
    course = looped(np.c_[cepstra[:, :8], energy][heard[0] : heard[-1] + 1], 4)
    parts = [
        *(_mean(cepstra[:, :40]), cepstra[:, :40].std(axis=0), _quantiles(cepstra[loud, :13])),
        _modulation([envelope, coarse, ripple - coarse]),
        *(_log_covariance(x) for x in (cepstra[:, :20], _regions(change, 16))),
        _pitch(ripple @ _combs(spectrogram), loud),
        _rhythm(_regions(np.maximum(change, 0), 4)),
        *(_mean(quarter) - _mean(course) for quarter in np.array_split(course, 4)),
        coskewness(cepstra[:, :8]),
        ripples(level),
    ]
    return np.concatenate([np.ravel(part) for part in parts]).astype(np.float32)


def statistics_without_texture(power: np.ndarray, spectrogram: Spectrogram) -> np.ndarray:
    """What the classifiers of saved formats 1 to 4 have learnt from."""
    return rich_statistics(power, spectrogram)[:-TEXTURE_VALUES]


def looped(x: np.ndarray, frames: int) -> np.ndarray:
    """Repeat a spectrogram that is shorter than `frames`."""
    return x if len(x) >= frames else np.resize(x, (frames, x.shape[1]))


def _modulation(layers: list[np.ndarray]) -> np.ndarray:
    """How much eight frequency regions of each layer vary: overall, and over 1, 2, 4 ... 32 frames."""
    x = np.hstack(layers)
    changes = [_mean(np.abs(x - _mean(x)))]
    for _ in range(6):
        x = looped(x, 3)
        changes.append(_mean(np.abs(x[1:] - x[:-1])))
        x = (x[:-1:2] + x[1::2]) / 2
    by_layer = np.reshape(changes, (len(changes), len(layers), -1)).swapaxes(0, 1)
    return np.log(0.05 + _regions(by_layer, 8))


def _log_covariance(x: np.ndarray) -> np.ndarray:
    """Which columns move together. The matrix logarithm makes plain distances meaningful."""
    centred = x.astype(float) - _mean(x)
    covariance = centred.T @ centred / (len(x) - 1)
    values, vectors = np.linalg.eigh(covariance + 0.5 * np.eye(x.shape[1]))
    return ((vectors * np.log(values)) @ vectors.T)[_upper_triangle(x.shape[1])]


def _pitch(match: np.ndarray, loud: np.ndarray) -> np.ndarray:
    """The height, range, clarity and movement of each frame's best-matching pitch, in octaves."""
    clarity = match.max(axis=1)
    voiced = loud & (clarity >= 0.7 * _median(clarity[loud]))
    pitch = match.argmax(axis=1)[voiced if voiced.sum() >= 4 else slice(None)] / 24
    middle, step = _median(pitch), np.diff(pitch)
    glides = [np.mean((np.sign(step) == sign) & (abs(step) < 0.2)) for sign in (-1, 0, 1)]
    contour = [_median(quarter) - middle for quarter in np.array_split(pitch, 4)]
    spreads = [_quantiles(x) for x in (pitch, clarity, clarity[loud])]
    return np.hstack([*spreads, np.delete(spreads[0], 2) - middle, voiced.mean(), glides, contour])


def _rhythm(onsets: np.ndarray) -> np.ndarray:
    """The peaks and troughs of the onsets' autocorrelation, in ranges of lag."""
    size = scipy.fft.next_fast_len(len(onsets) + 256, real=True)
    power = np.abs(scipy.fft.rfft(onsets - _mean(onsets), size, axis=0)) ** 2
    echo = scipy.fft.irfft(power, size, axis=0)[:256]
    echo = echo / (echo[0] + 1e-3)
    return np.vstack([np.maximum.reduceat(echo, BEAT_LAGS), np.minimum.reduceat(echo, BEAT_LAGS[::3])])


def _quantiles(x: np.ndarray) -> np.ndarray:
    return np.sort(x, axis=0)[np.round(np.array([0.05, 0.25, 0.5, 0.75, 0.95]) * (len(x) - 1)).astype(int)]


def _regions(x: np.ndarray, count: int) -> np.ndarray:
    """Average neighbouring bands, leaving `count` of them."""
    return x @ _shares(x.shape[-1], count)


def _mean(x: np.ndarray) -> np.ndarray:
    """Over time. NumPy's own mean and median spend longer on their checks than on so few values."""
    return x.sum(axis=0) / len(x)


def _median(x: np.ndarray) -> float:
    ordered = np.sort(x)
    return (ordered[(len(x) - 1) // 2] + ordered[len(x) // 2]) / 2


_upper_triangle = cache(np.triu_indices)


@cache
def _shares(bands: int, count: int) -> np.ndarray:
    members = np.eye(count, dtype=np.float32)[np.arange(bands) * count // bands]
    return members / members.sum(axis=0)


@cache
def _cosines(bands: int) -> np.ndarray:
    return scipy.fft.dct(np.eye(bands, dtype=np.float32), norm="ortho")


@cache
def _combs(spectrogram: Spectrogram) -> np.ndarray:
    """A column for each quarter tone from 60 Hz: positive on its harmonics and negative between them."""
    hertz, pitch = spectrogram.centres_hz()[:, None], 60 * 2 ** (np.arange(72) / 24)
    combs = np.cos(2 * np.pi * hertz / pitch) * (hertz > pitch / 4) * (hertz < 1500)
    combs /= np.sqrt(np.maximum(hertz, 1))  # A linear spectrogram starts at 0 Hz.
    return (combs / np.linalg.norm(combs, axis=0)).astype(np.float32)
