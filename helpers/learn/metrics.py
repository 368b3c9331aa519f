"""Runs as tidy frames, and how far their scores can be trusted."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from .aggregation import AGGREGATORS, learn_aggregator
from .runs import Run

RESAMPLES = 2000


def verdicts(runs: Sequence[Run], *, how: str = "sum", heard: float = np.inf) -> pd.DataFrame:
    """One row for each test recording of each run, using the snippets within its first `heard` seconds.

    `how` is "sum", "majority", "mean log" or "learned".
    """
    frames = []
    for run in runs:
        labels = run.table["label"]
        scores, held_out = (
            _opening(part, heard - run.recipe.slicing.seconds) for part in (run.scores, run.validation_scores)
        )
        aggregate = learn_aggregator(held_out, labels) if how == "learned" else AGGREGATORS[how]
        right = scores.idxmax(axis=1) == labels[scores.index.get_level_values("recording")].to_numpy()
        frame = right.groupby(level="recording").agg(snippets="size", snippets_right="sum")
        frame = frame.assign(verdict=aggregate(scores).idxmax(axis=1), label=labels, path=run.table["path"])
        majority = labels[run.split.known].mode().iloc[0]
        frames.append(frame.assign(recipe=run.recipe.name, seed=run.seed, majority=majority).reset_index())
    rows = pd.concat(frames, ignore_index=True)
    return rows.assign(right=rows["verdict"] == rows["label"])


def results(runs: Sequence[Run], *, how: str = "sum", heard: float = np.inf) -> pd.DataFrame:
    """Test scores, one row for each recipe and seed. A protocol's folds are pooled."""

    def measure(rows: pd.DataFrame) -> pd.Series:
        return pd.Series(
            {
                "accuracy": rows["right"].mean(),
                "balanced_accuracy": rows.groupby("label")["right"].mean().mean(),
                "snippet_accuracy": rows["snippets_right"].sum() / rows["snippets"].sum(),
                "majority": (rows["majority"] == rows["label"]).mean(),
            }
        )

    return (
        verdicts(runs, how=how, heard=heard)
        .groupby(["recipe", "seed"], sort=False)
        .apply(measure)
        .reset_index()
    )


def histories(runs: Sequence[Run]) -> pd.DataFrame:
    """All the runs' histories, with their recipe, seed, scaling and batch size. Holds no test score."""
    return pd.concat(
        [
            run.history.assign(
                recipe=run.recipe.name,
                seed=run.seed,
                scaling=run.recipe.scaling,
                batch_size=run.recipe.batch_size,
            )
            for run in runs
        ],
        ignore_index=True,
    )


def interval(rows: pd.DataFrame) -> tuple[float, float]:
    """A 95% interval for the accuracy of `verdicts`, from resampling recordings, never snippets.

    One imaginary right and one wrong recording are added, or four right out of four would look certain.
    """
    return _resample(rows["right"].groupby(rows["recording"]), imaginary=[0, 1])


def difference(rows: pd.DataFrame, others: pd.DataFrame) -> tuple[float, float]:
    """A 95% interval for how much better one recipe's `verdicts` are than another's on the same folds."""
    paired = rows.merge(others, on=["recording", "seed"], validate="1:1")
    if not len(paired) == len(rows) == len(others):
        raise ValueError("The two recipes were not tested on the same recordings.")
    gain = paired["right_x"].astype(int) - paired["right_y"]
    return _resample(gain.groupby(paired["recording"]), imaginary=[-1, 1])


def _opening(scores: pd.DataFrame, last_start: float) -> pd.DataFrame:
    """Each recording's first snippet, and those that start up to `last_start` seconds after it."""
    if scores.empty:
        return scores
    starts = scores.index.to_frame()["start"]
    elapsed = starts - starts.groupby(level="recording").transform("min")
    return scores[(elapsed <= max(0, last_start) + 0.05).to_numpy()]


def _resample(by_recording: pd.api.typing.SeriesGroupBy, imaginary: list[int]) -> tuple[float, float]:
    values = np.append(by_recording.mean(), imaginary)
    times_tested = np.append(by_recording.size(), [by_recording.size().mean()] * 2)
    rng = np.random.default_rng(0)
    draws = (rng.integers(len(values), size=len(values)) for _ in range(RESAMPLES))
    means = [np.average(values[draw], weights=times_tested[draw]) for draw in draws]
    low, high = np.percentile(means, [2.5, 97.5])
    return float(low), float(high)
