"""A score with everything that is needed to judge it."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from .metrics import difference, interval, results, verdicts
from .recipes import BASELINE, DEFAULT, Recipe, get_recipe
from .runs import Job, Run, run_jobs, sweep
from .splits import default_protocol


@dataclass(frozen=True)
class Evaluation:
    """Scores from 0 to 1, per recording unless the name says otherwise, and averaged over seeds."""

    dataset: str
    recipe: str
    protocol: str
    seeds: int
    folds: int
    test_recordings: int
    accuracy: float
    accuracy_sd: float | None  # over seeds
    interval: tuple[float, float]
    balanced_accuracy: float
    snippet_accuracy: float
    majority: float
    baseline: float
    gain_interval: tuple[float, float]  # of accuracy minus baseline
    groups_shared: bool | None  # between training and test; None if the groups are not known
    sentences_shared: bool | None
    seconds: float

    def __str__(self) -> str:
        spread = "" if self.accuracy_sd is None else f", SD over seeds {self.accuracy_sd:.1%}"
        low, high = (100 * end for end in self.gain_interval)
        sharing = {
            None: "No groups are known, so speakers or sources could be shared. New ones may score lower.",
            True: "Speakers or sources are shared between training and test. New ones may score lower.",
            False: "No speaker or source is shared between training and test.",
        }
        rival = f"  MFCC baseline      {self.baseline:6.1%}  (gain: {low:+.1f} to {high:+.1f} points)\n"
        script = "\nSentences are shared, and words may give labels away. The strict protocol parts them."
        return (
            f"{self.dataset}: recipe {self.recipe}, protocol {self.protocol}\n"
            f"{self.seeds} seed(s), {self.folds} fold(s), {self.test_recordings} held-out recordings\n"
            f"  accuracy           {self.accuracy:6.1%}  (95% interval {self.interval[0]:.1%} to "
            f"{self.interval[1]:.1%}{spread})\n"
            f"  balanced accuracy  {self.balanced_accuracy:6.1%}\n"
            f"  per snippet        {self.snippet_accuracy:6.1%}\n"
            f"  majority class     {self.majority:6.1%}\n"
            f"{'' if self.recipe == BASELINE.name else rival}"
            f"{sharing[self.groups_shared]}{script if self.sentences_shared else ''}"
        )


def evaluate(
    table: pd.DataFrame, recipe: str | Recipe = DEFAULT, *, protocol: str | None = None, seeds: int = 1
) -> Evaluation:
    """Train and score a recipe under a protocol, beside the baseline on the same folds.

    >>> print(evaluate(data_download.load("savee"), "fast", protocol="strict"))
    """
    started = time.perf_counter()
    protocol = protocol or default_protocol(table)
    return judge(sweep(table, [get_recipe(recipe)], protocol=protocol, seeds=seeds), started)


def judge(runs: Sequence[Run], started: float) -> Evaluation:
    """Sum up one recipe's runs, which began when `time.perf_counter()` was `started`."""
    table = runs[0].table
    baseline = verdicts(run_jobs([Job(table, BASELINE, run.split, run.seed) for run in runs]))
    rows, by_seed = verdicts(runs), results(runs)

    def shared(key: str) -> bool | None:
        if key not in table:
            return None
        return any(table[key][run.split.test].isin(table[key][run.split.known]).any() for run in runs)

    means = by_seed[["accuracy", "balanced_accuracy", "snippet_accuracy", "majority"]].mean()
    return Evaluation(
        dataset=table.attrs.get("name", "recordings"),
        recipe=runs[0].recipe.name,
        protocol=runs[0].split.protocol,
        seeds=len(by_seed),
        folds=len(runs) // len(by_seed),
        test_recordings=rows["recording"].nunique(),
        accuracy_sd=float(by_seed["accuracy"].std()) if len(by_seed) > 1 else None,
        interval=interval(rows),
        baseline=float(baseline["right"].mean()),
        gain_interval=difference(rows, baseline),
        groups_shared=shared("group"),
        sentences_shared=shared("sentence"),
        seconds=time.perf_counter() - started,
        **means.to_dict(),
    )
