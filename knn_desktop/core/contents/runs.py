"""In a script without spaces, a run of characters that two texts share stands in for a word."""

import re

from knn_desktop.core.contents.terms import MOST_CHARACTERS, UNSPACED

Span = tuple[int, int]

unspaced_run = re.compile(f"[{UNSPACED}]+")

_FIRST_KANA = "\u3040"
_FEWEST_SIGNS = 2
_FEWEST_LETTERS = 4


def is_spelled_out(run: str) -> bool:
    """Tell a script of letters, such as Thai, from one with a sign for each syllable or word."""
    return run[0] < _FIRST_KANA


def shared_runs(text: str, other: str) -> list[Span]:
    """Return where `text` has runs without spaces that `other` has too, each as long as it goes."""
    other = other[:MOST_CHARACTERS]
    spans = []
    for run in unspaced_run.finditer(text[:MOST_CHARACTERS]):
        fewest = min(len(run[0]), _FEWEST_LETTERS if is_spelled_out(run[0]) else _FEWEST_SIGNS)
        start = run.start()
        while (end := start + fewest) <= run.end():
            if text[start:end] not in other:
                start += 1
                continue
            while end < run.end() and text[start : end + 1] in other:
                end += 1
            spans.append((start, end))
            start = end
    return spans
