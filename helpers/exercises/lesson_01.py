"""Lesson 01's exercises: a table of recordings in pandas."""

import pandas as pd

from .checking import Exercise


def minutes_per_label(table: pd.DataFrame) -> pd.Series:
    return table.groupby("label")["seconds"].sum() / 60


def usable_rows(table: pd.DataFrame, shortest: float) -> pd.DataFrame:
    mask = (table["problem"] == "") & (table["seconds"] >= shortest)
    return table[mask]


def is_duplicate(hashes: pd.Series) -> pd.Series:
    return hashes.duplicated(keep=False)


def conflicting_hashes(table: pd.DataFrame) -> list[str]:
    counts = table.groupby("audio")["label"].nunique()
    conflicts = counts[counts > 1]
    return sorted(conflicts.index)


CLIPS = pd.DataFrame({"label": ["sad", "happy", "sad"], "seconds": [30.0, 120.0, 60.0]})
AUDITED = pd.DataFrame({"problem": ["", "silent", "", ""], "seconds": [1.0, 5.0, 2.0, 4.0]})
COPIES = pd.DataFrame({"audio": [*"ccaabbd"], "label": ["pop", "rock", "pop", "pop", "pop", "jazz", "jazz"]})
EXERCISES = [
    Exercise(
        minutes_per_label,
        [({"table": CLIPS}, {"happy": 2, "sad": 1.5}), ({"table": CLIPS.assign(label="sad")}, {"sad": 3.5})],
        'table.groupby("label") gathers the rows of each label. Pick a column, then add it up.',
        {
            "Those are seconds.": lambda table: table.groupby("label")["seconds"].sum(),
            "That is the mean length. Add them up.": lambda t: t.groupby("label")["seconds"].mean() / 60,
        },
    ),
    Exercise(
        usable_rows,
        [
            ({"table": AUDITED, "shortest": 2}, {"rows": [2, 3]}),
            ({"table": AUDITED, "shortest": 9}, {"rows": []}),
            ({"table": AUDITED, "shortest": 0.5}, {"rows": [0, 2, 3]}),
        ],
        'Make two masks, such as (table["problem"] == ""), and join them with &.',
        {
            "Exactly `shortest` is long enough.": lambda table, shortest: usable_rows(table, shortest + 0.01),
            "A row with a problem is still there.": lambda table, least: table[table["seconds"] >= least],
        },
        view=lambda rows, **_: {"rows": list(rows.index)},
    ),
    Exercise(
        is_duplicate,
        [
            ({"hashes": pd.Series([*"abac"])}, [True, False, True, False]),
            ({"hashes": pd.Series([*"ab"])}, [False, False]),
            ({"hashes": pd.Series([*"xyyyz"])}, [False, True, True, True, False]),
        ],
        "Look at the option keep of Series.duplicated.",
        {"The first copy is a duplicate too.": lambda hashes: hashes.duplicated()},
    ),
    Exercise(
        conflicting_hashes,
        [({"table": COPIES}, ["b", "c"]), ({"table": COPIES[2:5]}, []), ({"table": COPIES[:5]}, ["c"])],
        'Count the labels of each hash with groupby("audio") and nunique. Keep the counts above 1.',
        {
            "Copies with the same label are no conflict.": lambda t: sorted(
                t["audio"][t["audio"].duplicated()]
            )
        },
    ),
]
