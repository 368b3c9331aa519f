"""A trained estimator as its user meets it: a file or an array in, a prediction out."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import gettempdir

import numpy as np
import pandas as pd

from data_download import UserError, audio_files

from ..jobs.parallel import in_threads
from ..sound.decode import UnreadableAudio, array_blocks, file_blocks
from ..sound.recording import temporary_recording
from ..sound.snippets import sounding_snippets
from . import storage
from .calibration import tempered
from .estimator import AudioEstimator, in_chunks


@dataclass(frozen=True)
class Prediction:
    """For one recording. If it is silent or unreadable, `label` is None and `problem` says why."""

    path: str | None
    label: str | None = None
    scores: dict[str, float] = field(default_factory=dict)  # each label's probability, over all the snippets
    problem: str | None = None
    timeline: pd.DataFrame = field(default_factory=pd.DataFrame, repr=False)  # each snippet's, by its start


@dataclass(frozen=True)
class Classifier:
    """Predicts with a fitted estimator, leaving nothing in the cache, and saves it.

    >>> Classifier(FeatureSVM().fit(table, table["label"])).save("birds.model")
    """

    estimator: AudioEstimator

    @property
    def labels(self) -> list[str]:
        return self.estimator.classes_.tolist()

    def predict(self, audio: str | Path | np.ndarray, rate: int | None = None) -> Prediction:
        """Classify a file, or an array with its sample rate.

        >>> classifier.predict("clip.m4a").label
        >>> classifier.predict(samples, rate=44_100).timeline
        """
        if isinstance(audio, str | Path):
            path, blocks = str(audio), file_blocks(audio)
        elif rate is None:
            raise UserError("An array needs its sample rate: predict(samples, rate=44_100).")
        else:
            path, blocks = None, array_blocks(np.asarray(audio), rate)
        with temporary_recording(blocks, self.estimator.spectrogram) as recording:
            if recording.silent:
                return Prediction(path, problem="silent")
            snippets = sounding_snippets(recording, self.estimator.voting)
            chunks = [self.estimator.classify(chunk) for chunk in in_chunks(snippets)]
        probabilities = np.concatenate(chunks, dtype=float)
        starts = pd.Index([snippet.start_seconds for snippet in snippets], name="start")
        timeline = pd.DataFrame(tempered(probabilities, self.estimator.temperature_), starts, self.labels)
        vote = tempered(probabilities.mean(axis=0), self.estimator.temperature_)
        scores = dict(zip(self.labels, vote.tolist(), strict=True))
        return Prediction(path, self.labels[vote.argmax()], scores, timeline=timeline)

    def predict_all(self, paths: str | Path | Iterable[str | Path]) -> list[Prediction]:
        """Classify files and everything in folders. An unreadable file does not stop the others."""
        files: list[Path | Prediction] = []
        for path in map(Path, [paths] if isinstance(paths, str | Path) else paths):
            found = audio_files(path) if path.is_dir() else [path]
            files += found or [Prediction(str(path), problem="the folder holds no audio files")]
        return in_threads(self._predict_or_explain, files, "Classifying", local=True)

    def save(self, path: str | Path) -> None:
        """Write one file, under exactly this name, that `helpers.load` reads."""
        storage.save(self.estimator, Path(path))

    def _predict_or_explain(self, file: Path | Prediction) -> Prediction:
        try:
            return file if isinstance(file, Prediction) else self.predict(file)
        except UnreadableAudio as error:
            return Prediction(str(file), problem=error.cause)
        except OSError as error:  # a long file's spectrogram waits on disk
            return Prediction(str(file), problem=f"cannot write to {gettempdir()}: {error.strerror}")


def load(path: str | Path, *, encoder: str | None = None) -> Classifier:
    """Read a saved classifier. `encoder` says where its pretrained weights are, if they have moved."""
    return Classifier(storage.load(Path(path), encoder))
