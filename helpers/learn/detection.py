"""What happens when? Whatever stands out from a long recording is classified, and neighbours are joined."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from pathlib import Path

import numpy as np
import pandas as pd

from data_download.containers import open_container
from data_download.messages import tell

from ..jobs.parallel import as_finished, choose_place, progress_bar
from ..sound.blocks import Block
from ..sound.decode import UnreadableAudio, file_blocks
from ..sound.events import events
from ..sound.recording import held_recording
from ..sound.unlabelled import BACKGROUND
from .estimator import AudioEstimator, cut
from .sureness import is_unsure

COLUMNS = ["path", "start", "end", "label", "probability"]
THRESHOLD = 0.02  # Lower than that of `predict`, since noise makes every sound less familiar.
JOINED_SECONDS = 2  # Detections of one class that are this close are one, as a dog's barks are.


def detect(estimator: AudioEstimator, blocks: Iterable[Block], threshold: float) -> list[dict]:
    """The events of one recording, in order. Unsure ones, and those of the background class, are left out."""
    found: list[dict] = []
    for piece in _classified(estimator, blocks, threshold):
        last = found[-1] if found else None
        if last and last["label"] == piece["label"] and piece["start"] - last["end"] <= JOINED_SECONDS:
            last.update(end=piece["end"], probability=max(last["probability"], piece["probability"]))
        else:
            found.append(piece)
    return found


def detect_in_files(estimator: AudioEstimator, files: list[Path], threshold: float) -> pd.DataFrame:
    """The same for each file, side by side, under one progress bar."""
    stopped = False

    def listen(file: Path) -> list[dict] | UnreadableAudio:
        try:
            return detect(estimator, _counted(file_blocks(file), advance), threshold)
        except UnreadableAudio as error:
            return error

    def advance(minutes: int) -> None:
        if stopped:  # or a thread would go on for hours after an interrupt
            raise KeyboardInterrupt
        bar.update(min(minutes, total - bar.n))

    total, place = round(sum(map(_minutes, files))), choose_place("threads", len(files), local=True)
    with progress_bar(total, "Minutes heard") as bar, closing(as_finished(listen, files, place)) as work:
        try:
            results = dict(work)
        finally:
            stopped = True
        bar.update(total - bar.n)
    by_path = {str(file): results[number] for number, file in enumerate(files)}
    table = as_table({path: found for path, found in by_path.items() if isinstance(found, list)})
    for path, error in by_path.items():
        if isinstance(error, UnreadableAudio):
            table.attrs["problems"][path] = error.cause
            tell(f"Left out {path}: {error.cause}")
    return table


def as_table(found: dict[str | None, list[dict]]) -> pd.DataFrame:
    rows = [{"path": path, **event} for path, some in found.items() for event in some]
    table = pd.DataFrame(rows, columns=COLUMNS).astype({"start": float, "end": float, "probability": float})
    table.attrs["problems"] = {}
    return table.round({"start": 3, "end": 3, "probability": 4})


def _classified(estimator: AudioEstimator, blocks: Iterable[Block], threshold: float) -> Iterator[dict]:
    """A classifier that has learnt from noisy recordings may know an event only with its noise."""
    for some in filter(None, events(blocks, estimator.spectrogram)):
        votes = _sure_votes(estimator, {i: event.cleaned() for i, event in enumerate(some)}, threshold)
        if doubtful := {i: event.power for i, event in enumerate(some) if i not in votes}:
            votes |= _sure_votes(estimator, doubtful, threshold)
        for i, vote in sorted(votes.items()):
            label = estimator.classes_[vote.argmax()]
            if str(label).lower() != BACKGROUND:
                yield {"start": some[i].start, "end": some[i].end, "label": label, "probability": vote.max()}


def _sure_votes(
    estimator: AudioEstimator, powers: dict[int, np.ndarray], threshold: float
) -> dict[int, np.ndarray]:
    """The probabilities of those spectrograms that the estimator is not unsure of."""
    recordings = [held_recording(power, estimator.spectrogram) for power in powers.values()]
    snippets, owners = cut(recordings, estimator.voting)
    probabilities, likenesses = estimator.hear(snippets)
    votes = {}
    for owner, number in enumerate(powers):
        vote, familiarity = estimator.vote(probabilities[owners == owner], likenesses[owners == owner])
        if not is_unsure(vote, familiarity, threshold):
            votes[number] = vote
    return votes


def _counted(blocks: Iterable[Block], advance: Callable[[int], None]) -> Iterator[Block]:
    seconds = 0.0
    for samples, rate in blocks:
        minutes, seconds = divmod(seconds + len(samples) / rate, 60)
        if minutes:
            advance(int(minutes))
        yield samples, rate


def _minutes(file: Path) -> float:
    """What its header claims, which is good enough for a progress bar."""
    import av  # which `predict` can do without, on a WAV file

    with suppress(Exception), open(file, "rb") as stream, open_container(stream) as container:
        return (getattr(container, "duration", 0) or 0) / av.time_base / 60
    return 0
