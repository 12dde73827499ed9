"""Printing: results to standard output; notes and progress to standard error."""

import re
import sys
import threading
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from knn_desktop.app.runtime.pace import Pace
from knn_desktop.util.progress import reporting_to

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")
_BAR = 30
_TIME_LEFT = 18  # characters
_REDRAW_SECONDS = 0.2

skipped_lines = ContextVar("skipped_lines", default=0)
"""The input had this many broken lines, which every command's JSON reports."""


def _plain(text: str) -> str:
    """Return the text without control codes, so that a cell cannot steer the terminal."""
    return _CONTROL.sub(" ", text)


def say(text: str = "") -> None:
    print(_plain(text))


def warn(*notes: str) -> None:
    for note in notes:
        print(_plain(note), file=sys.stderr)


def say_json(content: Mapping[str, object]) -> None:
    import msgspec

    if count := skipped_lines.get():
        content = {**content, "skipped_lines": count}
    encoded = msgspec.json.encode(content, enc_hook=lambda array: array.tolist())
    text = msgspec.json.format(encoded).decode()
    # The encoder leaves the control codes 7F to 9F as they are, which JSON allows.
    print(_CONTROL.sub(lambda code: f"\\u{ord(code[0]):04x}", text))


def say_written(output: Path, json: bool) -> None:
    if json:
        say_json({"output": str(output)})
    else:
        warn(f"Wrote {output}")


def say_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    lines = [[" ".join(str(cell).split()) for cell in line] for line in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        say("  ".join(map(str.ljust, line, widths)).rstrip())


@contextmanager
def progress_bar(label: str) -> Iterator[None]:
    """Show a bar, but only on a terminal and only for work that takes a while."""
    if not sys.stderr.isatty():
        yield
        return
    drawn = time.monotonic()
    lock = threading.Lock()
    pace = Pace()

    def draw(share: float) -> None:
        nonlocal drawn
        with lock:
            pace.record(share)
            if time.monotonic() - drawn > _REDRAW_SECONDS:
                drawn = time.monotonic()
                bar = ("#" * round(share * _BAR)).ljust(_BAR, "-")
                line = f"{label} [{bar}] {share:4.0%} {pace.time_left:{_TIME_LEFT}}"
                print(f"\r{line}", end="", file=sys.stderr, flush=True)

    try:
        with reporting_to(draw):
            yield
    finally:
        width = len(label) + _BAR + _TIME_LEFT + 9
        print("\r" + " " * width + "\r", end="", file=sys.stderr, flush=True)
