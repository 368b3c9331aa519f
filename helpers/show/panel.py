"""The one kind of widget in the course: controls above a picture that follows them."""

import base64
import html
import inspect
import io
from collections.abc import Callable
from typing import Any

import ipywidgets as widgets
import matplotlib.pyplot as plt
from IPython.display import Audio

from data_download import UserError

from .style import STYLE, described


class Panel(widgets.VBox):
    """Calls `draw(**values)` whenever a control changes, and shows the figure that it makes.

    If `draw` returns a player, that appears too. Where widgets cannot run, as in HTML,
    the picture stands in.
    """

    def __init__(self, draw: Callable[..., Any], controls: dict[str, Any]) -> None:
        self.draw, self.controls = draw, controls
        plt.close(plt.figure())  # The first figure turns a notebook's plots on, which rc_context would undo.
        self.picture = widgets.Image(format="png", layout={"max_width": "100%", "align_self": "flex-start"})
        self.player = widgets.Audio(format="mpeg", autoplay=False, loop=False, layout={"display": "none"})
        self.message = widgets.HTML()
        row = widgets.HBox(list(controls.values()), layout={"flex_flow": "row wrap"})
        super().__init__([row, self.message, self.picture, self.player])
        for control in controls.values():
            control.observe(self._changed, "value")
        self.redraw()

    def redraw(self) -> None:
        before = set(plt.get_fignums())
        try:
            with plt.rc_context(STYLE):
                heard = self.draw(**{name: control.value for name, control in self.controls.items()})
                plt.gcf().savefig(buffer := io.BytesIO(), format="png", pil_kwargs={"compress_level": 1})
                self.description = described(plt.gcf())
        finally:
            for number in set(plt.get_fignums()) - before:
                plt.close(number)  # or the notebook would show it a second time
        self.picture.value = buffer.getvalue()
        if isinstance(heard, Audio):
            self.player.value, self.player.layout.display = heard.data, None

    def _changed(self, _: Any) -> None:
        try:
            self.redraw()
            self.message.value, self.picture.layout.display = "", None
        except (UserError, ValueError) as error:  # JupyterLab would hide it in its log
            self.message.value = f"<b>✗ {html.escape(str(error))}</b>"
            self.picture.layout.display = self.player.layout.display = "none"
            self.player.value = b""

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        parts = {"image/png": self.picture.value, "audio/mpeg": self.player.value}
        still = {kind: base64.b64encode(content).decode() for kind, content in parts.items() if content}
        return {**super()._repr_mimebundle_(**options), "text/plain": self.description, **still}

    def __repr__(self) -> str:
        return f"Panel({', '.join(self.controls)})"


def explore(draw: Callable[..., Any], **choices: Any) -> Panel:
    """A widget with a control for each keyword: a slider for numbers, a menu for anything else.

    Each starts at the default of `draw`'s parameter, if it has one.

    >>> explore(draw, hop=[128, 256, 512], scaling=["log", "min-max"])
    """
    controls = {}
    for name, options in choices.items():
        options = options if isinstance(options, dict) else {f"{option}": option for option in options}
        look = {"options": list(options.items()), "description": name.replace("_", " ")}
        if all(text == f"{value}" and not isinstance(value, str) for text, value in options.items()):
            controls[name] = widgets.SelectionSlider(**look, continuous_update=False)
            controls[name].layout.width = f"{min(560, 240 + 14 * len(options))}px"
        else:
            controls[name] = widgets.Dropdown(**look)
        controls[name].style.description_width = "initial"
        controls[name].layout.margin = "2px 16px 2px 0"
        default = inspect.signature(draw).parameters[name].default
        if default is not inspect.Parameter.empty and default in options.values():
            controls[name].value = default
    return Panel(draw, controls)
