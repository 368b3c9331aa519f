"""Cut many excerpts out of a recording while it is decoded once."""

from collections import deque
from collections.abc import Iterator

from data_download.excerpts import Times

from .blocks import Block

SLACK_SECONDS = 0.1  # Programs differ a little on the length of a compressed file.


class Cutter:
    """Ask it for the excerpts in the order of their starts."""

    def __init__(self, blocks: Iterator[Block]) -> None:
        self.blocks = blocks
        self.kept: deque[tuple[int, Block]] = deque()  # each with the number of its first sample
        self.count, self.rate = 0, 1
        self.failure: Exception | None = None

    def cut(self, times: Times) -> list[Block]:
        """Raises a ValueError if the recording is too short for it."""
        start, end = times
        while True:
            while self.kept and self.kept[0][0] + len(self.kept[0][1][0]) <= round(start * self.rate):
                self.kept.popleft()
            if self.count >= end * self.rate or not self._decode_more():
                break
        first, last = round(start * self.rate), round(end * self.rate)
        if first >= min(last, self.count) or self.count < (end - SLACK_SECONDS) * self.rate:
            raise ValueError(
                f"these times are not within the file's {self.count / self.rate:.1f} s. "
                "If the files are cut already, list them without times"
            )
        return [(each[max(0, first - at) : last - at], self.rate) for at, (each, _) in self.kept if at < last]

    def _decode_more(self) -> bool:
        if self.failure:
            raise self.failure
        try:
            samples, self.rate = next(self.blocks)
        except StopIteration:
            return False
        except Exception as error:  # the later excerpts fail for the same reason
            self.failure = error
            raise
        self.kept.append((self.count, (samples, self.rate)))
        self.count += len(samples)
        return True
