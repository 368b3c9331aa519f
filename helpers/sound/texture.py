"""Two kinds of feature for what means and covariances miss: lopsided patterns, and the grain of a sound."""

from functools import cache
from itertools import combinations_with_replacement

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

PATCH_FRAMES, PATCH_BANDS = 6, 12
REGIONS = 7  # of frequency


def coskewness(cepstra: np.ndarray) -> np.ndarray:
    """A covariance is the mean product of two columns. This is that of three, for every choice of three.

    The columns are the cepstra (MFCCs) and the changes of the first four. Unlike a covariance, it tells
    a sharp attack with a slow decay from the reverse.
    """
    changes = cepstra[2:, :4] - cepstra[:-2, :4]
    x = np.hstack([cepstra[1:-1], changes])
    x = np.tanh((x - x.mean(axis=0)) / (x.std(axis=0) + 1))  # so that no one frame decides
    pairs = x[:, :, None] * x[:, None, :]
    products = np.tensordot(x, pairs, axes=(0, 0)) / len(x)
    return products[_triples(x.shape[1])]


def ripples(level: np.ndarray) -> np.ndarray:
    """The mean two-dimensional spectrum of small patches, in seven strips of bands.

    It says how closely the harmonics of passing sounds lie, and whether they rise or fall, whatever their
    pitch. What never changes is taken out first.
    """
    patches = sliding_window_view(level - level.mean(axis=0), (PATCH_FRAMES, PATCH_BANDS))
    regions = np.linspace(0, patches.shape[1] - 1, REGIONS).astype(int)
    patches = patches[:: PATCH_FRAMES // 2, regions]
    spectra = patches.reshape(-1, PATCH_FRAMES * PATCH_BANDS) @ _waves()
    spectra = spectra.astype(np.float32, copy=False).view(np.complex64)
    return np.log1p(np.abs(spectra).reshape(len(patches), -1).mean(axis=0))


@cache
def _triples(columns: int) -> tuple[np.ndarray, ...]:
    return tuple(np.transpose(list(combinations_with_replacement(range(columns), 3))))


@cache
def _waves() -> np.ndarray:
    """A Hann window and `rfft2` as one matrix, which is quicker on patches this small.

    Its columns are real and imaginary parts in turn.
    """
    window = np.outer(np.hanning(PATCH_FRAMES + 2)[1:-1], np.hanning(PATCH_BANDS + 2)[1:-1])
    impulses = np.eye(window.size).reshape(-1, *window.shape)
    return np.fft.rfft2(impulses * window).reshape(window.size, -1).astype(np.complex64).view(np.float32)
