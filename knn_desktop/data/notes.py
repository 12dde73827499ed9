"""What the reader tells the user about what it skipped or assumed."""

from dataclasses import dataclass

from knn_desktop.data.options import ReadOptions

MOST_LISTED = 20


@dataclass(frozen=True)
class Fix:
    """The other way to read the file: a button's text, and the options to reread it with."""

    label: str
    options: ReadOptions


@dataclass(frozen=True)
class Note:
    """A warning means that data was lost or could be misread; any other note is harmless."""

    text: str
    warning: bool = False
    fix: Fix | None = None


def quoted(text: str) -> str:
    """A user's text on one short line, for a message."""
    line = " ".join(text.split())
    return f"“{line}”" if len(line) <= 40 else f"“{line[:39]}…”"
