"""An excerpt is a path with times, as in a web address: `night.wav#t=61.5,63` is a second and a half."""

import os
import re

from .messages import UserError

Times = tuple[float, float]
LONGEST_SECONDS = 3600  # An excerpt is held in memory while it is cut out.


def excerpt(file: str | os.PathLike, start: float, end: float) -> str:
    return f"{os.fspath(file)}#t={start:.3f},{end:.3f}"


def file_and_times(path: str | os.PathLike) -> tuple[str, Times | None]:
    """The whole file, and the start and end in seconds if the path is an excerpt."""
    match = re.fullmatch(r"(?s)(.*)#t=(\d+\.?\d*),(\d+\.?\d*)", os.fspath(path))
    return (match[1], (float(match[2]), float(match[3]))) if match else (os.fspath(path), None)


def read_times(start: str, end: str, where: str) -> Times:
    times = seconds_in(start, where), seconds_in(end, where)
    if times[1] < times[0]:
        raise UserError(f"{where}: it ends at {end}, before its start at {start}.")
    if times[1] - times[0] > LONGEST_SECONDS:
        raise UserError(f"{where}: it lasts from {start} to {end}. The limit is {LONGEST_SECONDS:,} seconds.")
    return times


def seconds_in(text: str, where: str) -> float:
    """Read 83.5, 83,5 or 1:23.5."""
    match = re.fullmatch(r"(?:(?:(\d+):)?(\d+):)?(\d+(?:[.,]\d*)?(?:[eE][-+]?\d\d?)?|[.,]\d+)", text.strip())
    if not match:
        raise UserError(f"{where}: {text!r} is not a time. Write seconds, such as 83.5, or 1:23.5.")
    hours, minutes, seconds = (float(part.replace(",", ".")) for part in match.groups("0"))
    return 3600 * hours + 60 * minutes + seconds
