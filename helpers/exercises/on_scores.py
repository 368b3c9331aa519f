"""Exercises on scoring, choosing and voting (lessons 00, 04, 07 to 09 and 11)."""

import math

import numpy as np
import pandas as pd

from ..learn.aggregation import majority_vote, summed_scores
from .checking import Exercise


def accuracy(labels: np.ndarray, verdicts: np.ndarray) -> float:
    return float(np.mean(labels == verdicts))


def majority_share(labels: np.ndarray) -> float:
    return pd.Series(labels).value_counts().max() / len(labels)


def steps_taken(examples: int, batch_size: int, epochs: int) -> int:
    return math.ceil(examples / batch_size) * epochs


def best_batch_size(results: pd.DataFrame) -> int:
    return results.groupby("batch_size")["val_accuracy"].mean().idxmax()


def epochs_run(val_losses: list[float], patience: int) -> int:
    for epoch in range(1, len(val_losses) + 1):
        best_epoch = np.argmin(val_losses[:epoch]) + 1
        if epoch - best_epoch >= patience:
            return epoch
    return len(val_losses)


def precision_and_recall(labels: np.ndarray, verdicts: np.ndarray, genre: str) -> tuple[float, float]:
    found = np.sum((labels == genre) & (verdicts == genre))
    return float(found / np.sum(verdicts == genre)), float(found / np.sum(labels == genre))


def balanced_accuracy(labels: np.ndarray, verdicts: np.ndarray) -> float:
    return float(np.mean([np.mean(verdicts[labels == label] == label) for label in set(labels)]))


def may_train_on(table: pd.DataFrame, speaker: str, sentence: str) -> pd.Series:
    return (table["group"] != speaker) & (table["sentence"] != sentence)


def verdict_or_unsure(scores: dict[str, float], least: float) -> str:
    best = max(scores, key=lambda label: scores[label])
    return best if scores[best] >= least else "unsure"


def _winners(totals: pd.DataFrame, scores: pd.DataFrame) -> dict[str, str]:
    return {f"winner of {name}": label for name, label in totals.idxmax(axis=1).items()}


