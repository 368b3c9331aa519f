"""What all figures share: colours that colour-blind readers can tell apart, and a title with the data set."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.ticker import MaxNLocator, PercentFormatter

if TYPE_CHECKING:
    from ..learn.runs import Run

# Okabe and Ito's palette, then two more for ten classes. Lines differ in dashes or markers as well.
COLOURS = [
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#CC79A7",
    "#56B4E9",
    "#D55E00",
    "#000000",
    "#F0E442",
    "#999999",
    "#882255",
]
DASHES = ["-", "--", ":", "-."]

plt.rcParams.update(
    {
        "axes.prop_cycle": plt.cycler(color=COLOURS),
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.titlesize": "medium",
        "figure.titlesize": "medium",
        "figure.figsize": (8, 3.2),
        "figure.dpi": 90,
        "figure.autolayout": True,
        "image.cmap": "magma",
        "legend.frameon": False,
        "text.parse_math": False,  # a $ in a label is a dollar sign
    }
)


def title(text: str, about: "pd.DataFrame | Sequence[Run]") -> None:
    """Title the current figure, with a second line on the table or the runs that it comes from."""
    if isinstance(about, pd.DataFrame):
        source = about.attrs.get("name", "recordings")
    else:
        seeds = len({run.seed for run in about})
        spread = "mean and SD" if seeds > 1 else "so no spread"
        source = f"{about[0].table.attrs.get('name', 'recordings')}; {about[0].split.protocol} protocol; "
        source += f"{seeds} seed{'s' * (seeds > 1)}, {spread}"
    plt.gcf().suptitle(f"{text}\n{source}")


def percent(axis: Any) -> None:
    axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(PercentFormatter(1, decimals=0))
