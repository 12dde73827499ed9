"""Results follow their inputs, and watchers redraw only what has changed."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeVar

from knn_desktop.app.runtime.jobs import AnyLane, Jobs, Priority, ResultLane
from knn_desktop.util.errors import InputError

T = TypeVar("T")

LATE_AFTER = 0.2  # seconds; greying a result any sooner would make a drag flicker
_NOTHING = object()


@dataclass(frozen=True)
class Request(Generic[T]):
    """A request is work with the inputs that it depends on. It reruns only when `key` changes."""

    key: object
    work: Callable[[], T]
    delay: float = 0.0  # this and `wait` are as in `Jobs.start`
    wait: float = 0.0
    queues: bool = False  # let a recent job finish first, so that a fast drag shows some results
    is_draft: bool = False  # its inputs are drafts, so its value is one too


Requester = Callable[[], Request[T] | None]


class Result(Generic[T]):
    """A result holds a computation's newest value. An outdated value stays until replaced."""

    def __init__(
        self, reactive: "Reactive", lane: ResultLane, label: str, request: Requester[T]
    ) -> None:
        self._reactive = reactive
        self.lane = lane
        self._label = label
        self._request = request
        self.clear()

    def clear(self) -> None:
        self._reactive.jobs.stop(self.lane)
        self.value: T | None = None
        self.error: Exception | None = None
        self.cancelled = False
        self._checked_generation = self._reactive.generation
        self._requested_key: object = _NOTHING
        self._value_key: object = _NOTHING
        self._draft_key: object = _NOTHING
        self._waiting_since = time.monotonic()

    @property
    def current(self) -> T | None:
        """Return the value, or None if it is outdated."""
        self.update()  # the caller may run earlier in a refresh than this result's own update
        return self.value if self._requested_key == self._value_key is not _NOTHING else None

    @property
    def draft(self) -> T | None:
        """Return the value if it is a draft of the one that is being worked out."""
        self.update()
        return self.value if self._requested_key == self._draft_key is not _NOTHING else None

    @property
    def late(self) -> bool:
        """Return whether the value has been outdated for long enough to be greyed."""
        waited = time.monotonic() - self._waiting_since
        return self.current is None and (self.cancelled or waited > LATE_AFTER)

    @property
    def state(self) -> tuple[object, ...]:
        """Return all that a widget showing this result depends on."""
        return id(self.value), self._value_key, self.error, self.cancelled, self.late

    def retry(self) -> None:
        self._requested_key = _NOTHING
        self._reactive.refresh()

    def update(self) -> None:
        if self._checked_generation == self._reactive.generation:
            return
        self._checked_generation = self._reactive.generation
        request = self._request()
        key = request.key if request else _NOTHING
        if key == self._requested_key:
            return
        if request and request.queues and self._reactive.jobs.has_recent_job(self.lane, LATE_AFTER):
            return
        if self._requested_key == self._value_key:
            self._waiting_since = time.monotonic()
        self._requested_key = key
        self.error = None
        self.cancelled = False
        if request is None or key == self._value_key:
            self._reactive.jobs.stop(self.lane)
            return
        self._reactive.jobs.start(
            self.lane,
            self._label,
            request.work,
            partial(self._deliver_draft if request.is_draft else self._deliver, key),
            self._fail,
            draft=partial(self._deliver_draft, key),
            delay=request.delay,
            wait=request.wait,
        )

    def _deliver_draft(self, key: object, value: T) -> None:
        self._deliver(_NOTHING, value, draft_key=key)

    def _deliver(self, key: object, value: T | None, draft_key: object = _NOTHING) -> None:
        self.value = value
        self._draft_key = draft_key
        self._value_key = key
        self._waiting_since = time.monotonic()
        self._reactive.refresh()

    def _fail(self, error: Exception) -> None:
        self.error = error
        if not isinstance(error, InputError):
            self._reactive.report(error)
        self._deliver(_NOTHING, None)


class Reactive:
    """This keeps results and watchers up to date with whatever state they read."""

    def __init__(self, jobs: Jobs, report: Callable[[Exception], None]) -> None:
        self.jobs = jobs
        self.report = report
        self._results: list[Result[Any]] = []
        self._watchers: list[Callable[[], None]] = []
        self._refreshing = False
        self.generation = 0  # counts the changes of state

    def derive(
        self, label: str, request: Requester[T], priority: Priority = Priority.BACKGROUND
    ) -> Result[T]:
        """Return a result that is worked out whenever `request` asks for something new."""
        result = Result(self, ResultLane(priority), label, request)
        self._results.append(result)
        self.generation += 1
        return result

    def watch(self, inputs: Callable[[], object], render: Callable[[], None]) -> None:
        """Call `render` at the next refresh, and then whenever `inputs` returns something new."""
        seen: object = _NOTHING

        def check() -> None:
            nonlocal seen
            if (now := inputs()) != seen:
                seen = now
                render()

        self._watchers.append(check)

    def refresh(self) -> None:
        self.generation += 1
        if self._refreshing:
            return
        self._refreshing = True
        try:
            seen = None
            while seen != self.generation:
                seen = self.generation
                self._call_each(result.update for result in self._results)
                if seen == self.generation:
                    self._call_each(self._watchers)
        finally:
            self._refreshing = False

    def _call_each(self, steps: Iterable[Callable[[], None]]) -> None:
        """Call every step, so that one broken view cannot stop the others or its own banner."""
        for step in steps:
            try:
                step()
            except Exception as error:
                self.report(error)

    def cancel(self, lane: AnyLane) -> None:
        self.jobs.stop(lane)
        for result in self._results:
            result.cancelled |= result.lane == lane
        self.refresh()

    @property
    def has_cancelled(self) -> bool:
        return any(result.cancelled for result in self._results)

    def resume(self) -> None:
        for result in self._results:
            if result.cancelled:
                result.retry()

    def clear(self) -> None:
        """Forget every result, so that none from the previous table is shown."""
        for result in self._results:
            result.clear()

    def close(self) -> None:
        self.clear()
        self._results.clear()
        self._watchers.clear()
