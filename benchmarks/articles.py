"""The two articles' experiments, by the lessons' own code at the `paper` profile: tables of docs/results.md.

Each takes two to three hours on one core. Finished runs are kept, so it resumes.
"""

import argparse

import pandas as pd
from lesson import run_lesson


def summary(frame: pd.DataFrame, by: list[str], measures: list[str]) -> str:
    """Percentages, as mean and SD over the seeds."""
    percent = frame.assign(**(100 * frame[measures]))
    return percent.groupby(by, sort=False)[measures].agg(["mean", "std"]).round(1).to_string()


def scalings(dataset: str = "savee") -> None:
    cells = run_lesson("05", dataset, profile="paper")
    print(summary(cells["scores"], ["scaling"], ["per window", "per recording"]))
    print(f"The largest class, per window: {cells['majority']:.1%}")
    last = cells["curves"].groupby(["scaling", "seed"]).tail(1)
    print(summary(last, ["scaling"], ["accuracy", "val_accuracy"]))


def batches(dataset: str = "savee") -> None:
    cells = run_lesson("04", dataset, profile="paper")
    both = pd.concat([cells["by_epochs"], cells["by_steps"].assign(scaling="log, equal steps")])
    table = both.pivot_table("val_accuracy", index="batch_size", columns="scaling")
    print((100 * table).round(1).to_string())
    print(f"The largest class: {cells['majority']:.1%}")


def conquer(dataset: str = "gtzan") -> None:
    cells = run_lesson("08", dataset, profile="paper")
    print(summary(cells["rivals"], ["method", "part"], ["accuracy"]))
    print(summary(pd.DataFrame(cells["jingles"]).melt(var_name="jingles"), ["jingles"], ["value"]))
    print(summary(cells["listening"], ["snippets heard", "rule"], ["accuracy"]))
    curves = cells["curves"].assign(model="crnn")
    best = curves.loc[curves.groupby("seed")["val_loss"].idxmin()]
    print(summary(best, ["model"], ["precision", "recall", "val_precision", "val_recall", "val_accuracy"]))
    print("The epochs that were kept:", best["epoch"].tolist())


if __name__ == "__main__":
    experiments = {function.__name__: function for function in (scalings, batches, conquer)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("experiment", choices=experiments)
    parser.add_argument("dataset", nargs="?", help="another set than the article's")
    args = parser.parse_args()
    experiments[args.experiment](*filter(None, [args.dataset]))
