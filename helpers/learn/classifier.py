"""A trained estimator as its user meets it: a file or an array in, a prediction out."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from tempfile import gettempdir
from typing import Any

import numpy as np
import pandas as pd

from data_download import UserError, audio_files

from ..jobs.parallel import in_threads
from ..sound.blocks import Block
from ..sound.decode import UnreadableAudio, array_blocks, file_blocks
from ..sound.recording import temporary_recording
from ..sound.snippets import sounding_snippets
from . import detection, storage, sureness
from .calibration import tempered
from .estimator import AudioEstimator, in_chunks

Paths = str | Path | Iterable[str | Path]


@dataclass(frozen=True)
class Prediction:
    """For one recording. If it is silent or unreadable, `label` is None and `problem` says why."""

    path: str | None
    label: str | None = None
    scores: dict[str, float] = field(default_factory=dict)  # each label's probability, over all the snippets
    problem: str | None = None
    timeline: pd.DataFrame = field(default_factory=pd.DataFrame, repr=False)  # each snippet's, by its start
    unsure: bool = (
        False  # It is like none of the classes, or too close to call. `label` is still the best guess.
    )
    familiarity: float | None = None  # the share of true recordings that are less like their class than this


@dataclass(frozen=True)
class Classifier:
    """Predicts with a fitted estimator, leaving nothing in the cache, and saves it.

    >>> Classifier(FeatureSVM().fit(table, table["label"])).save("birds.model")
    """

    estimator: AudioEstimator

    @property
    def labels(self) -> list[str]:
        return self.estimator.classes_.tolist()

    @property
    def lacks(self) -> str:
        """What it cannot do, in words, or "" if nothing."""
        if self.estimator.likeness_:
            return ""
        return (
            "It has not learnt what unknown sounds are like, so it is unsure only of close calls, and "
            "`detect` lists unknown sounds too. To add that, train it with a recipe such as fast or light."
        )

    def predict(
        self, audio: str | Path | np.ndarray, rate: int | None = None, *, threshold: float | None = None
    ) -> Prediction:
        """Classify a file, or an array with its sample rate. A higher `threshold` makes more answers unsure.

        >>> classifier.predict("clip.m4a").label
        >>> classifier.predict(samples, rate=44_100).timeline
        """
        threshold = sureness.checked(threshold)
        path = str(audio) if isinstance(audio, str | Path) else None
        blocks = file_blocks(path) if path is not None else _array_blocks(audio, rate)
        with temporary_recording(blocks, self.estimator.spectrogram) as recording:
            if recording.silent:
                return Prediction(path, problem="silent")
            snippets = sounding_snippets(recording, self.estimator.voting)
            chunks, likenesses = zip(*map(self.estimator.hear, in_chunks(snippets)), strict=True)
        probabilities = np.concatenate(chunks, dtype=float)
        starts = pd.Index([snippet.start_seconds for snippet in snippets], name="start")
        timeline = pd.DataFrame(tempered(probabilities, self.estimator.temperature_), starts, self.labels)
        vote, familiarity = self.estimator.vote(probabilities, np.concatenate(likenesses))
        scores = dict(zip(self.labels, vote.tolist(), strict=True))
        unsure = sureness.is_unsure(vote, familiarity, threshold)
        return Prediction(path, self.labels[vote.argmax()], scores, None, timeline, unsure, familiarity)

    def predict_all(self, paths: Paths, *, threshold: float | None = None) -> list[Prediction]:
        """Classify files and everything in folders. An unreadable file does not stop the others."""
        predict = partial(self._predict_or_explain, threshold=sureness.checked(threshold))
        return in_threads(predict, files_in(paths), "Classifying", local=True)

    def detect(
        self, audio: Paths | np.ndarray, rate: int | None = None, *, threshold: float | None = None
    ) -> pd.DataFrame:
        """What happens when, in files, in folders or in an array: path, start, end, label and probability.

        Each unreadable file is named, and is in the table's `attrs["problems"]` with the cause.

        >>> classifier.detect("night.wav").query("label == 'owl'")
        """
        threshold = sureness.checked(threshold, detection.THRESHOLD)
        if isinstance(audio, np.ndarray) or rate is not None:
            return detection.as_table(
                {None: detection.detect(self.estimator, _array_blocks(audio, rate), threshold)}
            )
        return detection.detect_in_files(self.estimator, list(dict.fromkeys(files_in(audio))), threshold)

    def save(self, path: str | Path) -> None:
        """Write one file, under exactly this name, that `helpers.load` reads."""
        storage.save(self.estimator, Path(path))

    def _predict_or_explain(self, file: Path, threshold: float) -> Prediction:
        try:
            return self.predict(file, threshold=threshold)
        except UnreadableAudio as error:
            return Prediction(str(file), problem=error.cause)
        except OSError as error:  # a long file's spectrogram waits on disk
            return Prediction(str(file), problem=f"cannot write to {gettempdir()}: {error.strerror}")


def files_in(paths: Paths) -> list[Path]:
    """A folder with no audio stays in the list, so that it is reported."""
    files = []
    for path in map(Path, [paths] if isinstance(paths, str | Path) else paths):
        files += (path.is_dir() and audio_files(path)) or [path]
    return files


def _array_blocks(samples: Any, rate: int | None) -> Iterator[Block]:
    if rate is None:
        raise UserError("An array needs its sample rate: predict(samples, rate=44_100).")
    return array_blocks(np.asarray(samples), rate)


def load(path: str | Path, *, encoder: str | None = None) -> Classifier:
    """Read a saved classifier. `encoder` says where its pretrained weights are, if they have moved."""
    return Classifier(storage.load(Path(path), encoder))
