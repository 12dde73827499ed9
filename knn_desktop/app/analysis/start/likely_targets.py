"""This module says whether a file makes its target plain, and which columns are likely if not."""

from collections.abc import Sequence

from knn_desktop.data.names import words_of
from knn_desktop.data.options import ColumnKind
from knn_desktop.data.read.guess_class import (
    CLASS_NAMES,
    OUTCOME_SCORE,
    guess_class,
    is_constant,
    name_score,
)
from knn_desktop.data.table.column import LABELLED, Column
from knn_desktop.data.table.model_labels import MARKS
from knn_desktop.data.table.table import Table

_PLAIN_WORDS = CLASS_NAMES | {"outcome", "classification"}
_FILLER_WORDS = {"true", "actual", "name", "id", "code", "value", "variable", "column"}
_AMOUNTS = (
    "price salary wage wages rent revenue sales profit cost charges value mpg yield "
    "strength demand rating quality"
)
_LESSER_AMOUNTS = "income score count cnt amount total rate risk loss output fare tip"
_AMOUNT_SCORES = dict.fromkeys(_AMOUNTS.split(), 4.0) | dict.fromkeys(_LESSER_AMOUNTS.split(), 2.0)
_FLAG_WORDS = {"is", "has", "will", "did"}
_CALENDAR = "hour day weekday weekend holiday week month quarter season seasons year"
_CALENDAR_WORDS = set(_CALENDAR.split())
_GUESS_SCORE = 3.0
_TOTAL_SCORE = 2.5
_LAST_SCORE = 2.0
_MOST_OFFERED = 4
_FEW_LEVELS = 10


def has_plain_target(table: Table) -> bool:
    """Return whether the file declares its target, or names it so and names no rival."""
    if (target := table.target) is None:
        return False
    if target.is_declared_target:
        return True
    others = [column for column in table.columns if column is not target and not column.reason]
    if words_of(target.heading) == ["y"]:  # Beside an x, it is a coordinate.
        return all(words_of(column.heading) != ["x"] for column in others)
    words = set(words_of(target.heading)) - _FILLER_WORDS
    has_rival = any(name_score(column) >= OUTCOME_SCORE for column in others)
    return bool(words) and words <= _PLAIN_WORDS and not has_rival


def likely_targets(columns: Sequence[Column]) -> list[Column]:
    """Return the few columns that are likeliest to be predicted, the likeliest first."""
    columns = [column for column in columns if column.name != MARKS]
    guess = guess_class(columns)
    usable = [column for column in columns if _can_be_target(column, column is guess)]

    def score(column: Column) -> float:
        total = max(name_score(column), _amount_score(column))
        if _is_total_of_another(column, usable):
            total = max(total, _TOTAL_SCORE)
        place = _GUESS_SCORE if column is guess else _LAST_SCORE if column is usable[-1] else 0
        total += place / 4 if _says_when(column) else place
        total += 1 if _names_an_event(column) else 0
        if column.kind in LABELLED and len(column.levels) <= _FEW_LEVELS:
            total += 0.5 if column.heading else 0
        return total

    scores = {column: score(column) for column in usable}
    ranked = sorted(usable, key=scores.__getitem__)[::-1]  # Of equals, the later comes first.
    least = max(scores.values(), default=0) / 10  # A clear favourite needs no weak company.
    return [column for column in ranked if scores[column] > least][:_MOST_OFFERED]


def _can_be_target(column: Column, is_guess: bool) -> bool:
    if name_score(column) and column.blanks and is_constant(column):  # It waits for its labels.
        return True
    if column.reason or column.kind not in (*LABELLED, ColumnKind.NUMBER):
        return is_guess and not column.class_problem()
    return not is_constant(column) and (
        column.kind is ColumnKind.NUMBER or not column.class_problem()
    )


def _names_an_event(column: Column) -> bool:
    """Return whether the name asks yes or no, as `is_fraud` and `Purchased` do."""
    words = words_of(column.heading) or [""]
    return (words[0] in _FLAG_WORDS or words[-1].endswith("ed")) and column.distinct == 2


def _says_when(column: Column) -> bool:
    """Return whether the name is of the calendar, as `Working day` is. That is seldom an outcome.

    A longer name, such as `default next month`, says what happened as well as when.
    """
    words = words_of(column.heading)
    return len(words) <= 2 and not _CALENDAR_WORDS.isdisjoint(words[-1:])


def _is_total_of_another(column: Column, columns: Sequence[Column]) -> bool:
    """Return whether the name is like `total_marks`, beside a part such as `oral_marks`."""
    first, *measure = words_of(column.heading) or [""]
    if first not in ("total", "overall") or not measure:
        return False
    return any(one is not column and words_of(one.heading)[1:] == measure for one in columns)


def _amount_score(column: Column) -> float:
    """Score a name such as `SalePrice`. Its last word says what it is, and so counts most."""
    *others, last = words_of(column.heading) or [""]
    earlier = (_AMOUNT_SCORES.get(word, 0) / 2 for word in others)
    return max([_AMOUNT_SCORES.get(last, 0) * (0.95 if others else 1), *earlier])
