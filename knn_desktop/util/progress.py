"""How long work is cancelled, and how it reports its progress.

The job in hand belongs to the context, so no function passes it on. Inner code only calls
`checkpoint()`. An outer loop that runs through `tracked()` also moves the progress bar.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from threading import Event
from typing import TypeVar

from knn_desktop.util.errors import Cancelled

Item = TypeVar("Item")


def _ignore(share: float) -> None:
    """Receive the progress of work that nobody watches."""


@dataclass(frozen=True)
class _Job:
    report: Callable[[float], None] = _ignore
    stops: tuple[Event, ...] = ()  # Any one of them cancels the work.
    pause: Callable[[], None] | None = None  # It holds the work up while it runs.


_UNWATCHED = _Job()
_current: ContextVar[_Job] = ContextVar("job", default=_UNWATCHED)


def checkpoint() -> None:
    """Raise `Cancelled` if the current job has been told to stop."""
    job = _current.get()
    if job.pause:
        job.pause()
    for stop in job.stops:
        if stop.is_set():
            raise Cancelled


def report(share: float) -> None:
    """Say what share of the current work is done, from 0 to 1. This is a checkpoint too."""
    _current.get().report(share)
    checkpoint()


def tracked(items: Collection[Item]) -> Iterator[Item]:
    """Yield the items of an outer loop, and report the share of them that is done."""
    for done, item in enumerate(items):
        report(done / len(items))
        yield item


def watched(items: Sequence[Item], every: int = 20_000) -> Iterator[Item]:
    """Yield the items of a long list, with a checkpoint now and then."""
    for start in range(0, len(items), every):
        checkpoint()
        yield from items[start : start + every]


def reporting_to(listener: Callable[[float], None]) -> AbstractContextManager[None]:
    """Send the progress of the enclosed work to `listener`, which may be called on any thread."""
    return _running(replace(_current.get(), report=listener))


def step(index: int, count: int) -> AbstractContextManager[None]:
    """Make the enclosed work one of `count` equal steps, whose own progress fills that step."""
    outer = _current.get().report
    report(index / count)
    return reporting_to(lambda share: outer((index + share) / count))


def unreported() -> AbstractContextManager[None]:
    """Keep the enclosed work from moving the progress bar. It can still be cancelled."""
    return reporting_to(_ignore)


def cancelled_by(stop: Event) -> AbstractContextManager[None]:
    """Cancel the enclosed work at its next checkpoint once `stop` is set."""
    job = _current.get()
    return _running(replace(job, stops=(*job.stops, stop)))


def paused_by(pause: Callable[[], None]) -> AbstractContextManager[None]:
    """Have the enclosed work call `pause` at every checkpoint, so that it gives way to others."""
    return _running(replace(_current.get(), pause=pause))


@contextmanager
def _running(job: _Job) -> Iterator[None]:
    token = _current.set(job)
    try:
        yield
    finally:
        _current.reset(token)
