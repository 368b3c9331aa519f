"""The two articles' experiments, as the tables of docs/results.md. Finished runs are kept, so it resumes.

Without options each experiment has the amounts of the `paper` profile.
"""

import argparse
from dataclasses import replace

import pandas as pd

import data_download
from helpers import get_profile, learn

PAPER = get_profile("paper")


def summary(frame: pd.DataFrame, by: list[str], measures: list[str]) -> str:
    """Percentages, as mean and SD over the seeds."""
    percent = frame.assign(**(100 * frame[measures]))
    return percent.groupby(by, sort=False)[measures].agg(["mean", "std"]).round(1).to_string()


def scalings(args: argparse.Namespace) -> None:
    recipe = replace(learn.XCEPTION, epochs=args.epochs or PAPER.xception_epochs)
    recipes = [replace(recipe, name=name, scaling=name) for name in ("min-max", "z-score", "log")]
    runs = learn.sweep(data_download.load(args.speech), recipes, seeds=args.seeds)
    print(summary(learn.results(runs), ["recipe"], ["snippet_accuracy", "accuracy", "majority"]))
    epochs = learn.histories(runs)
    best = epochs.loc[epochs.groupby(["recipe", "seed"])["val_loss"].idxmin()]
    print("The epochs that were kept:", best.groupby("recipe")["epoch"].agg(list).to_dict())


def batches(args: argparse.Namespace) -> None:
    epochs = args.epochs or PAPER.search_epochs
    budgets = {
        "min-max, equal epochs": {"scaling": "min-max"},
        "log, equal epochs": {},
        "log, equal steps": {"steps_per_epoch": args.steps // epochs},
    }
    recipes = [
        replace(learn.XCEPTION, name=name, batch_size=size, epochs=epochs, **settings)
        for name, settings in budgets.items()
        for size in args.sizes
    ]
    runs = learn.histories(learn.sweep(data_download.load(args.speech), recipes, seeds=args.seeds))
    print(summary(runs[runs["epoch"] == epochs], ["recipe", "batch_size"], ["val_accuracy"]))


def conquer(args: argparse.Namespace) -> None:
    music = data_download.load(args.music)
    runs = learn.sweep(music, [learn.CRNN], seeds=args.seeds)
    whole = learn.sweep(
        music, [replace(learn.CRNN_30S, epochs=args.epochs or PAPER.crnn_30s_epochs)], seeds=args.seeds
    )
    print(summary(learn.results(runs + whole), ["recipe"], ["snippet_accuracy", "accuracy"]))
    rules = pd.concat(
        learn.results(runs, how=rule).assign(rule=rule) for rule in [*learn.AGGREGATORS, "learned"]
    )
    print(summary(rules, ["rule"], ["accuracy"]))
    heard = pd.concat(learn.results(runs, heard=seconds).assign(heard=seconds) for seconds in (3, 10, 20, 30))
    print(summary(heard, ["heard"], ["accuracy"]))
    epochs = learn.histories(runs + whole)
    best = epochs.loc[epochs.groupby(["recipe", "seed"])["val_loss"].idxmin()]
    print(summary(best, ["recipe"], ["precision", "recall", "val_precision", "val_recall", "val_accuracy"]))
    print("The epochs that were kept:", best.groupby("recipe")["epoch"].agg(list).to_dict())


if __name__ == "__main__":
    experiments = {function.__name__: function for function in (scalings, batches, conquer)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("experiment", choices=experiments)
    parser.add_argument("--speech", default="savee")
    parser.add_argument("--music", default="gtzan")
    parser.add_argument("--seeds", type=int, default=PAPER.seeds)
    parser.add_argument("--epochs", type=int, help="for conquer, those of the 30 s model")
    parser.add_argument("--steps", type=int, default=PAPER.search_steps)
    parser.add_argument("--sizes", type=int, nargs="+", default=PAPER.batch_sizes)
    arguments = parser.parse_args()
    experiments[arguments.experiment](arguments)
