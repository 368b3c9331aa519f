"""Long recordings whose events are known: clips placed in steady noise. And how to score what is found."""

import numpy as np
import pandas as pd
from noises import Noise, active_level

from helpers import sound

RATE = 22_050
EVENTS = ["dog", "rooster", "crying_baby", "sneezing", "chainsaw"]
NOISE_LEVEL = 0.003
TIGHT_SECONDS = 0.5


def sounding_part(path: str) -> np.ndarray:
    """A clip from its first to its last 50 ms that are within 20 dB of the loudest, with short fades."""
    samples = sound.load_audio(path, rate=RATE)
    samples = samples - samples.mean()
    size = RATE // 20
    power = np.mean(samples[: len(samples) // size * size].reshape(-1, size) ** 2, axis=1)
    active = np.flatnonzero(power >= power.max() / 100)
    part = samples[active[0] * size : (active[-1] + 1) * size]
    edge = np.minimum(np.arange(len(part)), np.arange(len(part))[::-1])
    return part * np.minimum(1, edge / (0.005 * RATE)).astype(np.float32)


def soundscape(
    clips: pd.DataFrame, noise: Noise, above: tuple[float, float], seconds: int, rng: np.random.Generator
) -> tuple[np.ndarray, pd.DataFrame]:
    """Noise with each clip once in it, some decibels `above` it; and the clips' times and labels."""
    samples = NOISE_LEVEL * np.concatenate([noise(60 * RATE, RATE, rng) for _ in range(seconds // 60)])
    placed, slot = [], seconds / max(1, len(clips))
    for number, row in enumerate(clips.sample(frac=1, random_state=rng).itertuples()):
        part = sounding_part(row.path)
        start = round((number * slot + rng.uniform(2, slot - len(part) / RATE - 2)) * RATE)
        gain = NOISE_LEVEL * 10 ** (rng.uniform(*above) / 20) / active_level(part, RATE)
        samples[start : start + len(part)] += gain * part
        placed.append({"start": start / RATE, "end": (start + len(part)) / RATE, "label": row.label})
    return samples.astype(np.float32), pd.DataFrame(placed, columns=["start", "end", "label"])


def score(found: pd.DataFrame, placed: pd.DataFrame) -> dict[str, int]:
    """An event is `right` if one detection with its label starts and ends within half a second of it.

    A detection is a false alarm if it overlaps no event with its label, so a wrong label is one too.
    """
    pairs = found.reset_index(names="detection").merge(placed.reset_index(names="event"), on="label")
    touching = pairs[(pairs["start_x"] < pairs["end_y"]) & (pairs["start_y"] < pairs["end_x"])]
    starts, ends = touching["start_x"] - touching["start_y"], touching["end_x"] - touching["end_y"]
    tight = (starts.abs() <= TIGHT_SECONDS) & (ends.abs() <= TIGHT_SECONDS)
    return {
        "events": len(placed),
        "labelled": touching["event"].nunique(),
        "right": touching["event"][tight].nunique(),
        "false alarms": len(found) - touching["detection"].nunique(),
    }
