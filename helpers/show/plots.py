"""Pictures that several lessons or widgets share."""

import matplotlib.pyplot as plt
import pandas as pd

from .style import COLOURS


def timeline(
    probabilities: pd.DataFrame, totals: pd.Series | None = None, *, heard: int | None = None
) -> None:
    """Each snippet's probabilities, and beside them each label's total. Snippets after `heard` are dimmed."""
    totals = probabilities.mean() if totals is None else totals
    count, rows = len(probabilities), range(len(totals))
    _, (left, right) = plt.subplots(1, 2, sharey=True, width_ratios=(3, 1), figsize=(8, 2 + 0.25 * len(rows)))
    left.imshow(
        probabilities[totals.index].T, cmap="Blues", vmin=0, vmax=1, aspect="auto", interpolation="none"
    )
    if heard is not None:
        left.axvspan(min(heard, count) - 0.5, count - 0.5, color="white", alpha=0.8)
        left.axvline(min(heard, count) - 0.5, color=COLOURS[5])
    marks = range(0, count, count // 8 + 1)
    starts = probabilities.index.get_level_values(-1)
    left.set_xticks(marks, [f"{starts[mark]:.0f}" for mark in marks])
    left.set_yticks(rows, totals.index)
    what = "start of snippet (s)" if starts.name == "start" else "snippet"
    left.set(xlabel=f"{what}; darker is more probable")
    right.barh(rows, totals, color=[COLOURS[1] if total == totals.max() else COLOURS[4] for total in totals])
    right.set(xlabel="vote", title=f"prediction: {totals.idxmax()}")


def split(training: pd.DataFrame, test: pd.DataFrame) -> None:
    """Which speakers and sentences are in a fold's training data, and which are in its test data."""
    both = pd.concat([training, test])
    speakers, sentences = (pd.Index(sorted(set(both[key]))) for key in ("group", "sentence"))
    _, ax = plt.subplots()
    looks = [("training", training, "o", COLOURS[4], -0.1), ("test", test, "s", "black", 0.1)]
    for name, rows, marker, colour, lift in looks:  # one cell may hold recordings of both parts
        x, y = sentences.get_indexer(rows["sentence"]), speakers.get_indexer(rows["group"])
        ax.plot(x, y + lift, marker, color=colour, markersize=4, label=name)
    ax.set_yticks(range(len(speakers)), speakers)
    ax.set(xlabel="sentence", ylabel="speaker", xticks=[], ylim=(-0.5, len(speakers) - 0.5))
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
