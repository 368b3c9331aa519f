"""What all figures share: colours that colour-blind readers can tell apart, and a title with the data set."""

import textwrap
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from IPython import get_ipython
from matplotlib import font_manager
from matplotlib.figure import Figure

from data_download import name_of

# Okabe and Ito's palette.
COLOURS = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000", "#F0E442"]
# Matplotlib's own font has no Chinese, Japanese, Korean, Indic or Thai letters. These come with the systems.
OTHER_SCRIPTS = """Microsoft YaHei, Yu Gothic, Malgun Gothic, Nirmala UI, Leelawadee UI, Arial Unicode MS,
    Hiragino Sans GB, Noto Sans CJK JP, WenQuanYi Zen Hei, Droid Sans Fallback, Noto Sans Devanagari"""
INSTALLED = {name.strip() for name in OTHER_SCRIPTS.split(",")} & set(font_manager.get_font_names())
STYLE: dict[Any, Any] = {
    "axes.prop_cycle": plt.cycler(color=COLOURS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": "medium",
    "figure.titlesize": "medium",
    "figure.figsize": (8, 3.6),
    "figure.dpi": 90,
    "figure.autolayout": True,
    "font.family": ["DejaVu Sans", *sorted(INSTALLED)],
    "image.cmap": "magma",
    "legend.frameon": False,
    "text.parse_math": False,  # a $ in a label is a dollar sign
}
"""For `plt.style.use`."""


def title(text: str, table: pd.DataFrame, method: str = "") -> None:
    """Title the current figure, with a second line that names the table's data set and the method."""
    source = f"{name_of(table)}; {method}" if method else name_of(table)
    letters = int(10 * plt.gcf().get_figwidth())
    lines = [textwrap.fill(line, letters if line.isascii() else letters // 2) for line in (text, source)]
    plt.gcf().suptitle("\n".join(lines), parse_math=False)
    plt.gcf().set_label(f"{text}. {source}")
    if shell := get_ipython():
        shell.display_formatter.formatters["text/plain"].for_type(Figure, _as_text)


def described(figure: Figure) -> str:
    """Its title and what its axes show, for a reader who cannot see it."""
    pairs = ((ax.get_ylabel(), ax.get_xlabel()) for ax in figure.axes)
    axes = dict.fromkeys(" against ".join(filter(None, pair)) for pair in pairs if any(pair))
    heading = str(figure.get_label()) or figure.get_suptitle()
    return ". ".join(filter(None, [heading, "; ".join(axes)])) or repr(figure)


def _as_text(figure: Figure, printer: Any, _: bool) -> None:
    printer.text(described(figure))
