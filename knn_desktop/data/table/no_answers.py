"""A column's codes for no answer become blank, while its cells still show them."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from knn_desktop.data.notes import Note
from knn_desktop.data.options import ColumnKind, ReadOptions
from knn_desktop.data.parse.missing_codes import Codes, blank_note, doubt_note, find_codes
from knn_desktop.data.parse.numerals import short_number
from knn_desktop.data.table.column import Column


def without_codes(column: Column, options: ReadOptions) -> tuple[Column, list[Note]]:
    """Return the column without its codes, and a note that holds whatever kind it is given."""
    if column.kind is not ColumnKind.NUMBER:
        return column, []
    style = column.rules.number
    codes = find_codes(column.name, column.values, style, options)
    labelled = column.codebook.labels
    # A code's own label says whether it is an answer.
    codes = Codes(*(tuple(c for c in some if short_number(c) not in labelled) for some in codes))
    if codes.doubtful:
        doubt = doubt_note(column.name, codes.doubtful, column.values, style, options)
        column = replace(column, notes=(*column.notes, doubt))
    if not codes.blank:
        return column, []
    note = blank_note(column.name, codes.blank, column.values, style, options)
    return with_blanks(column, codes.blank), [note]


def with_blanks(column: Column, codes: Collection[float]) -> Column:
    """Return a number column in which these values are blank, also when they are typed later."""
    values = np.where(np.isin(column.values, list(codes)), np.nan, column.values)
    blanks = dict.fromkeys([*column.rules.blanks, *map(column.rules.number.write, codes)])
    return replace(column, values=values, rules=replace(column.rules, blanks=tuple(blanks)))
