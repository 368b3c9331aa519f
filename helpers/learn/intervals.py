"""How far a score can be trusted. Both functions resample recordings, never snippets."""

import numpy as np
import pandas as pd
from scipy.stats import bootstrap


def accuracy_interval(predictions: pd.DataFrame) -> tuple[float, float]:
    """A 95% interval for the accuracy of rows with `recording` and `right`.

    One imaginary right and one wrong recording are added, or four right out of four would look certain.
    """
    return _interval(predictions["right"], predictions["recording"], imaginary=[0, 1])


def gain_interval(predictions: pd.DataFrame, rival: pd.DataFrame) -> tuple[float, float]:
    """A 95% interval for how much better these predictions are than a rival's on the same folds."""
    paired = predictions.merge(rival, on=["recording", "seed"], validate="1:1")
    if not len(paired) == len(predictions) == len(rival):
        raise ValueError("The two were not tested on the same recordings.")
    gain = paired["right_x"].astype(int) - paired["right_y"]
    return _interval(gain, paired["recording"], imaginary=[-1, 1])


def _interval(values: pd.Series, recordings: pd.Series, imaginary: list[int]) -> tuple[float, float]:
    by_recording = values.groupby(recordings.to_numpy())
    means = np.append(by_recording.mean(), imaginary)
    times_tested = np.append(by_recording.size(), [by_recording.size().mean()] * 2)

    def mean(means: np.ndarray, times_tested: np.ndarray, axis: int) -> np.ndarray:
        return np.average(means, axis, times_tested)

    found = bootstrap(
        (means, times_tested), mean, paired=True, n_resamples=2000, batch=200, method="percentile", rng=0
    )
    return float(found.confidence_interval.low), float(found.confidence_interval.high)
