"""Widgets that several lessons share, or that need more than `explore`."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import ipywidgets as widgets
import matplotlib.pyplot as plt
import pandas as pd
from IPython.display import Audio, display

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
    """Upload a file and see it classified. Until then, `example` is shown.

    The example gets no player, because papermill would store its audio in the notebook.
    """
    folder = tempfile.TemporaryDirectory()

    def draw(files: Sequence[Any]) -> Audio | None:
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
        plots.timeline(prediction.timeline, pd.Series(prediction.scores))
        title(f"{name}, as heard by a classifier trained on", trained_on)
        return audio.player(path) if files else None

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
