"""This module tells the columns that name a person, customer or machine in several rows each.

Such a column is no feature, so the rules must spare ordinary categories: a `device` that is a phone
or a tablet, a `subject` that is maths or art, and a `patient` that is yes or no.
"""

import re

import numpy as np

from knn_desktop.data.names import words_of
from knn_desktop.data.options import ColumnKind
from knn_desktop.data.table.column import Column

FEWEST_GROUPS = 4
_FEWEST_NAMES = 6
_MANY = 13  # more than the months, or the levels of a usual scale
_MANY_WORDS = 25

_INDIVIDUALS = (
    "patient participant respondent volunteer proband person individual user customer client "
    "member employee student pupil donor speaker player athlete driver rider listener rater "
    "borrower subscriber subj usubj mrn pid uid"
)
# These words also name ordinary categories and amounts.
_THINGS = (
    "subject device machine sensor engine motor unit meter turbine pump robot vehicle battery "
    "bearing asset animal mouse rat cow dog bird chick specimen household family account writer "
    "author worker pat cust name"
)
_ANYONE = "|".join(f"{_INDIVIDUALS} {_THINGS}".split())
_NUMBERED = re.compile(rf"id(?:{_ANYONE})|(?:{_ANYONE})(?:id|no|nr|num|number|#|key|ref|serial)")
_NAMED = re.compile(rf"(?:{'|'.join(_INDIVIDUALS.split())}|subject|full)(?:name|code)")
_CATEGORIES = (
    "type kind class category status state level grade group size model version code region zone "
    "country sex gender species label race product diagnosis purpose "
    "year quarter month week day date period time timestamp hour"
)
_SERIAL = re.compile(r"(\D{1,12})(\d+)")
_HASH = re.compile(r"(?=.*\d)(?=.*[a-f])[\da-f:-]{8,64}", re.IGNORECASE)


def is_repeating_id(column: Column) -> bool:
    """Return whether the column is an id by its name or its look, and repeats."""
    if column.kind in (ColumnKind.DATE, ColumnKind.LETTERS, ColumnKind.PICTURE):
        return False
    is_number = column.kind is ColumnKind.NUMBER
    if is_number and (column.step != 1 or column.rules.number.unit):
        return False
    words = words_of(column.heading)
    return (_is_named_as_id(column, words) or _looks_like_id(column)) and repeats(column)


def repeats(column: Column) -> bool:
    """Return whether the values make enough groups to hold out, and enough rows share one."""
    return FEWEST_GROUPS <= column.distinct <= 0.9 * (len(column.values) - column.blanks)


def names_a_category(heading: str) -> bool:
    """Return whether the name says that the values are kinds or periods, as `type_id` does."""
    words = [word for word in words_of(heading) if word != "id"]
    return bool(words) and words[-1] in _CATEGORIES.split()


def _is_named_as_id(column: Column, words: list[str]) -> bool:
    # Only the end of a longer name counts, and `months_as_customer` numbers nobody.
    endings = "".join(words[-1:]), "".join(words[-2:])
    if any(_NUMBERED.fullmatch(ending) or _NAMED.fullmatch(ending) for ending in endings):
        return True
    name = "".join(words)
    if name in _INDIVIDUALS.split():
        return not _has_words(column) or column.distinct >= _FEWEST_NAMES
    if name not in _THINGS.split():
        return False
    if _has_words(column):
        return column.distinct >= (_FEWEST_NAMES if name == "name" else _MANY_WORDS)
    return bool(column.levels) or name == "subject" or _counts_off(column)


def _some_levels(column: Column) -> tuple[str, ...]:
    return column.levels[:: len(column.levels) // 100 + 1]


def _has_words(column: Column) -> bool:
    """Return whether some labels are plain words, rather than numbers or codes."""
    return any(len(text) > 2 and not re.search(r"\d", text) for text in _some_levels(column))


def _counts_off(column: Column) -> bool:
    """Return whether many numbers follow on from each other, with about as many rows to each.

    The size of a family or an engine is not spread in that way.
    """
    if column.distinct < _FEWEST_NAMES:
        return False
    values, counts = np.unique(column.known_values()[:20_000], return_counts=True)
    is_dense = values[-1] - values[0] < 2 * len(values)
    return bool(is_dense and counts.max() <= 4 * np.median(counts) and counts.std() < counts.mean())


def _looks_like_id(column: Column) -> bool:
    if names_a_category(column.heading):
        return False
    if column.kind is ColumnKind.NUMBER:
        return _are_long_numbers(column) and column.distinct >= _MANY
    some = _some_levels(column)
    if all(map(_HASH.fullmatch, some)):
        return True
    serials = [match for text in some if (match := _SERIAL.fullmatch(text))]
    if len(serials) < len(some) or len({match[1] for match in serials}) != 1:
        return False
    is_padded = any(match[2].startswith("00") for match in serials)
    return is_padded or column.distinct >= _MANY


def _are_long_numbers(column: Column) -> bool:
    """Return whether the numbers have one length of seven digits or more, and are not rounded."""
    some = column.values[:: len(column.values) // 500 + 1]
    some = some[~np.isnan(some)]
    if not len(some) or some.min() < 1e6 or np.ptp(np.floor(np.log10(some))):
        return False
    are_dates = some.min() > 1900_00_00 and some.max() < 2100_00_00 and (some % 100).max() <= 31
    is_often_repeated = 2 * column.distinct <= len(column.values)
    return bool(not are_dates and (some % 10 == 0).mean() < 0.5 and is_often_repeated)
