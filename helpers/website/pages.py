"""Make an executed lesson fit to be read: stills for widgets, alt text, and no progress bars."""

import html
import re
from typing import Any

from nbformat.v4 import new_markdown_cell, new_notebook

WIDGET = "application/vnd.jupyter.widget-view+json"
LEFT_OUT = {"colab", "papermill-error-cell-tag"}  # the tags of cells
PROGRESS = re.compile(r"\r[^\r\n]*\n?|[^\r\n]*\x08[^\n]*\n?")  # tqdm's ticks, and Keras's


def as_page(notebook: Any) -> Any:
    notebook.metadata.pop("widgets", None)
    notebook.cells = [cell for cell in notebook.cells if not LEFT_OUT & set(cell.metadata.get("tags", []))]
    if any(
        cell.metadata.get("papermill", {}).get("status") in ("failed", "pending") for cell in notebook.cells
    ):
        notice = " (failed)\n\n**This run stopped at an error.** The cells after it have no output.\n"
        notebook.cells[0].source = notebook.cells[0].source.replace("\n", notice, 1)
    heading = ""
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            heading = [heading, *re.findall(r"(?m)^#+ (.*)", cell.source)][-1]
            _inline_attachments(cell)
        for output in cell.get("outputs", []):
            if output.output_type == "stream":
                output.text = PROGRESS.sub("", output.text.replace("\r\n", "\n"))
            elif "data" in output:
                output.data = _still(output.data, heading)
        if "outputs" in cell:
            cell.outputs = [output for output in cell.outputs if output.get("text", "output").strip()]
    return notebook


def not_run(notebook: Any) -> Any:
    """Its introduction alone, so that links to it lead somewhere. The glossary has nothing to run."""
    first = next(cell for cell in notebook.cells if cell.cell_type == "markdown")
    if len(notebook.cells) == 1:
        return notebook
    notice = " (not run)\n\n**This lesson was not run for this site,** so only its beginning is here.\n"
    return new_notebook(
        cells=[new_markdown_cell(first.source.replace("\n", notice, 1))], metadata=notebook.metadata
    )


def _inline_attachments(cell: Any) -> None:
    for name, versions in cell.pop("attachments", {}).items():
        for kind, content in versions.items():
            cell.source = cell.source.replace(f"attachment:{name}", f"data:{kind};base64,{content}")


def _still(data: Any, heading: str) -> Any:
    """A figure's plain text is its description, if it was given one by `show.title`."""
    is_a_widget = data.pop(WIDGET, None)
    if "image/png" not in data:
        return data
    text = data.get("text/plain", "<")
    description = f"A figure in the section {heading}" if text.startswith("<") else text
    parts = [
        f'<img alt="{html.escape(description)}" src="data:image/png;base64,{data["image/png"].strip()}">'
    ]
    if "audio/mpeg" in data:
        parts.append(f'<audio controls src="data:audio/mpeg;base64,{data["audio/mpeg"]}"></audio>')
    if is_a_widget:
        parts.append("<p><i>This is a still picture. In the notebook, it is a widget.</i></p>")
    return {"text/html": "".join(parts)}
