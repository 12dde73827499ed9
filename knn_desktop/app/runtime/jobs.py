"""Background work in named lanes. In a lane the newest request wins."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from knn_desktop.util.errors import Cancelled

Post = Callable[[Callable[[], None]], None]
"""Takes a call on any thread and makes it on the owner's."""


def _give_way() -> None:
    """With every core busy, the window's thread goes first. Only Linux ranks single threads."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.nice(5)


class Job:
    """One piece of work. It is also that work's progress callback."""

    def __init__(self, lane: str, label: str, publish: Callable[["Job", Any], None]) -> None:
        self.lane = lane
        self.label = label
        self.share = 0.0
        self.started = time.monotonic()
        self.stopped = threading.Event()
        self.ended = threading.Event()
        self._publish = publish

    def __call__(self, share: float) -> None:
        if self.stopped.is_set():
            raise Cancelled
        self.share = share

    def publish(self, draft: Any) -> None:
        """Show a rough result while the real one is worked out."""
        self._publish(self, draft)


class Jobs:
    """Runs jobs on one thread per lane, or at once where there is no `post`.

    Every callback runs on the owner's thread, and never for a job that was stopped.
    """

    def __init__(self, post: Post | None = None) -> None:
        self._post = post
        self._lanes: dict[str, ThreadPoolExecutor] = {}
        self._lesser = threading.Lock()
        self._closed = False
        self.running: list[Job] = []

    def start(
        self,
        lane: str,
        label: str,
        work: Callable[[Job], Any],
        done: Callable[[Any], None],
        failed: Callable[[Exception], None],
        *,
        draft: Callable[[Any], None] | None = None,
        supersede: bool = True,
        delay: float = 0.0,
        patience: float = 0.0,
    ) -> None:
        """Jobs with a `delay` are the lesser ones: they wait that long and then take turns.
        `patience` is how long to wait here for the result, so that a quick one appears in the
        same frame as its cause."""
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
                with self._turn(job, delay if self._post else 0):
                    outcome.append(partial(done, work(job)))
            except Exception as error:
                outcome.append(partial(failed, error))
            job.ended.set()
            post(finish)

        self.running.append(job)
        if self._post is None:
            run()
            return
        if lane not in self._lanes:
            self._lanes[lane] = ThreadPoolExecutor(
                1, f"knn-{lane}", None if lane.startswith("answer") else _give_way
            )
        self._lanes[lane].submit(run)
        if patience:
            job.ended.wait(patience)
            finish()

    @contextmanager
    def _turn(self, job: Job, delay: float) -> Iterator[None]:
        job.stopped.wait(delay)
        job(0)
        while delay and not self._lesser.acquire(timeout=0.02):
            job(0)
        try:
            yield
        finally:
            if delay:
                self._lesser.release()

    def is_busy(self, lane: str) -> bool:
        return any(job.lane == lane for job in self.running)

    def has_begun(self, lane: str, within: float) -> bool:
        """Whether the lane has a job that is less than `within` seconds old."""
        since = time.monotonic() - within
        return any(job.lane == lane and job.started > since for job in self.running)

    def stop(self, lane: str) -> None:
        for job in [job for job in self.running if job.lane == lane]:
            job.stopped.set()
            self.running.remove(job)

    def close(self, *, finish: tuple[str, ...] = ()) -> None:
        """Stop all lanes but those in `finish`, and wait for the threads to end."""
        self._closed = True
        for lane in self._lanes.keys() - set(finish):
            self.stop(lane)
        for executor in self._lanes.values():
            executor.shutdown()
        self.running.clear()
