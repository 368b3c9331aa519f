"""Download one file: with a time-out, retries and a checksum, and from where an earlier try stopped."""

import hashlib
import os
import time
from contextlib import suppress
from pathlib import Path

import pooch
import requests
from tqdm import tqdm
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from .messages import UserError, tell
from .sources import HUGGING_FACE, Remote
from .writing import move

ATTEMPTS = 3  # in a row that bring nothing new
PAUSE_SECONDS = 2.0
LONGEST_PAUSE_SECONDS = 300
TIMEOUT_SECONDS = 30.0
USER_AGENT = "spectrolab (a course on audio classification)"


def refuse_web_page(file: Path, origin: str) -> None:
    """Stop at an error or login page that was saved in place of the data."""
    with file.open("rb") as stream:
        start = stream.read(512).lower()
    if start.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
        raise UserError(_is_a_web_page(origin))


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


def address(remote: Remote) -> str:
    """HF_ENDPOINT names a mirror of Hugging Face, as it does for its own library."""
    return remote.url.replace(HUGGING_FACE, (os.environ.get("HF_ENDPOINT") or HUGGING_FACE).rstrip("/"))


def fetch(remote: Remote, target: Path, unfinished: Path) -> None:
    """Download and verify `remote`. Until it is whole, it waits in the folder `unfinished`."""
    url = address(remote)
    unfinished.mkdir(exist_ok=True)
    part = unfinished / hashlib.sha256(remote.url.encode()).hexdigest()[:16]
    part.touch()
    failures, most = 0, part.stat().st_size
    while True:
        size = part.stat().st_size
        tell(f"Downloading {url}" + (f", from {size / 1e6:.1f} MB on" if size else ""))
        try:
            _continue(url, part, has_checksum=bool(remote.checksum))
            break
        except requests.RequestException as error:
            failures = 1 if part.stat().st_size > most else failures + 1
            most = max(most, part.stat().st_size)
            if failures == ATTEMPTS or _is_final(error):
                kept = " What has arrived is kept, and the same command goes on from there." if most else ""
                raise UserError(f"{url}: {_cause(error)}.{kept}") from error
            _pause(url, error, PAUSE_SECONDS * failures)
    move(part, target)
    verify(target, remote.checksum, url)


def _continue(url: str, part: Path, *, has_checksum: bool) -> None:
    """Ask for the rest. Without a checksum, only the server's tag can tell that it is of the same file."""
    tag_file = part.with_suffix(".tag")
    tag = tag_file.read_text(encoding="utf-8") if tag_file.exists() else ""
    start = part.stat().st_size if has_checksum or tag else 0
    headers = {"User-Agent": USER_AGENT, "Accept-Encoding": "identity"}
    if start:
        headers["Range"] = f"bytes={start}-"
    if start and not has_checksum:
        headers["If-Range"] = tag
    with requests.get(url, headers=headers, stream=True, timeout=TIMEOUT_SECONDS) as reply:
        is_the_rest = reply.headers.get("Content-Range", "").startswith(f"bytes {start}-")
        if start and reply.status_code in (206, 416) and not is_the_rest:
            part.write_bytes(b"")
            return _continue(url, part, has_checksum=has_checksum)
        reply.raise_for_status()
        if start and not is_the_rest and reply.headers.get("Content-Type", "").startswith("text/html"):
            raise UserError(_is_a_web_page(url))  # A hotel's login page must not replace what has arrived.
        start = start if is_the_rest else 0
        total = start + int(reply.headers.get("Content-Length", 0)) or None
        bar = tqdm(total=total, initial=start, unit="B", unit_scale=True, ncols=79)
        with open(part, "ab" if start else "wb") as file, bar:
            tag = reply.headers.get("ETag") or reply.headers.get("Last-Modified", "")
            tag_file.write_text(tag, encoding="utf-8")
            for chunk in reply.iter_content(2**16):
                file.write(chunk)
                bar.update(len(chunk))


def _pause(url: str, error: requests.RequestException, seconds: float) -> None:
    """Wait so long, or as long as the server has asked."""
    if error.response is not None and (asked := error.response.headers.get("Retry-After")):
        with suppress(InvalidHeader):
            seconds = Retry().parse_retry_after(asked)
    if seconds > LONGEST_PAUSE_SECONDS:
        raise UserError(f"{url}: the server asks you to try again in {seconds / 60:.0f} minutes.") from error
    tell(f"Trying again in {seconds:.0f} s: {_cause(error)}.")
    time.sleep(seconds)


def _is_a_web_page(origin: str) -> str:
    return f"{origin} is a web page (an error or a login form), not the data."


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
