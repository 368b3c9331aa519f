"""Protocols: ways to part recordings into training, validation and test data.

A split never parts snippets of one recording, nor two files with the same audio.
"""

import warnings
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from data_download import UserError

from ..sound.auditing import usable

PROTOCOLS = ("random", "kfold", "grouped", "strict")
Fold = tuple[np.ndarray, np.ndarray]
"""The rows to fit on, and the rows held out."""


@dataclass(frozen=True)
class Split:
    """Test recordings, and folds of the others that are parted by the same rule, for making choices.

    A network that stops early uses the first inner fold. A head chooses on all, then fits on `known`.
    """

    test: np.ndarray
    inner: list[Fold]
    protocol: str

    @property
    def train(self) -> np.ndarray:
        return self.inner[0][0]

    @property
    def validation(self) -> np.ndarray:
        return self.inner[0][1]

    @property
    def known(self) -> np.ndarray:
        return np.unique(np.concatenate([side for fold in self.inner for side in fold]))


def default_protocol(table: pd.DataFrame) -> str:
    return "grouped" if "group" in table or "split" in table else "random"


def make_splits(
    table: pd.DataFrame, protocol: str, *, seed: int = 0, shares: tuple[float, float] = (0.1, 0.1)
) -> list[Split]:
    """A protocol's splits. `shares` are the validation and test shares of `random`.

    >>> [split] = make_splits(table, "random")
    >>> table.loc[split.test]
    """
    if protocol not in PROTOCOLS:
        raise UserError(f"Unknown protocol {protocol!r}. Choose from {', '.join(PROTOCOLS)}.")
    table = table if "audio" in table else usable(table)
    if table["label"].nunique() < 2:
        raise UserError("A classifier needs recordings of at least two classes.")
    if protocol == "grouped" and "split" in table:
        splits = [_given_split(table, seed)]
    elif protocol == "random":
        _require_recordings(table, protocol, 3)
        train, validation, test = share_out(table, shares, seed)
        splits = [Split(test, [(train, validation)], protocol)]
    else:
        _require_columns(table, protocol)
        outer = _folds(table, protocol, seed, 10 if protocol == "kfold" else 5)
        splits = [Split(test, inner_folds(table.loc[rest], protocol, seed), protocol) for rest, test in outer]
    for split in splits:
        if unseen := set(table.loc[split.test, "label"]) - set(table.loc[split.known, "label"]):
            raise UserError(
                f"Under the {protocol} protocol, a fold has no training recording of {sorted(unseen)}. "
                "Each class needs recordings on both sides: add some, or use the random protocol."
            )
    return splits


def rehearsal(table: pd.DataFrame, split: Split, seed: int) -> Split:
    """A split that tests on this one's validation recordings: for comparing ideas before the real test."""
    return Split(split.validation, inner_folds(table.loc[split.train], split.protocol, seed), split.protocol)


def share_out(table: pd.DataFrame, shares: tuple[float, ...], seed: int) -> list[np.ndarray]:
    """The training recordings, then one part for each share, drawn class by class."""
    rng = np.random.default_rng(seed)
    part: dict[str, int] = {}
    for _, audio in table.drop_duplicates("audio").groupby("label")["audio"]:
        counts = [max(1, round(share * len(audio))) if share else 0 for share in shares]
        parts = [0, *np.repeat(range(1, len(shares) + 1), counts), *[0] * len(audio)]  # training comes first
        part.update(zip(rng.permutation(audio.to_numpy()), parts, strict=False))
    side = table["audio"].map(part)
    return [table.index[side == number].to_numpy() for number in range(len(shares) + 1)]


def inner_folds(table: pd.DataFrame, protocol: str, seed: int) -> list[Fold]:
    """Validation folds by the protocol's rule, as far as there are two groups or sentences left to part."""
    folds = _folds(table, protocol, seed, 3 if protocol == "strict" else 5)
    # The first fold is a network's only one, so it should train on every class.
    return sorted(folds, key=lambda fold: -table.loc[fold[0], "label"].nunique())


def _folds(table: pd.DataFrame, protocol: str, seed: int, most: int) -> list[Fold]:
    keys = {"grouped": ["group"], "strict": ["group", "sentence"]}.get(protocol, [])
    units = [_joined_by_audio(table, key) for key in keys if key in table]
    units = [unit for unit in units if len(set(unit)) > 1] or [pd.factorize(table["audio"])[0]]
    folds = []
    for held in product(*(_held_out(table["label"], unit, seed, most) for unit in units)):
        inside, outside = np.all(held, axis=0), ~np.any(held, axis=0)
        if inside.any() and outside.any():
            folds.append((table.index[outside].to_numpy(), table.index[inside].to_numpy()))
    if not folds:
        raise UserError(f"Too few groups or sentences are left to part them under the {protocol} protocol.")
    return folds


def _held_out(labels: pd.Series, units: np.ndarray, seed: int, most: int) -> list[np.ndarray]:
    """A mask for each of up to `most` folds of whole units, with the labels spread evenly."""
    from sklearn.model_selection import LeaveOneGroupOut, StratifiedGroupKFold

    count = min(most, labels.value_counts().max())
    if count < 2:
        raise UserError("With one training recording of each class, none can be spared for validation.")
    splitter = LeaveOneGroupOut() if len(set(units)) <= count else StratifiedGroupKFold(count)
    shuffled = np.random.default_rng(seed).permutation(units.max() + 1)[units]
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # a rare class misses some folds
        return [np.isin(range(len(units)), held) for _, held in splitter.split(labels, labels, shuffled)]


def _joined_by_audio(table: pd.DataFrame, key: str) -> np.ndarray:
    """A number for each value of a column. Values that share identical audio get the same number."""
    numbers = pd.factorize(table[key])[0]
    for rows in table.groupby("audio").indices.values():
        if len(rows) > 1:
            numbers[np.isin(numbers, numbers[rows])] = numbers[rows[0]]
    return numbers


def _given_split(table: pd.DataFrame, seed: int) -> Split:
    """The table's own partition, less any training copy of held-out audio."""
    if not (table["split"] == "test").any():  # many sets come as train and validation only
        table = table.assign(split=table["split"].replace("validation", "test"))
    test = table[table["split"] == "test"]
    rest = table[~table["audio"].isin(test["audio"])]
    validation = rest[rest["split"] == "validation"]
    train = rest[(rest["split"] == "train") & ~rest["audio"].isin(validation["audio"])]
    if test.empty or train["audio"].nunique() < 2:
        raise UserError("The split (a column, or top folders) needs both training and test recordings.")
    if validation.empty:
        return Split(test.index.to_numpy(), inner_folds(train, "grouped", seed), "grouped")
    return Split(test.index.to_numpy(), [(train.index.to_numpy(), validation.index.to_numpy())], "grouped")


def _require_recordings(table: pd.DataFrame, protocol: str, least: int) -> None:
    counts = (
        table.drop_duplicates("audio")["label"].value_counts().reindex(table["label"].unique(), fill_value=0)
    )
    if counts.min() < least:
        raise UserError(
            f"The {protocol} protocol needs {least} different recordings of each class; "
            f"{counts.idxmin()!r} has {counts.min()}."
        )


def _require_columns(table: pd.DataFrame, protocol: str) -> None:
    _require_recordings(table, protocol, 10 if protocol == "kfold" else 2)
    for key in {"grouped": ["group"], "strict": ["group", "sentence"]}.get(protocol, []):
        if key not in table or len(set(_joined_by_audio(table, key))) < 2:
            raise UserError(
                f"The {protocol} protocol needs a {key} column with at least two different {key}s."
            )
