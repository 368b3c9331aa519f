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
from IPython.display import Audio, display

import data_download
from data_download import UserError

from ..sound.decode import UnreadableAudio
from . import audio, plots
from .panel import Panel, explore
from .style import title


def browser(table: pd.DataFrame) -> Panel:
    """Hear and see any recording of a table."""
    rows = table.sort_values("label", kind="stable").itertuples()
    menu = {f"{number}. {row.label}: {Path(row.path).name}": row for number, row in enumerate(rows, 1)}

    def draw(recording: Any) -> Audio:
        audio.recording(recording.path)
        title(f"{Path(recording.path).name}: {recording.label}", table)
        return audio.player(recording.path)

    return explore(draw, recording=menu)


def upload(classifier: Any, example: str, trained_on: pd.DataFrame) -> Panel:
    """Upload a file and see it classified. Until then, `example` is shown."""
    folder = tempfile.TemporaryDirectory()

    def draw(files: Sequence[Any]) -> Audio:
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
        plots.timeline(prediction.timeline)
        title(f"{name}, as heard by a classifier trained on", trained_on)
        return audio.player(path)

    return Panel(draw, {"files": widgets.FileUpload(description="Upload audio", layout={"width": "200px"})})


def live_curves(table: pd.DataFrame) -> Any:
    """A Keras callback whose curves grow with each epoch."""
    from ..backend import keras

    rows: list[dict[str, float]] = []

    def draw() -> None:
        epochs = range(1, len(rows) + 1)
        for measure, ax in zip(("loss", "accuracy"), plt.subplots(1, 2)[1], strict=True):
            ax.plot(epochs, [row.get(measure) for row in rows], "o-", label="training")
            ax.plot(epochs, [row.get(f"val_{measure}") for row in rows], "s--", label="validation")
            ax.set(xlabel="epoch", ylabel=measure, xticks=epochs[:: 1 + len(rows) // 10])
        plt.legend()
        title("Training as it happens", table, "one run, validated on held-out recordings")

    def add(epoch: int, logs: dict[str, float]) -> None:
        rows.append(dict(logs))
        panel.redraw()

    panel = Panel(draw, {})
    place = display(panel, display_id=True)
    return keras.callbacks.LambdaCallback(
        on_epoch_end=add, on_train_end=lambda _: place and place.update(panel)
    )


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
