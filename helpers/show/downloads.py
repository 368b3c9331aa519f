"""The widget that downloads and imports data sets."""

import html
import re
import subprocess
import sys
import threading
from contextlib import suppress
from typing import Any

import ipywidgets as widgets

import data_download
from data_download import UserError
from data_download.storage import workspace

GREEN, RED, GREY = "#009E73", "#D55E00", "#999"


class DataManager(widgets.VBox):
    """What is on disk, with buttons to download or import. Nothing happens until one is pressed.

    The work is the `download` command, in a process of its own, so that Cancel can stop it at once.
    """

    def __init__(self) -> None:
        self.status, self.message = widgets.HTML(), widgets.HTML()
        self.name = widgets.Dropdown(options=list(data_download.SOURCES), layout={"width": "160px"})
        self.path = widgets.Text(placeholder="path of an archive or folder to import")
        self.download = widgets.Button(description="Download")
        self.bring_in = widgets.Button(description="Import")
        self.cancel = widgets.Button(description="Cancel")
        self.bar = widgets.IntProgress(layout={"width": "480px"})
        self.progress = widgets.HBox([self.bar, self.cancel])
        self.download.on_click(lambda _: self._start([]))
        self.bring_in.on_click(self._import)
        self.cancel.on_click(self._cancel)
        row = widgets.HBox([self.name, self.download, self.path, self.bring_in])
        super().__init__([self.status, row, self.progress, self.message])
        self._show_status(busy=False)

    def _import(self, _: Any) -> None:
        if source := self.path.value.strip().strip("\"'"):
            self._start([f"--from={source}"])
        else:
            self._say(RED, "✗ Failed.", ["Type the path of an archive or folder first."])

    def _start(self, options: list[str]) -> None:
        command = [sys.executable, "-X", "utf8", "-m", "spectrolab", "download", self.name.value, *options]
        streams: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
        self.process = subprocess.Popen(command, encoding="utf-8", errors="replace", **streams)
        self.bar.value, self.cancelled = 0, False
        self._say(GREY, "Working.", [])
        self._show_status(busy=True)
        self.follower = threading.Thread(target=self._follow, args=[self.name.value], daemon=True)
        self.follower.start()

    def _cancel(self, _: Any) -> None:
        self.cancelled = True
        self.process.kill()

    def _follow(self, name: str) -> None:
        lines: list[str] = []
        with self.process:
            for line in filter(str.strip, self.process.stderr or []):
                if percent := re.match(r"\s*(\d+)%\|.*\|(.*)", line):
                    self.bar.value = int(percent[1])
                    self._say(GREY, "Working.", [*lines, percent[2]])
                else:
                    lines.append(line.rstrip().removeprefix("spectrolab: "))
                    self._say(GREY, "Working.", lines)
        if not self.process.returncode:
            self._say(GREEN, "✓ Done.", lines)
        elif self.cancelled:
            with suppress(UserError), workspace(name):  # which deletes a half-done import
                self._say(GREY, "Cancelled.", ["A download will go on from where it stopped."])
        else:
            self._say(RED, "✗ Failed.", lines)
        self._show_status(busy=False)

    def _say(self, colour: str, headline: str, lines: list[str]) -> None:
        look = f"border-left: 5px solid {colour}; padding: 4px 12px; line-height: 1.4; white-space: pre-wrap"
        text = html.escape("\n".join(lines))
        self.message.value = f'<div style="{look}"><b>{headline}</b>\n{text}</div>'

    def _show_status(self, *, busy: bool) -> None:
        self.download.disabled = self.bring_in.disabled = busy
        self.progress.layout.display = None if busy else "none"
        home = data_download.home()
        free = data_download.free_gb()
        table = data_download.status().to_html(index=False, border=0)
        look = 'style="padding: 2px 18px 2px 0; line-height: 1.3; text-align: left"'
        table = table.replace("<td>", f"<td {look}>").replace("<th>", f"<th {look}>")
        self.status.value = f"{table}<p>Kept in {html.escape(str(home))} ({free:.0f} GB free)</p>"

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        still = {"text/plain": "A widget", "text/html": self.status.value}
        return {**super()._repr_mimebundle_(**options), **still}
