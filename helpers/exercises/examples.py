"""Synthetic practice audio that stands in until a learner brings their own."""

from itertools import cycle
from pathlib import Path

import pandas as pd
import soundfile
from filelock import FileLock

import data_download

from ..sound.decode import load_audio


def takes_or_practice(folder: str | Path) -> pd.DataFrame:
    """The table of what has been recorded into a folder, or else of a few practice sounds."""
    if Path(folder).is_dir() and data_download.audio_files(Path(folder)):
        return data_download.load(Path(folder))
    print("You have kept no take yet, so synthetic practice sounds stand in.")
    practice = data_download.load("practice-sounds").query("label in ['bell', 'bird', 'knock']")
    return practice.groupby("label").head(6)[["path", "label"]]


def messy_folder(dataset: str, per_class: int) -> Path:
    """Class folders in mixed formats and rates, with a broken file, a copy and some litter among them."""
    folder = data_download.home() / "examples" / f"synthetic-{dataset}-{per_class}"
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_name(f".{folder.name}.lock")):
        if not folder.exists():
            _fill(folder, dataset, per_class)
    return folder


def _fill(folder: Path, dataset: str, per_class: int) -> None:
    table = data_download.load(dataset).groupby("label").sample(per_class, random_state=0)
    kinds = cycle([("wav", 16_000), ("mp3", 22_050), ("flac", 44_100), ("WAV", 22_050), ("aiff", 32_000)])
    with data_download.atomic_path(folder) as partial:
        for row, (suffix, rate) in zip(table.itertuples(), kinds, strict=False):
            file = partial / row.label / f"{row.group}_take {row.Index}.{suffix}"
            file.parent.mkdir(parents=True, exist_ok=True)
            soundfile.write(file, 0.8 * load_audio(row.path, rate=rate, seconds=12), rate)
        file.with_stem(f"{file.stem} copy").write_bytes(file.read_bytes())
        file.with_name("interrupted upload.wav").write_bytes(b"RIFF")
        (partial / ".DS_Store").write_bytes(b"litter")
