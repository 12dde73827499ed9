"""This module says which columns count for duplicates, and how each is compared.

Names, addresses and dates count although they are no features. Ids and row numbers do not, since
a record that is entered twice gets two of them.
"""

import re

import numpy as np

from knn_desktop.core.checks.gaps import CategoryGaps, ColumnGaps, NameGaps, NumberGaps, PictureGaps
from knn_desktop.data.options import ColumnKind, Role
from knn_desktop.data.read.guess_class import is_named_as_class
from knn_desktop.data.read.guess_ids import id_words, names_a_record
from knn_desktop.data.read.guess_roles import A_CODE, ID_NAMES, ID_WORDS, ROW_NAMES, ROW_NUMBER
from knn_desktop.data.table.column import AN_ID, UNREAD_NUMBERS, Column
from knn_desktop.data.table.model_labels import MARKS
from knn_desktop.data.table.table import Table
from knn_desktop.util.arrays import Ints

_CONTACT = re.compile(r"phone|\btel\b|mobile|fax|zip|post|plz|mail|addr|street|birth|\bdob\b")
_SERIAL = re.compile(r"[^\s@]*\d[^\s@]*|[^\W\d]+ #?\d+")


def telling_columns(table: Table) -> list[Column]:
    """Return the columns that tell whether two rows are the same record."""
    rows = table.kept_rows()
    return [one for one in table.columns if _counts(one) and not np.isnan(one.values[rows]).all()]


def is_only_for_duplicates(table: Table) -> bool:
    """Return whether the table has no feature, and no plain class that would call for one."""
    has_feature = any(column.role is Role.FEATURE for column in table.columns)
    return not (has_feature or (table.target and is_named_as_class(table.target)))


def _counts(column: Column) -> bool:
    if column.role in (Role.FEATURE, Role.TARGET):
        return True
    if column.name == MARKS:
        return False
    is_switched_off = column.role is Role.IGNORED and not column.reason
    return not (
        is_switched_off or column.role is Role.WEIGHT or column.expression or _is_id(column)
    )


def _is_id(column: Column) -> bool:
    words = id_words(column.heading)
    if _CONTACT.search(" ".join(words)) and words[-1] not in ID_WORDS:
        return False
    if words and (words[-1] in ID_WORDS or "".join(words) in ID_NAMES or names_a_record(words)):
        return True
    is_numbering = column.reason in (AN_ID, ROW_NUMBER, ROW_NAMES)
    if not column.levels:
        return is_numbering or (
            column.reason == A_CODE and column.distinct > len(column.values) / 2
        )
    if column.holds_pictures or column.reason == UNREAD_NUMBERS:
        return False
    some = column.levels[:: len(column.levels) // 100 + 1]
    are_serials = sum(bool(_SERIAL.fullmatch(text[:100])) for text in some) > 0.8 * len(some)
    return are_serials and (is_numbering or column.is_distinct)


def gaps_of(column: Column, rows: Ints) -> ColumnGaps:
    values = column.values[rows]
    if column.holds_pictures:
        return PictureGaps(values, column.levels, column.descriptions)
    is_used = column.role in (Role.FEATURE, Role.TARGET)
    if column.reason == A_CODE and not (is_used or column.levels):
        # A phone number is near another by its digits, and not by its size.
        codes, places = np.unique(values, return_inverse=True)
        spelled = [column.format(code) for code in codes.tolist()]
        return CategoryGaps(np.where(np.isnan(values), np.nan, places), spelled)
    if not column.levels or column.kind is ColumnKind.ORDINAL:
        return NumberGaps(values)
    if column.kind is ColumnKind.CATEGORY and is_used:
        return CategoryGaps(values, column.levels)
    return NameGaps(values, column.levels)
