"""One page that says what a classifier's data and score are worth. It needs no network."""

import base64
import html
import io
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
from matplotlib.figure import Figure
from sklearn.metrics import precision_recall_fscore_support

from data_download import UserError, name_of
from data_download.folders import below_shared_folders
from data_download.messages import printable

from ..jobs.outputs import Outputs
from ..learn import diagnosis, own_audio
from ..learn.classifier import Classifier
from ..learn.evaluation import Evaluation
from ..learn.intervals import accuracy_interval, gain_interval
from . import audio
from .style import COLOURS

LISTED = 8
MOST_CLASSES_IN_A_MATRIX = 30


@dataclass(frozen=True, repr=False)
class Report:
    """From what `helpers.train` returned. A notebook shows it without its players, to hold no audio.

    >>> report(classifier, score).save("birds.html")
    """

    facts: dict[str, Any]

    @property
    def has_audio(self) -> bool:
        return bool(self.facts["mistakes"] or self.facts.get("suspects"))

    def save(self, path: str | Path) -> None:
        """It replaces a report that is as it was written, and nothing else."""
        Outputs(Path(path).parent).write(Path(path), self._page(player=_player))

    def _repr_html_(self) -> str:
        page = html.escape(self._page(player=None))
        frame = f'<iframe sandbox title="Report" srcdoc="{page}" style="width: 100%; height: 600px"></iframe>'
        return f"{frame}<p><i>Scroll inside the frame for the rest of the report.</i></p>"

    def _page(self, player: Any) -> str:
        source = Path(__file__).with_suffix(".html").read_text(encoding="utf-8")
        template = jinja2.Template(source, autoescape=True, finalize=_printable)
        return template.render(self.facts, player=player, has_audio=self.has_audio, listed=LISTED)


def report(classifier: Classifier, score: Evaluation) -> Report:
    table, held_out = score.recordings, score.predictions
    names = _short_names(table["path"])

    def named(rows: pd.DataFrame) -> list[dict]:
        rows = rows.sort_values("probability", ascending=False)
        return (
            rows.join(table["path"], "recording").join(names.rename("name"), "recording").to_dict("records")
        )

    labels = classifier.labels
    precision, recall, _, counts = precision_recall_fscore_support(
        held_out["label"], held_out["predicted"], labels=labels, average=None, zero_division=float("nan")
    )
    matrix = pd.crosstab(held_out["label"], held_out["predicted"]).reindex(
        labels, columns=labels, fill_value=0
    )
    mistakes = held_out[~held_out["right"]]
    facts = {
        "title": name_of(table),
        "data": own_audio.report(table.assign(path=names), listed=200),
        "notices": table.attrs.get("notices"),
        "score": score,
        "matrix": matrix if len(labels) <= MOST_CLASSES_IN_A_MATRIX else None,
        "confusions": mistakes.value_counts(["label", "predicted"]).head(MOST_CLASSES_IN_A_MATRIX),
        "classes": list(zip(labels, precision, recall, counts, strict=True)),
        "mistakes": named(mistakes),
    }
    try:
        curve = diagnosis.learning_curve(classifier.estimator, table[table["problem"] == ""])
    except UserError as error:
        return Report({**facts, "too_few": str(error)})
    return Report({**facts, "suspects": named(diagnosis.suspects(curve)), **_growth(curve)})


def _growth(curve: pd.DataFrame) -> dict[str, Any]:
    sizes = dict(list(curve.drop_duplicates(["learnt", "recording"]).groupby("learnt")))
    if len(sizes) < 2:
        return {}
    figure = Figure(figsize=(6, 2.8), layout="constrained")
    ax = figure.subplots()
    accuracies = [100 * rows["right"].mean() for rows in sizes.values()]
    lows, highs = 100 * pd.DataFrame(map(accuracy_interval, sizes.values())).to_numpy().T
    ax.plot(list(sizes), accuracies, "o-", color=COLOURS[0])
    ax.fill_between(list(sizes), lows, highs, color=COLOURS[0], alpha=0.2)
    ax.set(xlabel="training recordings", ylabel="accuracy (%)", xlim=(0, None), ylim=(0, 102))
    figure.savefig(picture := io.BytesIO(), format="png", dpi=100)
    *_, half, full = sizes.values()
    return {
        "picture": base64.b64encode(picture.getvalue()).decode(),
        "curve": list(zip(sizes, accuracies, strict=True)),
        "gain": gain_interval(full, half),
    }


def _short_names(paths: pd.Series) -> pd.Series:
    """Without the folders that all share, which would tell a reader who made the report and where."""
    return pd.Series(below_shared_folders(paths.map(os.fspath).tolist()), paths.index)


def _player(path: Any) -> str:
    try:
        return audio.player(path).src_attr()
    except UserError:  # The file has gone since the training.
        return ""


def _printable(value: Any) -> Any:
    return printable(value) if type(value) is str else value
