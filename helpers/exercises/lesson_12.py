"""Lesson 12's exercises: the exam, from a folder to a saved Keras model."""

from pathlib import Path
from typing import Any

import keras
import librosa
import numpy as np
import pandas as pd
from keras import layers
from sklearn.model_selection import StratifiedGroupKFold

from . import exam
from .checking import Exercise


def list_recordings(folder: Path) -> pd.DataFrame:
    rows = []
    for file in sorted(folder.glob("*/*")):
        is_audio = file.suffix.lower() in (".wav", ".flac", ".ogg", ".mp3")
        if is_audio and not file.name.startswith("."):
            rows.append({"path": file, "label": file.parent.name})
    return pd.DataFrame(rows)


def file_to_input(path: Path) -> np.ndarray:
    samples, rate = librosa.load(path, sr=16_000)
    samples = librosa.util.fix_length(samples, size=16_000)
    mel = librosa.feature.melspectrogram(y=samples, sr=rate, n_fft=512, hop_length=256, n_mels=40)
    level = librosa.power_to_db(mel, ref=np.max)
    scaled = level / 80 + 1
    return scaled.T


def split_table(table: pd.DataFrame) -> tuple[pd.DataFrame, ...]:
    splitter = StratifiedGroupKFold(n_splits=5)
    folds = [rows for _, rows in splitter.split(table, table["label"], table["group"])]
    test = table.iloc[folds[0]]
    validation = table.iloc[folds[1]]
    training = table.iloc[np.concatenate(folds[2:])]
    return training, validation, test


def build_model(shape: tuple[int, int], classes: int) -> keras.Model:
    spectrogram = keras.Input(shape)
    x = layers.Conv1D(32, 3, padding="same", activation="relu")(spectrogram)
    x = layers.MaxPooling1D(2)(x)
    x = layers.Conv1D(32, 3, padding="same", activation="relu")(x)
    x = layers.GlobalAveragePooling1D()(x)
    probabilities = layers.Dense(classes, activation="softmax")(x)
    model = keras.Model(spectrogram, probabilities)
    model.compile(keras.optimizers.Adam(3e-3), "sparse_categorical_crossentropy")
    return model


def fit_model(model: keras.Model, training: tuple, validation: tuple) -> keras.callbacks.History:
    inputs, targets = training
    stop = keras.callbacks.EarlyStopping(patience=5, restore_best_weights=True)
    return model.fit(inputs, targets, epochs=20, validation_data=validation, callbacks=[stop], verbose=0)


def export_classifier(folder: Path, file: Path) -> list[str]:
    table = list_recordings(folder)
    X = np.stack([file_to_input(path) for path in table["path"]])
    classes, y = np.unique(table["label"], return_inverse=True)
    keras.utils.set_random_seed(0)
    model = build_model(X.shape[1:], len(classes))
    model.fit(X, y, batch_size=4, epochs=20, verbose=0)
    model.save(file)
    return classes.tolist()


def _tried_in_a_new_process(labels: list[str], folder: Path, file: Path) -> dict[str, Any]:
    if not file.exists():
        return {"file saved": False}
    new = list_recordings(exam.unseen(folder))
    numbers = exam.predict_elsewhere(file, np.stack([file_to_input(path) for path in new["path"]]))
    right = np.array(labels)[numbers] == new["label"]
    return {"file saved": True, "nine in ten are right": right.mean() >= 0.9}


def _everything(folder: Path) -> pd.DataFrame:
    return pd.DataFrame([{"path": file, "label": file.parent.name} for file in folder.glob("*/*")])


def _without_stopping(model: keras.Model, training: tuple, validation: tuple) -> keras.callbacks.History:
    return model.fit(*training, epochs=20, validation_data=validation, verbose=0)


RIGHT_INPUT = {"shape": (63, 40), "range": (0, 1)}
RIGHT_SPLIT = {
    "every row is used once": True,
    "a group is shared": False,
    "has every class": True,
    "fifths": True,
}
RIGHT_MODEL = {"adds up to 1": True, "has a convolution": True, "is small": True, "takes class numbers": True}
PASSED = {"file saved": True, "nine in ten are right": True}
EXERCISES = [
    Exercise(
        list_recordings,
        [
            ({"folder": exam.UNTIDY}, {"cat": ["B.WAV", "a.wav"], "dog": ["c.flac", "d.e.mp3"]}),
            ({"folder": exam.TIDY}, {"owl": ["hoot.ogg"]}),
        ],
        "A Path has .suffix, .name and .parent. pd.DataFrame takes a list of dictionaries.",
        {"Leave out the notes and the hidden files.": _everything},
        view=exam.names_by_label,
    ),
    Exercise(
        file_to_input,
        [
            ({"path": exam.SHORT}, {**RIGHT_INPUT, "loudest band": 5, "ends in silence": True}),
            ({"path": exam.LONG}, {**RIGHT_INPUT, "loudest band": 31, "ends in silence": False}),
        ],
        "In order: load, util.fix_length, feature.melspectrogram, power_to_db, divide, shift, and .T.",
        {
            "Time must come first.": lambda path: file_to_input(path).T,
            "Those are still decibels.": lambda path: 80 * file_to_input(path) - 80,
        },
        view=exam.input_facts,
    ),
    Exercise(
        split_table,
        [({"table": exam.ARTISTS}, RIGHT_SPLIT), ({"table": exam.SPEAKERS}, RIGHT_SPLIT)],
        "StratifiedGroupKFold gives five folds of positions. table.iloc turns positions into rows.",
        {"A leak: a group is in two parts.": lambda table: split_table(table.assign(group=table.index))},
        view=exam.split_facts,
    ),
    Exercise(
        build_model,
        [
            ({"shape": (63, 40), "classes": 3}, {**RIGHT_MODEL, "outputs": 3}),
            ({"shape": (216, 64), "classes": 10}, {**RIGHT_MODEL, "outputs": 10}),
        ],
        "Conv1D needs no Reshape. Global pooling before the last Dense layer keeps the model small.",
        {
            "Compile it, with the sparse loss.": lambda *sizes: keras.Model.from_config(
                build_model(*sizes).get_config()
            )
        },
        view=exam.model_facts,
    ),
    Exercise(
        fit_model,
        [
            (exam.training_task(validation_labels=[1, 0]), {"epochs": 6, "best weights kept": True}),
            (exam.training_task(validation_labels=[0, 1]), {"epochs": 20, "best weights kept": True}),
        ],
        "EarlyStopping takes patience and restore_best_weights. Give it to fit in a list, with verbose=0.",
        {"It should have stopped: this validation loss only rises.": _without_stopping},
        view=exam.training_facts,
    ),
    Exercise(
        export_classifier,
        [
            ({"folder": exam.TWO_CLASSES, "file": exam.MODEL_FILE}, PASSED),
            ({"folder": exam.THREE_CLASSES, "file": exam.MODEL_FILE}, PASSED),
        ],
        "np.unique(labels, return_inverse=True) gives the list and the numbers. Use small batches.",
        {"Save the model, with model.save(file).": lambda folder, file: []},
        view=_tried_in_a_new_process,
    ),
]
