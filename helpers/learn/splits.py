"""Protocols: ways to divide recordings into training, validation and test data.

A split never separates the snippets or the parts of one recording, nor two files with the same audio.
"""

import warnings
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, product, repeat
from typing import Any

import numpy as np
import pandas as pd

from data_download import UserError
from data_download.messages import some, tell

from ..sound.auditing import audit
from ..sound.parts import with_parts

# The columns whose values each protocol keeps on one side.
PROTOCOLS = {"random": [], "kfold": [], "grouped": ["group"], "strict": ["group", "sentence"]}
Fold = tuple[np.ndarray, np.ndarray]
"""The positions of the rows to fit on, and of those held out."""


@dataclass(frozen=True)
class Protocol:
    """A scikit-learn splitter for a recordings table. Only `random` has a `test_share` (0.2 by default).

    >>> cross_val_score(estimator, table, table["label"], cv=Protocol("grouped"))
    """

    name: str
    random_state: int = 0
    test_share: float | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or self.name not in PROTOCOLS:
            raise UserError(f"Unknown protocol {self.name!r}. Choose from {', '.join(PROTOCOLS)}.")
        if self.test_share is not None and not (self.name == "random" and 0 < self.test_share < 1):
            raise UserError("A test share is between 0 and 1, and only the random protocol takes one.")

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[Fold]:
        """Yield the positions of each fold's training recordings, and of its test recordings."""
        table = as_table(X, label=y, group=groups)
        table = parts_joined(table if "audio" in table else audit(table))
        if table["label"].nunique() < 2:
            raise UserError("A classifier needs recordings of at least two classes.")
        for known, test in self._folds(table):
            if unseen := set(table["label"][test]) - set(table["label"][known]):
                raise UserError(
                    f"Under the {self.name} protocol, a fold has no training recording of {sorted(unseen)}. "
                    "Each class needs recordings on both sides: add some, or use the random protocol."
                )
            yield known, test

    def get_n_splits(self, X: Any, y: Any = None, groups: Any = None) -> int:
        return len(list(self.split(X, y, groups)))

    def _folds(self, table: pd.DataFrame) -> list[Fold]:
        if self.name == "grouped" and "split" in table:
            return [_declared_test(table)]
        _require(table, self.name)
        if self.name == "random":
            known, test = share_out(table, (self.test_share or 0.2,), self.random_state)
            return [(known, test)]
        return _folds(table, self.name, self.random_state, 10 if self.name == "kfold" else 5)


def as_table(X: Any, **columns: Any) -> pd.DataFrame:
    """A recordings table, or a list of paths, as a table numbered from 0 with the given columns put in."""
    table = X.reset_index(drop=True) if isinstance(X, pd.DataFrame) else pd.DataFrame({"path": list(X)})
    return table.assign(**{name: np.asarray(each) for name, each in columns.items() if each is not None})


def default_protocol(table: pd.DataFrame) -> str:
    return "grouped" if "group" in table or "split" in table else "random"


def protocol_with_every_class(table: pd.DataFrame) -> str:
    """The default one, or `random` if a fold of groups would take a whole class away."""
    protocol = default_protocol(table)
    known, _ = validation_folds(table, protocol, seed=0)[-1]  # the fold that keeps the fewest
    return protocol if table["label"].iloc[known].nunique() == table["label"].nunique() else "random"


def validation_folds(table: pd.DataFrame, protocol: str | None, seed: int, most: int = 5) -> list[Fold]:
    """Folds of the training data by the protocol's rule, as far as two groups or sentences are left."""
    protocol, table = Protocol(protocol or default_protocol(table)).name, parts_joined(table)
    if protocol == "grouped" and "split" in table:
        held = table["split"] == "validation"
        rest = ~table["audio"].isin(table["audio"][held])
        if held.any() and table["label"][rest].nunique() == table["label"].nunique():
            return [(np.flatnonzero(rest), np.flatnonzero(held))]
    folds = _folds(table, protocol, seed, 3 if protocol == "strict" else most)
    # The first fold is a network's only one, so it should train on every class.
    return sorted(folds, key=lambda fold: -table["label"].iloc[fold[0]].nunique())


def share_out(table: pd.DataFrame, shares: tuple[float, ...], seed: int) -> list[np.ndarray]:
    """The index of the training recordings, then of one part for each share, with every class in each.

    scikit-learn's shuffled splits keep either the classes' shares or duplicates together, but not both.
    """
    rng, table = np.random.default_rng(seed), parts_joined(table)
    part: dict[str, int] = {}
    for _, audio in table.drop_duplicates(["label", "audio"]).groupby("label")["audio"]:
        counts = [max(1, round(share * len(audio))) if share else 0 for share in shares]
        wanted = Counter(dict(enumerate([1, *counts])))  # training comes first
        wanted -= Counter(part[each] for each in audio if each in part)  # placed with an earlier class
        free = np.array([each for each in audio if each not in part], object)
        part.update(zip(rng.permutation(free), chain(wanted.elements(), repeat(0)), strict=False))
    side = table["audio"].map(part)
    return [table.index[side == number].to_numpy() for number in range(len(shares) + 1)]


