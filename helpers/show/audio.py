"""Pictures of sound, and a short player."""

import io
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import soundfile
from IPython.display import Audio

from .. import sound
from ..sound.spectra import band_edges_hz
from .style import COLOURS, title

PLAYER_SECONDS = 6
PLAYER_RATE = 22_050


def excerpt_mp3(path: str | Path) -> bytes:
    """The start of a recording, small enough to keep in a notebook."""
    samples = sound.load_audio(path, rate=PLAYER_RATE, seconds=PLAYER_SECONDS)
    soundfile.write(
        buffer := io.BytesIO(), 0.7 * samples / (np.abs(samples).max() or 1), PLAYER_RATE, format="MP3"
    )
    return buffer.getvalue()


def player(path: str | Path) -> Audio:
    """A player for the first six seconds of a file."""
    audio = Audio(excerpt_mp3(path))
    audio.mimetype = "audio/mpeg"
    return audio


def waveform(samples: np.ndarray, rate: int, ax: Any = None) -> None:
    """Amplitude against time. A long recording is drawn as its outline, which looks the same."""
    ax = ax or plt.gca()
    step = len(samples) // 1000
    if step < 4:
        ax.plot(np.arange(len(samples)) / rate, samples, linewidth=1)
    else:
        blocks = samples[: len(samples) // step * step].reshape(-1, step)
        ax.fill_between(
            np.arange(len(blocks)) * step / rate, blocks.min(axis=1), blocks.max(axis=1), linewidth=0.3
        )
    ax.set(xlabel="time (s)", ylabel="amplitude", xlim=(0, len(samples) / rate))


def spectrogram(power: np.ndarray, features: sound.Features, ax: Any = None) -> None:
    """A power spectrogram in decibels, with its axes in seconds and hertz."""
    ax = ax or plt.gca()
    extent = (0, len(power) / features.frames_per_second, 0, features.bands)
    picture = ax.imshow(
        sound.decibels(power).T, origin="lower", aspect="auto", extent=extent, interpolation="nearest"
    )
    linear = np.linspace(0, features.rate / 2, features.bands)
    centres = band_edges_hz(features)[1:-1] if features.n_mels else linear
    marks = np.linspace(0, features.bands - 1, 5).astype(int)
    ax.set_yticks(marks + 0.5, [f"{np.round(centres[mark], -1):,.0f}" for mark in marks])
    ax.set(xlabel="time (s)", ylabel="Hz, in mel bands" if features.n_mels else "Hz")
    ax.figure.colorbar(picture, cax=ax.inset_axes((1.01, 0, 0.015, 1)), label="dB")


def recording(table: pd.DataFrame, index: int) -> None:
    """The waveform and mel spectrogram of a recording's first seconds."""
    features = sound.Features(n_fft=1024, hop=256, n_mels=80)
    samples = sound.load_audio(table.at[index, "path"], rate=features.rate, seconds=PLAYER_SECONDS)
    _, (top, bottom) = plt.subplots(2, sharex=True, figsize=(8, 3.8), height_ratios=(1, 2))
    waveform(samples, features.rate, top)
    spectrogram(sound.spectrogram(samples, features), features, bottom)
    top.set_xlabel("")
    title(f"{Path(table.at[index, 'path']).name}: {table.at[index, 'label']}", table)


def scaled(images: dict[str, np.ndarray]) -> None:
    """Each scaled image, with the histogram of its values."""
    if len(images) == 1:
        axes = plt.subplots(1, 2, figsize=(8, 3.4))[1][:, None]
    else:
        axes = plt.subplots(2, len(images), figsize=(2.4 * len(images), 4.8))[1]
    for (name, image), (picture, histogram) in zip(images.items(), axes.T, strict=True):
        picture.imshow(image.T, origin="lower", aspect="auto")
        picture.set(title=name, xlabel="time", ylabel="frequency", xticks=[], yticks=[])
        counts, edges = np.histogram(image, bins=40)
        histogram.stairs(counts, edges, fill=True)
        histogram.set(xlabel="scaled value", ylabel="pixels")


def snippets(samples: np.ndarray, rate: int, starts: np.ndarray, seconds: float) -> None:
    """A waveform, with a bar under it for each snippet."""
    _, (top, bottom) = plt.subplots(2, sharex=True, figsize=(8, 3.4))
    waveform(samples, rate, top)
    lanes = max(2, int(np.sum(starts < seconds)) + 1)
    rows = np.arange(len(starts)) % lanes
    bottom.hlines(rows, starts, starts + seconds, color=COLOURS[1], linewidth=min(8, 50 / lanes))
    bottom.set(xlabel="time (s)", ylabel="snippets", yticks=[], ylim=(lanes, -1))
    top.set_xlabel("")
