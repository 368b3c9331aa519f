"""Find a pretrained encoder's weights."""

import os
from pathlib import Path

from .messages import COMMAND, UserError
from .sources import SOURCES
from .storage import location


def weights_path(encoder: str) -> Path:
    """The weights of a downloaded "whisper-SIZE", or of a local folder or file. Never downloads."""
    known = [name for name in SOURCES if name.startswith("whisper-")]
    path = location(encoder) if encoder in known else Path(os.path.expanduser(encoder)).absolute()
    file = path / "model.safetensors" if path.is_dir() else path
    if file.is_file():
        return file
    if encoder in known:
        raise UserError(f"The weights of {encoder} are not on disk. Run: {COMMAND} download {encoder}")
    raise UserError(
        f"There are no weights at {file}. Give a folder that holds model.safetensors, or one of "
        f"{', '.join(known)} (after `{COMMAND} download whisper-SIZE`)."
    )
