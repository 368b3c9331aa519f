"""A command replaces or deletes only the files that it wrote itself, and that have not changed since."""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path

from data_download import UserError, atomic_path, check_writable
from data_download.writing import move, scratch_path

from .files import content_hash
from .parallel import in_threads


class Outputs:
    """A folder of results. A hidden file in it lists the hashes of what was written."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.ledger = folder, folder / ".spectrolab.json"

    def written(self) -> list[Path]:
        """The files that were written into the folder, and are still there."""
        listed = self._hashes()
        return sorted(path for path in self.folder.glob("*") if path.name in listed)

    def is_free(self, path: Path, hashes: dict[str, list[str]] | None = None) -> bool:
        if not os.path.lexists(path):
            return True
        known = (hashes or self._hashes()).get(self._name(path), [])
        return bool(known) and path.is_file() and content_hash(path) in known

    def check(self, paths: Iterable[Path]) -> None:
        """Call this before the long work."""
        paths = list(paths)
        for path in paths:
            check_writable(path)
        is_free = partial(self.is_free, hashes=self._hashes())
        for path, free in zip(paths, in_threads(is_free, paths, "Checking", local=True), strict=True):
            if not free:
                raise UserError(
                    f"{path} may hold your work: spectrolab did not write it, or it has changed since. "
                    "Move or delete it, or choose another folder."
                )

    def write(self, path: Path, text: str) -> None:
        self.write_all({path: text})

    def write_all(self, texts: dict[Path, str]) -> None:
        with scratch_path(self.folder) as scratch:
            scratch.mkdir()
            finished = {path: scratch / str(number) for number, path in enumerate(texts)}
            for path, text in texts.items():
                finished[path].write_text(text, encoding="utf-8")
                path.parent.mkdir(parents=True, exist_ok=True)
            self.swap(finished)

    def swap(self, new: dict[Path, Path], old: Iterable[Path] = ()) -> None:
        """Delete the `old` files, and move each finished file in `new` to its key, in order."""
        going = [*reversed(new), *old]
        self.check(going)  # again, because the work took a while
        hashes = self._hashes()
        for path, found in zip(
            new, in_threads(content_hash, list(new.values()), "Checking", local=True), strict=True
        ):
            hashes.setdefault(self._name(path), []).append(found)
        self._store(hashes)  # Both versions are listed, in case the process is killed now.
        for path in going:
            path.unlink(missing_ok=True)
        for path, finished in new.items():
            move(finished, path)
        kept = {name: found for name, found in hashes.items() if os.path.lexists(self.folder / name)}
        self._store(
            {name: found[-1:] if self.folder / name in new else found for name, found in kept.items()}
        )

    def _name(self, path: Path) -> str:
        return Path(os.path.relpath(path, self.folder)).as_posix()

    def _hashes(self) -> dict[str, list[str]]:
        with suppress(OSError, ValueError, TypeError):
            return {name: list(found) for name, found in dict(json.loads(self.ledger.read_bytes())).items()}
        return {}

    def _store(self, hashes: dict[str, list[str]]) -> None:
        with atomic_path(self.ledger) as unfinished:
            unfinished.write_text(json.dumps(hashes, indent=1, sort_keys=True), encoding="utf-8")
