"""Record takes, hear them, and keep the good ones as files in class folders."""

import html
import os
import re
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import ipywidgets as widgets

from data_download import UserError, audio_files
from data_download.folders import is_audio, is_litter, tidy

from ..sound.decode import UnreadableAudio, load_audio
from ..sound.recording import SILENT_AMPLITUDE
from . import audio
from .microphone import AudioInput, Take

# What Windows refuses is refused everywhere, so that a folder can be passed on.
NO_FOLDER_NAME = re.compile(r'(?i)[<>:"/\\|?*\x00-\x1f]|\.$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)|.{61}')
STILL = """<p>Class <input disabled placeholder="a name, such as clap"></p>
<p><button disabled>Upload audio</button> <button disabled>Record</button> <meter></meter></p>
<p><i>This is a still picture of the recorder. It needs a running notebook.</i></p>"""


class Recorder(widgets.VBox):
    """Each take that is kept becomes a new file in `folder`, in the sub-folder of its class.

    >>> show.Recorder("my_sounds")
    """

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder).expanduser().absolute()
        self.label = widgets.Combobox(description="Class", placeholder="a name, such as clap")
        self.input = AudioInput()
        self.player = widgets.Audio(format="mpeg", autoplay=False, loop=False)
        keep, discard = widgets.Button(description="Keep"), widgets.Button(description="Discard")
        self.review = widgets.HBox([self.player, keep, discard], layout={"align_items": "center"})
        self.message, self.counts = widgets.HTML(), widgets.HTML()
        super().__init__([self.label, self.input, self.review, self.message, self.counts])
        self.input.observe(lambda _: self._try(self._review), "value")
        keep.on_click(lambda _: self._try(self._keep))
        discard.on_click(lambda _: self._clear())
        self._clear()

    def _try(self, step: Any) -> None:
        try:
            self.message.value = html.escape(step())
        except (UserError, OSError) as error:  # JupyterLab would hide it in its log
            self.message.value = f"<b>✗ {html.escape(str(error))}</b>"

    def _review(self) -> str:
        self.review.layout.display = "none"
        if not (take := self.input.value):
            return ""
        with TemporaryDirectory() as scratch:
            (file := Path(scratch) / "take").write_bytes(take.content)
            try:
                samples = load_audio(file, rate=audio.RATE, seconds=self.input.microphone.most_seconds)
            except UnreadableAudio as error:
                raise UserError(f"{take.name}: {error.cause}") from error
        if samples.max() - samples.min() < 2 * SILENT_AMPLITUDE:
            raise UserError("That is silent. Is the microphone muted, or is it the wrong one?")
        self.player.value, self.review.layout.display = audio.player(samples).data, None
        return (
            "It was so loud that it is distorted. Try it further away." if abs(samples).max() > 0.99 else ""
        )

    def _keep(self) -> str:
        if self.input.value is None:  # a double click
            return ""
        saved = save_take(self.input.value, self.folder, self.label.value)
        self._clear()
        return f"Saved {saved.relative_to(self.folder.parent)}"

    def _clear(self) -> None:
        self.input.value, self.player.value, self.message.value = None, b"", ""
        self.review.layout.display = "none"
        takes = {each.name: len(audio_files(each)) for each in _class_folders(self.folder)}
        self.label.options = tuple(takes)
        self.counts.value = html.escape(", ".join(f"{name}: {number}" for name, number in takes.items()))

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        return {**super()._repr_mimebundle_(**options), "text/plain": "A widget", "text/html": STILL}

    def __repr__(self) -> str:
        return "Recorder()"


def save_take(take: Take, folder: Path, label: str) -> Path:
    """Under the first number that is free. `Clap` joins a class called `clap`."""
    if not (label := tidy(label)):
        raise UserError("Type the name of the class first.")
    if NO_FOLDER_NAME.search(label) or is_litter(label):
        raise UserError(
            f"A folder cannot be called {label!r}. Use a short name of letters, digits and spaces."
        )
    same = [each for each in _class_folders(folder) if tidy(each.name).lower() == label.lower()]
    place = same[0] if same else folder / label
    suffix = Path(take.name).suffix if is_audio(Path(take.name)) else ".wav"
    place.mkdir(parents=True, exist_ok=True)
    names = (place / f"take-{number:03d}{suffix}" for number in count(1))
    target = next(name for name in names if not os.path.lexists(name))
    with open(target, "xb") as file:  # "x" never replaces a file
        file.write(take.content)
    return target


def _class_folders(folder: Path) -> list[Path]:
    return sorted(each for each in folder.glob("*/") if each.is_dir() and not is_litter(each.name))
