"""What all figures share: colours that colour-blind readers can tell apart, and a title with the data set."""

import textwrap
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd

from data_download import name_of

# Okabe and Ito's palette.
COLOURS = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000", "#F0E442"]
STYLE: dict[Any, Any] = {
    "axes.prop_cycle": plt.cycler(color=COLOURS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": "medium",
    "figure.titlesize": "medium",
    "figure.figsize": (8, 3.6),
    "figure.dpi": 90,
    "figure.autolayout": True,
    "image.cmap": "magma",
    "legend.frameon": False,
    "text.parse_math": False,  # a $ in a label is a dollar sign
}
"""For `plt.style.use`."""


def title(text: str, table: pd.DataFrame, method: str = "") -> None:
    """Title the current figure, with a second line that names the table's data set and the method."""
    source = f"{name_of(table)}; {method}" if method else name_of(table)
    lines = [textwrap.fill(line, 100) for line in (text, source)]
    plt.gcf().suptitle("\n".join(lines), parse_math=False)
