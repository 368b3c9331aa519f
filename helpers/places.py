"""Where the course's own files are, in a clone or in an installed package."""

from pathlib import Path

CODE = Path(__file__).resolve().parent
IS_PACKAGED = (CODE / "course_files").is_dir()
PROJECT = CODE / "course_files" if IS_PACKAGED else CODE.parent  # it holds the README, docs and notebooks
NOTEBOOKS = PROJECT / "notebooks"
