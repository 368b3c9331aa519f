"""Call a function many times: side by side, and only where no stored result is sure to be right."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from typing import Any

from data_download.messages import tell

from .files import Unsure
from .outcome import Call, Outcome, keys_of, make_calls, store, stored
from .parallel import IN_PROCESSES, Place, as_finished, choose_place, progress_bar
from .workers import Declined, in_workers


def call_each(
    function: Callable[..., Any],
    calls: Sequence[Call],
    what: str,
    *,
    kind: str,
    place: Place = "processes",
    together: int = 1,
) -> list[Any]:
    """The result of each call, in order. `kind` names the cache's folder; a job is `together` calls."""
    try:
        keys, with_keras = keys_of(function, calls)
    except Unsure as reason:
        tell(f"{what}: one at a time, and not stored, because {reason}.")
        with progress_bar(len(calls), what) as bar:
            results = []
            for _, result in as_finished(lambda call: function(**call), calls, "here"):
                results.append(result)
                bar.update()
            return results
    outcomes = {number: found for number, key in enumerate(keys) if (found := stored(kind, key))}
    waiting = [number for number in range(len(calls)) if number not in outcomes]
    jobs = [waiting[first : first + together] for first in range(0, len(waiting), together)]
    take_turns = with_keras and _has_gpu()
    place = choose_place("here" if take_turns else place, len(jobs))
    work = _do(function, calls, keys, jobs, place, with_keras)
    with progress_bar(len(waiting), what) as bar, closing(work):  # an interrupt must stop the workers
        for job, finished in work:
            for number, outcome in zip(job, finished, strict=True):
                store(kind, outcome)
                outcomes[number] = outcome
            bar.update(len(job))
    return [outcomes[number].value for number in range(len(calls))]


def _do(
    function: Callable[..., Any],
    calls: Sequence[Call],
    keys: list[str],
    jobs: list[list[int]],
    place: Place,
    with_keras: bool,
) -> Generator[tuple[list[int], list[Outcome]], None, None]:
    """Yield each job with its outcomes. What the workers decline is done here."""
    left = list(jobs)
    if place in (*IN_PROCESSES, "cluster"):
        sent = [([calls[number] for number in job], [keys[number] for number in job]) for job in jobs]
        try:
            for done, outcomes in in_workers(function, sent, place, with_keras=with_keras):
                left.remove(jobs[done])
                yield jobs[done], outcomes
        except Declined as reason:
            tell(f"Going on here, one at a time, because {reason}.")
        place = "here"

    def do_here(job: list[int]) -> list[Outcome]:
        return make_calls(function, [calls[number] for number in job])[0]

    for done, outcomes in as_finished(do_here, left, place):
        yield left[done], outcomes


def _has_gpu() -> bool:
    from ..backend import GPUS

    return bool(GPUS)
