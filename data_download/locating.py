"""Find the files that a CSV lists, however it writes their names."""

import os
import unicodedata
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from .folders import audio_files, is_audio, tidy
from .messages import UserError


class Locator:
    """Relative paths start at the audio's folder, or failing that at the CSV's."""

    def __init__(self, table: Path, audio_folder: Path | None) -> None:
        self.given = audio_folder
        self.folders = (audio_folder or table.parent, table.parent)

    def find(self, text: str, where: str) -> str:
        """A listed file's absolute path. One that is nowhere keeps its first reading, for the audit."""
        text = os.path.expanduser(text.replace("\\", "/"))
        spellings = (text, unicodedata.normalize("NFC", text), unicodedata.normalize("NFD", text))
        paths = [os.path.abspath(folder / spelling) for folder in self.folders for spelling in spellings]
        if found := next(filter(os.path.isfile, paths), None):
            return found
        if os.path.isabs(text):
            return paths[0]
        namesakes = self._by_ending.get(tidy(os.path.normpath(text)).replace("\\", "/"), [])
        if len(namesakes) > 1:
            raise UserError(
                f"{where}: both {namesakes[0]} and {namesakes[1]} have that name. Give its folder and suffix."
            )
        return os.path.abspath(namesakes[0]) if namesakes else paths[0]

    def unlisted(self, listed: Iterable[str]) -> list[Path]:
        """The other audio: all that is in the folder if one was given, or else beside the listed files."""
        known = set(map(Path, listed))
        if self.given:
            return [file for file in audio_files(self.given) if file not in known]
        beside = [file for folder in {path.parent for path in known} for file in folder.glob("*")]
        return sorted(file for file in beside if file not in known and is_audio(file) and file.is_file())

    @cached_property
    def _by_ending(self) -> dict[str, list[Path]]:
        """`a/b/c.wav` is found as `b/c.wav`, `b/c`, `c.wav` and `c`."""
        found: dict[str, list[Path]] = {}
        for file in audio_files(self.folders[0]):
            parts = file.relative_to(self.folders[0]).parts
            for ending in ("/".join(parts[first:]) for first in range(len(parts))):
                for name in {ending, ending.removesuffix(file.suffix)}:
                    found.setdefault(tidy(name), []).append(file)
        return found
