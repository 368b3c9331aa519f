"""What lesson 12's checks hand to the learner's functions, and what they look at in the results."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import soundfile

from ..backend import keras

PITCHES = {"whistle": 2500, "hum": 200, "alarm": 800}
PREDICT = """import sys, keras, numpy
model = keras.models.load_model(sys.argv[1])
print(model.predict(numpy.load(sys.argv[2]), verbose=0).argmax(axis=1).tolist())"""
_temporary = tempfile.TemporaryDirectory()
ROOT = Path(_temporary.name)


def _tone(file: Path, hertz: float, seconds: float, rate: int) -> Path:
    file.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(file, 0.5 * np.sin(2 * np.pi * hertz * np.arange(seconds * rate) / rate), rate)
    return file


def _tones(folder: Path, labels: list[str], seed: int) -> Path:
    rng = np.random.default_rng(seed)
    for label in labels:
        for number in range(15):
            hertz, seconds = PITCHES[label] * rng.uniform(0.85, 1.15), rng.uniform(0.6, 1.4)
            _tone(folder / label / f"{number}.wav", hertz, seconds, 22_050)
    return folder


def _empty_files(folder: Path, names: list[str]) -> Path:
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    return folder


def unseen(folder: Path) -> Path:
    """New recordings of a folder's classes."""
    return _tones(ROOT / "unseen" / folder.name, [each.name for each in folder.iterdir()], seed=1)


def predict_elsewhere(file: Path, inputs: np.ndarray) -> list[int]:
    """The class numbers from a fresh process. The file is then deleted, so that it cannot pass twice."""
    np.save(ROOT / "inputs.npy", inputs)
    command = [sys.executable, "-c", PREDICT, str(file), str(ROOT / "inputs.npy")]
    finished = subprocess.run(command, capture_output=True, text=True, errors="replace")
    file.unlink()
    if finished.returncode:
        raise ValueError(f"the new process could not use your file: {finished.stderr[-500:]}")
    return json.loads(finished.stdout)


def training_task(validation_labels: list[int]) -> dict[str, Any]:
    """With the labels [0, 1] the validation loss falls for ever, and with [1, 0] it only rises."""
    dense = keras.layers.Dense(2, activation="softmax", kernel_initializer="zeros")
    model = keras.Sequential([keras.Input((1,)), dense])
    model.compile("sgd", "sparse_categorical_crossentropy")
    inputs = np.array([[1.0], [-1.0]])
    training, validation = (inputs, np.array([0, 1])), (inputs, np.array(validation_labels))
    return {"model": model, "training": training, "validation": validation}


def names_by_label(table: pd.DataFrame, **_: Any) -> dict[str, list[str]]:
    return {label: sorted(Path(path).name for path in rows["path"]) for label, rows in table.groupby("label")}


def input_facts(x: np.ndarray, **_: Any) -> dict[str, Any]:
    return {
        "shape": x.shape,
        "range": (round(float(x.min()), 2), round(float(x.max()), 2)),
        "loudest band": x.mean(axis=0).argmax(),
        "ends in silence": x[-1].max() < 0.01,
    }


def split_facts(parts: list[pd.DataFrame], table: pd.DataFrame) -> dict[str, Any]:
    paths = [part["path"] for part in parts]
    rows = [table[table["path"].isin(each)] for each in paths]
    shared = sum(part["group"].nunique() for part in rows) - table["group"].nunique()
    return {
        "every row is used once": sorted(pd.concat(paths)) == sorted(table["path"]),
        "a group is shared": shared > 0,
        "has every class": all(set(part["label"]) == set(table["label"]) for part in rows),
        "fifths": len(rows) == 3 and all(0.1 <= len(part) / len(table) <= 0.3 for part in rows[1:]),
    }


def model_facts(model: keras.Model, shape: tuple[int, int], classes: int) -> dict[str, Any]:
    output = np.asarray(model(np.random.default_rng(0).random((1, *shape), np.float32)))
    loss = getattr(model, "loss", None)
    return {
        "adds up to 1": abs(output.sum() - 1) < 1e-4,
        "has a convolution": any("Conv" in type(layer).__name__ for layer in model.layers),
        "is small": model.count_params() < 100_000,
        "takes class numbers": getattr(loss, "name", loss) == "sparse_categorical_crossentropy",
        "outputs": output.size,
    }


def training_facts(history: keras.callbacks.History, validation: tuple, **_: Any) -> dict[str, Any]:
    losses = history.history["val_loss"]
    now = history.model.evaluate(*validation, verbose=0)
    return {"epochs": len(losses), "best weights kept": abs(now - min(losses)) < 1e-5}


UNTIDY = _empty_files(
    ROOT / "pets", ["cat/a.wav", "cat/B.WAV", "cat/._a.wav", "cat/notes.txt", "dog/c.flac", "dog/d.e.mp3"]
)
TIDY = _empty_files(ROOT / "birds", ["owl/hoot.ogg"])
SHORT = _tone(ROOT / "440 Hz for half a second.wav", 440, 0.5, 44_100)
LONG = _tone(ROOT / "4000 Hz for two seconds.wav", 4000, 2, 22_050)
TWO_CLASSES = _tones(ROOT / "two_classes", ["whistle", "hum"], seed=0)
THREE_CLASSES = _tones(ROOT / "three_classes", ["whistle", "hum", "alarm"], seed=0)
MODEL_FILE = ROOT / "model.keras"
_rows = pd.DataFrame({"path": [f"{number}.wav" for number in range(60)]})
ARTISTS = _rows.assign(label=np.repeat(["blues", "jazz", "pop"], 20), group=np.arange(60) // 2)
SPEAKERS = _rows.assign(label=["sad", "happy", "angry"] * 20, group=np.arange(60) // 6)
