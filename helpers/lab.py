"""Open the lessons in JupyterLab, set up for a learner."""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from .course import fix_environment, lessons
from .my_lessons import copy_lessons
from .places import IS_PACKAGED, NOTEBOOKS, PROJECT
from .website.pages import WIDGET

LARGEST_UPLOAD_BYTES = 510 * 10**6  # the server drops a larger message, and would drop one of 11 MB
STILL_PICTURE = "*This is a still picture. To get its controls back, run the lesson from the top.*"


def start(folder: Path | None, options: Sequence[str]) -> int:
    """Start JupyterLab on the first lesson, and return its exit status."""
    folder = (folder or (Path("spectrolab-lessons") if IS_PACKAGED else PROJECT / "my-lessons")).resolve()
    if folder != NOTEBOOKS:  # which is where an author works
        copy_lessons(folder)
    fix_environment()
    # In its terminals and cells, `spectrolab` is then a command.
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    os.environ.pop("SPECTROLAB_COMMAND", None)
    root = PROJECT if folder.is_relative_to(PROJECT) else folder  # so that helpers/ and docs/ are in reach
    first = (folder / lessons()[0].name).relative_to(root).as_posix()
    settings = [
        f"--LabApp.default_url=/lab/tree/{quote(first)}",
        # Otherwise it asks a learner about news and updates, and waits on a poor network for them.
        f"--LabApp.app_settings_dir={Path(__file__).parent / 'lab_settings'}",
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
        f"--ServerApp.tornado_settings={ {'websocket_max_message_size': LARGEST_UPLOAD_BYTES} }",
        f"--FileContentsManager.pre_save_hook={__name__}.keep_pictures_of_widgets",
    ]
    if sys.platform != "win32":
        shell = [os.environ.get("SHELL") or "sh"]  # not a login shell, which would set its own PATH
        settings.append(f"--ServerApp.terminado_settings={ {'shell_command': shell} }")
        settings += ["--allow-root"] if os.geteuid() == 0 else []
    server = subprocess.Popen([sys.executable, "-P", "-m", "jupyterlab", *settings, *options], cwd=root)
    while True:
        try:
            return server.wait()
        except KeyboardInterrupt:
            continue  # JupyterLab got it too, and asks whether to stop.


def keep_pictures_of_widgets(model: dict[str, Any], **_: Any) -> None:
    """A widget dies with its kernel, and would reopen as an error. So its picture is saved in its place."""
    if model["type"] != "notebook" or not model.get("content"):
        return
    for cell in model["content"]["cells"]:
        shown = [output.get("data", {}) for output in cell.get("outputs", [])]
        ours = [data for data in shown if WIDGET in data and {"image/png", "text/html"} & data.keys()]
        for data in ours:
            del data[WIDGET]
        if ours:
            note = {"output_type": "display_data", "data": {"text/markdown": STILL_PICTURE}, "metadata": {}}
            cell["outputs"].append(note)
