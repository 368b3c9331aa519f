"""librosa's mel scale and filters. Importing librosa would take longer than a prediction does."""

import numpy as np

KNEE_HZ, KNEE_MEL = 1000, 15  # Slaney's scale is linear below this point, and logarithmic above it.
RATIO_A_MEL = 6.4 ** (1 / 27)


def corners_hz(bands: int, rate: int) -> np.ndarray:
    """Equal steps of mel from 0 to half the rate. A band rises from one, peaks at the next, and falls."""
    top_hz = rate / 2
    top = KNEE_MEL * min(top_hz / KNEE_HZ, 1) + np.log(max(top_hz / KNEE_HZ, 1)) / np.log(RATIO_A_MEL)
    mels = np.linspace(0, top, bands + 2)
    return KNEE_HZ * np.where(mels < KNEE_MEL, mels / KNEE_MEL, RATIO_A_MEL ** (mels - KNEE_MEL))


def filters(bands: int, rate: int, n_fft: int) -> np.ndarray:
    """(bins, bands): a triangle for each band, all with the same area."""
    hertz, corners = np.fft.rfftfreq(n_fft, 1 / rate), corners_hz(bands, rate)
    triangles = np.empty((len(hertz), bands), np.float32)
    for band in range(bands):
        low, middle, high = corners[band : band + 3]
        triangles[:, band] = np.interp(hertz, [low, middle, high], [0, 2 / (high - low), 0])
    return triangles
