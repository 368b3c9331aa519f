"""Exercises on recordings, spectrograms and snippets (lessons 01 to 03, 06 and 11)."""

from pathlib import Path

import numpy as np
import pandas as pd

from ..sound.scaling import log_scale, min_max
from ..sound.snippets import snippet_starts
from .checking import Exercise


def minutes_per_label(table: pd.DataFrame) -> pd.Series:
    return table.groupby("label")["seconds"].sum() / 60


def has_a_twin(fingerprints: pd.Series) -> pd.Series:
    return fingerprints.duplicated(keep=False)


def power_spectrum(frame: np.ndarray, window: np.ndarray) -> np.ndarray:
    return np.abs(np.fft.rfft(frame * window)) ** 2


def frame_count(samples: int, hop: int) -> int:
    return 1 + samples // hop


def in_test_set(tracks: np.ndarray, share: float) -> np.ndarray:
    names = np.random.default_rng(0).permutation(np.unique(tracks))
    return np.isin(tracks, names[: round(share * len(names))])


def speaker_of(path: str) -> str:
    return Path(path).stem.split("_")[0]


def _sides(mask: np.ndarray, tracks: np.ndarray, share: float) -> dict[str, int]:
    test, train = set(tracks[np.asarray(mask, bool)]), set(tracks[~np.asarray(mask, bool)])
    return {"leak": bool(test & train), **({} if test & train else {"test tracks": len(test)})}


IMAGES = [{"x": np.array([[2.0, 4.0], [6.0, 10.0]])}, {"x": np.array([[0.0, 1.0], [100.0, 0.01]])}]
CLIPS = pd.DataFrame({"label": ["sad", "happy", "sad"], "seconds": [30.0, 120.0, 60.0]})
WINDOW = np.array([0, 0.5, 1, 0.5])
TRACKS = np.array([*"aaabbbcccdddeee"])
EXERCISES = {
    "minutes_per_label": Exercise(
        minutes_per_label,
        [{"table": CLIPS}, {"table": CLIPS.assign(label=["sad", "sad", "sad"])}],
        'table.groupby("label") gathers the rows of each label. Pick a column, then add it up.',
        {
            "Those are seconds.": lambda table: table.groupby("label")["seconds"].sum(),
            "That is the mean length. Add them up.": lambda table: (
                table.groupby("label")["seconds"].mean() / 60
            ),
        },
    ),
    "has_a_twin": Exercise(
        has_a_twin,
        [{"fingerprints": pd.Series([*"abac"])}, {"fingerprints": pd.Series([*"xyyyz"])}],
        "Look at the keep option of Series.duplicated.",
        {
            "You missed the first of each group: it has a twin too.": lambda fingerprints: (
                fingerprints.duplicated()
            )
        },
    ),
    "power_spectrum": Exercise(
        power_spectrum,
        [{"frame": np.array(frame), "window": WINDOW} for frame in ([1.0, -2, 3, 4], [2.0, 2, 2, 2])],
        "np.fft.rfft gives complex numbers, and np.abs their sizes.",
        {
            "That is the magnitude. Power is its square.": lambda frame, window: abs(
                np.fft.rfft(frame * window)
            ),
            "Multiply by the window first.": lambda frame, window: abs(np.fft.rfft(frame)) ** 2,
            "Half of np.fft.fft is a mirror image. Use rfft.": lambda f, window: (
                abs(np.fft.fft(f * window)) ** 2
            ),
        },
    ),
    "frame_count": Exercise(
        frame_count,
        [{"samples": 66_150, "hop": 512}, {"samples": 1024, "hop": 512}],
        "Count the centres 0, hop, 2 x hop and so on, up to and including `samples`.",
        {
            "Off by one: both position 0 and position `samples` can have a frame.": lambda samples, hop: (
                samples // hop
            ),
            "A count is a whole number: use //.": lambda samples, hop: 1 + samples / hop,
        },
    ),
    "min_max": Exercise(
        min_max,
        [*IMAGES, {"x": np.zeros((2, 2))}],
        "Subtract x.min() and divide by the range. `span or 1` is 1 when the span is 0.",
        {
            "Silence has a range of 0, and 0 / 0 is NaN.": lambda x: (x - x.min()) / np.ptp(x),
            "Wrong axis: use one minimum and one maximum for all.": lambda x: (
                (x - x.min(0)) / np.ptp(x, axis=0)
            ),
            "Divide by the range, not by the maximum.": lambda x: (x - x.min()) / x.max(),
        },
    ),
    "log_scale": Exercise(
        log_scale,
        [{**image, "epsilon": epsilon} for image, epsilon in zip(IMAGES, (1e-10, 1e-3), strict=True)],
        "Add epsilon inside np.log, and hand the result to sound.min_max.",
        {
            "Now rescale the logarithms to [0, 1].": lambda x, epsilon: np.log(x + epsilon),
            "log(0) is minus infinity: add epsilon first.": lambda x, epsilon: min_max(np.log(x)),
            "Use the epsilon that you are given.": lambda x, epsilon: log_scale(x),
        },
    ),
    "snippet_starts": Exercise(
        snippet_starts,
        [{"duration": d, "seconds": 3, "overlap": o} for d, o in ((30, 1), (9, 1), (6, 2), (2, 1))],
        "Each snippet starts seconds - overlap after the last. None may start later than duration - seconds.",
        {
            "The last snippet runs past the end.": lambda d, seconds, overlap: np.arange(
                0, d, seconds - overlap
            ),
            "Off by one: a snippet may end exactly at the end, and a short recording still gives one.": (
                lambda d, seconds, overlap: np.arange(0, d - seconds, seconds - overlap)
            ),
            "The step is seconds - overlap.": lambda d, seconds, overlap: np.arange(
                0, d - seconds + 0.01, overlap
            ),
        },
    ),
    "in_test_set": Exercise(
        in_test_set,
        [{"tracks": TRACKS, "share": 0.4}, {"tracks": np.array([*"abcd" * 3, *"aaaa"]), "share": 0.25}],
        "Choose among np.unique(tracks), then let np.isin find their snippets.",
        {
            "A leak: a track is on both sides. Choose tracks, not snippets.": lambda t, _: (
                np.arange(len(t)) % 2
            ),
            "True should mark the test snippets.": lambda tracks, share: ~in_test_set(tracks, share),
        },
        view=_sides,
    ),
    "speaker_of": Exercise(
        speaker_of,
        [{"path": "accents/irish/aoife_03.wav"}, {"path": "my_clips/scots/ewan_take_2.m4a"}],
        "Path(path).stem is the file's name without its folders and its suffix.",
        {
            "The folders are still there. Start from the file's name.": lambda path: path.split("_")[0],
            "Cut at the first underscore, not the last.": lambda path: Path(path).stem.rsplit("_", 1)[0],
        },
    ),
}
