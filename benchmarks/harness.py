"""What a benchmark case is, and how it is timed.

A case is a function, marked with `@case`, in one of this package's modules. It checks its results
against its peers' and yields a `Comparison` for each.
"""

import importlib
import os
import pkgutil
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

Result = TypeVar("Result")


@dataclass(frozen=True)
class Comparison:
    work: str
    seconds: float  # the product's
    peer: str = ""
    peer_seconds: float | None = None
    check: str = ""  # what was found equal, or any other remark


Case = Callable[[], Iterator[Comparison]]
_cases: dict[str, Case] = {}


class Skipped(Exception):
    """The case cannot run here, for the reason given."""


def case(function: Case) -> Case:
    _cases[function.__name__.replace("_", "-")] = function
    return function


def all_cases() -> dict[str, Case]:
    for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
        if not module.name.startswith("_"):
            importlib.import_module(f"{__package__}.{module.name}")
    return _cases


def run_case(name: str) -> list[tuple[Comparison, float]]:
    """Each comparison, with the peak megabytes up to its end."""
    return [(comparison, peak_megabytes()) for comparison in all_cases()[name]()]


def timed(work: Callable[[], Result], runs: int = 5, patience: float = 6) -> tuple[float, Result]:
    """The median seconds and the last result. No run starts after `patience` seconds."""
    time.sleep(0.2)  # The previous contender's threads spin for a while after their work.
    times: list[float] = []
    while True:
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
        if len(times) == runs or sum(times) > patience:
            return statistics.median(times), result


def peak_megabytes() -> float:
    """The most memory that this process has held."""
    if sys.platform == "win32":
        import psutil

        return psutil.Process().memory_info().peak_wset / 1e6
    import resource

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / 1e6 if sys.platform == "darwin" else peak * 1024 / 1e6


def reference_file(name: str) -> Path:
    folder = os.environ.get("KNN_REFERENCE_DATA")
    if not folder:
        raise Skipped(f"set KNN_REFERENCE_DATA to a folder that holds {name}")
    return Path(folder) / name
