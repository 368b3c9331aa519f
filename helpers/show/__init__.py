"""Plots, players and widgets: each draws the data, or calls the function, that it is handed."""

import lazy_loader

from . import style  # noqa: F401  (sets the look of every figure, a lesson's own included)

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
