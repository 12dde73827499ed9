"""This module lists the columns by which rows may belong together: ids that repeat, and times.

They are only candidates. The core checks whether near rows really share a group or a period.
"""

from collections import defaultdict

import numpy as np

from knn_desktop.data.names import words_of
from knn_desktop.data.options import ColumnKind, Role
from knn_desktop.data.parse.dates import SHORT_MONTHS
from knn_desktop.data.table.column import A_DATE, AN_ID, Column
from knn_desktop.data.table.identities import is_repeating_id, names_a_category, repeats
from knn_desktop.data.table.table import Table
from knn_desktop.util.arrays import Floats
from knn_desktop.util.text import listed

_BIRTH_WORDS = {"birth", "born", "dob", "birthday", "birthdate", "dateofbirth", "bday", "yob"}
_PART_NAMED = {
    word: part
    for part, words in {
        "year": "year yr yyyy yy",
        "month": "month mnth mon mo mm",
        "day": "day dy dd",
        "hour": "hour hr hh",
    }.items()
    for word in words.split()
}
_BOUNDS = {"year": (0, 9_999), "month": (1, 12), "day": (1, 31), "hour": (0, 24)}


def group_columns(table: Table) -> list[tuple[str, Floats]]:
    """Return the name and values of each column that may identify a person, customer or machine."""
    return [(column.name, column.values) for column in table.columns if _may_group(column)]


def _may_group(column: Column) -> bool:
    if column.role is Role.TARGET:
        return False
    is_id = column.reason == AN_ID or column.role is Role.NAME
    if is_id and not names_a_category(column.heading):
        return repeats(column)
    return is_repeating_id(column)


def time_lines(table: Table) -> list[tuple[str, Floats]]:
    """Return the name and values of each way to put the rows in time order. NaN is blank.

    A date column gives one. So do columns for year and month, with any for day and hour.
    """
    columns = [c for c in table.columns if _BIRTH_WORDS.isdisjoint(words_of(c.name))]
    dates = [(column.name, column.values) for column in columns if _is_date(column)]
    joined = (_joined(parts) for parts in _date_parts(columns))
    return dates + [line for line in joined if line]


def _is_date(column: Column) -> bool:
    """A number counts if it was taken for a date, as a spreadsheet's serial number is."""
    is_serial = column.kind is ColumnKind.NUMBER and column.reason == A_DATE
    return column.kind is ColumnKind.DATE or (is_serial and column.role is not Role.TARGET)


def _date_parts(columns: list[Column]) -> list[dict[str, Column]]:
    """Gather the columns whose names differ only in the part, such as `YrSold` and `MoSold`."""
    by_stem: dict[tuple[str, ...], dict[str, Column]] = defaultdict(dict)
    for column in columns:
        words = " ".join(words_of(column.name)).replace("day of month", "day").split()
        parts = [_PART_NAMED[word] for word in words if word in _PART_NAMED]
        if len(parts) == 1 and column.role is not Role.TARGET:
            stem = tuple(word for word in words if word not in _PART_NAMED)
            by_stem[stem].setdefault(parts[0], column)
    return [parts for parts in by_stem.values() if {"year", "month"} <= parts.keys()]


def _joined(parts: dict[str, Column]) -> tuple[str, Floats] | None:
    """Return the days since 1970 from as many parts as fit, or None without year and month."""
    numbers = {}
    for part in _BOUNDS:
        if part not in parts or (values := _numbers(parts[part], part)) is None:
            break
        numbers[part] = values
    if "month" not in numbers:
        return None
    months = (numbers["year"] - 1970) * 12 + numbers["month"] - 1
    is_blank = np.isnan(months)
    if is_blank.all():
        return None
    # Looking the months up is several times quicker than converting every row.
    first = int(np.nanmin(months))
    span = np.arange(first, int(np.nanmax(months)) + 1)
    starts = span.astype("datetime64[M]").astype("datetime64[D]").astype(float)
    days = starts[(np.fmax(months, first) - first).astype(np.intp)]
    days[is_blank] = np.nan
    days += numbers.get("day", 1) - 1 + numbers.get("hour", 0) / 24
    return listed([parts[part].name for part in numbers]), days


def _numbers(column: Column, part: str) -> Floats | None:
    """Return the column's values as that part of a date, or None if they cannot be one."""
    values = column.values
    if column.levels:
        if len(column.levels) > 1_000:
            return None
        named = [_level_number(level, part) for level in column.levels]
        values = np.array([*named, np.nan])[column.level_indices()]
    elif column.step != 1:
        return None
    least, most = _BOUNDS[part]
    fits = least <= np.fmin.reduce(values) and np.fmax.reduce(values) <= most
    return values if fits else None


def _level_number(level: str, part: str) -> float:
    if part == "month" and level[:3].lower() in SHORT_MONTHS:
        return SHORT_MONTHS.index(level[:3].lower()) + 1
    return float(level) if level.isdecimal() else np.nan
