"""Lesson 11's exercises: groups, doubt and a check of one's own data."""

from pathlib import Path

import pandas as pd

from .checking import Exercise


def speaker_of(path: str) -> str:
    name = Path(path).stem
    if "_" not in name:
        return "unknown"
    return name.split("_")[0]


def label_or_unsure(probabilities: dict[str, float], threshold: float) -> str:
    best = max(probabilities, key=lambda label: probabilities[label])
    if probabilities[best] >= threshold:
        return best
    return "unsure"


def narrow_classes(table: pd.DataFrame, least: int) -> list[str]:
    groups = table.groupby("label")["group"].nunique()
    narrow = groups[groups < least]
    return sorted(narrow.index)


BIRDS = pd.DataFrame(
    {
        "label": ["wren", "wren", "wren", "robin", "robin", "owl"],
        "group": ["park", "park", "park", "park", "wood", "wood"],
    }
)
EXERCISES = [
    Exercise(
        speaker_of,
        [
            ({"path": "accents/irish/aoife_03.wav"}, "aoife"),
            ({"path": "my_clips/take 7.wav"}, "unknown"),
            ({"path": "my_clips/ewan_take_2.m4a"}, "ewan"),
        ],
        'Test with "_" in name, and cut with name.split("_").',
        {
            "The folders are still there. Start from the file's name.": lambda path: path.split("_")[0],
            "A name with no underscore would be a group of its own.": lambda p: Path(p).stem.split("_")[0],
        },
    ),
    Exercise(
        label_or_unsure,
        [
            ({"probabilities": {"robin": 0.9, "wren": 0.1}, "threshold": 0.75}, "robin"),
            ({"probabilities": {"robin": 0.6, "wren": 0.4}, "threshold": 0.75}, "unsure"),
            ({"probabilities": {"robin": 0.25, "wren": 0.75}, "threshold": 0.75}, "wren"),
        ],
        "max(probabilities, key=probabilities.get) is the label with the highest probability.",
        {
            "A plain max compares the names, not the probabilities.": lambda probabilities, _: max(
                probabilities
            ),
            "Exactly the threshold is enough.": lambda p, threshold: label_or_unsure(p, threshold + 1e-6),
        },
    ),
    Exercise(
        narrow_classes,
        [
            ({"table": BIRDS, "least": 2}, ["owl", "wren"]),
            ({"table": BIRDS, "least": 1}, []),
            ({"table": BIRDS, "least": 3}, ["owl", "robin", "wren"]),
        ],
        "Group by label, and count the groups with nunique, as in lesson 01.",
        {"Count different groups, not recordings.": lambda t, n: narrow_classes(t.assign(group=t.index), n)},
    ),
]
