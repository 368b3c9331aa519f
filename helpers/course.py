"""Find the lessons, copy them, or run them headless and write them as HTML."""

import html
import os
import re
import shutil
import time
from collections.abc import Sequence
from pathlib import Path
from tempfile import gettempdir
from typing import Any

from data_download import UserError, atomic_path, home
from data_download.messages import tell
from data_download.writing import scratch_path

from .jobs.outputs import Outputs
from .jobs.parallel import TWO_MEMORY_POOLS

PACKAGED = Path(__file__).parent / "notebooks"
NOTEBOOKS = PACKAGED if PACKAGED.is_dir() else Path(__file__).parents[1] / "notebooks"
CELL_SECONDS = {"smoke": 300, "workshop": 3600, "paper": None}
WIDGET = "application/vnd.jupyter.widget-view+json"


def lessons(numbers: Sequence[str] = ()) -> list[Path]:
    """The lessons with these numbers, or all of them."""
    known = {path.name[:2]: path for path in sorted(NOTEBOOKS.glob("[0-9][0-9]_*.ipynb"))}
    for number in numbers:
        if number.zfill(2) not in known:
            raise UserError(f"There is no lesson {number}. The lessons are {min(known)} to {max(known)}.")
    return [known[number.zfill(2)] for number in numbers] or list(known.values())


def copy_lessons(folder: Path) -> None:
    """Copy the notebooks that the folder lacks. One that is there may hold a learner's work, so it stays."""
    for notebook in NOTEBOOKS.glob("*.ipynb"):
        if not (folder / notebook.name).exists():
            with atomic_path(folder / notebook.name) as partial:
                shutil.copyfile(notebook, partial)


def run(numbers: Sequence[str], out: Path, profile: str, parameters: dict[str, str]) -> list[Path]:
    """Execute lessons with papermill, each in a fresh kernel. Returns those that failed."""
    import papermill
    from jupyter_client.manager import AsyncKernelManager
    from nbclient.exceptions import CellTimeoutError, DeadKernelError

    class LoggingKernelManager(AsyncKernelManager):
        """A kernel chatters as it shuts down. That goes to a file, with any report of a crash."""

        async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
            with open(out / "kernels.log", "ab") as log:
                await super().start_kernel(**options, stdout=log, stderr=log)

    chosen, failed = lessons(numbers), []
    if out.resolve() == NOTEBOOKS.resolve():
        raise UserError(f"{out} holds the lessons themselves. Choose another folder for the output.")
    outputs = Outputs(out)
    names = [f"{lesson.stem}{suffix}" for lesson in chosen for suffix in (".ipynb", ".html")]
    outputs.check(out / name for name in [*names, "glossary.html", "index.html"])
    fix_environment()
    for lesson in chosen:
        started, declared = time.perf_counter(), papermill.inspect_notebook(lesson)
        tell(f"Running {lesson.stem}")
        with scratch_path(out, ".ipynb") as executed:
            try:
                papermill.execute_notebook(
                    lesson,
                    executed,
                    {"PROFILE": profile}
                    | {name: value for name, value in parameters.items() if name in declared},
                    execution_timeout=CELL_SECONDS[profile],
                    progress_bar=False,
                    request_save_on_cell_execute=False,
                    kernel_manager_class=LoggingKernelManager,
                )
            except (papermill.PapermillExecutionError, CellTimeoutError, DeadKernelError) as error:
                failed.append(lesson)
                tell(f"{lesson.stem} failed: {getattr(error, 'evalue', error)}")
            outputs.swap({out / lesson.name: executed})
        outputs.write(page := out / f"{lesson.stem}.html", _page(out / lesson.name))
        print(f"{page}  {time.perf_counter() - started:.0f} s", flush=True)
    outputs.write(out / "glossary.html", _page(NOTEBOOKS / "glossary.ipynb"))
    outputs.write(out / "index.html", _index(out))
    return failed


def fix_environment() -> None:
    """Kernels must use this Python, and find the data from whichever folder they start in."""
    os.environ.update(TWO_MEMORY_POOLS, JUPYTER_PREFER_ENV_PATH="1", SPECTROLAB_HOME=str(home()))


def _page(path: Path) -> str:
    """A page that needs no network. Each widget gives way to the picture that it left."""
    import nbformat
    from nbconvert import HTMLExporter

    notebook: Any = nbformat.read(path, 4)
    notebook.metadata.pop("widgets", None)
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = re.sub(r"\]\((\w+)\.ipynb", r"](\1.html", cell.source)
        for output in cell.get("outputs", []):
            output.get("data", {}).pop(WIDGET, None)
    exporter = HTMLExporter(exclude_input_prompt=True, exclude_output_prompt=True)
    page, _ = exporter.from_notebook_node(notebook, {"metadata": {"name": path.stem}})
    return _without_folders(re.sub(r"(?s)<script.*?</script>", "", page))


def _without_folders(page: str) -> str:
    """A page may be published, and a path tells who ran the lesson and where."""
    names = {Path.home(): "~", Path.cwd(): ".", Path(gettempdir()): "TEMP", home(): "SPECTROLAB_HOME"}
    for folder in sorted(names, key=lambda folder: -len(folder.parts)):
        if folder != folder.parent:
            written = re.escape(html.escape(str(folder), quote=False))
            page = re.sub(
                rf"(?<=[ >;'(]){written}(?![\w-])", names[folder], page
            )  # not inside a picture's code
    return page


def _index(out: Path) -> str:
    import nbformat

    items = []
    for path in [*lessons(), NOTEBOOKS / "glossary.ipynb"]:
        title = html.escape(nbformat.read(path, 4).cells[0].source.partition("\n")[0].lstrip("# "))
        ran = (out / f"{path.stem}.html").exists()
        items.append(f'<p><a href="{path.stem}.html">{title}</a></p>' if ran else f"<p>{title} (not run)</p>")
    head = (
        '<!doctype html><meta charset="utf-8"><title>spectrolab</title><body style="font-family: sans-serif">'
    )
    return "\n".join([head, "<h1>spectrolab</h1>", *items])