def without_test(table: pd.DataFrame) -> np.ndarray:
    """The positions of the rows that may be learnt: not the declared test part, nor what shares its audio."""
    if "split" not in table:
        return np.arange(len(table))
    audio = parts_joined(table)["audio"]
    return np.flatnonzero(~audio.isin(audio[table["split"] == "test"]))


def parts_joined(table: pd.DataFrame) -> pd.DataFrame:
    """The parts of a recording get the same `audio`, so that they stay together as copies do."""
    table = with_parts(table)
    if "part_of" not in table:
        return table
    return table.assign(audio=table["audio"].groupby(_joined_by_audio(table, "part_of")).transform("first"))


def _folds(table: pd.DataFrame, protocol: str, seed: int, most: int) -> list[Fold]:
    units = [_joined_by_audio(table, key) for key in PROTOCOLS[protocol] if key in table]
    units = [unit for unit in units if len(set(unit)) > 1] or [pd.factorize(table["audio"])[0]]
    folds = []
    for held in product(*(_held_out(table["label"], unit, seed, most) for unit in units)):
        inside, outside = np.all(held, axis=0), ~np.any(held, axis=0)
        if inside.any() and outside.any():
            folds.append((np.flatnonzero(outside), np.flatnonzero(inside)))
    if not folds:
        raise UserError(f"Too few groups or sentences are left to separate under the {protocol} protocol.")
    return folds


def _held_out(labels: pd.Series, units: np.ndarray, seed: int, most: int) -> list[np.ndarray]:
    """A mask for each of up to `most` folds of whole units, with the labels spread evenly."""
    from sklearn.model_selection import LeaveOneGroupOut, StratifiedGroupKFold  # `prepare` can do without

    count = min(most, labels.value_counts().max())
    if count < 2:
        raise UserError("With one training recording of each class, none can be spared for validation.")
    splitter = LeaveOneGroupOut() if len(set(units)) <= count else StratifiedGroupKFold(count)
    shuffled = np.random.default_rng(seed).permutation(units.max() + 1)[units]
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # a rare class misses some folds
        return [np.isin(range(len(units)), held) for _, held in splitter.split(labels, labels, shuffled)]


def _joined_by_audio(table: pd.DataFrame, key: str) -> np.ndarray:
    """A number for each value of a column. Values that share identical audio get the same number."""
    from scipy.cluster.hierarchy import DisjointSet  # `prepare` can do without

    numbers = pd.factorize(table[key], use_na_sentinel=False)[0]
    joined = DisjointSet(numbers)
    leader: dict[int, int] = {}  # the number that each joined set goes by
    for rows in table.groupby("audio").indices.values():
        first = leader.get(joined[numbers[rows[0]]], numbers[rows[0]])
        for row in rows[1:]:
            joined.merge(first, numbers[row])
        leader[joined[first]] = first
    return np.array([leader[joined[number]] for number in numbers])


def _declared_test(table: pd.DataFrame) -> Fold:
    """The table's own partition, less any training copy of test audio."""
    held = "test" if (table["split"] == "test").any() else "validation"  # many sets have no test part
    test = table["split"] == held
    declared = table["split"].isin(["train", "validation"]) & ~test
    known = declared & ~table["audio"].isin(table["audio"][test])
    if (leaks := declared & ~known).any() and "path" in table:
        tell(
            f"Not learnt, as they are copies or parts of {held} recordings: {some(table['path'][leaks], 5)}."
        )
    if not test.any() or table["audio"][known].nunique() < 2:
        raise UserError("The split (a column, or top folders) needs both training and test recordings.")
    return np.flatnonzero(known), np.flatnonzero(test)


def _require(table: pd.DataFrame, protocol: str) -> None:
    least = {"random": 3, "kfold": 10}.get(protocol, 2)
    counts = table.groupby("label")["audio"].nunique()
    if counts.min() < least:
        rare = ", ".join(f"{label!r} has {count}" for label, count in counts[counts < least].items())
        parts = " The parts of one recording count as one." if "part_of" in table else ""
        raise UserError(
            f"The {protocol} protocol needs {least} different recordings of each class; {rare}.{parts}"
        )
    for key in PROTOCOLS[protocol]:
        if key not in table or len(set(_joined_by_audio(table, key))) < 2:
            raise UserError(
                f"The {protocol} protocol needs a {key} column with at least two different {key}s."
            )
