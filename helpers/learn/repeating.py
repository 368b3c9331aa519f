"""Call a function with every combination of its arguments, and gather the results in a tidy table."""

import inspect
import math
from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from data_download import UserError

from ..jobs.calls import call_each

MOST_COMBINATIONS = 10_000


def repeat(function: Callable[..., Any], /, **choices: Any) -> Any:
    """A table of what `function` returns for each combination, with a column for each argument.

    Give each argument a list of values, or a dictionary of them under the names that the table should show.
    The function may return a DataFrame (its rows are kept), a dictionary (one row), anything else (the
    column `result`), or a tuple of these, which gives a tuple of tables.

    Calls run side by side, and results are kept until the function or anything that it uses changes.

    >>> curves = repeat(train, scaling={"min-max": min_max, "log": log_scale}, seed=range(3))
    """
    try:
        inspect.signature(function).bind(**choices)
    except TypeError as error:
        raise UserError(f"The function does not take these arguments: {error}.") from error
    choices = {name: _listed(values) for name, values in choices.items()}
    count = math.prod(len(values) for values in choices.values())
    if not 0 < count <= MOST_COMBINATIONS:
        raise UserError(f"That makes {count:,} combinations. It must be from 1 to {MOST_COMBINATIONS:,}.")
    named = {name: _named(values) for name, values in choices.items()}
    settings = [dict(zip(named, names, strict=True)) for names in product(*named.values())]
    calls = [{name: named[name][shown] for name, shown in setting.items()} for setting in settings]
    results = call_each(function, calls, "Runs", kind="runs")
    if all(type(result) is tuple for result in results):
        return tuple(_table(parts, settings) for parts in zip(*results, strict=True))
    return _table(results, settings)


def _listed(values: Any) -> Any:
    """A lone value, such as a word or a function, is a list of one."""
    if isinstance(values, np.ndarray | pd.Series | pd.Index) and values.ndim == 1:
        return values.tolist()  # Keras refuses a NumPy integer as a seed
    return values if isinstance(values, dict | list | tuple | range) else [values]


def _named(values: Any) -> dict[Any, Any]:
    """Each value under a name of its own, so that two settings are never pooled."""
    if isinstance(values, dict):
        return values
    named: dict[Any, Any] = {}
    for number, value in enumerate(values, 1):
        name: Any = value if np.isscalar(value) else getattr(value, "__name__", None) or repr(value)
        named[f"{name} ({number})" if name in named else name] = value
    return named


def _table(results: Any, settings: list[dict[str, Any]]) -> pd.DataFrame:
    parts = []
    for result, setting in zip(results, settings, strict=True):
        rows = _rows(result)
        for name, shown in setting.items():
            if name in rows and any(value != shown for value in rows[name]):
                raise UserError(f"The function returns a column {name!r}, which is also an argument's name.")
        arguments = pd.DataFrame([setting] * len(rows))
        parts.append(arguments.join(rows.drop(columns=list(setting), errors="ignore")))
    return pd.concat(parts, ignore_index=True)


def _rows(result: Any) -> pd.DataFrame:
    if isinstance(result, pd.DataFrame):
        return result.reset_index(drop=not any(result.index.names))  # an index with a name becomes a column
    return pd.DataFrame([dict(result) if isinstance(result, dict | pd.Series) else {"result": result}])
