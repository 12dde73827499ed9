"""A small cache for results that are slow to build and wanted by several threads."""

from collections.abc import Callable, Hashable
from threading import Lock
from typing import Generic, TypeVar

from knn_desktop.util.progress import checkpoint, unreported

Value = TypeVar("Value")


class Memo(Generic[Value]):
    """A memo keeps the latest `size` values. A build that is cancelled leaves nothing behind."""

    def __init__(self, size: int = 1) -> None:
        self._size = size
        self._values: dict[Hashable, Value] = {}
        self._building = Lock()

    def __getstate__(self) -> tuple[int, dict[Hashable, Value]]:
        """Leave out the lock, so that whatever holds a memo can be copied."""
        return self._size, self._values

    def __setstate__(self, state: tuple[int, dict[Hashable, Value]]) -> None:
        self._size, self._values = state
        self._building = Lock()

    def peek(self, key: Hashable) -> Value | None:
        """Return the value if it has been built already."""
        return self._values.get(key)

    def get(self, key: Hashable, build: Callable[[], Value]) -> Value:
        """Return the value for `key`, and build it first if need be."""
        values = self._values
        if key in values:
            return values[key]
        while not self._building.acquire(timeout=0.05):
            checkpoint()  # so that waiting for another thread's build can be cancelled too
        try:
            if key not in self._values:
                with unreported():  # It only prepares for the work that the bar follows.
                    value = build()
                # Replaced, never changed in place, so that readers need no lock.
                entries = [*self._values.items(), (key, value)]
                self._values = dict(entries[-self._size :])
            return self._values[key]
        finally:
            self._building.release()
