"""The class column is guessed from its name, its place and its values."""

from collections import Counter
from collections.abc import Sequence

import pandas as pd

from knn_desktop.data.limits import MAX_CLASSES
from knn_desktop.data.names import PROSE_WORDS, names_classes, words_of
from knn_desktop.data.options import ColumnKind
from knn_desktop.data.table.column import LABELLED, Column
from knn_desktop.data.table.text_features import is_repeated_prose

CLASS_NAMES = {"class", "classes", "label", "labels", "target"}

_OUTCOMES = "classification outcome diagnosis species variety survived churn attrition exited"
_HINTS = "y type category result response quality grade group status decision default"
OUTCOME_SCORE = 4.0
_NAME_SCORES = {
    **dict.fromkeys(CLASS_NAMES, 6.0),
    **dict.fromkeys(_OUTCOMES.split(), OUTCOME_SCORE),
    **dict.fromkeys(_HINTS.split(), 1.5),
}
_FIRST_SCORE, _LAST_SCORE = 2.0, 3.0
_MOST_NUMBERED_CLASSES = 40
_FEW_EXAMPLES = 12  # A table this short may hold one example of each class.


def guess_class(columns: Sequence[Column]) -> Column | None:
    """Guess the class among columns whose `reason` says which are ids, constants and the like."""
    filled = [column for column in columns if column.blanks < len(column.values)]
    filled = [column for column in filled if not column.holds_pictures]
    named = [column for column in filled if is_named_as_class(column) and not _names_rows(column)]
    if named and all(map(is_constant, named)):
        return None  # Any other column would answer another question than the file's own.
    named = [column for column in named if not is_constant(column)]
    if len(named) == 1:
        return named[0]
    usable = [c for c in filled if not (c.reason or _is_remark(c) or is_constant(c))]
    if len(usable) == 2:  # Messages that repeat are no classes, beside the one column that can be.
        fewer, more = sorted(usable, key=lambda column: len(column.levels))
        usable = [fewer] if is_repeated_prose(more) and not name_score(more) else usable
    # A nearly empty column is the class only by its name, or if nothing else can be.
    fuller = [c for c in usable if c.blanks <= 0.7 * len(c.values) or name_score(c)]
    return _best(fuller, filled, named) or _best(usable, filled, named)


def is_named_as_class(column: Column) -> bool:
    return "".join(words_of(column.heading)) in CLASS_NAMES


def is_constant(column: Column) -> bool:
    """Return whether all the cells that are not blank have one value."""
    known = column.known_values()
    return all((some == known[:1]).all() for some in (known[:1_000], known))


def _names_rows(column: Column) -> bool:
    """Return whether nearly every row has a label of its own. Too many get a warning instead."""
    is_id = len(column.levels) > max(_FEW_EXAMPLES, 0.9 * len(column.values))
    return is_id and not column.class_problem()


def _best(usable: list[Column], filled: list[Column], named: list[Column]) -> Column | None:
    places = _place_scores(usable, filled)
    vocabularies = {column: _vocabulary(column) for column in usable}
    shared = Counter(vocabularies.values())
    is_coded = all(column.levels and max(map(len, column.levels)) == 1 for column in usable)

    def score(column: Column) -> float:
        total = name_score(column) + places.get(column, 0)
        if column.kind in LABELLED:
            total += 1
        elif total and column.step == 1 and (count := _few_values(column)):
            if count > 10 or count == len(column.values):
                total -= _FIRST_SCORE
        else:
            return 0
        # One of many columns with the same values, such as yes and no, is likely a feature.
        # So is one with several codes, in a table of nothing but single letters.
        is_typical = shared[vocabularies[column]] > max(2, len(usable) / 2)
        is_typical |= is_coded and len(column.levels) > 2
        return total - (1.5 if is_typical else 0) - (0.5 if column.blanks else 0)

    if named:
        return max(reversed(named), key=lambda column: column in usable and score(column))
    best = max(reversed(usable), key=score, default=None)
    return best if best and score(best) > 0 else None


def _place_scores(usable: list[Column], filled: list[Column]) -> dict[Column, float]:
    places = dict.fromkeys(usable[:1], _FIRST_SCORE)
    # Unnamed constants at the end, like the corner of a picture, show that features stand there.
    if not all(c.reason and c.kind is ColumnKind.NUMBER and not c.heading for c in filled[-2:]):
        places |= dict.fromkeys(usable[-1:], _LAST_SCORE)
    return places


def _is_remark(column: Column) -> bool:
    return not PROSE_WORDS.isdisjoint(words_of(column.heading)[-1:]) and not name_score(column)


def name_score(column: Column) -> float:
    """Return how strongly a column's name suggests that it is the one to predict."""
    first, *rest = words_of(column.heading) or [""]
    if not rest:
        return _NAME_SCORES.get(first, 0)
    return max(0.6 * _NAME_SCORES.get(rest[-1], 0), 3.5 if _NAME_SCORES.get(first, 0) >= 4 else 0)


def _few_values(column: Column) -> int:
    """Count the different values, or return 0 if they are too many to number classes."""
    count = len(pd.unique(column.known_values()))
    most = MAX_CLASSES if names_classes(column.heading) else _MOST_NUMBERED_CLASSES
    return count if count <= min(most, max(2, len(column.values) / 2)) else 0


def _vocabulary(column: Column) -> tuple[object, ...]:
    known = column.known_values()
    return column.levels or (known.min(), known.max())
