"""Audio from the learner: recorded in the browser, or uploaded where there is no microphone."""

import io
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import anywidget
import ipywidgets as widgets
import numpy as np
import soundfile
import traitlets


@dataclass(frozen=True, eq=False)
class Take:
    """An audio file in memory."""

    name: str
    content: bytes


class Microphone(anywidget.AnyWidget):
    """It sends each take as a message, so that no audio is stored with the notebook."""

    _esm = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
    most_seconds = traitlets.Int(60).tag(sync=True)


class AudioInput(widgets.HBox):
    """A control whose `value` is the newest take, or None."""

    value = traitlets.Instance(Take, allow_none=True)

    def __init__(self) -> None:
        self.microphone = Microphone()
        self.microphone.on_msg(self._recorded)
        self.upload = widgets.FileUpload(description="Upload audio", layout={"width": "160px"})
        self.upload.observe(self._uploaded, "value")
        super().__init__([self.upload, self.microphone], layout={"align_items": "center"})

    def _recorded(self, _: Any, message: dict[str, float], buffers: list[bytes]) -> None:
        samples = np.frombuffer(buffers[0], np.float32).clip(-1, 1)
        soundfile.write(file := io.BytesIO(), samples, round(message["rate"]), format="WAV")
        self.value = Take("take.wav", file.getvalue())

    def _uploaded(self, change: Any) -> None:
        files = change["new"]
        if isinstance(files, dict):  # as in ipywidgets 7, which Colab has
            files = [{"name": name, **file} for name, file in files.items()]
        for file in files:
            self.value = Take(file["name"], bytes(file["content"]))
