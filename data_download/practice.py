"""Write the synthetic practice sets to disk on first use."""

import wave
from pathlib import Path

from . import layouts
from .messages import tell
from .sources import SOURCES
from .storage import location, publish, workspace

NAMES = ("practice-speech", "practice-music", "practice-sounds")


def generate(name: str) -> None:
    """Synthesise a practice set, unless all of it is on disk. Of two processes, the second waits."""
    if layouts.is_complete(name):
        return
    from . import music, sounds, speech  # Here, because SciPy takes a second to import.

    synthesiser = {"practice-speech": speech, "practice-music": music, "practice-sounds": sounds}[name]
    with workspace(name) as scratch:
        if layouts.is_complete(name):
            return
        tell(f"Making the {SOURCES[name].title} (once; a few seconds).")
        for relative, samples in synthesiser.recordings():
            pcm = (samples.clip(-1, 1) * 32767).astype("int16")
            _write_wav(scratch / "staged" / relative, pcm.tobytes(), synthesiser.RATE)
        publish(scratch / "staged", location(name))


def _write_wav(file: Path, pcm: bytes, rate: int) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    with wave.open(str(file), "wb") as wav:
        wav.setnchannels(1)
        wav.setsampwidth(2)
        wav.setframerate(rate)
        wav.writeframes(pcm)
