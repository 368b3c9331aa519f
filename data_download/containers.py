"""Open an audio file with FFmpeg's libraries, safely."""

from typing import Any, BinaryIO


def open_container(file: BinaryIO) -> Any:
    import av  # only now, since most files need none of it

    options = {"protocol_whitelist": "none"}  # so that a playlist cannot open other files or addresses
    # Macs have an older PyAV, which refuses a file whose tags are not UTF-8 unless it is told otherwise.
    lenient: dict[str, Any] = {"metadata_errors": "ignore"} if int(av.__version__.split(".")[0]) < 19 else {}
    return av.open(file, "r", options=options, **lenient)
