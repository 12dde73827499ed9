"""A second file may have too few rows to show its century or its codes, so training lends them."""

from dataclasses import replace

import numpy as np

from knn_desktop.data.options import ColumnKind, ReadOptions
from knn_desktop.data.parse.missing_codes import blank_note, doubt_note, find_codes
from knn_desktop.data.table.column import Column
from knn_desktop.data.table.no_answers import with_blanks


def conformed(column: Column, like: Column, options: ReadOptions) -> tuple[Column, list[str]]:
    """Return the column as its match in training reads it. `options` are those of training."""
    if like.kind is ColumnKind.DATE and like.rules.last_year != column.rules.last_year:
        column = replace(column, rules=replace(column.rules, last_year=like.rules.last_year))
        if column.kind is ColumnKind.DATE and not column.rules.is_declared:
            column = column.as_kind(ColumnKind.TEXT).as_kind(ColumnKind.DATE)
    if not (like.kind is column.kind is ColumnKind.NUMBER):
        return column, []
    if like.rules.blank_numbers:
        column = with_blanks(column, like.rules.blank_numbers)
    style = column.rules.number
    codes = find_codes(like.name, np.concatenate([like.values, column.values]), style, options)
    # A number that training keeps is a number here too.
    blank, doubtful = (tuple(code for code in some if code not in like.values) for some in codes)
    notes = []
    if doubtful:
        notes.append(doubt_note(like.name, doubtful, column.values, style, options).text)
    if blank:
        notes.append(blank_note(like.name, blank, column.values, style, options).text)
        column = with_blanks(column, blank)
    return column, notes
