"""Find the lessons, and run them headless."""

import os
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from data_download import UserError, home
from data_download.messages import tell
from data_download.writing import scratch_path

from .jobs.extras import require_extra
from .jobs.outputs import Outputs
from .jobs.parallel import TWO_MEMORY_POOLS
from .places import NOTEBOOKS
from .processor import prefer_onednn
from .website import building
from .website.privacy import without_folders

CELL_SECONDS = {"smoke": 300, "workshop": 3600, "paper": None}


def lessons(numbers: Sequence[str] = ()) -> list[Path]:
    """The lessons with these numbers, or all of them."""
    known = {path.name[:2]: path for path in sorted(NOTEBOOKS.glob("[0-9][0-9]_*.ipynb"))}
    for number in numbers:
        if number.zfill(2) not in known:
            raise UserError(f"There is no lesson {number}. The lessons are {min(known)} to {max(known)}.")
    return [known[number.zfill(2)] for number in numbers] or list(known.values())


def run(numbers: Sequence[str], out: Path, profile: str, parameters: dict[str, str]) -> list[Path]:
    """Execute lessons, each in a fresh kernel, and build the website. Returns those that failed."""
    chosen, failed = lessons(numbers), []
    if out.resolve() == NOTEBOOKS.resolve():
        raise UserError(f"{out} holds the lessons themselves. Choose another folder for the output.")
    outputs = Outputs(out)
    outputs.check(out / name for name in [*(lesson.name for lesson in chosen), *building.page_names()])
    require_extra("site")
    fix_environment()
    for lesson in chosen:
        started = time.perf_counter()
        tell(f"Running {lesson.stem}")
        with scratch_path(out) as scratch:
            scratch.mkdir()
            if problem := _execute(lesson, scratch, profile, parameters):
                failed.append(lesson)
                tell(f"{lesson.stem} failed: {problem}")
            executed = (scratch / lesson.name).read_text(encoding="utf-8")
        outputs.write(out / lesson.name, without_folders(executed))
        print(f"{out / lesson.name}  {time.perf_counter() - started:.0f} s", flush=True)
    building.build(outputs)
    print(out / "index.html")
    return failed


def fix_environment() -> None:
    """Kernels must use this Python, and find the data from whichever folder they start in."""
    os.environ.update(TWO_MEMORY_POOLS, JUPYTER_PREFER_ENV_PATH="1", SPECTROLAB_HOME=str(home()))
    prefer_onednn()  # for the lesson that imports Keras by itself


def _execute(lesson: Path, folder: Path, profile: str, parameters: dict[str, str]) -> str:
    """Have papermill write the executed lesson into the folder. Returns what went wrong, or ""."""
    import papermill
    from jupyter_client.manager import AsyncKernelManager
    from nbclient.exceptions import CellTimeoutError, DeadKernelError

    class LoggingKernelManager(AsyncKernelManager):
        """A kernel chatters as it shuts down. That goes to a file, which is shown only after a crash."""

        async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
            with open(folder / "kernel.log", "ab") as log:
                await super().start_kernel(**options, stdout=log, stderr=log)

    declared = papermill.inspect_notebook(lesson)
    given = {name: value for name, value in parameters.items() if name in declared}
    try:
        papermill.execute_notebook(
            lesson,
            folder / lesson.name,
            {"PROFILE": profile, **given},
            execution_timeout=CELL_SECONDS[profile],
            progress_bar=False,
            request_save_on_cell_execute=False,
            kernel_manager_class=LoggingKernelManager,
        )
    except DeadKernelError as error:
        return f"{error}\n{(folder / 'kernel.log').read_text(encoding='utf-8', errors='replace')[-3000:]}"
    except (papermill.PapermillExecutionError, CellTimeoutError) as error:
        return str(getattr(error, "evalue", error)) or type(error).__name__
    return ""
