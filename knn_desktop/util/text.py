"""Counts and lists in plain words, for every layer's messages."""

from collections.abc import Iterable
from itertools import islice


def counted(count: int, noun: str) -> str:
    plural = noun + ("es" if noun.endswith("s") else "s")
    return f"{count:,} {noun if count == 1 else plural}"


def listed(items: Iterable[str], total: int | None = None, most: int = 20) -> str:
    """Write "a, b and c", or "a, b and 7 more". With a `total`, the rest are never made."""
    if total is None:
        items = list(items)
        total = len(items)
    shown = list(islice(items, most))
    if total > len(shown):
        shown.append(f"{total - len(shown):,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def shortened(text: str, most: int = 60) -> str:
    """Return a text on one line, cut off with an ellipsis if it has more characters."""
    line = " ".join(text.split(maxsplit=most))
    return line if len(line) <= most else f"{line[: most - 1]}…"
