"""Coding turns a column's spellings into values, once its kind is known."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from knn_desktop.data.cells.scan import Spellings
from knn_desktop.data.limits import MAX_MAGNITUDE
from knn_desktop.data.notes import Note, quoted
from knn_desktop.data.options import ColumnKind, ReadOptions
from knn_desktop.data.parse.blanks import DEFAULT_MARKERS, MISSING_NUMBER
from knn_desktop.data.parse.centuries import USUAL_LAST_YEAR
from knn_desktop.data.parse.dates import read_date
from knn_desktop.data.parse.labels import index_labels, join_spellings, plain_label
from knn_desktop.data.parse.numerals import NumberStyle, is_plain
from knn_desktop.util.arrays import Bools, Floats
from knn_desktop.util.progress import watched
from knn_desktop.util.text import counted, listed

MEASURED = (ColumnKind.NUMBER, ColumnKind.DATE)
"""The values of these kinds are quantities. The others index their levels."""

_LISTED_MARKERS = set(DEFAULT_MARKERS) - set(MISSING_NUMBER)


@dataclass(frozen=True)
class Rules:
    """The rules say how one column's cells are read, whichever kind it is given."""

    options: ReadOptions  # as the user asked
    blanks: tuple[str, ...]
    number: NumberStyle
    day_first: bool
    is_declared: bool = False  # whether the file declares the column's type, so nothing is guessed
    levels: tuple[str, ...] | None = None  # the only labels allowed, if the file declares them
    last_year: int = USUAL_LAST_YEAR  # the latest that a year of two digits stands for

    @cached_property
    def blank_numbers(self) -> tuple[float, ...]:
        """Return the numbers that stand for a blank."""
        numerals = (text for text in self.blanks if any(map(str.isdigit, text)))
        return tuple(value for value in map(self.number.read, numerals) if not math.isnan(value))

    def is_blank(self, text: str) -> bool:
        if not text or text in self.blanks:
            return True
        # -999 also stands for -999.0, but the labels 1 and 01 stay apart.
        could_be_code = bool(self.blank_numbers) and not text.isdecimal()
        return could_be_code and self.number.read(text) in self.blank_numbers

    def measure(self, kind: ColumnKind) -> Callable[[str], float]:
        if kind is ColumnKind.DATE:
            return lambda text: read_date(text, self.day_first, self.last_year)
        return self.number.read


class CodedValues(NamedTuple):
    values: Floats
    levels: tuple[str, ...]
    notes: tuple[Note, ...]


def code(name: str, kind: ColumnKind, spellings: Spellings, rules: Rules) -> CodedValues:
    if kind in MEASURED:
        return code_measures(name, kind, spellings, rules, np.empty(len(spellings.rows)))
    texts = watched(spellings.texts)
    labels = ["" if rules.is_blank(text) else plain_label(text) for text in texts]
    notes: list[Note] = []
    if kind is ColumnKind.LETTERS:
        labels, notes = _one_length(name, labels, spellings)
    elif rules.levels is not None:
        allowed = {"", *map(plain_label, rules.levels)}
        bad = np.array([label not in allowed for label in labels], bool)
        labels = [label if label in allowed else "" for label in labels]
        notes = _lost_cells(name, "a declared level", bad, spellings)
    elif kind is not ColumnKind.TEXT and (rules.options.join_case or not rules.is_declared):
        counts: Counter[str] = Counter()
        for label, count in zip(labels, spellings.counts.tolist(), strict=True):
            counts[label] += count
        joined, notes = join_spellings(name, counts, rules.options)
        labels = [joined.get(label, label) for label in labels]
    indices, levels = index_labels(labels)
    return CodedValues(indices[spellings.codes], levels, tuple(notes))


def code_measures(
    name: str, kind: ColumnKind, spellings: Spellings, rules: Rules, values: Floats
) -> CodedValues:
    """Read numbers or dates into `values`, which holds those of any rows that are not spelled."""
    measure = rules.measure(kind)
    found = np.array([measure(text) for text in watched(spellings.texts)])
    values[spellings.rows] = found[spellings.codes]
    for marker in map(measure, rules.blanks):
        if not math.isnan(marker):  # -999 also stands for -999.0
            values[values == marker] = np.nan
    quiet = {"", *rules.blanks} - (set() if rules.options.blanks else _LISTED_MARKERS)
    bad = np.isnan(found)
    bad[bad] = [spellings.texts[at] not in quiet for at in np.flatnonzero(bad)]
    wanted = f"a {kind}"
    unread = (spellings.texts[at] for at in np.flatnonzero(bad)[:100])
    is_unitless = kind is ColumnKind.NUMBER and not rules.number.unit
    if is_unitless and any(is_plain(text, rules.number.decimal) for text in unread):
        wanted += f" within ±{MAX_MAGNITUDE:g}"
    notes = _lost_cells(name, wanted, bad, spellings)
    return CodedValues(values, (), tuple(notes))


def _one_length(name: str, labels: list[str], spellings: Spellings) -> tuple[list[str], list[Note]]:
    """Strings of another length cannot be lined up with the rest, so they become blank."""
    lengths = np.array([len(label) for label in labels], np.intp)
    usual = np.bincount(lengths, spellings.counts * (lengths > 0), minlength=1).argmax()
    bad = (lengths != usual) & (lengths > 0)
    kept = [label if len(label) == usual else "" for label in labels]
    return kept, _lost_cells(name, f"{usual} letters long", bad, spellings)


def _lost_cells(name: str, wanted: str, bad: Bools, spellings: Spellings) -> list[Note]:
    cells = np.flatnonzero(bad[spellings.codes])
    if not len(cells):
        return []
    places = (
        f"row {spellings.rows[at] + 1} {quoted(spellings.texts[spellings.codes[at]])}"
        for at in cells
    )
    text = (
        f"{quoted(name)} has {counted(len(cells), 'cell')} read as blank for not being {wanted}: "
        f"{listed(places, len(cells))}."
    )
    return [Note(text, warning=True)]
