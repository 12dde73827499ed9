"""Runs each case in a process of its own, and prints a Markdown table."""

import argparse
import multiprocessing
import sys
from concurrent.futures import ProcessPoolExecutor

import psutil

from benchmarks.harness import Comparison, Skipped, all_cases, run_case

COLUMNS = ["Case", "Work", "Ours", "Peer", "Peer's time", "Ratio", "Peak", "Check"]
NOTABLE_THEFT = 0.05


def main() -> int:
    cases = all_cases()
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of: {', '.join(cases)}")
    names = parser.parse_args().names or list(cases)
    if unknown := set(names) - set(cases):
        parser.error(f"there is no case called {', '.join(sorted(unknown))}")

    print_row(COLUMNS)
    print_row(["---"] * len(COLUMNS))
    failed, disturbed = False, []
    for name in names:
        busy, stolen = processor_seconds()
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            try:
                for comparison, peak in process.submit(run_case, name).result():
                    print_row([name, *cells(comparison), f"{peak:,.0f} MB", comparison.check])
            except Skipped as reason:
                print_row([name, f"skipped: {reason}", *[""] * (len(COLUMNS) - 2)])
            except AssertionError as error:
                failed = True
                print_row([name, f"WRONG RESULT: {error}", *[""] * (len(COLUMNS) - 2)])
        busy_after, stolen_after = processor_seconds()
        if (share := (stolen_after - stolen) / max(1, busy_after - busy)) > NOTABLE_THEFT:
            disturbed.append(f"{name} {share:.0%}")
    print("\nTimes are medians. Ratio is the peer's time over ours. Peak is the memory of the")
    print("case's whole process so far, with its data and any peers.")
    if disturbed:
        print(f"The host withheld processor time, so repeat these: {', '.join(disturbed)}.")
    return int(failed)


def processor_seconds() -> tuple[float, float]:
    """The time that this machine has asked for, and the part that a virtual one was not given."""
    times = psutil.cpu_times()
    return sum(times) - times.idle, getattr(times, "steal", 0.0)


def cells(row: Comparison) -> list[str]:
    if row.peer_seconds is None:
        return [row.work, duration(row.seconds), "", "", ""]
    ratio = row.peer_seconds / row.seconds
    return [row.work, duration(row.seconds), row.peer, duration(row.peer_seconds), f"{ratio:.3g}x"]


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def print_row(values: list[str]) -> None:
    print(f"| {' | '.join(values)} |", flush=True)


if __name__ == "__main__":
    sys.exit(main())
