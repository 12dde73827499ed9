"""Background work runs in lanes, each with one thread. A new job cancels its lane's older ones."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from functools import partial
from typing import Any

from knn_desktop.util.progress import cancelled_by, checkpoint, reporting_to

Post = Callable[[Callable[[], None]], None]
"""Called on any thread, it has a function run on the thread that owns the jobs."""

_publish: ContextVar[Callable[[object], None]] = ContextVar("publish")


class Priority(Enum):
    """A lane's thread either keeps pace with the window's thread or gives way to it."""

    INTERACTIVE = auto()
    BACKGROUND = auto()


class Lane(StrEnum):
    """Each kind of one-off work has a lane."""

    LOAD = auto()
    SAVE = auto()
    EXPORT = auto()
    REPORT = auto()
    EDIT = auto()
    PASTE = auto()
    FILL = auto()
    COPY = auto()
    RECOVERY = auto()
    IMPORT = auto()

    @property
    def priority(self) -> Priority:
        return Priority.BACKGROUND


@dataclass(frozen=True, eq=False)
class ResultLane:
    """Each derived result has a lane to itself."""

    priority: Priority


AnyLane = Lane | ResultLane


def _lower_thread_priority() -> None:
    """Let the window's thread run first. Only Linux has a priority for each thread."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.nice(5)


class Job:
    """A job is one piece of background work, with its progress and the means to stop it."""

    def __init__(self, lane: AnyLane, label: str, publish: Callable[["Job", Any], None]) -> None:
        self.lane = lane
        self.label = label
        self.share = 0.0
        self.started = time.monotonic()
        self.stopped = threading.Event()
        self.ended = threading.Event()
        self._publish = publish

    @contextmanager
    def in_hand(self) -> Iterator[None]:
        """Make this the job that the enclosed work's checkpoints, reports and drafts go to."""
        token = _publish.set(partial(self._publish, self))
        try:
            with cancelled_by(self.stopped), reporting_to(self._record):
                yield
        finally:
            _publish.reset(token)

    def _record(self, share: float) -> None:
        self.share = share


def publish_draft(draft: object) -> None:
    """Show a rough result of the current job while the real one is worked out."""
    _publish.get()(draft)


class Jobs:
    """This runs jobs on one thread per lane, or at once where there is no `post`.

    Every callback runs on the owner's thread, and never for a job that was stopped.
    """

    def __init__(self, post: Post | None = None) -> None:
        self._post = post
        self._lanes: dict[AnyLane, ThreadPoolExecutor] = {}
        self._low_priority_lock = threading.Lock()
        self._closed = False
        self.running: list[Job] = []

    def start(
        self,
        lane: AnyLane,
        label: str,
        work: Callable[[], Any],
        done: Callable[[Any], None],
        failed: Callable[[Exception], None],
        *,
        draft: Callable[[Any], None] | None = None,
        supersede: bool = True,
        delay: float = 0.0,
        wait: float = 0.0,
    ) -> None:
        """Run `work` on the lane's thread, and pass its result to `done` or its error to `failed`.

        Low-priority jobs wait `delay` seconds, then run one at a time. The caller blocks for up to
        `wait` seconds, so that a quick result appears in the same frame as its cause. Without
        `supersede`, the job queues behind the lane's others instead of cancelling them.
        """
        if self._closed:
            return
        if supersede:
            self.stop(lane)
        post = self._post or (lambda call: call())

        def show_draft(job: Job, value: Any) -> None:
            if draft and job in self.running:
                draft(value)

        job = Job(lane, label, lambda job, value: post(partial(show_draft, job, value)))
        outcome: list[Callable[[], None]] = []

        def finish() -> None:
            if outcome and job in self.running:
                self.running.remove(job)
                outcome.pop()()

        def run() -> None:
            try:
                with job.in_hand(), self._scheduled(job, delay if self._post else 0):
                    outcome.append(partial(done, work()))
            except Exception as error:
                outcome.append(partial(failed, error))
            job.ended.set()
            post(finish)

        self.running.append(job)
        if self._post is None:
            run()
            return
        if lane not in self._lanes:
            on_start = _lower_thread_priority if lane.priority is Priority.BACKGROUND else None
            self._lanes[lane] = ThreadPoolExecutor(1, "knn-job", on_start)
        self._lanes[lane].submit(run)
        if wait:
            job.ended.wait(wait)
            finish()

    @contextmanager
    def _scheduled(self, job: Job, delay: float) -> Iterator[None]:
        job.stopped.wait(delay)
        checkpoint()
        while delay and not self._low_priority_lock.acquire(timeout=0.02):
            checkpoint()
        try:
            yield
        finally:
            if delay:
                self._low_priority_lock.release()

    def is_busy(self, lane: AnyLane) -> bool:
        return any(job.lane == lane for job in self.running)

    def has_recent_job(self, lane: AnyLane, within: float) -> bool:
        """Return whether the lane has a job that is less than `within` seconds old."""
        since = time.monotonic() - within
        return any(job.lane == lane and job.started > since for job in self.running)

    def stop(self, lane: AnyLane) -> None:
        for job in [job for job in self.running if job.lane == lane]:
            job.stopped.set()
            self.running.remove(job)

    def close(self, *, finish: tuple[Lane, ...] = ()) -> None:
        """Stop all lanes but those in `finish`, and wait for the threads to end."""
        self._closed = True
        for lane in self._lanes.keys() - set(finish):
            self.stop(lane)
        for executor in self._lanes.values():
            executor.shutdown()
        self.running.clear()
