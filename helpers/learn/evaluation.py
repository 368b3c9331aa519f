"""A score with everything that is needed to judge it."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field

import pandas as pd
from sklearn.metrics import accuracy_score, recall_score

from data_download import UserError, name_of
from data_download.messages import some

from ..jobs.code import one_job
from ..sound.auditing import keep_usable, pinned_audit, require_audible
from .estimator import AudioEstimator, check_sizes
from .intervals import accuracy_interval, gain_interval
from .recipes import DEFAULT, TEST_SHARES, baseline, resolve
from .runs import Run, do_runs, predictions
from .splits import Protocol, default_protocol

MOST_SEEDS = 100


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
    predictions: pd.DataFrame = field(repr=False, compare=False)  # a row for each test recording and seed
    recordings: pd.DataFrame = field(repr=False, compare=False)  # the audited table

    @property
    def held_out(self) -> str:
        """What the test recordings were."""
        if self.protocol == "random":
            return "They were drawn at random from each class, with all the parts of a recording on one side."
        if self.protocol == "grouped" and "split" in self.recordings:
            part = self.recordings["split"][self.predictions["recording"]].iloc[0]
            if part != "train":
                return f"They are the data's own {part} part."
        if self.folds == 1:
            return (
                f"They are the groups {some(set(self.recordings['group'][self.predictions['recording']]))}."
            )
        return "Every recording was tested in turn."

    def __str__(self) -> str:
        spread = "" if self.accuracy_sd is None else f", SD over seeds {self.accuracy_sd:.1%}"
        low, high = (100 * end for end in self.gain_interval)
        sharing = {
            None: "No groups are known, so speakers or sources could be shared. New ones may score lower.",
            True: "Training and test share groups (speakers or sources). New ones may score lower.",
            False: "Training and test share no group. That separates speakers only if they are the groups.",
        }
        rival = f"  MFCC baseline      {self.baseline:6.1%}  (gain: {low:+.1f} to {high:+.1f} points)\n"
        script = "\nSentences are shared, and words may give labels away. Try the strict protocol."
        return (
            f"{self.dataset}: recipe {self.recipe}, protocol {self.protocol}\n"
            f"{self.seeds} seed(s), {self.folds} fold(s), {self.test_recordings} held-out recordings\n"
            f"  accuracy           {self.accuracy:6.1%}  (95% interval {self.interval[0]:.1%} to "
            f"{self.interval[1]:.1%}{spread})\n"
            f"  balanced accuracy  {self.balanced_accuracy:6.1%}\n"
            f"  per snippet        {self.snippet_accuracy:6.1%}\n"
            f"  majority class     {self.majority:6.1%}\n"
            f"{'' if self.recipe == 'baseline' else rival}"
            f"{sharing[self.groups_shared]}{script if self.sentences_shared else ''}"
        )


@one_job()
def evaluate(
    table: pd.DataFrame,
    recipe: str | AudioEstimator = DEFAULT,
    *,
    protocol: str | None = None,
    seeds: int = 1,
    encoder: str | None = None,
) -> Evaluation:
    """Train and score a recipe or an estimator under a protocol, beside the baseline on the same folds.

    >>> print(evaluate(data_download.load("savee"), "fast", protocol="strict"))
    """
    started = time.perf_counter()
    if not 1 <= seeds <= MOST_SEEDS:
        raise UserError(f"At least one seed is needed, and the limit is {MOST_SEEDS}.")
    check_sizes(classes=table["label"].nunique(), recordings=len(table))
    protocol = Protocol(protocol or default_protocol(table)).name
    name, estimator = resolve(recipe, encoder)
    table = keep_usable(pinned_audit(table, [baseline().spectrogram, estimator.spectrogram]))
    require_audible(table, estimator.spectrogram)
    test_share = TEST_SHARES.get(name) if protocol == "random" else None
    runs = [
        Run(known, test, protocol, seed)
        for seed in range(seeds)
        for known, test in Protocol(protocol, seed, test_share).split(table)
    ]
    rows = predictions(table, runs, do_runs(estimator, table, runs))
    return judge(name, table, runs, rows, started)


def judge(
    name: str, table: pd.DataFrame, runs: Sequence[Run], rows: pd.DataFrame, started: float
) -> Evaluation:
    """Summarise the predictions of some runs, which began when `time.perf_counter()` was `started`."""
    rival = predictions(table, runs, do_runs(baseline(), table, runs))
    by_seed = pd.DataFrame([_scores(of_seed) for _, of_seed in rows.groupby("seed")])

    def shared(key: str) -> bool | None:
        if key not in table or table[key].is_unique:  # a group for each file says nothing
            return None
        return any(table[key].iloc[run.test].isin(table[key].iloc[run.known]).any() for run in runs)

    return Evaluation(
        dataset=name_of(table),
        recipe=name,
        protocol=runs[0].protocol,
        seeds=len(by_seed),
        folds=len(runs) // len(by_seed),
        test_recordings=rows["recording"].nunique(),
        accuracy_sd=float(by_seed["accuracy"].std()) if len(by_seed) > 1 else None,
        interval=accuracy_interval(rows),
        baseline=float(rival["right"].mean()),
        gain_interval=gain_interval(rows, rival),
        groups_shared=shared("group"),
        sentences_shared=shared("sentence"),
        seconds=time.perf_counter() - started,
        predictions=rows,
        recordings=table,
        **by_seed.mean().to_dict(),
    )


def _scores(rows: pd.DataFrame) -> dict[str, float]:
    """The scores of one seed, with its folds pooled."""
    labels, predicted = rows["label"].to_numpy(), rows["predicted"].to_numpy()
    return {
        "accuracy": accuracy_score(labels, predicted),
        "balanced_accuracy": recall_score(labels, predicted, labels=pd.unique(labels), average="macro"),
        "snippet_accuracy": rows["snippets_right"].sum() / rows["snippets"].sum(),
        "majority": accuracy_score(labels, rows["majority"].to_numpy()),
    }
