"""From a folder or a CSV to a report, a held-out score and a classifier."""

import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import data_download
from data_download import UserError
from data_download.messages import printable, tell

from ..jobs.code import one_job
from ..sound.auditing import keep_usable, pinned_audit, require_audible
from .calibration import best_temperature
from .classifier import Classifier
from .description import describe
from .estimator import AudioEstimator, check_sizes
from .evaluation import Evaluation, judge
from .recipes import DEFAULT, baseline, resolve
from .runs import Run, do_runs, predictions
from .splits import Protocol, default_protocol, validation_folds, without_test
from .voting import soft_vote

FEW = 10
ENOUGH_TO_CALIBRATE = 50  # held-out recordings


def report(table: pd.DataFrame, listed: int = 10) -> str:
    """What an audited table holds: classes, counts, lengths, and the files and classes that need a look."""
    good, bad = table[table["problem"] == ""], table[table["problem"] != ""]
    classes = good.groupby("label")["seconds"].agg(
        recordings="size", shortest="min", median="median", longest="max"
    )
    classes = classes.reindex(sorted(set(table["label"])), fill_value=0).rename_axis(None)
    copies = [
        " = ".join(map(str, rows["path"]))
        + (" (with different labels)" if rows["label"].nunique() > 1 else "")
        for _, rows in good[good["identical"]].groupby("audio", sort=False)
    ]
    findings = {
        "Unreadable or silent, and left out": [f"{row.path}: {row.problem}" for row in bad.itertuples()],
        "Identical audio, kept on one side of any split": copies,
        f"Too few examples to score well (under {FEW})": classes.index[classes["recordings"] < FEW].tolist(),
    }
    lines = [
        f"{data_download.name_of(table)}: {len(good)} usable recordings in {len(classes)} classes, "
        f"{good['seconds'].sum() / 60:.1f} minutes. Lengths in seconds:",
        classes.round(1).to_string(),
    ]
    for title, items in findings.items():
        more = [f"and {len(items) - listed} more"] if len(items) > listed else []
        lines += ["\n  ".join([f"{title}:", *items[:listed], *more])] if items else []
    return printable("\n".join(lines))


@one_job()
def train(
    dataset: str | Path | pd.DataFrame,
    recipe: str | AudioEstimator = DEFAULT,
    *,
    labels: str | Path | None = None,
    encoder: str | None = None,
    quiet: bool = False,
) -> tuple[Classifier, Evaluation]:
    """A calibrated classifier, and its score on the declared test part, which it never learns.

    Without one, it learns every recording, and the score is that of a copy that was kept from some.
    Unless `quiet`, it first prints the report on the data.

    >>> classifier, score = train("birds/")
    >>> classifier.save("birds.model")
    """
    started = time.perf_counter()
    table = dataset if isinstance(dataset, pd.DataFrame) else data_download.load(dataset, labels)
    check_sizes(classes=table["label"].nunique(), recordings=len(table))
    name, estimator = resolve(recipe, encoder)
    if not isinstance(recipe, str):
        _warn_if_unsaveable(estimator)
    elif "balanced" in estimator.get_params():  # The articles' networks count snippets. Here classes count.
        estimator.set_params(balanced=True)
    audited = pinned_audit(table.reset_index(drop=True), [baseline().spectrogram, estimator.spectrogram])
    if not quiet:
        print(report(audited), flush=True)
    listed, table = set(audited["label"]), keep_usable(audited)  # the report lists ten; this names them all
    if lost := listed - set(table["label"]):
        raise UserError(f"No recording of {sorted(lost)} can be used. Repair or remove that class.")
    if len(listed) == 1 and "part_of" in table:
        raise UserError(f"{listed.pop()!r} is the only class. If its times are marked, add --background.")
    require_audible(table, estimator.spectrogram)
    learnt = without_test(table)
    if lost := listed - set(table["label"].iloc[learnt]):
        raise UserError(f"{sorted(lost)} can be found only in the test part, which is never learnt.")
    checks = _held_out_runs(table, learnt, cheap=not estimator.has_network)
    final = Run(learnt, np.array([], int), checks[0].protocol, seed=0)
    *answers, fitted = do_runs(estimator, table, [*checks, final])
    fitted.temperature_ = _temperature(table, checks, answers)
    scored, probabilities = checks[0], answers[0]
    if len(learnt) < len(table):
        [(known, test)] = Protocol("grouped").split(table)
        scored, probabilities = Run(known, test, "grouped", 0), fitted.predict_snippets(table.iloc[test])
    rows = predictions(table, [scored], [probabilities])
    return Classifier(fitted), replace(judge(name, table, [scored], rows, started), recordings=audited)


def _temperature(table: pd.DataFrame, runs: list[Run], answers: list[pd.DataFrame]) -> float:
    votes = pd.concat([soft_vote(snippets) for snippets in answers])
    labels = table["label"].iloc[np.concatenate([run.test for run in runs])]
    return best_temperature(votes.to_numpy(), votes.columns.get_indexer(labels))


def _warn_if_unsaveable(estimator: AudioEstimator) -> None:
    try:
        describe(estimator)
    except UserError as error:
        tell(f"{error} It will work in memory only.")


def _held_out_runs(table: pd.DataFrame, learnt: np.ndarray, *, cheap: bool) -> list[Run]:
    """Of the `learnt` rows, hold out the validation part, or whole groups, or a fifth of each class.

    If that fifth is small and training is `cheap`, four more are drawn to calibrate on.
    """
    table = table.iloc[learnt]
    if "split" in table and not (table["split"] == "validation").any():
        table = table.drop(columns="split")
    if default_protocol(table) == "grouped":
        try:
            folds = Protocol("grouped").split(table)
            known, test = max(folds, key=lambda fold: table["label"].iloc[fold[1]].nunique())
            validation_folds(table.iloc[known], "grouped", seed=0)  # enough must be left to validate on
            return [Run(learnt[known], learnt[test], "grouped", seed=0)]
        except UserError as error:
            tell(f"Holding out a random fifth, as whole groups cannot be. {error}")
    draws = 5 if cheap and len(table) < 5 * ENOUGH_TO_CALIBRATE else 1
    folds = (next(Protocol("random", seed).split(table)) for seed in range(draws))
    return [Run(learnt[known], learnt[test], "random", seed=0) for known, test in folds]
