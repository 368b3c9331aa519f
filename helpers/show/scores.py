"""Pictures of training and of its results."""

from collections.abc import Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator

from ..learn.splits import Split
from .style import COLOURS, DASHES, percent

MARKERS = "osD^vP"


def lines(frame: pd.DataFrame, x: str, y: str, *, by: str, ax: Any = None) -> Any:
    """The mean of `y` against `x` for each value of `by`, in a band of one SD over the seeds."""
    ax = ax or plt.gca()
    for i, (name, rows) in enumerate(frame.groupby(by, sort=False)):
        mean, spread = rows.groupby(x)[y].mean(), rows.groupby(x)[y].std().fillna(0)
        look = {"linestyle": DASHES[i % 4], "marker": MARKERS[i % 6], "markersize": 4}
        [line] = ax.plot(mean.index, mean, label=str(name), **look)
        ax.fill_between(
            mean.index, mean - spread, mean + spread, color=line.get_color(), alpha=0.15, linewidth=0
        )
    ax.set(xlabel=x.replace("_", " "), ylabel=y.replace("val_", "validation ").replace("_", " "))
    if x == "batch_size":
        sizes = sorted(set(frame[x]))
        sizes = sizes if len(sizes) < 8 else [1, 5, 25, 125, 485]
        ax.set_xscale("log")
        ax.set_xticks(sizes, map(str, sizes))
        ax.minorticks_off()
    else:
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    if "loss" not in y:
        percent(ax.yaxis)
    ax.legend(fontsize="small")
    return ax


def curves(history: pd.DataFrame, measures: Sequence[str], *, x: str = "epoch") -> None:
    """Training against validation as training goes on, with a panel for each measure."""
    _, axes = plt.subplots(1, len(measures), squeeze=False)
    for measure, ax in zip(measures, axes[0], strict=True):
        parts = [history.assign(part="training")]
        if f"val_{measure}" in history:
            parts.append(history.assign(part="validation", **{measure: history[f"val_{measure}"]}))
        lines(pd.concat(parts), x, measure, by="part", ax=ax)


def level(value: float, name: str, ax: Any = None) -> None:
    """A line across the plot, for a score to beat."""
    ax = ax or plt.gca()
    ax.axhline(value, color="grey", linewidth=1, label=name)
    ax.legend(fontsize="small")


def bars(
    frame: pd.DataFrame, measure: str = "accuracy", *, by: str = "recipe", majority: float | None = None
) -> None:
    """A bar for each value of `by`: its mean, its SD, and a dot for each row."""
    groups = frame.groupby(by, sort=False)[measure]
    _, ax = plt.subplots(figsize=(8, 1.8 + 0.38 * len(groups)))
    for row, (_, values) in enumerate(groups):
        several = len(values) > 1
        ax.barh(row, values.mean(), xerr=values.std() if several else None, color=COLOURS[4], capsize=3)
        ax.plot(values if several else [], [row] * len(values) * several, "k.", markersize=5)
        ax.text(1.02, row, f"{values.mean():.1%}" + several * f" ± {100 * values.std():.1f}", va="center")
    if majority is not None:
        ax.axvline(majority, color=COLOURS[5], linestyle="--")
        ax.text(majority, 1.02, "always the largest class", ha="center", transform=ax.get_xaxis_transform())
    ax.set_yticks(range(len(groups)), [str(name) for name, _ in groups])
    ax.set(xlim=(0, 1), xlabel=measure.replace("_", " "))
    ax.invert_yaxis()
    percent(ax.xaxis)


def confusion(verdicts: pd.DataFrame, *, mark: tuple[str, str] | None = None) -> None:
    """How many recordings of each label got each verdict. `mark` frames one (label, verdict) cell."""
    labels = sorted({*verdicts["label"], *verdicts["verdict"]})
    counts = pd.crosstab(verdicts["label"], verdicts["verdict"]).reindex(
        index=labels, columns=labels, fill_value=0
    )
    _, ax = plt.subplots(figsize=(6.5, 4.6))
    ax.imshow(counts, cmap="Blues", aspect="auto")
    for (row, column), count in np.ndenumerate(counts):
        if count:
            colour = "white" if count > counts.max(axis=None) / 2 else "black"
            ax.text(column, row, str(count), ha="center", va="center", color=colour, in_layout=False)
    if mark:
        corner = (labels.index(mark[1]) - 0.5, labels.index(mark[0]) - 0.5)
        ax.add_patch(plt.Rectangle(corner, 1, 1, fill=False, edgecolor=COLOURS[5], linewidth=3))
    ax.set_xticks(range(len(labels)), labels, rotation=30, ha="right")
    ax.set_yticks(range(len(labels)), labels)
    ax.set(xlabel="verdict", ylabel="true label")


def timeline(scores: pd.DataFrame, totals: pd.Series | None = None, *, heard: int | None = None) -> None:
    """Each snippet's scores, and beside them each label's total. Snippets after `heard` are dimmed."""
    totals = scores.mean() if totals is None else totals
    starts, rows = scores.index.get_level_values("start"), range(len(totals))
    _, (left, right) = plt.subplots(
        1, 2, sharey=True, width_ratios=(3, 1), figsize=(8, 1.8 + 0.25 * len(rows))
    )
    left.imshow(scores[totals.index].T, cmap="Blues", vmin=0, vmax=1, aspect="auto", interpolation="nearest")
    if heard is not None:
        left.axvspan(heard - 0.5, len(scores) - 0.5, color="white", alpha=0.8)
        left.axvline(heard - 0.5, color=COLOURS[5])
    marks = range(0, len(scores), len(scores) // 8 + 1)
    left.set_xticks(marks, [f"{starts[mark]:.0f}" for mark in marks])
    left.set_yticks(rows, totals.index)
    left.set(xlabel="start of snippet (s); darker is a higher score")
    right.barh(rows, totals, color=[COLOURS[1] if total == totals.max() else COLOURS[4] for total in totals])
    right.set(xlabel="total", title=f"verdict: {totals.idxmax()}")


def split(table: pd.DataFrame, fold: Split) -> None:
    """Which speakers and sentences a split trains on, validates on and tests on."""
    looks = {"training": ("o", COLOURS[4]), "validation": ("^", COLOURS[1]), "test": ("s", "black")}
    speakers, names = pd.factorize(table["group"], sort=True)
    cells = pd.DataFrame({"x": pd.factorize(table["sentence"], sort=True)[0], "y": speakers}, table.index)
    _, ax = plt.subplots()
    for (name, (marker, colour)), rows in zip(
        looks.items(), (fold.train, fold.validation, fold.test), strict=True
    ):
        lift = 0.18 * (list(looks).index(name) - 1)  # one cell may hold recordings of several parts
        ax.plot(cells["x"][rows], cells["y"][rows] + lift, marker, color=colour, markersize=4, label=name)
    ax.set_yticks(range(len(names)), names)
    ax.set(xlabel="sentence", ylabel="speaker", xticks=[], ylim=(-0.5, len(names) - 0.5))
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
