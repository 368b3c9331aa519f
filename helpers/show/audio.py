"""Short players, and a first picture of a recording."""

import html
import io
from pathlib import Path

import librosa
import matplotlib.pyplot as plt
import numpy as np
import soundfile
from IPython.display import HTML, Audio

from ..sound.decode import load_audio

SECONDS = 6
RATE = 22_050


def player(audio: str | Path | np.ndarray, *, seconds: float = SECONDS) -> Audio:
    """A player for the start of a file, or for samples at 22,050 Hz."""
    samples = audio if isinstance(audio, np.ndarray) else load_audio(audio, rate=RATE, seconds=seconds)
    return _as_mp3(samples, np.abs(samples).max())


def players(versions: dict[str, np.ndarray], *, rate: int = RATE) -> HTML:
    """A player for each array of samples, under its name. They keep their loudness relative to each other.

    For one sound, `IPython.display.Audio(samples, rate=rate)` does the same in a larger file.
    """
    peak = max(np.abs(samples).max() for samples in versions.values())
    boxes = []
    for name, samples in versions.items():
        tag = _as_mp3(librosa.resample(samples, orig_sr=rate, target_sr=RATE), peak)._repr_html_()
        boxes.append(
            f'<div style="display: inline-block; margin-right: 1em">{html.escape(name)}<br>{tag}</div>'
        )
    return HTML("".join(boxes))


def recording(path: str | Path) -> None:
    """The waveform and mel spectrogram of a file's first seconds."""
    samples = load_audio(path, rate=RATE, seconds=SECONDS)
    samples = librosa.util.fix_length(samples, size=max(1024, len(samples)))
    mel = librosa.feature.melspectrogram(y=samples, sr=RATE, n_fft=1024, hop_length=256, n_mels=80)
    _, (top, bottom) = plt.subplots(2, sharex=True, figsize=(8, 5.2), height_ratios=(1, 3))
    librosa.display.waveshow(samples, sr=RATE, ax=top, max_points=2000, color="C0")
    level = librosa.power_to_db(mel, ref=np.max)
    librosa.display.specshow(level, sr=RATE, hop_length=256, x_axis="s", y_axis="mel", ax=bottom)
    top.set(xlabel="", ylabel="amplitude")


def _as_mp3(samples: np.ndarray, peak: float) -> Audio:
    """An MP3 is small enough to keep in a notebook."""
    soundfile.write(buffer := io.BytesIO(), 0.6 * samples / (peak or 1), RATE, format="MP3")
    audio = Audio(buffer.getvalue())
    audio.mimetype = "audio/mpeg"
    return audio
