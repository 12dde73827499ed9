"""Where the table starts in a file, how wide it is and what its columns are called."""

import re
from collections import Counter
from dataclasses import dataclass, replace

from knn_desktop.core.errors import InputError
from knn_desktop.data.header import Familiar, Row, header_score, is_word, words_over_measures
from knn_desktop.data.limits import check_columns
from knn_desktop.data.notes import Fix, Note
from knn_desktop.data.options import ReadOptions

_COMMENT = re.compile(r"(#+|%|//)\s+(?!of\b)|##|sep=")
_MOST_TITLES = 50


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
    """The width of a row without its empty cells at the end."""
    return next((at for at in range(len(row), 0, -1) if row[at - 1]), 0)


def is_comment(row: Row) -> bool:
    return _COMMENT.match(row[0]) is not None


def find_layout(rows: list[Row], options: ReadOptions, familiar: Familiar | None) -> Layout:
    """Takes the first rows of a file, after those that the user asked to skip."""
    used = [at for at, row in enumerate(rows) if any(row)]
    if not used:
        raise InputError(
            "The file is empty" + " below the skipped rows" * bool(options.skip_rows) + "."
        )
    width = _usual_width([rows[at] for at in used])
    check_columns(width)

    def body(at: int) -> list[Row]:
        return [row for row in rows[at + 1 :] if len(row) == width and any(row)]

    top = used[0] if options.skip_rows is not None else _table_top(rows, used, width, familiar)
    row, below = rows[top], body(top)
    header, notes = _has_header(_aligned(row, width, below), below, options, familiar)
    if not header:
        return Layout(top, top, width, None, notes)
    if len(row) == width - 1 and _has_row_names(below):
        notes += (Note("The header is one name short, so the first column holds row names."),)
    elif not extent(row) <= width or any(extent(other) > len(row) for other in below):
        width = extent(row)  # rows that do not fit the header are reported, never shifted
    headings = list(_aligned(row, width, below))
    if comment := _COMMENT.match(headings[0]):
        headings[0] = headings[0][comment.end() :]
    start = top + 1
    # A second row of words above the numbers gives units or descriptions.
    if len(below) > 2 and rows[start] == below[0] and words_over_measures(below[0], below[1:]) > 1:
        start += 1
    return Layout(top, start, width, tuple(headings), notes)


def _usual_width(rows: list[Row]) -> int:
    table = [row for row in rows if not is_comment(row)] or rows
    widths = Counter(map(len, table))
    if 1 in widths and widths.total() - widths[1] >= max(2, widths[1] / 4):
        del widths[1]  # titles can outnumber the rows of a small table
    return max(widths, key=lambda width: (widths[width], width > 1))


def _has_row_names(body: list[Row]) -> bool:
    """R leaves out the heading of its row names, which are all different."""
    return len({row[0] for row in body}) == len(body) and any(row[-1] for row in body)


def _aligned(row: Row, width: int, body: list[Row]) -> Row:
    if len(row) == width - 1 and _has_row_names(body):
        return ["", *row]
    return [*row, *[""] * width][:width]


def _table_top(rows: list[Row], used: list[int], width: int, familiar: Familiar | None) -> int:
    """The first row that could belong to the table, or a fuller one below it that is a header."""
    whole = [rows[at] for at in used if len(rows[at]) == width]
    span = sum(any(cells) for cells in zip(*whole, strict=True))

    def could_belong(row: Row) -> bool:
        if filled(row) < 2 <= span:  # a title, unless it names the one column beside an index
            return span == 2 == len(row) and not row[0]
        if extent(row) <= width <= len(row) or (len(row) < width and len(row) >= span):
            return True
        return 2 * filled(row) >= span and all(is_word(cell) for cell in row if cell)

    candidates = [at for at in used if could_belong(rows[at])][:_MOST_TITLES]
    top, fullest = None, 0
    for at in candidates:
        row = rows[at]
        body = [other for other in rows[at + 1 :] if len(other) == width and any(other)]
        is_whole = len(row) == width or extent(row) == width
        if top is None and not is_comment(row):
            top = at
        if filled(row) > fullest and not is_comment(row):
            if (familiar and familiar.is_header(row)) or (
                at != top and header_score(_aligned(row, width, body), body) > 0
            ):
                top = at
            if is_whole and not row[0].startswith("#"):
                fullest = filled(row)
        if fullest >= span:
            break
    if top is None:
        return used[0]
    # NumPy and others write the header as a comment.
    above = rows[top - 1] if top else [""]
    body = [row for row in rows[top:] if len(row) == width and any(row)]
    if is_comment(above) and len(above) == width > 1 and words_over_measures(above, body):
        return top - 1
    return top


def _has_header(
    row: Row, body: list[Row], options: ReadOptions, familiar: Familiar | None
) -> tuple[bool, tuple[Note, ...]]:
    if options.header is not None:
        return options.header, ()
    if familiar and (known := familiar.is_header(row)) is not None:
        return known, ()
    score = header_score(row, body)
    if score < 0 or (score == 0 and not all(is_word(cell) for cell in row if cell)):
        text = "The first row looks like data, so the columns are named column_1, column_2 and on."
        return False, (Note(text, fix=Fix("Use it as the header", replace(options, header=True))),)
    if score >= 1 and not any(cell[:1].isdigit() and not is_word(cell) for cell in row):
        return True, ()
    text = "The first row is taken as the header, but could be data."
    return True, (Note(text, True, Fix("Read it as data", replace(options, header=False))),)
