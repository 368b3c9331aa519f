"""A short player, and a first picture of a recording."""

import io
from pathlib import Path

import librosa
import matplotlib.pyplot as plt
import numpy as np
import soundfile
from IPython.display import Audio

from ..sound.decode import load_audio

SECONDS = 6
RATE = 22_050


def player(path: str | Path, *, seconds: float = SECONDS) -> Audio:
    """A player for the start of a file, as an MP3 that is small enough to keep in a notebook."""
    samples = load_audio(path, rate=RATE, seconds=seconds)
    soundfile.write(buffer := io.BytesIO(), 0.7 * samples / (np.abs(samples).max() or 1), RATE, format="MP3")
    audio = Audio(buffer.getvalue())
    audio.mimetype = "audio/mpeg"
    return audio


def recording(path: str | Path) -> None:
    """The waveform and mel spectrogram of a file's first seconds."""
    samples = load_audio(path, rate=RATE, seconds=SECONDS)
    samples = librosa.util.fix_length(samples, size=max(1024, len(samples)))
    mel = librosa.feature.melspectrogram(y=samples, sr=RATE, n_fft=1024, hop_length=256, n_mels=80)
    _, (top, bottom) = plt.subplots(2, sharex=True, figsize=(8, 4.4), height_ratios=(1, 3))
    librosa.display.waveshow(samples, sr=RATE, ax=top, max_points=2000, color="C0")
    level = librosa.power_to_db(mel, ref=np.max)
    librosa.display.specshow(level, sr=RATE, hop_length=256, x_axis="s", y_axis="mel", ax=bottom)
    top.set(xlabel="", ylabel="amplitude")
