"""How the gain of a soft vote varies with the number of classes and the accuracy of the snippets.

    python benchmarks/votes.py [linear] [crnn]

`linear` trains a quick model anew for every choice of two or more genres. `crnn` takes lesson 08's ten runs,
which `articles.py conquer` keeps, and lets each choose among those genres only.
"""

import argparse
from collections.abc import Iterator
from itertools import combinations, product

import librosa
import numpy as np
import pandas as pd
from lesson import run_lesson
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import StratifiedGroupKFold

import data_download
from helpers import sound

FRAMES = 130  # 3 s
MFCCS = (2, 4, 8, 20)  # fewer make a weaker model
TRAINING_TRACKS = (10, 80)  # of each genre, and so do fewer of these
BANDS = (0, 55, 65, 75, 85, 95, 100)  # of snippet accuracy


def choices(genres: pd.Series) -> Iterator[list[str]]:
    names = sorted(set(genres))
    for count in range(2, len(names) + 1):
        yield from map(list, combinations(names, count))


def accuracies(probabilities: pd.DataFrame, labels: pd.Series) -> dict[str, float]:
    """The index of `probabilities` names each snippet's track."""
    tables = {"snippet": probabilities, "vote": probabilities.groupby(level=0).mean()}
    right = {name: table.idxmax(axis=1) == labels[table.index] for name, table in tables.items()}
    return {"classes": probabilities.shape[1], **{name: 100 * each.mean() for name, each in right.items()}}


def statistics(path: str) -> np.ndarray:
    """(snippets, MFCCs, mean and SD), for a snippet every second."""
    samples, rate = librosa.load(path, duration=30)
    mfcc = librosa.feature.mfcc(y=samples, sr=rate, n_mfcc=max(MFCCS) + 1)[1:]
    snippets = librosa.util.frame(mfcc, frame_length=FRAMES, hop_length=FRAMES // 3)
    return np.stack([snippets.mean(axis=1).T, snippets.std(axis=1).T], axis=-1)


def linear() -> Iterator[dict[str, float]]:
    """Linear discriminant analysis, in five folds of tracks."""
    music = sound.usable(data_download.load("gtzan"))
    X, labels, track = sound.arrays(music, statistics)
    splitter = StratifiedGroupKFold(5, shuffle=True, random_state=0)
    folds = list(splitter.split(music, music["label"], music["audio"]))
    for genres, mfccs, most in product(choices(music["label"]), MFCCS, TRAINING_TRACKS):
        rows, wanted, tables = X[:, :mfccs].reshape(len(X), -1), np.isin(labels, genres), []
        for number, (known, held) in enumerate(folds):
            drawn = music.iloc[known].sample(frac=1, random_state=number).groupby("label").head(most)
            fit, test = wanted & np.isin(track, drawn.index), wanted & np.isin(track, music.index[held])
            model = LinearDiscriminantAnalysis("lsqr").fit(rows[fit], labels[fit])
            tables.append(pd.DataFrame(model.predict_proba(rows[test]), track[test], model.classes_))
        yield {**accuracies(pd.concat(tables), music["label"]), "tracks": most}


def crnn() -> Iterator[dict[str, float]]:
    """On the validation and test tracks together."""
    cells = run_lesson("08", "gtzan", profile="paper", until="def soft_vote")
    labels = cells["music"]["label"]
    for genres, table in product(choices(labels), cells["by_snippet"]):
        kept = table.loc[labels[table.index].isin(genres), genres]
        yield accuracies(kept.div(kept.sum(axis=1), axis=0), labels)


def report(scores: pd.DataFrame) -> None:
    scores["gain"] = scores["vote"] - scores["snippet"]
    scores["band"] = pd.cut(scores["snippet"], BANDS)
    by_classes = scores.groupby("classes")[["snippet", "gain"]].agg(["mean", "std"])
    print(by_classes.round(1).to_string())
    for columns in scores.columns.intersection(["classes", "tracks"]):
        gains = scores.pivot_table("gain", "band", columns, ["mean", "std", "size"], observed=True)
        print(gains.round(1).to_string())
    print(f"The largest of {len(scores)} gains: {scores['gain'].max():.1f}")


if __name__ == "__main__":
    studies = {"linear": linear, "crnn": crnn}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="+", choices=studies)
    for study in parser.parse_args().studies:
        report(pd.DataFrame(studies[study]()))
