"""What happens to a sound on its way into a phone. All of it is made in the waveform, apart from the code
that makes noisy copies for training. Levels are in dB below the sound while it is active.
"""

import io
from collections.abc import Callable
from functools import cache, partial

import av
import librosa
import numpy as np
import soundfile

Gain = Callable[[np.ndarray], np.ndarray]
Noise = Callable[[int, int, np.random.Generator], np.ndarray]
"""From a number of samples and their rate to noise with a power of 1."""


@cache
def _long_noise(gain: Gain, rate: int) -> np.ndarray:
    hertz = np.fft.rfftfreq(2**22, 1 / rate)
    white = np.fft.rfft(np.random.default_rng(0).normal(size=2**22))
    return np.fft.irfft(white * (hertz >= 20) * gain(np.maximum(hertz, 20))).astype(np.float32)


def shaped(gain: Gain, count: int, rate: int, rng: np.random.Generator) -> np.ndarray:
    """A random piece of Gaussian noise whose amplitude at each frequency from 20 Hz is `gain(hertz)`."""
    samples = _long_noise(gain, rate)
    start = rng.integers(len(samples) - count)
    piece = samples[start : start + count]
    return piece / piece.std()


hiss: Noise = partial(shaped, np.ones_like)
pink: Noise = partial(shaped, lambda hertz: hertz**-0.5)
rumble: Noise = partial(shaped, lambda hertz: 1 / np.hypot(hertz, 80))


def hum_and_rumble(count: int, rate: int, rng: np.random.Generator) -> np.ndarray:
    """Equal parts of mains hum, at 50 or 60 Hz with six harmonics, and of a rumble like traffic's."""
    cycles = rng.choice([50, 60]) * np.arange(rate) / rate
    second = sum(np.sin(2 * np.pi * (k * cycles + rng.random())) / k for k in range(1, 7))
    return (np.resize(second / np.std(second), count) + rumble(count, rate, rng)) / np.sqrt(2)


def active_level(samples: np.ndarray, rate: int) -> float:
    """The RMS of those frames of 50 ms that are within 20 dB of the loudest."""
    size = rate // 20
    power = np.mean(samples[: len(samples) // size * size].reshape(-1, size) ** 2, axis=1)
    return float(np.sqrt(power[power >= power.max() / 100].mean()))


def noisy(
    samples: np.ndarray,
    rate: int,
    rng: np.random.Generator,
    *,
    noise: Noise,
    down: float,
    before: float = 0,
    after: float = 0,
    under: bool = False,
) -> bytes:
    """A WAV file with so many seconds of noise before and after the sound, and perhaps under it."""
    samples = samples - samples.mean()
    start, stop = int(before * rate), int(before * rate) + len(samples)
    mixed = noise(stop + int(after * rate), rate, rng) * active_level(samples, rate) * 10 ** (-down / 20)
    mixed[start:stop] = samples + under * mixed[start:stop]
    return wav(mixed, rate)


def wav(samples: np.ndarray, rate: int, rng: object = None) -> bytes:
    soundfile.write(file := io.BytesIO(), samples, rate, "FLOAT", format="WAV")
    return file.getvalue()


def telephone(samples: np.ndarray, rate: int, rng: object) -> bytes:
    return wav(librosa.resample(samples, orig_sr=rate, target_sr=8000), 8000)


def encoded(samples: np.ndarray, rate: int, rng: object, *, kind: str, codec: str, bit_rate: int) -> bytes:
    frame = av.AudioFrame.from_ndarray(samples[None].astype(np.float32), format="fltp", layout="mono")
    frame.sample_rate = rate
    with av.open(file := io.BytesIO(), "w", format=kind) as container:
        stream = container.add_stream(codec, rate=48_000, layout="mono", bit_rate=bit_rate)
        assert isinstance(stream, av.AudioStream)
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()


CONDITIONS: dict[str, Callable[..., bytes]] = {
    "nothing": wav,
    "hiss before, 50 dB down": partial(noisy, noise=hiss, down=50, before=10),
    "hum and rumble around, 30 dB down": partial(noisy, noise=hum_and_rumble, down=30, before=5, after=8),
    "hum and rumble under, 10 dB down": partial(noisy, noise=hum_and_rumble, down=10, under=True),
    "pink noise under, 20 dB down": partial(noisy, noise=pink, down=20, under=True),
    "pink noise around and under, 20 dB down": partial(
        noisy, noise=pink, down=20, before=5, after=8, under=True
    ),
    "MP3, 64 kbit/s": partial(encoded, kind="mp3", codec="libmp3lame", bit_rate=64_000),
    "Opus, 24 kbit/s": partial(encoded, kind="ogg", codec="libopus", bit_rate=24_000),
    "8 kHz": telephone,
}
