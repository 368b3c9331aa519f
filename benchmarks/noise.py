"""Accuracy on clips as a phone would record them, after training on clean ones.

    python benchmarks/noise.py [DATA ...] [--recipes fast baseline whisper] [--seeds 3] [--rows N]

It scores the part of each set that played no part in the design: ESC-10's fold 4, a fifth of SAVEE, and the
test tracks of GTZAN's fault-filtered split. The seed draws the starting weights and the noise.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile
from joblib import Parallel, delayed
from noises import CONDITIONS
from sklearn.model_selection import train_test_split

import data_download
from helpers import learn


def split(name: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    table = data_download.load(name)
    if name == "savee":  # with its speakers on both sides
        table = table[["path", "label"]]
        parts = train_test_split(table, test_size=0.2, stratify=table["label"], random_state=0)
        return parts[0].sort_index(), parts[1].sort_index()
    if name == "esc10":
        return table[table["fold"] < 4], table[table["fold"] == 4]
    return table[table["split"].isin(["train", "validation"])], table[table["split"] == "test"]


def answers(
    path: str, classifiers: list[learn.Classifier], conditions: list[str], seed: list[int]
) -> list[dict]:
    """Each classifier's label for one recording under each condition."""
    samples, rate = soundfile.read(path, dtype="float32")
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for condition in conditions:
            file = Path(folder) / "clip"
            file.write_bytes(CONDITIONS[condition](samples, rate, np.random.default_rng(seed)))
            for number, classifier in enumerate(classifiers):
                rows.append(
                    {"number": number, "condition": condition, "said": classifier.predict(file).label}
                )
    return rows


def measure(name: str, recipes: list[str], conditions: list[str], seeds: int) -> pd.DataFrame:
    known, test = split(name)
    rows = []
    for seed in range(seeds):
        classifiers = []
        for recipe in recipes:
            estimator = learn.get_recipe(recipe)
            estimator.set_params(**{key: seed for key in estimator.get_params() if "random_state" in key})
            classifiers.append(learn.Classifier(estimator.fit(known, known["label"])))
        jobs = (
            delayed(answers)(path, classifiers, conditions, [seed, i]) for i, path in test["path"].items()
        )
        for label, found in zip(test["label"], Parallel(-1, prefer="threads")(jobs), strict=True):
            rows += [
                {**row, "recipe": recipes[row["number"]], "seed": seed, "right": row["said"] == label}
                for row in found
            ]
    by_seed = 100 * pd.DataFrame(rows).groupby(["recipe", "condition", "seed"], sort=False)["right"].mean()
    return by_seed.groupby(["recipe", "condition"], sort=False).agg(["mean", "std"])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", metavar="DATA", default=["esc10", "savee", "gtzan"])
    parser.add_argument("--recipes", nargs="+", default=["fast"])
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--rows", type=int, help="only the first so many conditions")
    args = parser.parse_args()
    for chosen in args.sets:
        scores = measure(chosen, args.recipes, list(CONDITIONS)[: args.rows], args.seeds)
        print(f"{chosen}, mean and SD of {args.seeds} seeds\n{scores.round(1).to_string()}", flush=True)
