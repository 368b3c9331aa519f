import numpy as np
from scipy.signal.windows import hann

from helpers.sound.texture import coskewness, ripples


def test_coskewness_tells_a_decay_from_a_swell():
    cepstra = np.zeros((200, 8))
    cepstra[:, 0] = np.tile(np.linspace(100, 0, 20), 10)
    decays, swells = coskewness(cepstra), coskewness(cepstra[::-1])
    np.testing.assert_allclose(np.abs(decays), np.abs(swells), atol=1e-9)
    assert np.abs(decays - swells).max() > 0.1


def test_ripples_are_the_spectra_of_windowed_patches():
    level = np.random.default_rng(0).normal(0, 10, (9, 80))
    window, centred = np.outer(hann(8)[1:-1], hann(14)[1:-1]), level - level.mean(axis=0)
    spectra = [np.abs(np.fft.rfft2(centred[start : start + 6, -12:] * window)) for start in (0, 3)]
    np.testing.assert_allclose(ripples(level)[-42:], np.log1p(np.mean(spectra, axis=0)).ravel(), rtol=1e-4)
