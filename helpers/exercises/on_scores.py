"""Exercises on scoring, choosing and voting (lessons 00, 04, 07 to 09 and 11)."""

import math

import numpy as np
import pandas as pd

from .checking import Exercise


def accuracy(labels: np.ndarray, predictions: np.ndarray) -> float:
    return float(np.mean(labels == predictions))


def majority_share(labels: np.ndarray) -> float:
    _, counts = np.unique(labels, return_counts=True)
    return counts.max() / len(labels)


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


def precision_and_recall(labels: np.ndarray, predictions: np.ndarray, genre: str) -> tuple[float, float]:
    found = np.sum((labels == genre) & (predictions == genre))
    precision = found / np.sum(predictions == genre)
    recall = found / np.sum(labels == genre)
    return float(precision), float(recall)


def most_confident(probabilities: np.ndarray) -> int:
    return int(probabilities.max(axis=0).argmax())


def weighted_vote(probabilities: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return np.average(probabilities, axis=0, weights=weights)


def balanced_accuracy(labels: np.ndarray, predictions: np.ndarray) -> float:
    recalls = [np.mean(predictions[labels == label] == label) for label in set(labels)]
    return float(np.mean(recalls))


def may_train_on(table: pd.DataFrame, speaker: str, sentence: str) -> pd.Series:
    return (table["group"] != speaker) & (table["sentence"] != sentence)


def verdict_or_unsure(scores: dict[str, float], least: float) -> str:
    best = max(scores, key=lambda label: scores[label])
    return best if scores[best] >= least else "unsure"


LABELS = np.array(["pop", "pop", "pop", "pop", "jazz"])
GOOD = {"labels": LABELS, "predictions": np.array(["pop", "pop", "pop", "jazz", "jazz"])}
POOR = {"labels": LABELS, "predictions": np.array(["jazz", "pop", "jazz", "pop", "jazz"])}
SEARCH = pd.DataFrame(
    {"batch_size": [5, 5, 25, 25], "seed": [0, 1, 0, 1], "val_accuracy": [0.50, 0.20, 0.42, 0.40]}
)
SNIPPETS = np.array([[0.7, 0.1, 0.2], [0.0, 0.1, 0.9], [0.8, 0.1, 0.1], [0.6, 0.3, 0.1]])
CAST = pd.DataFrame({"group": ["Ann", "Ann", "Bo", "Bo"], "sentence": ["s1", "s2", "s1", "s2"]})
EXERCISES = {
    "accuracy": Exercise(
        accuracy,
        [(GOOD, 0.8), (POOR, 0.6)],
        "labels == predictions is an array of True and False. What is its mean?",
        {
            "That is a count. Divide by the number of recordings.": lambda labels, p: np.sum(labels == p),
            "Give a share from 0 to 1, not a percentage.": lambda labels, p: 100 * accuracy(labels, p),
        },
    ),
    "majority_share": Exercise(
        majority_share,
        [({"labels": LABELS}, 0.8), ({"labels": np.array(["sad", "happy", "angry", "happy"])}, 0.5)],
        "np.unique(labels, return_counts=True) gives the labels, and how often each occurs.",
        {"That is a blind guess. Naming the largest class does better.": lambda labels: 1 / len(set(labels))},
    ),
    "steps_taken": Exercise(
        steps_taken,
        [
            ({"examples": 1000, "batch_size": 5, "epochs": 3}, 600),
            ({"examples": 1000, "batch_size": 300, "epochs": 3}, 12),
        ],
        "One step a batch, and a last, smaller batch counts too: math.ceil rounds up.",
        {
            "The last, smaller batch of each epoch is a step too.": lambda n, size, epochs: (
                n // size * epochs
            ),
            "That is one epoch.": lambda examples, size, epochs: math.ceil(examples / size),
        },
    ),
    "best_batch_size": Exercise(
        best_batch_size,
        [({"results": SEARCH}, 25), ({"results": SEARCH.assign(batch_size=[8, 64, 8, 64])}, 8)],
        "Group by batch size, take the mean, and use idxmax.",
        {"That is one lucky seed. Average first.": lambda r: r["batch_size"][r["val_accuracy"].idxmax()]},
    ),
    "epochs_run": Exercise(
        epochs_run,
        [
            ({"val_losses": [0.9, 0.5, 0.7, 0.6, 0.65, 0.4], "patience": 2}, 4),
            ({"val_losses": [0.9, 1.0, 0.8, 0.9, 0.7], "patience": 2}, 5),
        ],
        "Keep the best loss so far and a count of the epochs since. A new best sets the count to 0.",
        {
            "Off by one: count epochs from 1.": lambda losses, patience: epochs_run(losses, patience) - 1,
            "Off by one: stop when the count reaches `patience`.": lambda x, p: epochs_run(x, p + 1),
        },
    ),
    "precision_and_recall": Exercise(
        precision_and_recall,
        [({**GOOD, "genre": "jazz"}, (0.5, 1)), ({**POOR, "genre": "pop"}, (1, 0.5))],
        "Count the genre's right predictions. Divide by how often it was said, and by how often it was true.",
        {"They are swapped.": lambda labels, said, genre: precision_and_recall(said, labels, genre)},
    ),
    "most_confident": Exercise(
        most_confident,
        [({"probabilities": SNIPPETS}, 2), ({"probabilities": SNIPPETS[:, [0, 2, 1]][::-1]}, 1)],
        "Take each genre's highest probability over the snippets (axis 0), and then the argmax of those.",
        {
            "That is the soft vote. Only the highest probability counts.": lambda p: p.mean(axis=0).argmax(),
            "That is the snippet's number. Return the genre's.": lambda p: p.max(axis=1).argmax(),
        },
    ),
    "weighted_vote": Exercise(
        weighted_vote,
        [
            ({"probabilities": SNIPPETS, "weights": np.array([1, 3, 0, 0])}, [0.175, 0.1, 0.725]),
            ({"probabilities": SNIPPETS, "weights": np.array([2, 2, 2, 2])}, [0.525, 0.15, 0.325]),
        ],
        "np.average takes an axis and weights.",
        {
            "Use the weights.": lambda probabilities, weights: probabilities.mean(axis=0),
            "Divide by the sum of the weights.": lambda probabilities, weights: weights @ probabilities,
        },
    ),
    "balanced_accuracy": Exercise(
        balanced_accuracy,
        [(GOOD, 0.875), (POOR, 0.75)],
        "For each true label, take the share of its recordings that were right. Then average those shares.",
        {
            "That is plain accuracy, which the large class rules.": accuracy,
            "Group by the true label, not by the prediction.": lambda labels, p: balanced_accuracy(p, labels),
        },
    ),
    "may_train_on": Exercise(
        may_train_on,
        [
            ({"table": CAST, "speaker": "Ann", "sentence": "s1"}, [False, False, False, True]),
            ({"table": CAST, "speaker": "Bo", "sentence": "s1"}, [False, True, False, False]),
        ],
        "Two comparisons with !=, each in brackets, joined by &.",
        {
            "A leak: another speaker still says the test sentence.": lambda t, who, _: t["group"] != who,
            "A leak: a clip must differ in both ways.": lambda t, who, s: (
                (t.group != who) | (t.sentence != s)
            ),
        },
    ),
    "verdict_or_unsure": Exercise(
        verdict_or_unsure,
        [
            ({"scores": {"robin": 0.9, "wren": 0.1}, "least": 0.75}, "robin"),
            ({"scores": {"robin": 0.6, "wren": 0.4}, "least": 0.75}, "unsure"),
            ({"scores": {"robin": 0.25, "wren": 0.75}, "least": 0.75}, "wren"),
        ],
        "max(scores, key=scores.get) is the label with the highest probability.",
        {
            "max(scores) compares the names, not the probabilities.": lambda scores, least: max(scores),
            "Exactly `least` is enough.": lambda scores, least: verdict_or_unsure(scores, least + 1e-6),
        },
    ),
}
