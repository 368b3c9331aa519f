"""From a folder or a CSV to a report, a held-out score and a classifier."""

import time
from pathlib import Path

import numpy as np
import pandas as pd

import data_download
from data_download import UserError
from data_download.messages import printable, tell

from ..sound.auditing import keep_usable, pinned_audit, require_audible
from .classifier import Classifier
from .description import describe
from .estimator import AudioEstimator
from .evaluation import Evaluation, judge
from .recipes import DEFAULT, baseline, resolve
from .runs import Run, do_runs, predictions
from .splits import Protocol, default_protocol, validation_folds, without_test

FEW = 10
LISTED = 10


def report(table: pd.DataFrame) -> str:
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
        more = [f"and {len(items) - LISTED} more"] if len(items) > LISTED else []
        lines += ["\n  ".join([f"{title}:", *items[:LISTED], *more])] if items else []
    return printable("\n".join(lines))


def train(
    dataset: str | Path | pd.DataFrame,
    recipe: str | AudioEstimator = DEFAULT,
    *,
    labels: str | Path | None = None,
    encoder: str | None = None,
    quiet: bool = False,
) -> tuple[Classifier, Evaluation]:
    """A classifier, and the score of a copy that was kept from some recordings.

    The classifier learns from every recording, but never from a declared test part.
    Unless `quiet`, it first prints the report on the data.

    >>> classifier, score = train("birds/")
    >>> classifier.save("birds.model")
    """
    started = time.perf_counter()
    table = dataset if isinstance(dataset, pd.DataFrame) else data_download.load(dataset, labels)
    name, estimator = resolve(recipe, encoder)
    if not isinstance(recipe, str):
        _warn_if_unsaveable(estimator)
    elif "balanced" in estimator.get_params():  # The articles' networks count snippets. Here classes count.
        estimator.set_params(balanced=True)
    table = pinned_audit(table.reset_index(drop=True), [baseline().spectrogram, estimator.spectrogram])
    if not quiet:
        print(report(table), flush=True)
    listed, table = set(table["label"]), keep_usable(table)  # the report lists ten; this names them all
    if lost := listed - set(table["label"]):
        raise UserError(f"No recording of {sorted(lost)} can be used. Repair or remove that class.")
    require_audible(table, estimator.spectrogram)
    learnt = without_test(table)
    if lost := listed - set(table["label"].iloc[learnt]):
        raise UserError(f"{sorted(lost)} can be found only in the test part, which is never learnt.")
    scored = _held_out_run(table, learnt)
    final = Run(learnt, np.array([], int), scored.protocol, seed=0)
    probabilities, fitted = do_runs(estimator, table, [scored, final])
    rows = predictions(table, [scored], [probabilities])
    return Classifier(fitted), judge(name, table, [scored], rows, started)


def _warn_if_unsaveable(estimator: AudioEstimator) -> None:
    try:
        describe(estimator)
    except UserError as error:
        tell(f"{error} It will work in memory only.")


def _held_out_run(table: pd.DataFrame, learnt: np.ndarray) -> Run:
    """Hold out whole groups if the table allows it, and otherwise a fifth of each class."""
    if default_protocol(table) == "grouped":
        try:
            folds = Protocol("grouped").split(table)
            known, test = max(folds, key=lambda fold: table["label"].iloc[fold[1]].nunique())
            validation_folds(table.iloc[known], "grouped", seed=0)  # enough must be left to validate on
            return Run(known, test, "grouped", seed=0)
        except UserError as error:
            tell(f"Scoring on a random fifth, as whole groups cannot be held out. {error}")
    [(known, test)] = Protocol("random").split(table.iloc[learnt])
    return Run(learnt[known], learnt[test], "random", seed=0)
