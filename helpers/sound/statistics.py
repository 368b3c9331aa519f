"""Hand-made summaries of a mel spectrogram: a fixed number of values for audio of any length."""

import numpy as np
import scipy.fft

from .scaling import decibels


def mfcc_statistics(power: np.ndarray) -> np.ndarray:
    """The mean and standard deviation of 20 MFCCs and of their changes from frame to frame."""
    mfcc = scipy.fft.dct(decibels(power), norm="ortho")[:, :20]
    change = np.diff(mfcc, axis=0, prepend=mfcc[:1])
    return np.concatenate([mfcc.mean(axis=0), mfcc.std(axis=0), change.mean(axis=0), change.std(axis=0)])
