"""Pictures that several lessons or widgets share."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch

from .style import COLOURS


def timeline(
    probabilities: pd.DataFrame, totals: pd.Series | None = None, *, heard: int | None = None
) -> None:
    """Each snippet's probabilities, and beside them each label's total. Snippets after `heard` are dimmed."""
    totals = probabilities.mean() if totals is None else totals
    count, size = len(probabilities), (8, 2 + 0.25 * len(totals))
    if count == 1 and heard is None:
        _bars(totals, plt.subplots(figsize=size)[1])
        return
    _, (left, right) = plt.subplots(1, 2, sharey=True, width_ratios=(3, 1), figsize=size)
    _bars(totals, right)
    left.imshow(
        probabilities[totals.index].T, cmap="Blues", vmin=0, vmax=1, aspect="auto", interpolation="none"
    )
    if heard is not None:
        left.axvspan(min(heard, count) - 0.5, count - 0.5, color="white", alpha=0.8)
        left.axvline(min(heard, count) - 0.5, color=COLOURS[5])
    marks = range(0, count, count // 8 + 1)
    starts = probabilities.index.get_level_values(-1)
    left.set_xticks(marks, [f"{starts[mark]:.0f}" for mark in marks])
    what = "time (s)" if starts.name == "start" else "snippet"
    left.set(xlabel=f"{what}; darker is more probable")


def _bars(totals: pd.Series, ax: Axes) -> None:
    rows = range(len(totals))
    ax.barh(rows, totals, color=[COLOURS[1] if total == totals.max() else COLOURS[4] for total in totals])
    ax.set_yticks(rows, totals.index)
    ax.set(
        xlabel="probability",
        xlim=(0, 1),
        ylim=(len(rows) - 0.5, -0.5),
        title=f"prediction: {totals.idxmax()}",
    )


def split(table: pd.DataFrame, training: np.ndarray, test: np.ndarray) -> None:
    """A fold as a grid of speakers and sentences. `training` and `test` are positions in the table."""
    parts = {"not used": "0.9", "training": COLOURS[4], "test": "black"}
    part = np.zeros(len(table))
    part[training], part[test] = 1, 2
    grid = table.assign(part=part).pivot_table("part", "sentence", "group", "max")
    _, ax = plt.subplots(figsize=(7, 6))
    colours = ListedColormap(list(parts.values()))
    ax.pcolormesh(grid.to_numpy(), cmap=colours, vmin=0, vmax=2, edgecolors="white", linewidth=0.3)
    ax.set_xticks(np.arange(grid.shape[1]) + 0.5, grid.columns)
    ax.set(xlabel="speaker", ylabel=f"{len(grid)} sentences", yticks=[])
    keys = [Patch(color=colour, label=name) for name, colour in parts.items()]
    ax.legend(handles=keys, loc="upper left", bbox_to_anchor=(1, 1))
