"""Widgets that several lessons share, or that need more than `explore`."""

import html
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import ipywidgets as widgets
import matplotlib.pyplot as plt
import pandas as pd
from IPython.display import display

import data_download
from data_download import UserError

from .. import learn
from ..learn.classifier import Classifier
from ..learn.runs import Run
from ..sound.decode import UnreadableAudio
from . import audio, scores
from .panel import Panel, explore
from .style import title


def browser(table: pd.DataFrame) -> Panel:
    """Hear and see any recording of a table."""

    def draw(recording: int) -> str:
        audio.recording(table, recording)
        return str(table.at[recording, "path"])

    return explore(draw, recording=_menu(table.sort_values("label", kind="stable"), "{label}"))


def mistakes(runs: Sequence[Run]) -> Panel:
    """A confusion matrix, with a menu of the mistakes in it to listen to."""
    verdicts = learn.verdicts(runs)
    wrong = verdicts[~verdicts["right"]].sort_values(["label", "verdict"])

    def draw(listen_to: int) -> str:
        row = verdicts.loc[listen_to]
        scores.confusion(verdicts, mark=(row["label"], row["verdict"]))
        title("Test recordings of all runs, counted together", runs[0].table)
        return str(row["path"])

    return explore(draw, listen_to=_menu(wrong if len(wrong) else verdicts, "{label}, taken for {verdict}"))


def upload(classifier: Classifier, example: str, trained_on: pd.DataFrame) -> Panel:
    """Upload a file and see it classified. Until then, `example` is shown."""
    folder = tempfile.TemporaryDirectory()

    def draw(files: Sequence[Any]) -> str:
        path, name = example, Path(example).name
        if files:
            path, name = str(Path(folder.name) / "upload"), files[-1]["name"]
            Path(path).write_bytes(files[-1]["content"])
        try:
            prediction = classifier.predict(path)
        except UnreadableAudio as error:
            raise UserError(f"{name}: {error.cause}") from error
        if prediction.label is None:
            raise UserError(f"{name} is silent.")
        scores.timeline(prediction.timeline)
        title(f"{name}, as heard by a classifier trained on", trained_on)
        return path

    return Panel(draw, {"files": widgets.FileUpload(description="Upload audio", layout={"width": "200px"})})


def live_curves(table: pd.DataFrame) -> Any:
    """A Keras callback whose curves grow with each epoch."""
    rows: list[dict[str, float]] = []

    def draw() -> None:
        if rows:
            scores.curves(pd.DataFrame(rows), ("loss", "accuracy"), x="step")
        else:
            plt.figure().text(0.5, 0.5, "Training has begun.", ha="center")
        title("One training run, per snippet, validated on held-out recordings", table)

    def add(epoch: int, logs: dict[str, float]) -> None:
        rows.append({**logs, "step": int(callback.model.optimizer.iterations)})
        panel.redraw()

    panel = Panel(draw, {})
    place = display(panel, display_id=True)
    callback = learn.keras.callbacks.LambdaCallback(
        on_epoch_end=add, on_train_end=lambda _: place and place.update(panel)
    )
    return callback


class DataManager(widgets.VBox):
    """What is on disk, with buttons to download or import. Nothing happens until one is pressed."""

    def __init__(self) -> None:
        self.status, self.messages = widgets.HTML(), widgets.Output()
        self.name = widgets.Dropdown(options=list(data_download.SOURCES), layout={"width": "160px"})
        self.path = widgets.Text(placeholder="path of an archive or folder to import")
        self.download, self.bring_in = (
            widgets.Button(description="Download"),
            widgets.Button(description="Import"),
        )
        self.download.on_click(lambda _: self._fetch(None))
        self.bring_in.on_click(lambda _: self._fetch(self.path.value.strip().strip("\"'")))
        row = widgets.HBox([self.name, self.download, self.path, self.bring_in])
        super().__init__([self.status, row, self.messages])
        self._refresh()

    def _fetch(self, source: str | None) -> None:
        self.messages.clear_output()
        with self.messages:
            try:
                if source == "":
                    raise UserError("Type the path of an archive or folder first.")
                data_download.download(self.name.value, source)
            except UserError as error:
                print(error)
        self._refresh()

    def _refresh(self) -> None:
        home = data_download.home()
        free = shutil.disk_usage(next(p for p in [home, *home.parents] if p.exists())).free / 1e9
        table = data_download.status().to_html(index=False, border=0)
        look = 'style="padding: 2px 18px 2px 0; line-height: 1.3; text-align: left"'
        table = table.replace("<td>", f"<td {look}>").replace("<th>", f"<th {look}>")
        self.status.value = f"{table}<p>Kept in {html.escape(str(home))} ({free:.0f} GB free)</p>"

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        return {
            **super()._repr_mimebundle_(**options),
            "text/plain": "A widget",
            "text/html": self.status.value,
        }


def _menu(rows: pd.DataFrame, wording: str) -> dict[str, int]:
    return {
        f"{number}. {wording.format(**row)}: {Path(row['path']).name}": int(index)
        for number, (index, row) in enumerate(rows.to_dict("index").items(), 1)
    }
