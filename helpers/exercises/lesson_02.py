"""Lesson 02's exercises: sampling, spectra and the mel spectrogram."""

from typing import Any

import librosa
import numpy as np

from .checking import Exercise


def frame_count(length: int, hop: int) -> int:
    return 1 + length // hop


def power_spectrum(frame: np.ndarray, window: np.ndarray) -> np.ndarray:
    spectrum = np.fft.rfft(frame * window)
    return np.abs(spectrum) ** 2


def alias_frequency(hertz: float, rate: float) -> float:
    within_one_rate = hertz % rate
    return min(within_one_rate, rate - within_one_rate)


def mel_decibels(samples: np.ndarray, rate: int) -> np.ndarray:
    samples = librosa.resample(samples, orig_sr=rate, target_sr=16_000)
    mel = librosa.feature.melspectrogram(y=samples, sr=16_000, n_fft=512, hop_length=160, n_mels=40)
    return librosa.power_to_db(mel, ref=np.max)


def _falling_tone(hertz: float, seconds: float, rate: int) -> dict[str, Any]:
    """Its second half is 20 dB below its first."""
    time = np.arange(round(seconds * rate)) / rate
    return {"samples": np.sin(2 * np.pi * hertz * time) * np.where(time < seconds / 2, 1, 0.1), "rate": rate}


def _facts(level: np.ndarray, **_: Any) -> dict[str, Any]:
    band, quarter = level.mean(axis=1).argmax(), level.shape[1] // 4
    halves = [round(level[band, quarter]), round(level[band, 3 * quarter])]
    return {"shape": level.shape, "loudest band": band, "its dB in each half": halves}


WINDOW = np.array([0, 0.5, 1, 0.5])
EXERCISES = [
    Exercise(
        frame_count,
        [
            ({"length": 66_150, "hop": 512}, 130),
            ({"length": 1024, "hop": 512}, 3),
            ({"length": 1000, "hop": 512}, 2),
            ({"length": 10, "hop": 256}, 1),
        ],
        "Count the centres 0, hop, 2 x hop and so on, up to and including `length`.",
        {
            "Off by one: position 0 has a frame too.": lambda length, hop: length // hop,
            "A count is a whole number: use //.": lambda length, hop: 1 + length / hop,
            "Round down: no frame is centred past the end.": lambda length, hop: 1 + round(length / hop),
        },
    ),
    Exercise(
        power_spectrum,
        [
            ({"frame": np.array([1.0, -2, 3, 4]), "window": WINDOW}, [16, 18, 4]),
            ({"frame": np.array([2.0, 2, 2, 2]), "window": WINDOW}, [16, 4, 0]),
        ],
        "np.fft.rfft gives complex numbers, and np.abs gives their magnitudes.",
        {
            "That is the magnitude. Power is its square.": lambda x, window: abs(np.fft.rfft(x * window)),
            "Multiply by the window first.": lambda x, window: abs(np.fft.rfft(x)) ** 2,
            "Half of np.fft.fft is a mirror image. Use rfft.": lambda x, w: abs(np.fft.fft(x * w)) ** 2,
        },
    ),
    Exercise(
        alias_frequency,
        [
            ({"hertz": 5000, "rate": 8000}, 3000),
            ({"hertz": 1200, "rate": 8000}, 1200),
            ({"hertz": 9000, "rate": 8000}, 1000),
            ({"hertz": 20_000, "rate": 7350}, 2050),
        ],
        "hertz % rate is the place within one repeat. Above half the rate, measure back from the rate.",
        {
            "A tone below the Nyquist frequency stays as it is.": lambda hertz, rate: abs(rate - hertz),
            "It folds back, as in a mirror. It does not start again from 0.": lambda f, rate: f % (rate / 2),
        },
    ),
    Exercise(
        mel_decibels,
        [
            (
                _falling_tone(4000, 1, 44_100),
                {"shape": (40, 101), "loudest band": 31, "its dB in each half": [0, -20]},
            ),
            (
                _falling_tone(440, 0.5, 8000),
                {"shape": (40, 51), "loudest band": 5, "its dB in each half": [0, -20]},
            ),
        ],
        "Three calls: resample, feature.melspectrogram and power_to_db. Give the second one the new rate.",
        {"Resample first.": lambda samples, rate: mel_decibels(samples, 16_000)},
        view=_facts,
    ),
]
