"""Exercises on recordings, spectrograms and snippets (lessons 01 to 03, 06 and 11)."""

from pathlib import Path

import librosa
import numpy as np
import pandas as pd
from sklearn.model_selection import GroupShuffleSplit

from .checking import Exercise


def minutes_per_label(table: pd.DataFrame) -> pd.Series:
    return table.groupby("label")["seconds"].sum() / 60


def has_a_twin(hashes: pd.Series) -> pd.Series:
    return hashes.duplicated(keep=False)


def power_spectrum(frame: np.ndarray, window: np.ndarray) -> np.ndarray:
    return np.abs(np.fft.rfft(frame * window)) ** 2


def frame_count(samples: int, hop: int) -> int:
    return 1 + samples // hop


def centre_bands(x: np.ndarray) -> np.ndarray:
    return x - x.mean(axis=1, keepdims=True)


def decibel_scale(power: np.ndarray, depth: float) -> np.ndarray:
    level = librosa.power_to_db(power, ref=np.max, top_db=depth)
    return level / depth + 1


def snippet_count(duration: float, seconds: float, overlap: float) -> int:
    spare = max(0, duration - seconds)
    return 1 + int(spare // (seconds - overlap))


def in_test_set(tracks: np.ndarray, share: float) -> np.ndarray:
    splitter = GroupShuffleSplit(n_splits=1, test_size=share, random_state=0)
    _, test = next(splitter.split(tracks, groups=tracks))
    return np.isin(np.arange(len(tracks)), test)


def speaker_of(path: str) -> str:
    return Path(path).stem.split("_")[0]


def _sides(mask: np.ndarray, tracks: np.ndarray, share: float) -> dict[str, int]:
    test, train = set(tracks[np.asarray(mask, bool)]), set(tracks[~np.asarray(mask, bool)])
    return {"leak": bool(test & train), **({} if test & train else {"test tracks": len(test)})}


CLIPS = pd.DataFrame({"label": ["sad", "happy", "sad"], "seconds": [30.0, 120.0, 60.0]})
WINDOW = np.array([0, 0.5, 1, 0.5])
POWER = np.array([[100, 10], [1, 1e-6]])
EXERCISES = {
    "minutes_per_label": Exercise(
        minutes_per_label,
        [({"table": CLIPS}, {"happy": 2, "sad": 1.5}), ({"table": CLIPS.assign(label="sad")}, {"sad": 3.5})],
        'table.groupby("label") gathers the rows of each label. Pick a column, then add it up.',
        {
            "Those are seconds.": lambda table: table.groupby("label")["seconds"].sum(),
            "That is the mean length. Add them up.": lambda t: t.groupby("label")["seconds"].mean() / 60,
        },
    ),
    "has_a_twin": Exercise(
        has_a_twin,
        [
            ({"hashes": pd.Series([*"abac"])}, [True, False, True, False]),
            ({"hashes": pd.Series([*"xyyyz"])}, [False, True, True, True, False]),
        ],
        "Look at the keep option of Series.duplicated.",
        {"You missed the first of each group: it has a duplicate too.": lambda hashes: hashes.duplicated()},
    ),
    "power_spectrum": Exercise(
        power_spectrum,
        [
            ({"frame": np.array([1.0, -2, 3, 4]), "window": WINDOW}, [16, 18, 4]),
            ({"frame": np.array([2.0, 2, 2, 2]), "window": WINDOW}, [16, 4, 0]),
        ],
        "np.fft.rfft gives complex numbers, and np.abs their sizes.",
        {
            "That is the magnitude. Power is its square.": lambda x, window: abs(np.fft.rfft(x * window)),
            "Multiply by the window first.": lambda x, window: abs(np.fft.rfft(x)) ** 2,
            "Half of np.fft.fft is a mirror image. Use rfft.": lambda x, w: abs(np.fft.fft(x * w)) ** 2,
        },
    ),
    "frame_count": Exercise(
        frame_count,
        [
            ({"samples": 66_150, "hop": 512}, 130),
            ({"samples": 1024, "hop": 512}, 3),
            ({"samples": 1000, "hop": 512}, 2),
        ],
        "Count the centres 0, hop, 2 x hop and so on, up to and including `samples`.",
        {
            "Off by one: position 0 has a frame too.": lambda samples, hop: samples // hop,
            "A count is a whole number: use //.": lambda samples, hop: 1 + samples / hop,
            "Round down: no frame is centred past the end.": lambda samples, hop: 1 + round(samples / hop),
        },
    ),
    "centre_bands": Exercise(
        centre_bands,
        [
            ({"x": np.array([[1.0, 3], [10, 30]])}, [[-1, 1], [-10, 10]]),
            ({"x": np.array([[1.0, 2, 6], [5, 5, 5]])}, [[-2, -1, 3], [0, 0, 0]]),
        ],
        "Time is axis 1. With keepdims=True the means stay in a column, which NumPy can subtract from x.",
        {
            "That is one mean for the whole image.": lambda x: x - x.mean(),
            "Wrong axis: that centres each frame.": lambda x: x - x.mean(axis=0),
        },
    ),
    "decibel_scale": Exercise(
        decibel_scale,
        [
            ({"power": POWER, "depth": 40}, [[1, 0.75], [0.5, 0]]),
            ({"power": POWER / 100, "depth": 100}, [[1, 0.9], [0.8, 0.2]]),
        ],
        "ref=np.max puts the loudest value at 0 dB, and top_db is the depth. Then divide and shift.",
        {
            "Now move -depth to 0, and 0 to 1.": lambda x, d: librosa.power_to_db(x, ref=np.max, top_db=d),
            "Measure from the loudest value.": lambda x, d: librosa.power_to_db(x, top_db=d) / d + 1,
        },
    ),
    "snippet_count": Exercise(
        snippet_count,
        [
            ({"duration": 30, "seconds": 3, "overlap": 1}, 14),
            ({"duration": 9, "seconds": 3, "overlap": 1}, 4),
            ({"duration": 180, "seconds": 5, "overlap": 0}, 36),
            ({"duration": 0.5, "seconds": 3, "overlap": 2}, 1),
        ],
        "After the first snippet, each further one needs seconds - overlap of new audio.",
        {
            "The last snippet runs past the end.": lambda d, seconds, overlap: d // (seconds - overlap),
            "Count the first snippet too.": lambda d, seconds, overlap: (d - seconds) // (seconds - overlap),
        },
    ),
    "in_test_set": Exercise(
        in_test_set,
        [
            ({"tracks": np.array([*"aaabbbcccdddeee"]), "share": 0.4}, {"leak": False, "test tracks": 2}),
            ({"tracks": np.array([*"abcd" * 3, *"aaaa"]), "share": 0.25}, {"leak": False, "test tracks": 1}),
        ],
        "next(GroupShuffleSplit(...).split(tracks, groups=tracks)) gives the positions of both parts.",
        {
            "A leak: a track is on both sides.": lambda tracks, _: np.arange(len(tracks)) % 2,
            "True should mark the test snippets.": lambda tracks, share: ~in_test_set(tracks, share),
        },
        view=_sides,
    ),
    "speaker_of": Exercise(
        speaker_of,
        [({"path": "accents/irish/aoife_03.wav"}, "aoife"), ({"path": "my_clips/ewan_take_2.m4a"}, "ewan")],
        "Path(path).stem is the file's name without its folders and its suffix.",
        {
            "The folders are still there. Start from the file's name.": lambda path: path.split("_")[0],
            "Cut at the first underscore, not the last.": lambda path: Path(path).stem.rsplit("_", 1)[0],
        },
    ),
}
