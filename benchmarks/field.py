"""Unknown sounds, and events in long recordings, for a classifier that `train` made of ESC-10.

    python benchmarks/field.py [unsure left_out events] [--recipe fast] [--seeds 3] [--fold 4]

The classifier, and its threshold, come from the folds below the one that is scored. The design was settled on
folds 1 to 3. With fold 4, the speech and music are those parts of SAVEE and GTZAN that played no part in it.
"""

import argparse

import numpy as np
import pandas as pd
from noise import split
from noises import hiss, hum_and_rumble, pink
from soundscapes import EVENTS, RATE, score, soundscape

import data_download
import helpers
from helpers import learn

NOISES = {"pink noise": pink, "hiss": hiss, "hum and rumble": hum_and_rumble}


def trained(table: pd.DataFrame, recipe: str, seed: int) -> learn.Classifier:
    estimator = learn.get_recipe(recipe)
    estimator.set_params(**{key: seed for key in estimator.get_params() if "random_state" in key})
    return helpers.train(table, estimator, quiet=True)[0]


def share_unsure(classifier: learn.Classifier, paths: pd.Series) -> float:
    return 100 * float(np.mean([each.unsure for each in classifier.predict_all(paths)]))


def unsure(known: pd.DataFrame, test: pd.DataFrame, recipe: str, seed: int) -> dict[str, float]:
    classifier = trained(known, recipe, seed)
    final = test["fold"].iloc[0] == 4
    speech, music = (
        split(name)[1]["path"] if final else split(name)[0]["path"][::4] for name in ("savee", "gtzan")
    )
    heard = {"held-out clips": test["path"], "speech": speech, "music, 30 s": music}
    heard["music, 5 s"] = music + "#t=10,15"
    return {f"% unsure: {name}": share_unsure(classifier, paths) for name, paths in heard.items()}


def left_out(known: pd.DataFrame, test: pd.DataFrame, recipe: str, seed: int) -> dict[str, float]:
    """The classes are left out in five random pairs, so each is heard as an unknown sound once."""
    shares = []
    for pair in np.random.default_rng(seed).permutation(known["label"].unique().tolist()).reshape(-1, 2):
        classifier, new = trained(known[~known["label"].isin(pair)], recipe, seed), test["label"].isin(pair)
        shares.append([share_unsure(classifier, test["path"][rows]) for rows in (~new, new)])
    return dict(
        zip(
            ["% unsure: the eight classes", "% unsure: the two left out"],
            np.mean(shares, axis=0),
            strict=True,
        )
    )


def events(known: pd.DataFrame, test: pd.DataFrame, recipe: str, seed: int) -> dict[str, float]:
    """Ten minutes of each noise, with the fold's 40 events or with none."""
    classifier, rng, figures = trained(known, recipe, seed), np.random.default_rng(seed), {}
    clips = test[test["label"].isin(EVENTS)]
    cases = {"10 to 20 dB": (clips, (10, 20)), "0 dB": (clips, (0, 0)), "noise alone": (clips[:0], (0, 0))}
    for name, (placed_clips, above) in cases.items():
        counts = []
        for noise in NOISES.values():
            samples, placed = soundscape(placed_clips, noise, above, 600, rng)
            counts.append(score(classifier.detect(samples, RATE), placed))
        means = pd.DataFrame(counts).mean()
        if means["events"]:
            figures[f"{name}: % with the right label"] = 100 * means["labelled"] / means["events"]
            figures[f"{name}: % with tight times too"] = 100 * means["right"] / means["events"]
        figures[f"{name}: false alarms in ten minutes"] = means["false alarms"]
    return figures


if __name__ == "__main__":
    cases = {case.__name__: case for case in (unsure, left_out, events)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", default=list(cases))
    parser.add_argument("--recipe", default="fast")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--fold", type=int, default=4)
    args = parser.parse_args()
    esc = data_download.load("esc10")
    sides = esc[esc["fold"] < args.fold], esc[esc["fold"] == args.fold]
    for chosen in args.cases:
        runs = pd.DataFrame([cases[chosen](*sides, args.recipe, seed) for seed in range(args.seeds)])
        print(f"{args.recipe}, fold {args.fold}, {args.seeds} seeds")
        print(runs.agg(["mean", "std"]).T.round(1).to_string(), flush=True)
