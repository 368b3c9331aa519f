"""A trained classifier: snippets to scores, and a file or an array to a verdict."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from data_download import UserError, audio_files

from ..sound.decode import UnreadableAudio, array_blocks, file_blocks
from ..sound.parallel import in_threads
from ..sound.recording import temporary_recording
from ..sound.snippets import SnippetSet, sounding_snippets
from .heads import Head, softmax
from .inputs import network_windows
from .recipes import Recipe
from .summarising import summaries

SNIPPETS_AT_ONCE = 64


@dataclass(frozen=True)
class Prediction:
    """The verdict on one recording. If it is silent or unreadable, `label` is None and `problem` says why."""

    path: str | None
    label: str | None = None
    scores: dict[str, float] = field(default_factory=dict)  # the mean over its snippets
    problem: str | None = None
    timeline: pd.DataFrame = field(default_factory=pd.DataFrame, repr=False)  # scores by start in seconds


@dataclass(frozen=True)
class Classifier:
    """A recipe with what it has learnt: a network, a head, or both."""

    recipe: Recipe
    labels: list[str]
    network: Any = field(default=None, repr=False)
    head: Head | None = field(default=None, repr=False)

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
        features, slicing = self.recipe.features, self.recipe.voting
        with temporary_recording(blocks, features) as recording:
            if recording.silent:
                return Prediction(path, problem="silent")
            places = [(0, *span) for span in sounding_snippets(recording, features, slicing)]
            values = self._score_all(SnippetSet(places, {0: recording}, {}, features, slicing))
        starts = pd.Index([start / features.frames_per_second for _, start, _ in places], name="start")
        timeline, mean = pd.DataFrame(values, starts, self.labels), values.mean(axis=0)
        scores = dict(zip(self.labels, mean.tolist(), strict=True))
        return Prediction(path, self.labels[mean.argmax()], scores, timeline=timeline)

    def predict_all(self, paths: str | Path | Iterable[str | Path]) -> list[Prediction]:
        """Classify files and everything in folders. An unreadable file does not stop the others."""
        files: list[Path | Prediction] = []
        for path in map(Path, [paths] if isinstance(paths, str | Path) else paths):
            found = audio_files(path) if path.is_dir() else [path]
            files += found or [Prediction(str(path), problem="the folder holds no audio files")]
        return in_threads(self._predict_or_explain, files, "Classifying", local=True)

    def score(self, snippets: SnippetSet) -> pd.DataFrame:
        """The scores table: a row for each (recording, start) and a column for each label."""
        recordings, starts, _ = np.array(snippets.places).T
        starts = starts / snippets.features.frames_per_second
        index = pd.MultiIndex.from_arrays([recordings, starts], names=["recording", "start"])
        return pd.DataFrame(self._score_all(snippets), index, self.labels)

    def save(self, path: str | Path) -> None:
        """Write one file, under exactly this name, that `helpers.load` reads."""
        from .storage import save

        save(self, Path(path))

    def _predict_or_explain(self, file: Path | Prediction) -> Prediction:
        try:
            return file if isinstance(file, Prediction) else self.predict(file)
        except UnreadableAudio as error:
            return Prediction(str(file), problem=error.cause)

    def _score_all(self, snippets: SnippetSet) -> np.ndarray:
        return np.concatenate(
            [self._score_chunk(part) for part in snippets.chunks(SNIPPETS_AT_ONCE)], dtype=float
        )

    def _score_chunk(self, snippets: SnippetSet) -> np.ndarray:
        opinions = [self.head(summaries(snippets, self.recipe))] if self.head else []
        if self.network is not None:
            windows = [network_windows(snippets[i], self.recipe) for i in range(len(snippets))]
            logs = np.log(self._forward(np.concatenate(windows)).numpy() + 1e-9)
            ends = np.cumsum([len(each) for each in windows])
            opinions.append(softmax(np.stack([part.mean(axis=0) for part in np.split(logs, ends[:-1])])))
        return softmax(np.log(np.array(opinions) + 1e-9).mean(axis=0))  # their geometric mean

    @cached_property
    def _forward(self) -> Callable[[np.ndarray], Any]:
        from .backend import tf

        network, signature = self.network, [tf.TensorSpec(self.network.input_shape)]
        return tf.function(lambda x: network(x, training=False), input_signature=signature, autograph=False)