LABELS = np.array(["pop", "pop", "pop", "pop", "jazz"])
PAIRS = [
    {"labels": LABELS, "verdicts": np.array(v.split())}
    for v in ("pop pop pop jazz jazz", "jazz pop jazz pop jazz")
]
SEARCH = pd.DataFrame(
    {"batch_size": [5, 5, 25, 25], "seed": [0, 1, 0, 1], "val_accuracy": [0.50, 0.20, 0.42, 0.40]}
)
SNIPPETS = pd.MultiIndex.from_product([[7, 8], [0, 1, 2]], names=["recording", "start"])
JAZZ = np.array([0.6, 0.6, 0.0, 0.9, 0.8, 0.05])
SCORES = [
    {"scores": pd.DataFrame({"jazz": jazz, "pop": 1 - jazz}, SNIPPETS)} for jazz in (JAZZ, 1 - JAZZ[::-1])
]
CAST = pd.DataFrame({"group": ["Ann", "Ann", "Bo", "Bo"], "sentence": ["s1", "s2", "s1", "s2"]})
EXERCISES = {
    "accuracy": Exercise(
        accuracy,
        PAIRS,
        "labels == verdicts is an array of True and False. What is its mean?",
        {
            "That is a count. Divide by the number of recordings.": lambda labels, v: np.sum(labels == v),
            "Give a share from 0 to 1, not a percentage.": lambda labels, v: 100 * accuracy(labels, v),
        },
    ),
    "majority_share": Exercise(
        majority_share,
        [{"labels": LABELS}, {"labels": np.array(["sad", "happy", "angry", "happy"])}],
        "pd.Series(labels).value_counts() counts each label.",
        {
            "That is a blind guess. Always naming the largest class does better.": lambda labels: (
                1 / len(set(labels))
            )
        },
    ),
    "steps_taken": Exercise(
        steps_taken,
        [{"examples": 1000, "batch_size": size, "epochs": 3} for size in (5, 300)],
        "One step a batch, and a last, smaller batch counts too: math.ceil rounds up.",
        {
            "Off by one in each epoch: the last, smaller batch is a step too.": lambda n, size, e: (
                n // size * e
            ),
            "That is one epoch.": lambda examples, size, epochs: math.ceil(examples / size),
        },
    ),
    "best_batch_size": Exercise(
        best_batch_size,
        [{"results": SEARCH}, {"results": SEARCH.assign(batch_size=[64, 64, 8, 8])}],
        "Group by batch size, take the mean, and use idxmax.",
        {
            "That is one lucky seed. Average first.": lambda rows: rows["batch_size"][
                rows["val_accuracy"].idxmax()
            ]
        },
    ),
    "epochs_run": Exercise(
        epochs_run,
        [
            {"val_losses": [0.9, 0.5, 0.7, 0.6, 0.65, 0.4], "patience": 2},
            {"val_losses": [0.9, 1.0, 0.8, 0.9, 0.7], "patience": 2},
        ],
        "Keep the best loss so far and a count of the epochs since. A new best sets the count to 0.",
        {
            "Off by one: count epochs from 1.": lambda losses, patience: epochs_run(losses, patience) - 1,
            "Off by one: stop when the count reaches `patience`.": lambda losses, p: epochs_run(
                losses, p + 1
            ),
        },
    ),
    "precision_and_recall": Exercise(
        precision_and_recall,
        [{**pair, "genre": genre} for pair, genre in zip(PAIRS, ("jazz", "pop"), strict=True)],
        "Count the genre's right verdicts. Divide by how often it was said, then by how often it was true.",
        {"They are swapped.": lambda labels, verdicts, genre: precision_and_recall(verdicts, labels, genre)},
    ),
    "summed_scores": Exercise(
        summed_scores,
        SCORES,
        'scores.groupby(level="recording") gathers the snippets of each recording.',
        {
            "Wrong axis: add up over snippets, not over labels.": lambda scores: scores.sum(axis=1),
            "That is the mean. It picks the same winner, but we asked for the sum.": lambda s: (
                summed_scores(s) / 3
            ),
        },
    ),
    "majority_vote": Exercise(
        majority_vote,
        SCORES,
        "scores.eq(scores.max(axis=1), axis=0) marks each snippet's favourite. Add up by recording.",
        {"That is the sum: one sure snippet outweighed two. Give each snippet one vote.": summed_scores},
        view=_winners,
    ),
    "balanced_accuracy": Exercise(
        balanced_accuracy,
        PAIRS,
        "For each true label, take the share of its recordings that were right. Then average those shares.",
        {
            "That is plain accuracy, which the large class rules.": accuracy,
            "Group by the true label, not by the verdict.": lambda labels, v: balanced_accuracy(v, labels),
        },
    ),
    "may_train_on": Exercise(
        may_train_on,
        [
            {"table": CAST, "speaker": "Ann", "sentence": "s1"},
            {"table": CAST, "speaker": "Bo", "sentence": "s1"},
        ],
        "Two comparisons with !=, each in brackets, joined by &.",
        {
            "A leak: another speaker still says the test sentence.": lambda t, speaker, _: (
                t["group"] != speaker
            ),
            "A leak: a clip must differ in both ways.": lambda t, who, s: (
                (t["group"] != who) | (t["sentence"] != s)
            ),
        },
    ),
    "verdict_or_unsure": Exercise(
        verdict_or_unsure,
        [{"scores": {"robin": robin, "wren": 1 - robin}, "least": 0.75} for robin in (0.9, 0.6, 0.25)],
        "max(scores, key=scores.get) is the label with the highest score.",
        {
            "max(scores) compares the names, not the scores.": lambda scores, least: max(scores),
            "A score of exactly `least` is enough.": lambda scores, least: verdict_or_unsure(
                scores, least + 1e-6
            ),
        },
    ),
}
