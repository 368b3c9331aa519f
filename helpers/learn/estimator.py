"""What all our estimators share: recordings are cut into snippets, and the snippets vote."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from data_download import UserError

from ..sound.decode import UnreadableAudio
from ..sound.recording import Recording, read_all
from ..sound.snippets import Slicing, Snippet, sounding_snippets
from ..sound.spectra import Spectrogram
from .calibration import tempered
from .splits import as_table
from .sureness import Likeness
from .voting import soft_vote

SPECTROGRAM = Spectrogram(rate=16_000, n_fft=1024, hop=256, n_mels=80, lowest_hz=30)
SLICING = Slicing(seconds=6, most=20, random=True, elastic=True)
LIMITS = {"classes": 1_000, "recordings": 500_000}


@dataclass(frozen=True)
class Examples:
    """Snippets to learn from."""

    snippets: list[Snippet]
    owners: np.ndarray  # the position of each one's recording in the training table
    classes: np.ndarray  # the number of each one's class

    def of(self, recordings: np.ndarray) -> "Examples":
        """Only those of these recordings."""
        return self.at(np.flatnonzero(np.isin(self.owners, recordings)))

    def one_each(self, turn: int) -> "Examples":
        """One snippet of each recording, and another at each turn."""
        _, firsts, counts = np.unique(self.owners, return_index=True, return_counts=True)
        return self.at(firsts + turn % counts)

    def at(self, kept: np.ndarray) -> "Examples":
        return Examples([self.snippets[i] for i in kept], self.owners[kept], self.classes[kept])

    def weights(self) -> np.ndarray:
        """A weight for each snippet, such that classes weigh the same, and recordings within a class."""
        _, firsts = np.unique(self.owners, return_index=True)
        per_recording = np.bincount(self.owners)[self.owners]
        per_class = np.bincount(self.classes[firsts])[self.classes]
        weights = 1 / (per_recording * per_class)
        return weights / weights.mean()


class AudioEstimator(ClassifierMixin, BaseEstimator):
    """A scikit-learn classifier whose X is a recordings table, or a list of paths.

    A subclass has `spectrogram` and `slicing` among its parameters, and writes `learn` and `classify`.
    """

    spectrogram: Spectrogram
    slicing: Slicing
    has_network = False
    temperature_ = 1.0  # `train` sets it from held-out recordings
    likeness_: Likeness | None = None  # `train` has it learnt, by `learn_unknowns`

    def learn(self, recordings: list[Recording], table: pd.DataFrame) -> None:
        """Set the attributes that end in `_`. The table has a row for each recording."""
        raise NotImplementedError

    def classify(self, snippets: list[Snippet]) -> np.ndarray:
        """Each snippet's probability of each of `classes_`."""
        raise NotImplementedError

    def hear(self, snippets: list[Snippet]) -> tuple[np.ndarray, np.ndarray]:
        """The same, and how much each snippet is like its class: NaN if there is no `likeness_`."""
        return self.classify(snippets), np.full(len(snippets), np.nan)

    def learn_unknowns(self, table: pd.DataFrame) -> None:
        """After `fit`, and from the same table, set `likeness_`. It needs features, so a network has none."""

    def precompute(self, X: Any) -> None:
        """Put in the cache, on all cores, what several fits on parts of X would each compute."""

    @property
    def voting(self) -> Slicing:
        """The slicing at prediction, when all of a recording is heard."""
        return replace(self.slicing, most=None)

    def fit(self, X: Any, y: Any) -> Self:
        table = as_table(X, label=y)
        if table["label"].isna().any() or table["label"].nunique() < 2:
            raise UserError("A classifier needs a label for every recording, and at least two classes.")
        check_sizes(classes=table["label"].nunique(), recordings=len(table))
        recordings = self.read(table)
        self.classes_, self.temperature_, self.likeness_ = np.unique(table["label"]), 1.0, None
        self.learn(recordings, table.assign(audio=[recording.audio for recording in recordings]))
        return self

    def predict(self, X: Any) -> np.ndarray:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def predict_proba(self, X: Any) -> np.ndarray:
        return tempered(soft_vote(self.predict_snippets(X)).to_numpy(), self.temperature_)

    def predict_snippets(self, X: Any) -> pd.DataFrame:
        """Probabilities for each recording (its position in X) and each snippet (its start in seconds)."""
        check_is_fitted(self)
        snippets, owners = cut(self.read(X), self.voting)
        starts = [snippet.start_seconds for snippet in snippets]
        index = pd.MultiIndex.from_arrays([owners, starts], names=["recording", "start"])
        return pd.DataFrame(self.classify(snippets), index, self.classes_, dtype=float)

    def vote(self, probabilities: np.ndarray, likenesses: np.ndarray) -> tuple[np.ndarray, float | None]:
        """A sound's calibrated probabilities and its familiarity, from what `hear` gave for its snippets."""
        familiarity = self.likeness_.familiarity(likenesses) if self.likeness_ else None
        return tempered(probabilities.mean(axis=0, dtype=float), self.temperature_), familiarity

    def read(self, X: Any) -> list[Recording]:
        self.voting.check(self.spectrogram)
        recordings = []
        for found in read_all(as_table(X)["path"], self.spectrogram):
            if isinstance(found, UnreadableAudio):
                raise UnreadableAudio(found.path, f"{found.cause}. sound.usable(table) leaves it out.")
            if found.silent:
                raise UnreadableAudio(str(found.file), "silent. sound.usable(table) leaves it out.")
            recordings.append(found)
        return recordings

    def examples(self, recordings: list[Recording], table: pd.DataFrame) -> Examples:
        snippets, owners = cut(recordings, self.slicing)
        classes = pd.Index(self.classes_).get_indexer(table["label"])
        return Examples(snippets, owners, classes[owners])


def check_sizes(**counts: int) -> None:
    for name, count in counts.items():
        if count > LIMITS[name]:
            raise UserError(f"There are {count:,} {name}, and the limit is {LIMITS[name]:,}.")


def in_chunks(snippets: list[Snippet], size: int = 64) -> list[list[Snippet]]:
    """The same snippets a few at a time, so that memory does not grow with their number."""
    return [snippets[first : first + size] for first in range(0, len(snippets), size)]


def cut(recordings: list[Recording], slicing: Slicing) -> tuple[list[Snippet], np.ndarray]:
    """The snippets of all the recordings, and the position of each one's recording."""
    by_recording = [sounding_snippets(recording, slicing) for recording in recordings]
    owners = np.repeat(range(len(recordings)), [len(snippets) for snippets in by_recording])
    return [snippet for snippets in by_recording for snippet in snippets], owners
