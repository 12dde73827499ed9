"""Background work runs in lanes, each with one thread. A new job cancels its lane's older ones."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from functools import partial
from typing import Any

from knn_desktop.app.runtime.pace import Pace
from knn_desktop.util.progress import cancelled_by, checkpoint, paused_by, reporting_to

Post = Callable[[Callable[[], None]], None]
"""Called on any thread, it has a function run on the thread that owns the jobs."""

_LONGEST_PAUSE = 0.2  # seconds; paused work may hold the very thing that the others wait for
_LONGEST_DEFERRAL = 2.0  # seconds
_publish: ContextVar[Callable[[object], None]] = ContextVar("publish")


class Priority(Enum):
    """A lane's thread either keeps pace with the window's thread or gives way to it.

    Delayed jobs take turns only within one priority, so a long score holds up nothing else.
    """

    INTERACTIVE = auto()
    BACKGROUND = auto()
    SCORING = auto()  # long work on the whole model
    SPARE = auto()  # long work on a model that the user has not chosen


class Lane(StrEnum):
    """Each kind of one-off work has a lane."""

    LOAD = auto()
    SOURCE = auto()
    SAVE = auto()
    EXPORT = auto()
    REPORT = auto()
    EDIT = auto()
    QUESTION = auto()
    PASTE = auto()
    FILL = auto()
    LABEL = auto()
    COPY = auto()
    RECOVERY = auto()
    IMPORT = auto()
    DESCRIBE = auto()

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
        self.pace = Pace()
        self.started = time.monotonic()
        self.stopped = threading.Event()
        self.ended = threading.Event()
        self._publish = publish

    @contextmanager
    def in_hand(self) -> Iterator[None]:
        """Make this the job that the enclosed work's checkpoints, reports and drafts go to."""
        token = _publish.set(partial(self._publish, self))
        try:
            with cancelled_by(self.stopped), reporting_to(self.pace.record):
                yield
        finally:
            _publish.reset(token)


def publish_draft(draft: object) -> None:
    """Show a rough result of the current job while the real one is worked out."""
    _publish.get()(draft)


class Jobs:
    """This runs jobs on one thread per lane, or at once where there is no `post`.

    Every callback runs on the owner's thread, and never for a job that was stopped.

    Threads share one interpreter lock, which a large table's work holds for long spells. So while
    `is_heavy` is set, background jobs are not waited for, and start once the owner has painted.
    """

    def __init__(self, post: Post | None = None) -> None:
        self._post = post
        self._lanes: dict[AnyLane, ThreadPoolExecutor] = {}
        self._turns = {priority: threading.Lock() for priority in Priority}
        self._painted = threading.Event()
        self._painted.set()
        self._held_at = 0.0  # when work last began to wait for the owner to paint
        self._urgent: Job | None = None  # the latest job that the user is waiting for
        self.is_heavy = False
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
        is_urgent = lane.priority is Priority.INTERACTIVE and not delay
        is_deferred = self.is_heavy and not is_urgent

        def show_draft(job: Job, value: Any) -> None:
            if draft and job in self.running:
                draft(value)

        job = Job(lane, label, lambda job, value: post(partial(show_draft, job, value)))
        outcome: list[Callable[[], None]] = []

        def finish() -> None:
            if outcome and job in self.running:
                self.running.remove(job)
                self._hold_until_painted()
                outcome.pop()()

        def run() -> None:
            if is_deferred:
                self._painted.wait(_LONGEST_DEFERRAL)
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
            on_start = None if lane.priority is Priority.INTERACTIVE else _lower_thread_priority
            self._lanes[lane] = ThreadPoolExecutor(1, "knn-job", on_start)
        if is_urgent:
            self._urgent = job
        self._hold_until_painted()
        self._lanes[lane].submit(run)
        if wait and not is_deferred:
            job.ended.wait(wait)
            finish()

    @contextmanager
    def _scheduled(self, job: Job, delay: float) -> Iterator[None]:
        priority = job.lane.priority
        turn = self._turns[priority]
        job.stopped.wait(delay)
        checkpoint()
        while delay and not turn.acquire(timeout=0.02):
            checkpoint()
        try:
            with paused_by(self._give_way) if self._pauses(job) else nullcontext():
                yield
        finally:
            if delay:
                turn.release()

    def _pauses(self, job: Job) -> bool:
        """Return whether the job stands still while a click is answered and painted."""
        if job.lane.priority is Priority.BACKGROUND:
            return self.is_heavy
        return job.lane.priority is not Priority.INTERACTIVE

    def _give_way(self) -> None:
        """Wait a little for the user's latest answer, and for the owner to paint."""
        if urgent := self._urgent:
            urgent.ended.wait(urgent.started + _LONGEST_PAUSE - time.monotonic())
        self._painted.wait(self._held_at + _LONGEST_PAUSE - time.monotonic())

    def _hold_until_painted(self) -> None:
        """Hold work back until the owner has dealt with this event and painted what came of it."""
        post = self._post
        is_needed = self.is_heavy or any(map(self._pauses, self.running))
        if post and is_needed and self._painted.is_set():
            self._held_at = time.monotonic()
            self._painted.clear()
            # Painting follows the calls that are posted now, so the release takes a second turn.
            post(lambda: post(self._painted.set))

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
        self._painted.set()
        for lane in self._lanes.keys() - set(finish):
            self.stop(lane)
        for executor in self._lanes.values():
            executor.shutdown()
        self.running.clear()
