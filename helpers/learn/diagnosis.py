"""What cross-validation says of the data: which labels look wrong, and whether more recordings would help."""

import numpy as np
import pandas as pd
from sklearn.base import clone

from .ensemble import Ensemble
from .estimator import AudioEstimator
from .feature_classifiers import FeatureRidge
from .runs import Run, do_runs, predictions
from .splits import protocol_with_every_class, validation_folds, without_test

SHARES = (0.25, 0.5, 1.0)
SUSPECT = 0.5  # Another class is given this probability or more.


def learning_curve(estimator: AudioEstimator, table: pd.DataFrame) -> pd.DataFrame:
    """Each recording's prediction by a quick model that has learnt a `share` of the other folds.

    The quick model is the estimator, or an ensemble's kernel, unless that is a network.
    A declared test part is left alone.
    """
    own = estimator.kernel if isinstance(estimator, Ensemble) else estimator
    quick = FeatureRidge() if own.has_network else clone(own)
    if isinstance(quick, FeatureRidge):
        quick.set_params(augment=False)
    table = table.iloc[without_test(table)].drop(columns="split", errors="ignore")
    protocol = protocol_with_every_class(table)
    folds = validation_folds(table, protocol, seed=0)
    curve = []
    for share in SHARES:
        runs = [Run(_some_of(known, table["label"], share), test, protocol, 0) for known, test in folds]
        rows = predictions(table, runs, do_runs(quick, table, runs))
        curve.append(rows.assign(share=share, learnt=round(np.mean([len(run.known) for run in runs]))))
    return pd.concat(curve, ignore_index=True)


def suspects(curve: pd.DataFrame) -> pd.DataFrame:
    """The recordings that a model which has not heard them puts in another class."""
    full = curve[curve["share"] == 1]
    return full[~full["right"] & (full["probability"] >= SUSPECT)].sort_values("probability", ascending=False)


def _some_of(rows: np.ndarray, labels: pd.Series, share: float) -> np.ndarray:
    """That share of each class, but two at least. A larger share includes a smaller one."""
    shuffled = pd.Series(np.random.default_rng(0).permutation(rows))
    classes = shuffled.groupby(labels.to_numpy()[shuffled])
    return np.sort(shuffled[classes.cumcount() < np.maximum(2, share * classes.transform("size"))])
