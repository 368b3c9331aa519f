"""Bring a set or an encoder into the home folder: gather it, check it, and only then put it in place."""

import os
import shutil
from pathlib import Path

from . import layouts, practice
from .archives import unpack
from .containers import open_container
from .folders import all_files
from .messages import COMMAND, UserError, tell
from .sources import SAVEE_GUIDE, SOURCES
from .storage import earlier_versions, location, publish, unfinished, workspace
from .transfer import address, fetch, verify


def download(name: str, source: str | Path | None = None) -> Path:
    """Download `name`, or import it from the archive, folder or weights file `source`; return its folder.

    A complete copy is not downloaded again, and an import adds to an earlier copy.
    """
    if name not in SOURCES:
        raise UserError(f"There is nothing called {name!r} to download. Choose from: {', '.join(SOURCES)}.")
    entry, target = SOURCES[name], location(name)
    tell(f"{entry.title}\n  Terms: {entry.terms}\n  Cite: {entry.citation}")
    if name in practice.NAMES:
        if source is not None:
            raise UserError(f"{name} is synthesised, not imported. Run: {COMMAND} download {name}")
        practice.generate(name)
    elif source is not None or not layouts.is_complete(name):
        with workspace(name) as scratch:
            if source is not None:
                _import(name, Path(os.path.expanduser(source)).absolute(), scratch)
                publish(scratch / "staged", target)
            elif not layouts.is_complete(name):  # Another process may have finished while this one waited.
                _download(name, scratch)
                publish(scratch / "staged", target)
            if layouts.is_complete(name):
                shutil.rmtree(unfinished(name), ignore_errors=True)
    if name == "gtzan" and not layouts.is_complete("gtzan-lists"):
        _add_gtzan_lists(online=source is None)
    partial = "" if layouts.is_complete(name) else " (a partial copy)"
    count = (
        f": {len(layouts.stored(name))} of {entry.recordings} recordings{partial}" if entry.recordings else ""
    )
    tell(f"{name} is in {target}{count}.")
    return target


def _add_gtzan_lists(*, online: bool) -> None:
    try:
        if online:
            download("gtzan-lists")
            return
    except UserError as error:
        tell(str(error))
    tell(
        f"The audio is stored. For its artists and fault-filtered split, run: {COMMAND} download gtzan-lists"
    )


def _download(name: str, scratch: Path) -> None:
    """Fetch each of the source's files from the first mirror that gives a usable copy."""
    if name == "savee":
        raise UserError(SAVEE_GUIDE)
    for file, mirrors in SOURCES[name].files.items():
        failures = []
        for remote in mirrors:
            try:
                if name in layouts.PARSERS:
                    fetch(remote, scratch / file, unfinished(name))
                    _import(name, scratch / file, scratch)
                else:
                    (scratch / "staged").mkdir(exist_ok=True)
                    fetch(remote, scratch / "staged" / file, unfinished(name))
                break
            except UserError as error:
                failures.append(str(error).replace(str(scratch / file), address(remote)))
                shutil.rmtree(scratch / "unpacked", ignore_errors=True)
        else:
            advice = f"If you have a copy, run: {COMMAND} download {name} --from PATH"
            raise UserError("\n  ".join([f"Could not download {name}.", *failures]) + f"\n{advice}")


def _import(name: str, source: Path, scratch: Path) -> None:
    """Put the files that belong to `name` into scratch/staged, under their standard names."""
    if not source.exists():
        raise UserError(f"{source} does not exist.")
    is_encoder = name.startswith("whisper-")
    if is_encoder and source.is_file():
        files = {"model.safetensors": source}
    elif source.is_dir():
        files = _select(name, source, source)
    else:
        unpack(source, scratch / "unpacked")
        files = _select(name, scratch / "unpacked", source)
    for relative, file in files.items():
        if is_encoder:
            verify(file, SOURCES[name].files[relative][0].checksum, f"{source}, given as {name},")
        staged = scratch / "staged" / relative
        staged.parent.mkdir(parents=True, exist_ok=True)
        (shutil.move if file.is_relative_to(scratch) else shutil.copyfile)(file, staged)
    if name == "gtzan-lists":
        layouts.gtzan_lists(scratch / "staged")  # Raises if they are not the lists.
    if name in layouts.PARSERS:
        for new, olds in earlier_versions(scratch / "staged", location(name)).items():
            if olds and not _sounds(new):
                raise UserError(f"{source}: its {new.name} is not audio, so nothing was imported.")


def _sounds(file: Path) -> bool:
    import av

    try:
        with open(file, "rb") as content, open_container(content) as container:
            return any(frame.samples for frame in container.decode(audio=0))
    except (av.FFmpegError, IndexError):
        return False


def _select(name: str, folder: Path, source: Path) -> dict[str, Path]:
    """Map where each file will be stored to where it lies in `folder`."""
    entry = SOURCES[name]
    if name not in layouts.PARSERS:
        present = {file.name: file for file in all_files(folder)}
        if missing := [file for file in entry.files if file not in present]:
            raise UserError(f"{source} is not {name}: it lacks {', '.join(missing)}.")
        return {file: present[file] for file in entry.files}
    rows = layouts.recordings(name, folder)
    if not rows:
        others = [other for other in layouts.PARSERS if layouts.recordings(other, folder)]
        hint = f" It looks like {others[0]}." if others else ""
        raise UserError(f"{source} is not {entry.title}: it has no files named like {entry.example}.{hint}")
    return {
        f"{row['label']}/{key}{Path(row['path']).suffix.lower()}": Path(row["path"])
        for key, row in rows.items()
    }
