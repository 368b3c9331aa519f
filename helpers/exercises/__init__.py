"""Checks, hints and solutions for the lessons' exercises."""

from .checking import check
from .examples import messy_folder, takes_or_practice

__all__ = ["check", "messy_folder", "takes_or_practice"]
