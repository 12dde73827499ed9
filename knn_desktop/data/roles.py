"""Guessing what each column is for: the class, the rows' names, a feature, or nothing."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from knn_desktop.core.dataset import Floats
from knn_desktop.data.column import Column
from knn_desktop.data.names import words_of
from knn_desktop.data.notes import Note
from knn_desktop.data.numerals import is_numeral
from knn_desktop.data.options import ColumnKind, Role

_ID_WORDS = {"id", "uuid", "guid", "identifier"}
_ID_NAMES = {"index", "idx", "row", "rowid", "rownames", "unnamed0", "key", "serial", "obs", "case"}
_NUMBERING_WORDS = {"no", "nr", "num", "number", "#", "code"}
_CLASS_WORDS = {
    6: "class classes label labels target",
    4: "classification outcome diagnosis species survived churn churned attrition exited variety",
    1.5: "y type category result response quality grade group status decision default",
}
_CLASS_NAME_SCORES = {
    word: score for score, words in _CLASS_WORDS.items() for word in words.split()
}
_SURELY_THE_CLASS = max(_CLASS_WORDS)
_ID, _ROW_NUMBER = "an id", "a running number"


def with_roles(
    columns: Sequence[Column], declared: Mapping[str, Role], has_header: bool
) -> tuple[list[Column], list[Note]]:
    """Give every column its default role. `declared` holds those that the file itself gives."""
    judged = []
    for position, column in enumerate(columns):
        reason = _reason(column, position == 0, has_header)
        if declared.get(column.name) is Role.IGNORED:
            reason = "marked so in the file"
        judged.append(replace(column, reason=reason, role=Role.IGNORED if reason else Role.FEATURE))
    marked = [column for column in judged if declared.get(column.name) is Role.TARGET]
    target = marked[0] if marked else _guess_class([c for c in judged if c.name not in declared])
    notes = []
    if target and (problem := target.class_problem()):
        notes.append(Note(problem, warning=True))
    elif target:
        judged[judged.index(target)] = target.as_role(Role.TARGET)
    for other in marked[1:]:
        judged[judged.index(other)] = replace(other, role=Role.IGNORED, reason="another class")
    if name := _guess_name(judged):
        judged[judged.index(name)] = replace(name, role=Role.NAME)
    return judged, notes


def _known(column: Column) -> Floats:
    return column.values[~np.isnan(column.values)] if column.blanks else column.values


def _reason(column: Column, is_first: bool, has_header: bool) -> str:
    """Why the column should not be a feature, if it should not."""
    known, words = _known(column), words_of(column.heading)
    if not len(known):
        return "empty"
    is_whole = column.kind is not ColumnKind.NUMBER or column.step == 1
    named_id = _ID_WORDS.intersection(words[-1:]) or (words[:1] == ["id"] and is_first)
    if named_id and is_whole:
        return _ID
    if column.kind is ColumnKind.DATE:
        return "a date"
    if column.kind is ColumnKind.TEXT:
        return _text_reason(column)
    # In a category, blank is one more level; and a table of a few rows proves nothing.
    is_flag = column.blanks and column.kind is not ColumnKind.NUMBER
    if len(column.values) > 3 and not is_flag and known.min() == known.max():
        return "the same in every row"
    if is_first and has_header and not column.heading and is_whole and _share_distinct(known) == 1:
        return "row names"
    if column.kind is ColumnKind.NUMBER and is_whole:
        return _numbering_reason(known, words, is_first)
    return ""


def _text_reason(column: Column) -> str:
    some = column.levels[:: len(column.levels) // 100 + 1]
    if sum(len(text.split()) for text in some) > 6 * len(some):
        return "free text"
    if len(column.levels) > 0.9 * (len(column.values) - column.blanks):
        return "a name or id"
    is_mixed = sum(map(is_numeral, some)) > len(some) / 2
    return "a mix of numbers and text" if is_mixed else "too many different values"


def _share_distinct(values: Floats) -> float:
    some = values[:20_000]
    return len(pd.unique(some)) / len(some)


def _numbering_reason(values: Floats, words: list[str], is_first: bool) -> str:
    """Whole numbers are not ids just for being all different: that takes a name or a pattern."""
    count, share = len(values), _share_distinct(values)
    if share < 0.9:
        return ""
    rises, span = bool((np.diff(values) > 0).all()), values.max() - values.min() + 1
    counts_rows = share == 1 and span == count and values.min() in (0, 1)
    is_named = "".join(words) in _ID_NAMES or bool(_NUMBERING_WORDS.intersection(words[-1:]))
    if is_named and (counts_rows or is_first or count >= 20):
        return _ID
    if is_first and not words:
        if (counts_rows and rises and count >= 5) or (rises and count >= 20):
            return _ROW_NUMBER
        if count >= 50 and np.median(values) >= 100_000:
            return _ID
    is_dense = rises and span <= 1.1 * count and is_first and count >= 100
    return _ROW_NUMBER if is_dense or (counts_rows and count >= (20 if is_first else 100)) else ""


def _guess_class(columns: Sequence[Column]) -> Column | None:
    """The best column by its name, its place at either end, and its values."""
    usable = [c for c in columns if not c.reason or c.kind is ColumnKind.CATEGORY]
    usable = [c for c in usable if c.reason not in (_ID, "empty", "row names")]
    places = {usable[0]: 2.0, usable[-1]: 3.0} if usable else {}
    vocabularies = Counter(map(_vocabulary, usable))

    def score(column: Column) -> float:
        words = words_of(column.heading)
        named = _CLASS_NAME_SCORES.get(words[-1], 0) if words else 0
        if len(words) > 1:
            named = max(named * 0.6, 3.5 * (words[0] in ("class", "target", "label")))
        total = named + places.get(column, 0)
        if named == _SURELY_THE_CLASS and column.reason != "empty":
            return total + 1
        if column not in usable or (column.kind is not ColumnKind.CATEGORY and not total):
            return 0
        if column.kind is ColumnKind.CATEGORY:
            total += 1 - 3.5 * bool(column.reason)
        elif column.kind is not ColumnKind.NUMBER or column.step != 1:
            return 0
        else:
            count = len(pd.unique(_known(column)))
            if count > min(40, max(2, len(column.values) / 2)):
                return 0
            total -= 2 * (count > 10)
        # One of many columns with the same values, such as yes and no, is likely a feature.
        is_typical = vocabularies[_vocabulary(column)] > max(2, len(usable) / 2)
        return total - 1.5 * is_typical - 0.5 * bool(column.blanks)

    best = max(reversed(columns), key=score, default=None)
    return best if best and score(best) > 0 else None


def _vocabulary(column: Column) -> tuple[object, ...]:
    return column.levels or (np.nanmin(column.values), np.nanmax(column.values))


def _guess_name(columns: Sequence[Column]) -> Column | None:
    """A text column that tells the rows apart, for choice one that is called a name."""
    candidates = [
        column
        for column in columns
        if column.role is Role.IGNORED
        and column.reason != "free text"
        and len(column.levels) > 0.8 * len(column.values)
    ]
    return max(candidates, key=lambda column: "name" in words_of(column.heading), default=None)
