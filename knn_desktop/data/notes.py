"""Notes tell the user what the reader skipped or assumed."""

from collections.abc import Collection
from dataclasses import dataclass

from knn_desktop.data.options import ReadOptions
from knn_desktop.util.text import listed, shortened

MOST_LISTED = 20


@dataclass(frozen=True)
class Fix:
    """A fix offers another way to read the file: a button's text, and the options for it."""

    label: str
    options: ReadOptions


@dataclass(frozen=True)
class Note:
    """A warning means that data was lost or could be misread; any other note is harmless."""

    text: str
    warning: bool = False
    fix: Fix | None = None


def quoted(text: str) -> str:
    """Return a user's text in quotes on one short line, for a message."""
    return f"“{shortened(text, 40)}”"


def quoted_list(texts: Collection[str], most: int = MOST_LISTED) -> str:
    """Return the first few of a user's texts, each in quotes, for a message."""
    return listed(map(quoted, texts), len(texts), most)
