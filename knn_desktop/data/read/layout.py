"""The layout says where a file's table starts, how wide it is and what its columns are called."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise

from knn_desktop.data.limits import check_columns
from knn_desktop.data.notes import Fix, Note
from knn_desktop.data.options import ReadOptions
from knn_desktop.data.read.header import (
    TrainingHints,
    completes_header,
    continues_header,
    echoes,
    header_score,
    joined_names,
    words_over_measures,
)
from knn_desktop.data.read.row_fit import Row, is_measure, is_word
from knn_desktop.util.errors import InputError

_COMMENT = re.compile(r"#+\s+(?!of\b)|##|sep=")
_MOST_TITLES = 50
_MOST_HEADER_ROWS = 4


@dataclass(frozen=True)
class Layout:
    top: int  # how many rows come before the table
    start: int  # the first row of data
    width: int
    headings: tuple[str, ...] | None  # one per column, or None without a header
    notes: tuple[Note, ...] = ()


def filled(row: Row) -> int:
    return len(row) - row.count("")


def extent(row: Row) -> int:
    """Return the width of a row without its empty cells at the end."""
    return next((at for at in range(len(row), 0, -1) if row[at - 1]), 0)


def is_comment(row: Row) -> bool:
    return _COMMENT.match(row[0]) is not None


def find_layout(rows: list[Row], options: ReadOptions, hints: TrainingHints | None) -> Layout:
    """Find the layout from a file's first rows, after those that the user asked to skip."""
    used = [at for at, row in enumerate(rows) if any(row)]
    if not used:
        where = " below the skipped rows" if options.skip_rows else ""
        raise InputError(f"The file is empty{where}.")
    width = _usual_width([rows[at] for at in used])
    check_columns(width)

    top = _table_top(rows, used, width, options, hints)
    row = rows[top]
    below = _body(rows[top + 1 :], width)
    if words_over_measures(row, below):
        below = [other for other in below if not echoes(other, row)] or below
    header, notes = _has_header(_aligned(row, width, below), below, options, hints)
    if not header:
        return Layout(top, top, width, None, notes)
    if _has_row_names(row, width, below):
        text = "The header is one name short, so the first column is taken to have none."
        notes += (Note(text, warning=len(below) < 10 or is_word(below[0][0])),)
    elif extent(row) > width or any(extent(other) > len(row) for other in below):
        width = extent(row)  # rows that do not fit the header are reported, never shifted
    headings = list(_aligned(row, width, below))
    if comment := _COMMENT.match(headings[0]):
        headings[0] = headings[0][comment.end() :]
    first, start = _header_rows(rows, top, width, options)
    lines = [headings if at == top else padded(rows[at], width) for at in range(first, start)]
    return Layout(first, start, width, tuple(joined_names(lines)), notes)


def _header_rows(rows: list[Row], top: int, width: int, options: ReadOptions) -> tuple[int, int]:
    """Return the header's first row and the first row of data, around the header row `top`."""
    above = rows[top - 1] if top else [""]
    is_below_a_group = not is_comment(above) and completes_header(above, rows[top])
    first, start = top - is_below_a_group, top + 1
    if options.header_rows is not None:
        return first, min(len(rows), max(start, first + options.header_rows))
    while start < min(len(rows), first + _MOST_HEADER_ROWS) and len(rows[start]) == width:
        header = padded(rows[start - 1], width)
        body = _body(rows[start + 1 :], width)
        if not (any(rows[start]) and continues_header(rows[start], header, body)):
            break
        start += 1
    return first, start


def padded(row: Row, width: int) -> Row:
    return [*row, *[""] * width][:width]


def _body(rows: list[Row], width: int) -> list[Row]:
    return [row for row in rows if len(row) == width and any(row)]


def _usual_width(rows: list[Row]) -> int:
    table = [row for row in rows if not is_comment(row)] or rows
    widths = Counter(map(len, table))
    if 1 in widths and widths.total() - widths[1] >= max(2, widths[1] / 4):
        del widths[1]  # titles can outnumber the rows of a small table
    return max(widths, key=lambda width: (widths[width], width > 1))


