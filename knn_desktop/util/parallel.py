"""Work in bounded chunks, spread over the processor's cores."""

import math
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, nullcontext
from contextvars import copy_context
from functools import cache
from threading import Event, Lock, local
from typing import Any, TypeVar

import numpy as np

from knn_desktop.util.progress import cancelled_by, checkpoint, report, unreported

Item = TypeVar("Item")
Result = TypeVar("Result")

CHUNK = 2**18
"""A working array of this many values hides Python's overhead, and still stays in cache."""

CORES = min(
    8, len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
)
_BUFFER = 1024  # With its usual buffer, numpy copies the operands of any shorter broadcast loop.


def spans(stop: int, size: int, start: int = 0) -> list[slice]:
    """Cover `start` to `stop` with consecutive slices of at most `size`, but at least 1."""
    size = max(1, size)
    return [slice(first, min(first + size, stop)) for first in range(start, stop, size)]


def even_count(total: int, size: int) -> int:
    """Return into how many parts of at most `size` to cut `total`, so that no core idles."""
    return CORES * math.ceil(total / size / CORES)


def even_spans(stop: int, size: int) -> list[slice]:
    """Return `spans` that, if it takes several, are shared evenly among the cores."""
    size = max(1, size)
    if stop > size:
        size = math.ceil(stop / even_count(stop, size))
    return spans(stop, size)


def in_parallel(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Return each item's result, in order. The first failure or cancellation stops the rest."""
    failed = Event()
    failures: list[BaseException] = []
    waiting = iter(range(len(items)))
    results: dict[int, Result] = {}

    @np.errstate(all="ignore")  # Infinity and NaN have meanings throughout the core.
    def take_turns() -> None:
        np.setbufsize(_BUFFER)
        try:
            for index in waiting:
                report(len(results) / len(items))
                with cancelled_by(failed), unreported():
                    checkpoint()
                    results[index] = work(items[index])
        except BaseException as error:
            failures.append(error)
            failed.set()

    count = min(CORES, len(items)) - 1
    with _single_threaded_blas.held() if count > 0 else nullcontext():
        # Each helper inherits the caller's job through a copy of its context.
        helpers = [_helpers.pool.submit(copy_context().run, take_turns) for _ in range(count)]
        take_turns()
        wait([helper for helper in helpers if not helper.cancel()])
    try:
        if failures:
            raise failures[0]
    finally:
        failures.clear()  # Their tracebacks lead back here, and would keep large arrays alive.
    return [results[index] for index in range(len(items))]


class _Helpers(local):
    """Each calling thread has its own pool, which shares its priority and waits on no other job."""

    def __init__(self) -> None:
        self.pool = ThreadPoolExecutor(max(1, CORES - 1), "helper")


_helpers = _Helpers()


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


class _BlasLimit:
    """BLAS's own threads would fight ours. Its limit is global, so overlapping jobs share it."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._holders = 0
        self._limit = ExitStack()

    @contextmanager
    def held(self) -> Iterator[None]:
        with self._lock:
            if not self._holders:
                self._limit.enter_context(_blas().limit(limits=1))
            self._holders += 1
        try:
            yield
        finally:
            with self._lock:
                self._holders -= 1
                if not self._holders:
                    self._limit.close()


_single_threaded_blas = _BlasLimit()
