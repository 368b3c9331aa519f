"""A trained estimator as its user meets it: a file or an array in, a prediction out."""

import math
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import gettempdir
from typing import Any

import numpy as np
import pandas as pd

from data_download import UserError, audio_files

from ..jobs.parallel import in_threads
from ..sound.blocks import Block
from ..sound.decode import UnreadableAudio, array_blocks, file_blocks
from ..sound.recording import Recording, temporary_recording
from . import detection, storage, sureness
from .calibration import tempered
from .estimator import AudioEstimator, cut, in_chunks

Paths = str | Path | Iterable[str | Path]
GROUP_BYTES, MOST_FILES_A_GROUP = 2**22, 16


@dataclass(frozen=True)
class Prediction:
    """For one recording. If it is silent or unreadable, `label` is None and `problem` says why."""

    path: str | None
    label: str | None = None
    scores: dict[str, float] = field(default_factory=dict)  # each label's probability, over all the snippets
    problem: str | None = None
    timeline: pd.DataFrame = field(default_factory=pd.DataFrame, repr=False)  # each snippet's, by its start
    unsure: bool = False  # like none of the classes, or too close to call; `label` is still the best guess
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
            return self._judge([path], [recording], threshold)[0]

    def predict_all(self, paths: Paths, *, threshold: float | None = None) -> list[Prediction]:
        """Classify files and everything in folders. An unreadable file does not stop the others."""
        predict = partial(self._predict_or_explain, threshold=sureness.checked(threshold))
        return list(chain(*in_threads(predict, _in_groups(files_in(paths)), "Classifying", local=True)))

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

    def _predict_or_explain(self, files: list[Path], threshold: float) -> list[Prediction]:
        recordings, answers = {}, {}
        with ExitStack() as opened:
            for path in dict.fromkeys(map(str, files)):
                try:
                    reading = temporary_recording(file_blocks(path), self.estimator.spectrogram)
                    recordings[path] = opened.enter_context(reading)
                except UnreadableAudio as error:
                    answers[path] = Prediction(path, problem=error.cause)
                except OSError as error:  # a long file's spectrogram waits on disk
                    problem = f"cannot write to {gettempdir()}: {error.strerror}"
                    answers[path] = Prediction(path, problem=problem)
            judged = self._judge(list(recordings), list(recordings.values()), threshold)
        answers.update(zip(recordings, judged, strict=True))
        return [answers[str(file)] for file in files]

    def _judge(self, paths: Sequence[Any], recordings: list[Recording], threshold: float) -> list[Prediction]:
        """The snippets of all these recordings are classified together, which is quicker than in turn."""
        snippets, owners = cut(recordings, self.estimator.voting)
        if not snippets:
            return [Prediction(path, problem="silent") for path in paths]
        heard = zip(*map(self.estimator.hear, in_chunks(snippets)), strict=True)
        probabilities, likenesses = (np.concatenate(chunks, dtype=float) for chunks in heard)
        starts = np.array([snippet.start_seconds for snippet in snippets])
        predictions = []
        for owner, path in enumerate(paths):
            own = owners == owner
            predictions.append(self._vote(path, starts[own], probabilities[own], likenesses[own], threshold))
        return predictions

    def _vote(
        self,
        path: Any,
        starts: np.ndarray,
        probabilities: np.ndarray,
        likenesses: np.ndarray,
        threshold: float,
    ) -> Prediction:
        if not len(starts):
            return Prediction(path, problem="silent")
        calibrated = tempered(probabilities, self.estimator.temperature_)
        timeline = pd.DataFrame(calibrated, pd.Index(starts, name="start"), self.labels)
        vote, familiarity = self.estimator.vote(probabilities, likenesses)
        scores = dict(zip(self.labels, vote.tolist(), strict=True))
        unsure = sureness.is_unsure(vote, familiarity, threshold)
        return Prediction(path, self.labels[vote.argmax()], scores, None, timeline, unsure, familiarity)


def _in_groups(files: list[Path]) -> list[list[Path]]:
    """Small files go together. A large one stays alone, so that the cores share the work evenly."""
    groups: list[list[Path]] = []
    load = math.inf
    for file in files:
        size = max(os.path.getsize(file) if os.path.isfile(file) else 0, GROUP_BYTES / MOST_FILES_A_GROUP)
        if load + size > GROUP_BYTES:
            groups.append([])
            load = 0
        groups[-1].append(file)
        load += size
    return groups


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
