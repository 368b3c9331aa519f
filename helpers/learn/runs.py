"""A run fits an estimator on some recordings, and tries it on others. Finished runs are kept."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from ..jobs.calls import call_each
from ..jobs.parallel import Place, as_finished
from .estimator import AudioEstimator
from .voting import soft_vote

KNOWN_COLUMNS = ["path", "label", "group", "sentence", "split", "part_of"]
FEWEST_TO_STORE = 100  # With fewer recordings, a kernel is fitted sooner than a stored one is found.


@dataclass(frozen=True)
class Run:
    """Rows of a recordings table, by position."""

    known: np.ndarray
    test: np.ndarray
    protocol: str
    seed: int


def do_runs(estimator: AudioEstimator, table: pd.DataFrame, runs: Sequence[Run]) -> list[Any]:
    """For each run, the probabilities of its test snippets; or the fitted estimator, if it has no test."""
    estimator.precompute(table.iloc[np.unique(np.concatenate([[*run.known, *run.test] for run in runs]))])
    columns = {name: table[name].to_numpy() for name in KNOWN_COLUMNS if name in table}
    calls = []
    for run in runs:
        known = pd.DataFrame(columns).iloc[run.known].reset_index(drop=True)
        if not len(run.test):
            known = known.drop(columns="split", errors="ignore")
        test = columns["path"][run.test].tolist()  # without their labels
        calls.append({"estimator": _for_run(estimator, run), "known": known, "test": test})
    if len(table) < FEWEST_TO_STORE and not estimator.has_network:
        return [answer for _, answer in as_finished(lambda call: _fit_and_try(**call), calls, "here")]
    place: Place = "threads"
    if estimator.has_network:  # A fitted network comes back to this process, so it may as well be made here.
        place = "processes" if len(runs[-1].test) else "here and a process"
    return call_each(_fit_and_try, calls, "Training", kind="runs", place=place)


def predictions(table: pd.DataFrame, runs: Sequence[Run], probabilities: Sequence[Any]) -> pd.DataFrame:
    """One row for each test recording of each run."""
    frames = []
    for run, snippets in zip(runs, probabilities, strict=True):
        labels = table["label"].to_numpy()[run.test]
        right = snippets.idxmax(axis=1) == labels[snippets.index.get_level_values("recording")]
        frame = right.groupby(level="recording").agg(snippets="size", snippets_right="sum")
        frame = frame.assign(
            recording=table.index[run.test],
            seed=run.seed,
            label=labels,
            predicted=soft_vote(snippets).idxmax(axis=1),
            probability=soft_vote(snippets).max(axis=1),
            majority=table["label"].iloc[run.known].mode().iloc[0],
        )
        frames.append(frame)
    rows = pd.concat(frames, ignore_index=True)
    return rows.assign(right=rows["predicted"] == rows["label"])


def _for_run(estimator: AudioEstimator, run: Run) -> AudioEstimator:
    """A copy that has the run's seed and protocol wherever the user has left them open."""
    given = {"random_state": run.seed, "protocol": run.protocol}
    open_names = [name for name, value in estimator.get_params().items() if value is None]
    endings = {name: name.split("__")[-1] for name in open_names}
    return clone(estimator).set_params(**{name: given[end] for name, end in endings.items() if end in given})


def _fit_and_try(estimator: AudioEstimator, known: pd.DataFrame, test: list[Any]) -> Any:
    estimator.fit(known, known["label"])
    if test:
        return estimator.predict_snippets(test)
    estimator.learn_unknowns(known)
    return estimator
