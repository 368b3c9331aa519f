"""Keras as the helpers set it up, beside Keras as it comes, with oneDNN on and off, under AVX2.

    python benchmarks/kernels.py

The inputs are random numbers. Each figure is the median of three runs, and of six for Whisper.
"""

import os
import statistics
import subprocess
import sys
import time
from typing import Any

import numpy as np

NETWORKS = [  # its name, one input's shape, the batch size and the examples in an epoch
    ("mini_xception", (48, 48), 1, 40),
    ("mini_xception", (48, 48), 5, 403),
    ("mini_xception", (48, 48), 60, 603),
    ("small_cnn", (96, 80), 32, 1603),
    ("crnn", (130, 100), 32, 483),
]


def start_and_pace(model: Any, batch_size: int, count: int) -> tuple[float, float]:
    """The seconds that the first epoch takes beyond the second, and the examples a second."""
    x, y = np.random.rand(count, *model.input_shape[1:]).astype(np.float32), np.arange(count) % 6
    model.compile("sgd", "sparse_categorical_crossentropy", metrics=["accuracy"])
    seconds = []
    for _ in range(2):
        started = time.perf_counter()
        model.fit(x, y, batch_size, verbose=0)
        seconds.append(time.perf_counter() - started)
    return seconds[0] - seconds[1], count / seconds[1]


def measure(kind: str) -> None:
    from helpers import learn
    from helpers.backend import keras

    if kind == "plain":
        layers = (keras.layers.BatchNormalization, keras.layers.Conv2D, keras.layers.SeparableConv2D)
        for owner, method in [(keras.Model, "_make_function"), *((layer, "call") for layer in layers)]:
            setattr(owner, method, getattr(owner, method).__wrapped__)
    for name, shape, batch_size, count in NETWORKS:
        runs = [start_and_pace(getattr(learn, name)(shape, 6), batch_size, count) for _ in range(3)]
        start, pace = map(statistics.median, zip(*runs, strict=True))
        print(f"  {name}, batch {batch_size}: starts in {start:.1f} s, then {pace:,.0f} a second", flush=True)
    whisper, clip, times = learn.Whisper(), np.random.rand(400, 80).astype(np.float32), []
    for _ in range(6):
        started = time.perf_counter()
        whisper(clip, whisper.spectrogram)
        times.append(time.perf_counter() - started)
    print(f"  whisper-small, a 4 s clip: {statistics.median(times):.2f} s")


if __name__ == "__main__" and sys.argv[1:]:
    measure(sys.argv[1])
elif __name__ == "__main__":
    for kind in ("plain", "ours"):
        for onednn in "01":
            print(f"{kind}, oneDNN {'on' if onednn == '1' else 'off'}", flush=True)
            settings = {"TF_ENABLE_ONEDNN_OPTS": onednn, "ONEDNN_MAX_CPU_ISA": "AVX2"}
            subprocess.run([sys.executable, __file__, kind], env=os.environ | settings, check=True)