def _has_row_names(header: Row, width: int, body: list[Row]) -> bool:
    """Return whether a header that is one name short leaves out the first column, as R's does.

    The other cause is a decimal comma without quotes, which makes two cells of digits.
    """
    if not 1 < len(header) == width - 1 or not any(row[-1] for row in body):
        return False
    names = [row[0] for row in body]
    if len(set(names)) < len(names):
        columns = zip(*body, strict=True)
        digits = [all(cell.lstrip("-").isdecimal() for cell in cells) for cells in columns]
        return is_word(names[0]) and not any(map(all, pairwise(digits)))
    numbers = [int(name) for name in names if name.isdecimal() and len(name) < 19]
    return len(names) >= 20 or numbers == sorted(numbers)


def _aligned(row: Row, width: int, body: list[Row]) -> Row:
    return ["", *row] if _has_row_names(row, width, body) else padded(row, width)


def _table_top(
    rows: list[Row], used: list[int], width: int, options: ReadOptions, hints: TrainingHints | None
) -> int:
    """Return the first row that could belong to the table, or a fuller header below it."""
    span = sum(any(cells) for cells in zip(*_body(rows, width), strict=True))
    possible = [at for at in used if _could_belong(rows[at], width, span)]
    if options.skip_rows is not None and (options.header_rows or possible[:1] == used[:1]):
        return used[0]
    if (options.header_rows or 0) > 1:  # The fullest row may be any of them.
        wide = (at for at in used if filled(rows[at]) > 1 and not is_comment(rows[at]))
        return next(wide, used[0])
    candidates = [at for at in possible if not is_comment(rows[at])][:_MOST_TITLES] or used
    top = candidates[0]
    fullest = 0
    for at in candidates:
        row = rows[at]
        body = _body(rows[at + 1 :], width)
        if filled(row) <= fullest:
            continue
        # Numbers can be names, but not in place of a row of words that is nearly as full.
        may_replace = not any(map(is_measure, row)) or 2 * filled(rows[top]) <= filled(row) + 1
        if at != top and may_replace:
            known = hints and hints.is_header(row)
            top = at if known or header_score(_aligned(row, width, body), body) > 0 else top
        if width in (len(row), extent(row)) and not row[0].startswith(("#", "%", "//")):
            fullest = filled(row)
        if fullest >= span:
            break
    # NumPy and others write the header as a comment.
    above = rows[top - 1] if top else [""]
    is_header = is_comment(above) and filled(above) == width > 1
    return top - 1 if is_header and words_over_measures(above, _body(rows[top:], width)) else top


def _could_belong(row: Row, width: int, span: int) -> bool:
    """Return whether the row could be in a table in which `span` columns hold anything."""
    if filled(row) < 2 <= span and not any(map(is_measure, row)):
        # A title, unless it names the one column beside an index.
        return span == 2 == len(row) and not row[0]
    if extent(row) <= width and len(row) >= span:
        return True
    return 2 * filled(row) >= span and all(is_word(cell) for cell in row if cell)


def _has_header(
    row: Row, body: list[Row], options: ReadOptions, hints: TrainingHints | None
) -> tuple[bool, tuple[Note, ...]]:
    if options.header_rows is not None:
        return options.header_rows > 0, ()
    if options.header is not None:
        return options.header, ()
    if hints and (known := hints.is_header(row)) is not None:
        return known, ()
    score = header_score(row, body)
    could_be_names = row not in body and all(is_word(cell) for cell in row if cell)
    if score < 0 or (score == 0 and not could_be_names):
        text = "The first row looks like data, so the columns are numbered."
        return False, (Note(text, fix=Fix("Use it as the header", replace(options, header=True))),)
    if score >= 1 and not any(cell[:1].isdigit() and not is_word(cell) for cell in row):
        return True, ()
    text = "The first row is taken as the header, but could be data."
    return True, (Note(text, True, Fix("Read it as data", replace(options, header=False))),)
