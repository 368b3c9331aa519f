"""The two articles' experiments, by the lessons' own code, as the tables of docs/results.md.

Without options each experiment has the amounts of the `paper` profile. Finished runs are kept, so it resumes.
"""

import argparse

import pandas as pd
from lesson import run_lesson

from helpers import get_profile

PAPER = get_profile("paper")


def summary(frame: pd.DataFrame, by: list[str], measures: list[str]) -> str:
    """Percentages, as mean and SD over the seeds."""
    percent = frame.assign(**(100 * frame[measures]))
    return percent.groupby(by, sort=False)[measures].agg(["mean", "std"]).round(1).to_string()


def scalings(args: argparse.Namespace) -> None:
    epochs = args.epochs or PAPER.xception_epochs
    seeds = args.seeds or PAPER.scaling_seeds
    cells = run_lesson("05", args.speech, profile="paper", scaling_seeds=seeds, xception_epochs=epochs)
    print(summary(cells["scores"], ["scaling"], ["per window", "per recording"]))
    print(f"The largest class, per window: {cells['majority']:.1%}")


def batches(args: argparse.Namespace) -> None:
    amounts = {"search_epochs": args.epochs or PAPER.search_epochs, "search_steps": args.steps}
    amounts |= {"search_seeds": args.seeds or PAPER.search_seeds, "batch_sizes": tuple(args.sizes)}
    cells = run_lesson("04", args.speech, profile="paper", **amounts)
    print(summary(cells["by_epochs"], ["scaling", "batch_size"], ["val_accuracy"]))
    print(summary(cells["by_steps"], ["batch_size"], ["val_accuracy"]))


def conquer(args: argparse.Namespace) -> None:
    epochs = args.epochs or PAPER.crnn_30s_epochs
    cells = run_lesson(
        "08", args.music, profile="paper", seeds=args.seeds or PAPER.seeds, crnn_30s_epochs=epochs
    )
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
    parser.add_argument("--seeds", type=int)
    parser.add_argument("--epochs", type=int, help="for conquer, those of the 30 s model")
    parser.add_argument("--steps", type=int, default=PAPER.search_steps)
    parser.add_argument("--sizes", type=int, nargs="+", default=PAPER.batch_sizes)
    parser.add_argument("--speech", default="savee")
    parser.add_argument("--music", default="gtzan")
    arguments = parser.parse_args()
    experiments[arguments.experiment](arguments)
