"""Widgets that several lessons share, or that need more than `explore`."""

import html
import tempfile
from pathlib import Path
from typing import Any

import ipywidgets as widgets
import matplotlib.pyplot as plt
import pandas as pd
from IPython.display import Audio, display

from data_download import UserError

from ..sound.decode import UnreadableAudio
from . import audio, plots
from .microphone import AudioInput, Take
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
    """Record or upload a sound and see it classified. Until then, `example` is shown.

    The example gets no player, because papermill would store its audio in the notebook.
    """
    folder, said = tempfile.TemporaryDirectory(), widgets.HTML()

    def draw(take: Take | None) -> Audio | None:
        path, name, said.value = example, Path(example).name, ""
        if take:
            path, name = str(Path(folder.name) / "upload"), take.name
            Path(path).write_bytes(take.content)
        try:
            prediction = classifier.predict(path)
        except UnreadableAudio as error:
            raise UserError(f"{name}: {error.cause}") from error
        if prediction.label is None:
            raise UserError(f"{name} is silent.")
        plots.timeline(prediction.timeline, pd.Series(prediction.scores))
        answer = f"unsure, perhaps {prediction.label}" if prediction.unsure else prediction.label
        said.value = f"<b>{html.escape(f'{name}: {answer}')}</b>"
        title(f"{name}, as heard by a classifier trained on", trained_on)
        return audio.player(path) if take else None

    panel = Panel(draw, {"take": AudioInput()})
    panel.children = (panel.children[0], said, *panel.children[1:])
    return panel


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
