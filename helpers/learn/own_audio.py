"""From a folder or a CSV to a report, a held-out score and a classifier."""

import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import data_download
from data_download import UserError
from data_download.messages import tell

from ..sound.auditing import audit, keep_usable
from .classifier import Classifier
from .evaluation import Evaluation, judge
from .recipes import DEFAULT, Recipe, get_recipe
from .runs import Job, run_jobs
from .splits import Split, default_protocol, inner_folds, make_splits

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
        " = ".join(rows["path"]) + (" (with different labels)" if rows["label"].nunique() > 1 else "")
        for _, rows in good[good["identical"]].groupby("audio", sort=False)
    ]
    findings = {
        "Unreadable or silent, and left out": [f"{row.path}: {row.problem}" for row in bad.itertuples()],
        "Identical audio, kept on one side of any split": copies,
        f"Too few examples to score well (under {FEW})": classes.index[classes["recordings"] < FEW].tolist(),
    }
    lines = [
        f"{table.attrs.get('name', 'recordings')}: {len(good)} usable recordings in {len(classes)} classes, "
        f"{good['seconds'].sum() / 60:.1f} minutes. Lengths in seconds:",
        classes.round(1).to_string(),
    ]
    for title, items in findings.items():
        more = [f"and {len(items) - LISTED} more"] if len(items) > LISTED else []
        lines += ["\n  ".join([f"{title}:", *items[:LISTED], *more])] if items else []
    return "\n".join(lines)


def train(
    dataset: str | Path | pd.DataFrame,
    recipe: str | Recipe = DEFAULT,
    *,
    labels: str | Path | None = None,
    quiet: bool = False,
) -> tuple[Classifier, Evaluation]:
    """A classifier that has learnt from every recording, and the score of a twin that was kept from some.

    Unless `quiet`, it first prints the report on the data.

    >>> classifier, score = train("birds/")
    >>> classifier.save("birds.model")
    """
    started = time.perf_counter()
    recipe = replace(get_recipe(recipe), balanced=True)
    table = dataset if isinstance(dataset, pd.DataFrame) else data_download.load(dataset, labels)
    table = audit(table.reset_index(drop=True), recipe.features)
    if not quiet:
        print(report(table), flush=True)
    listed, table = set(table["label"]), keep_usable(table)  # the report lists ten; this names them all
    if lost := listed - set(table["label"]):
        raise UserError(f"No recording of {sorted(lost)} can be used. Repair or remove that class.")
    held_out = _one_split(table)
    everything = Split(np.array([], int), inner_folds(table, held_out.protocol, 0), held_out.protocol)
    scored, final = run_jobs([Job(table, recipe, held_out, 0), Job(table, recipe, everything, 0)])
    return final.classifier, judge([scored], started)


def _one_split(table: pd.DataFrame) -> Split:
    """Hold out whole groups if the table allows it, and otherwise a fifth of each class."""
    if default_protocol(table) == "grouped":
        try:
            splits = make_splits(table, "grouped")
            return max(splits, key=lambda split: table["label"][split.test].nunique())
        except UserError as error:
            tell(f"Scoring on a random fifth, as whole groups cannot be held out. {error}")
    [split] = make_splits(table, "random", shares=(0.2, 0.2))
    return Split(split.test, inner_folds(table.loc[split.known], "random", 0), "random")
