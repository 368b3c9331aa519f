"""The rivals: each job written the plain way, with librosa and Keras. `speed.py` runs them."""

import sys
from pathlib import Path
from typing import Any

import librosa
import numpy as np
import pandas as pd


def mel_snippets(samples: np.ndarray, step: int = 2, most: int | None = 14) -> list[np.ndarray]:
    """One librosa call for each 3 s snippet."""
    size, found = 3 * 22_050, []
    samples = librosa.util.fix_length(samples, size=max(size, len(samples)))
    for start in range(0, len(samples) - size + 1, step * 22_050)[:most]:
        mel = librosa.feature.melspectrogram(y=samples[start : start + size], sr=22_050, n_mels=100)
        found.append(librosa.power_to_db(mel, ref=np.max).T)
    return found


def snippet_loop(folder: str) -> None:
    """Compute every snippet, and write nothing."""
    print(sum(len(mel_snippets(librosa.load(file)[0])) for file in sorted(Path(folder).glob("*/*"))))


def plain_crnn(classes: int) -> Any:
    import keras

    stack = [keras.Input((130, 100)), keras.layers.Reshape((130, 100, 1))]
    for filters, pool in zip((16, 32, 64, 128, 256), ((2, 2), (2, 2), (2, 2), (1, 3), (1, 4)), strict=True):
        stack.append(keras.layers.Conv2D(filters, 3, padding="same", activation="relu"))
        stack += [keras.layers.BatchNormalization(momentum=0.9), keras.layers.MaxPooling2D(pool)]
    stack += [keras.layers.Reshape((-1, 256)), keras.layers.GRU(32), keras.layers.Dropout(0.3)]
    model = keras.Sequential([*stack, keras.layers.Dense(classes, activation="softmax")])
    model.compile(keras.optimizers.Adam(1e-4), "sparse_categorical_crossentropy")
    return model


def train_and_predict(csv: str) -> None:
    """From audio to predictions with the article's training settings, on the CSV's own split."""
    import keras

    keras.utils.set_random_seed(0)
    table = pd.read_csv(csv)
    table["number"], labels = pd.factorize(table["label"])

    def arrays(part: str) -> tuple[np.ndarray, np.ndarray]:
        rows = table[table["split"] == part]
        snippets = [mel_snippets(librosa.load(path)[0]) for path in rows["path"]]
        return np.concatenate(snippets) / 80 + 1, np.repeat(
            rows["number"].to_numpy(), list(map(len, snippets))
        )

    model, (x, y), validation = plain_crnn(len(labels)), arrays("train"), arrays("validation")
    stop = keras.callbacks.EarlyStopping(patience=6, restore_best_weights=True)
    callbacks = [stop, keras.callbacks.ReduceLROnPlateau(factor=0.2, patience=3)]
    model.fit(x, y, 32, 30, validation_data=validation, callbacks=callbacks, verbose=0)
    right = []
    for row in table[table["split"] == "test"].itertuples():
        scores = model.predict_on_batch(np.array(mel_snippets(librosa.load(row.path)[0], 1, None)) / 80 + 1)
        right.append(scores.sum(axis=0).argmax() == row.number)
    print(f"{np.mean(right):.1%}")


def serial_sweep(seeds: str, epochs: str, *sizes: str) -> None:
    """Lesson 04's search as a plain loop, on TensorFlow's own choice of threads."""
    import tensorflow as tf

    tf.constant(0)  # starts TensorFlow before the helpers can set its threads
    from lesson import run_lesson

    cells = run_lesson("04", "savee", until="learn.repeat(", search_epochs=int(epochs))
    for seed in range(int(seeds)):
        for size in map(int, sizes):
            cells["equal_epochs"](cells["log_scale"], size, seed)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
