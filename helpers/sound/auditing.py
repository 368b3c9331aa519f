"""Open every file of a recordings table, and say which are unreadable, silent or identical."""

import sys

import pandas as pd

from data_download import UserError
from data_download.messages import printable, some, tell

from .parts import with_parts
from .recording import Recording, read_all
from .spectra import Spectrogram


def audit(table: pd.DataFrame) -> pd.DataFrame:
    """The table with `seconds`, `rate`, `audio` (a hash), `identical` and `problem` ("" if none).

    >>> audit(table).query("identical or problem != ''")
    """
    return survey(table, None)[0]


def usable(table: pd.DataFrame) -> pd.DataFrame:
    """The audited rows that can be learnt from. Each of the others is named on standard error."""
    return keep_usable(audit(table))


def keep_usable(audited: pd.DataFrame) -> pd.DataFrame:
    for row in audited[audited["problem"] != ""].itertuples():
        print(printable(f"Left out {row.path}: {row.problem}"), file=sys.stderr)
    if (audited["problem"] != "").all():
        raise UserError("None of the recordings can be used.")
    if "part_of" in audited and len(parts := audited[audited["part_of"].duplicated(keep=False)]):
        tell(
            f"By their names or times, {len(parts)} items are parts of {parts['part_of'].nunique()} "
            f"recording(s), such as {parts['path'].iloc[0]}. Every protocol keeps such parts on one side."
        )
    return audited[audited["problem"] == ""]


def pinned_audit(table: pd.DataFrame, spectrograms: list[Spectrogram]) -> pd.DataFrame:
    """The audit that begins a job. It ties each path to what it holds now, and makes the spectrograms.

    From then on the job reads only the cache, so it does not matter what becomes of the files.
    The column `heard` is that of the last spectrogram.
    """
    for spectrogram in dict.fromkeys(spectrograms):
        table, recordings = survey(table, spectrogram)
        table["path"] = [recordings[i].file if i in recordings else path for i, path in table["path"].items()]
    return table


def require_audible(audited: pd.DataFrame, spectrogram: Spectrogram) -> None:
    """Refuse classes whose sound is too high for the spectrogram, which would show only their noise."""
    heard = audited.groupby("label")["heard"].median()
    above = f"lies above {spectrogram.rate / 2000:g} kHz, which this recipe does not hear"
    advice = (
        "In Python, train an estimator that does, such as "
        f"learn.FeatureSVM(spectrogram=sound.Spectrogram(rate={audited['rate'].max()}))."
    )
    if (heard < 0.01).any():
        raise UserError(f"Nearly all the sound of {some(heard.index[heard < 0.01])} {above}. {advice}")
    if (heard < 0.5).any():
        tell(f"Most of the sound of {some(heard.index[heard < 0.5])} {above}. {advice}")


def survey(table: pd.DataFrame, spectrogram: Spectrogram | None) -> tuple[pd.DataFrame, dict[int, Recording]]:
    """The audited table, and each readable recording under its index in the table."""
    if not table.index.is_unique:
        raise UserError("The table's index repeats, as after pd.concat. Use table.reset_index(drop=True).")
    found = read_all(table["path"], spectrogram)
    rows = [
        (each.seconds, each.rate, each.audio, "silent" if each.silent else "")
        if isinstance(each, Recording)
        else (0.0, 0, "", each.cause)
        for each in found
    ]
    facts = pd.DataFrame(rows, index=table.index, columns=["seconds", "rate", "audio", "problem"])
    identical = facts["audio"].duplicated(keep=False) & (facts["problem"] == "")
    if spectrogram:
        facts["heard"] = [each.heard if isinstance(each, Recording) else 0.0 for each in found]
    recordings = {i: each for i, each in zip(table.index, found, strict=True) if isinstance(each, Recording)}
    return with_parts(table.assign(**facts, identical=identical)), recordings
