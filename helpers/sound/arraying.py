"""Apply a function to every file of a table, and stack what it returns."""

import os
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from data_download import UserError
from data_download.folders import below_shared_folders
from data_download.messages import tell

from ..jobs.calls import call_each

MOST_FILES_A_JOB = 16


def arrays(table: pd.DataFrame, function: Callable[[str], Any]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The examples of all the files, with each one's label and the index of its row in the table.

    `function(path)` returns a file's examples, as a list of arrays of one shape. Files are done side by
    side, and results are kept until the file, the function or anything that it uses changes.

    >>> def first_second(path):
    ...     samples, rate = librosa.load(path, duration=1)
    ...     return [librosa.feature.mfcc(y=samples, sr=rate)]
    >>> X, y, recording = arrays(table, first_second)
    """
    if table.empty or not table.index.is_unique:
        raise UserError("The table is empty, or its index repeats. After pd.concat, use ignore_index=True.")
    paths = [os.path.abspath(path) for path in table["path"]]
    names = zip(paths, below_shared_folders(paths), strict=True)  # The folders above those may move.
    calls = [{"path": path, "folders": os.fsencode(os.path.dirname(name))} for path, name in names]
    together = min(MOST_FILES_A_JOB, 1 + len(paths) // 16)
    examples = call_each(partial(_examples, function), calls, "Files", kind="arrays", together=together)
    shapes = {each.shape[1:]: path for path, each in zip(paths, examples, strict=True) if len(each)}
    if len(shapes) != 1:
        found = ", ".join(f"{shape} from {path}" for shape, path in list(shapes.items())[:3]) or "none"
        raise UserError(f"The examples must all have one shape, but the function returned {found}.")
    counts = [len(each) for each in examples]
    if empty := [path for path, count in zip(paths, counts, strict=True) if not count]:
        tell(f"{len(empty)} of {len(paths)} files gave no example, such as {empty[0]}")
    stacked = np.concatenate([each for each in examples if len(each)])
    return stacked, np.repeat(table["label"].to_numpy(), counts), np.repeat(table.index.to_numpy(), counts)


def _examples(function: Callable[[str], Any], path: str, folders: bytes) -> np.ndarray:
    """`folders` is here to be part of the key, because a function may read a speaker's name from them."""
    try:
        examples = np.asarray(function(path))
    except Exception as error:
        error.add_note(f"This happened with {path}")
        raise
    if examples.ndim < 2 and examples.size:
        raise UserError(f"For {path}, the function must return a list of examples, even if there is one.")
    return examples
