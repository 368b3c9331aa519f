"""How much work a lesson does. Profiles differ in amounts only."""

import os
from dataclasses import dataclass

import pandas as pd

import data_download
from data_download import UserError
from data_download.messages import COMMAND
from data_download.tables import Kind

from .jobs import parallel
from .sound.auditing import usable

PROFILES = ("smoke", "workshop", "paper")
# fmt: off
AMOUNTS: dict[str, tuple] = {
    #                     smoke            workshop          paper
    "clips":             (200,             600,              None),
    "tracks":            (60,              600,              None),
    "sounds":            (150,             600,              None),
    "seeds":             (1,               2,                10),
    "live_epochs":       (2,               4,                10),
    "batch_sizes":       ((5, 25),         (5, 20, 60),      (1, 2, 3, 4, *range(5, 486, 20))),
    "search_epochs":     (1,               4,                30),
    "search_steps":      (8,               120,              120),
    "search_seeds":      (1,               2,                1),
    "scaling_seeds":     (1,               2,                5),
    "xception_epochs":   (2,               16,               100),
    "crnn_epochs":       (2,               10,               30),
    "crnn_30s_epochs":   (2,               20,               100),
    "fast_epochs":       (1,               10,               10),
    "cnn_epochs":        (6,               20,               60),
    "pretraining_steps": (60,              1200,             6000),
    "adapting_steps":    (15,              100,              300),
    "examples_per_class": ((1,),           (1, 4, 16),       (1, 2, 4, 8, 16)),
    "encoder":           ("whisper-tiny",  "whisper-small",  "whisper-small"),
}
# fmt: on
WORKERS = {"smoke": 2, "workshop": 2, "paper": 1}  # two batches of 485, or of 1,000 tracks, would pass 4 GB


@dataclass(frozen=True)
class Profile:
    name: str
    clips: int | None  # most speech recordings
    tracks: int | None  # most music recordings
    sounds: int | None  # most everyday sounds
    seeds: int
    live_epochs: int  # of a training that is watched as it runs
    batch_sizes: tuple[int, ...]
    search_epochs: int
    search_steps: int
    search_seeds: int
    scaling_seeds: int
    xception_epochs: int
    crnn_epochs: int
    crnn_30s_epochs: int
    fast_epochs: int
    cnn_epochs: int
    pretraining_steps: int
    adapting_steps: int
    examples_per_class: tuple[int, ...]
    encoder: str  # the largest to use

    def recordings(self, kind: Kind, name: str | None = None) -> pd.DataFrame:
        """The usable recordings of a set, cut at random to this profile's number, class by class."""
        table = data_download.choose(kind, name)
        most, count = {"speech": self.clips, "music": self.tracks, "sounds": self.sounds}[kind], len(table)
        if most and count > most:
            kept = table.groupby("label").sample(frac=most / count, random_state=0).index
            table = table.loc[kept.sort_values()]
            table.attrs["name"] += f", {len(table)} of {count}"
        print(f"{table.attrs['name']}: {len(table)} recordings, {table['label'].nunique()} classes")
        if self.name == "smoke":
            table.attrs["name"] += " (smoke test: not a result)"
        return usable(table)

    def encoder_on_disk(self) -> str | None:
        """The largest Whisper that is downloaded and within this profile, or None, with advice."""
        sizes = [name for name in data_download.SOURCES if name.startswith("whisper-")]
        for name in reversed(sizes[: sizes.index(self.encoder) + 1]):
            try:
                data_download.weights_path(name)
            except UserError:
                continue
            print(f"Encoder: {name}")
            return name
        print(f"Whisper is left out. To get it, use lesson 01 or run: {COMMAND} download {self.encoder}")
        return None


def get_profile(name: str, *used: str) -> Profile:
    """Start working to a profile. Prints how the amounts that a lesson has `used` fall short of `paper`."""
    if name not in PROFILES:
        raise UserError(f"Unknown profile {name!r}. Choose from {', '.join(PROFILES)}.")
    parallel.default_processes = WORKERS[name]
    # Each of TensorFlow's threads keeps memory. With one for each of 16 cores, a lesson would take 5 GB.
    os.environ.setdefault("TF_NUM_INTEROP_THREADS", "2")
    amounts = {key: values[PROFILES.index(name)] for key, values in AMOUNTS.items()}
    if name == "smoke":
        print(
            "The smoke profile only tests that the code runs. Its figures will not show what the text says."
        )
    for key in used:
        here, full = (len(v) if isinstance(v, tuple) else v for v in (amounts[key], AMOUNTS[key][-1]))
        if here != full:
            print(f"To save time, {key.replace('_', ' ')}: {here}, where the paper profile has {full}")
    return Profile(name, **amounts)
