"""Plots, players and widgets: each draws the data, or calls the function, that it is handed."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
