"""From the scores of many snippets to one verdict for each recording.

A scores table has a row for each (recording, start) and a column for each label.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

Aggregator = Callable[[pd.DataFrame], pd.DataFrame]
"""Turns snippets' scores into one row of totals for each recording; the highest total wins."""


def summed_scores(scores: pd.DataFrame) -> pd.DataFrame:
    """The genre article's rule: add up each class's raw scores."""
    return scores.groupby(level="recording").sum()


def majority_vote(scores: pd.DataFrame) -> pd.DataFrame:
    """One vote a snippet. The mean scores are worth under half a vote, so they only break ties."""
    votes = scores.eq(scores.max(axis=1), axis=0)
    return summed_scores(votes) + scores.groupby(level="recording").mean() / 2


def mean_log_probability(scores: pd.DataFrame) -> pd.DataFrame:
    """Multiply instead of adding, so that one snippet's firm "no" weighs heavily."""
    return np.log(scores + 1e-6).groupby(level="recording").mean()


def learn_aggregator(held_out_scores: pd.DataFrame, labels: pd.Series) -> Aggregator:
    """A second classifier, on the scores of recordings that the first did not train on."""
    from sklearn.linear_model import LogisticRegression

    def describe(scores: pd.DataFrame) -> pd.DataFrame:
        return scores.groupby(level="recording").agg(["mean", "std", "max"]).fillna(0)

    if held_out_scores.empty:
        raise ValueError("There are no held-out scores: this recipe learns from its validation data too.")
    known = describe(held_out_scores)
    second = LogisticRegression(max_iter=1000).fit(known.to_numpy(), labels[known.index])

    def learned(scores: pd.DataFrame) -> pd.DataFrame:
        new = describe(scores)
        return pd.DataFrame(second.predict_proba(new.to_numpy()), new.index, second.classes_)

    return learned


AGGREGATORS: dict[str, Aggregator] = {
    "sum": summed_scores,
    "majority": majority_vote,
    "mean log": mean_log_probability,
}
