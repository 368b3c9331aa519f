"""Download one file, with a time-out, a few retries and a checksum."""

import time
from pathlib import Path

import pooch
import requests

from .messages import UserError, tell
from .sources import Remote

ATTEMPTS = 3
PAUSE_SECONDS = 2.0
TIMEOUT_SECONDS = 30.0
USER_AGENT = "spectrolab (a course on audio classification)"


def refuse_web_page(file: Path, origin: str) -> None:
    """Stop at an error or login page that was saved in place of the data."""
    with file.open("rb") as stream:
        start = stream.read(512).lower()
    if start.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
        raise UserError(f"{origin} is a web page (an error or a login form), not the data.")


def verify(file: Path, checksum: str | None, origin: str) -> None:
    """Stop unless `file` is the published one."""
    refuse_web_page(file, origin)
    if checksum:
        algorithm, expected = checksum.split(":")
        found = pooch.file_hash(str(file), algorithm)
        if found != expected:
            raise UserError(
                f"{origin} has the wrong checksum ({algorithm} {found}, not {expected}): "
                "it is damaged, or another file."
            )


def fetch(remote: Remote, target: Path) -> None:
    """Download and verify `remote`, trying again after failures that may pass."""
    downloader = pooch.HTTPDownloader(
        progressbar=True, chunk_size=2**18, timeout=TIMEOUT_SECONDS, headers={"User-Agent": USER_AGENT}
    )
    for attempt in range(1, ATTEMPTS + 1):
        tell(f"Downloading {remote.url}" + (f" (attempt {attempt} of {ATTEMPTS})" if attempt > 1 else ""))
        try:
            downloader(remote.url, str(target), None)
            break
        except requests.RequestException as error:
            if attempt == ATTEMPTS or _is_final(error):
                raise UserError(f"{remote.url}: {_cause(error)}.") from error
            time.sleep(PAUSE_SECONDS * attempt)
    verify(target, remote.checksum, remote.url)


def _is_final(error: requests.RequestException) -> bool:
    reply = error.response
    return reply is not None and reply.status_code < 500 and reply.status_code not in (408, 429)


def _cause(error: requests.RequestException) -> str:
    if error.response is not None:
        return f"the server answered {error.response.status_code} {error.response.reason}"
    if "timed out" in str(error):  # A stall in mid-transfer is not raised as requests.Timeout.
        return f"timed out after {TIMEOUT_SECONDS:g} s of silence"
    if isinstance(error, requests.exceptions.ChunkedEncodingError):
        return "the connection broke before the end of the file"
    return f"could not connect ({type(error).__name__}); check your network and proxy"
