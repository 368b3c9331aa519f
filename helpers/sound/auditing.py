"""Open every file of a recordings table, and say which are unreadable, silent or identical."""

import sys
from functools import partial

import pandas as pd

from data_download import UserError

from .decode import UnreadableAudio
from .parallel import in_threads
from .recording import Recording, cached_recording
from .spectra import Features


def audit(table: pd.DataFrame, features: Features | None = None) -> pd.DataFrame:
    """The table with `seconds`, `rate`, `audio` (a fingerprint), `identical` and `problem` ("" if none).

    Given `features`, the same pass leaves each spectrogram in the cache.

    >>> audit(table).query("identical or problem != ''")
    """
    return survey(table, features)[0]


def usable(table: pd.DataFrame, features: Features | None = None) -> pd.DataFrame:
    """The audited rows that can be learnt from. Each of the others is named on standard error."""
    return keep_usable(audit(table, features))


def keep_usable(audited: pd.DataFrame) -> pd.DataFrame:
    for row in audited[audited["problem"] != ""].itertuples():
        print(f"Left out {row.path}: {row.problem}", file=sys.stderr)
    if (audited["problem"] != "").all():
        raise UserError("None of the recordings can be used.")
    return audited[audited["problem"] == ""]


def survey(table: pd.DataFrame, features: Features | None) -> tuple[pd.DataFrame, dict[int, Recording]]:
    """The audited table, and each readable recording under its index in the table."""
    if not table.index.is_unique:
        raise UserError("The table's index repeats, as after pd.concat. Use table.reset_index(drop=True).")
    found = in_threads(partial(_recording_or_cause, features=features), list(table["path"]), "Reading audio")
    rows = [
        (0.0, 0, "", each)
        if isinstance(each, str)
        else (each.seconds, each.rate, each.audio, "silent" if each.silent else "")
        for each in found
    ]
    facts = pd.DataFrame(rows, index=table.index, columns=["seconds", "rate", "audio", "problem"])
    identical = facts["audio"].duplicated(keep=False) & (facts["problem"] == "")
    recordings = {i: each for i, each in zip(table.index, found, strict=True) if isinstance(each, Recording)}
    return table.assign(**facts, identical=identical), recordings


def _recording_or_cause(path: str, features: Features | None) -> Recording | str:
    try:
        return cached_recording(path, features)
    except UnreadableAudio as error:
        return error.cause
