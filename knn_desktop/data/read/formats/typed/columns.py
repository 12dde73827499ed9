"""This module holds columns as a typed format stores them, and joins them into a Source."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, repeat

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from knn_desktop.data.cells.grid import BLOCK_BYTES, CELL_END, ROW_END, join_row, trim
from knn_desktop.data.limits import MAX_CLASSES, check_bytes, check_columns, check_rows
from knn_desktop.data.notes import Note, quoted_list
from knn_desktop.data.options import ColumnKind, ReadOptions
from knn_desktop.data.parse.blanks import DEFAULT_MARKERS
from knn_desktop.data.parse.dates import is_date
from knn_desktop.data.parse.labels import plain_label
from knn_desktop.data.parse.numerals import is_numeral, is_plain
from knn_desktop.data.parse.typed import TypedValues
from knn_desktop.data.read.formats.expansion import check_cells
from knn_desktop.data.read.formats.sheets.number_formats import clock
from knn_desktop.data.read.formats.source import Declared, Source
from knn_desktop.util.arrays import Floats, Ints
from knn_desktop.util.errors import InputError

_SAMPLE_TEXTS = 50


@dataclass(frozen=True, eq=False)
class CodedTexts:
    """These cells are text, and their kind is worked out as it is for a CSV."""

    codes: Ints  # (rows,) an index into `texts`, or -1 for a blank
    texts: Sequence[str]
    are_strings: bool = True  # whether the file stores them as text

    @classmethod
    def of(cls, cells: Sequence[str | None], are_strings: bool = True) -> "CodedTexts":
        codes, texts = pd.factorize(np.array(cells, object))
        return cls(codes, texts.tolist(), are_strings)

    @property
    def rows(self) -> int:
        return len(self.codes)


Stored = TypedValues | CodedTexts


def check_shape(rows: int, columns: int, stored_bytes: int) -> None:
    check_rows(rows)
    check_columns(columns)
    check_cells(rows * columns, stored_bytes)


def numbers(values: Floats) -> TypedValues:
    return TypedValues(ColumnKind.NUMBER, values)


def widened(singles: NDArray[np.float32]) -> Floats:
    """Return 32-bit floats as they are spelled, so that 5.1 does not become 5.0999999."""
    codes, distinct = pd.factorize(singles, use_na_sentinel=False)
    return np.asarray(distinct.astype(str).astype(float)[codes])


def dates(days: Floats) -> TypedValues:
    return TypedValues(ColumnKind.DATE, days)


def durations(seconds: Floats) -> CodedTexts:
    """Spell durations or times of day as a clock does. They are still read as numbers."""
    is_whole = not (np.nan_to_num(seconds, posinf=0, neginf=0) % 1).any()
    shown = "h:mm:ss" if is_whole else "h:mm:ss.000"
    codes, distinct = pd.factorize(np.where(np.isfinite(seconds), seconds, np.nan))
    return CodedTexts(
        codes, [clock(value, shown) for value in distinct.tolist()], are_strings=False
    )


def labels(cells: CodedTexts, is_ordered: bool = False) -> TypedValues:
    """Return a category, or an ordinal in the order of the texts."""
    cleaned = np.array([plain_label(trim(text)) or None for text in cells.texts], object)
    merged, levels = pd.factorize(cleaned)
    values = np.append(np.where(merged < 0, np.nan, merged), np.nan)[cells.codes]
    if is_ordered:
        return TypedValues(ColumnKind.ORDINAL, values, tuple(levels))
    kind = ColumnKind.CATEGORY if len(levels) <= MAX_CLASSES else ColumnKind.TEXT
    return TypedValues(kind, values, tuple(levels))


def source_of(
    columns: Sequence[tuple[Declared, Stored]],
    unread: Sequence[str] = (),
    notes: Sequence[Note] = (),
) -> Source:
    """Join the columns into a source. `unread` names those whose values a table cannot hold."""
    if not columns:
        raise InputError("The file has no column of numbers, dates or text.")
    stored = [cells for _, cells in columns]
    if not stored[0].rows:
        raise InputError("The file has a header but no rows of data.")
    if unread:
        text = f"Left out {quoted_list(unread)}: a table cannot hold lists, records or binary data."
        notes = [*notes, Note(text, warning=True)]
    # Where a file has number types, digits stored as text are codes. Where it has none, as
    # after a plain import of a CSV, its types say nothing.
    if any(isinstance(c, TypedValues) and c.kind is ColumnKind.NUMBER for c in stored):
        stored = [labels(c) if isinstance(c, CodedTexts) and _are_codes(c) else c for c in stored]
    declared = tuple(
        replace(head, kind=cells.kind, values=cells) if isinstance(cells, TypedValues) else head
        for (head, _), cells in zip(columns, stored, strict=True)
    )
    return Source(_blocks(stored), ReadOptions(skip_rows=0), declared, "row", notes=notes)


def text_head(head: Declared, cells: Stored, options: ReadOptions) -> Declared:
    """A format with nulls of its own needs no markers of blanks, so its "NA" is a real text.

    Among numbers or dates that are stored as text, the usual markers still hold.
    """
    if options.blanks is not None or not isinstance(cells, CodedTexts) or not cells.are_strings:
        return head
    words = (text for text in map(trim, cells.texts) if text and text not in DEFAULT_MARKERS)
    sample = list(islice(words, _SAMPLE_TEXTS))
    measures = sum(is_numeral(text) or is_date(text) for text in sample)
    return head if 2 * measures > len(sample) else replace(head, blanks=())


def _are_codes(cells: CodedTexts) -> bool:
    if not cells.are_strings or not cells.texts:
        return False
    return all(text.isdecimal() and is_plain(text, ".") for text in cells.texts)


def _blocks(stored: Sequence[Stored]) -> Iterator[bytes]:
    """Yield rows with the cells of text in their places, and the other cells empty."""
    texts = {at: cells for at, cells in enumerate(stored) if isinstance(cells, CodedTexts)}
    if not texts:
        return
    # Each cell carries the separators up to the next text, so a row is joined in one step.
    places = list(texts)
    endings = [CELL_END * gap for gap in np.diff([*places, len(stored) - 1]).tolist()]
    endings[-1] += ROW_END
    blank = b" " if len(stored) == 1 else b""  # an empty line would be no row
    spelled = []
    size = 0
    longest = len(stored)
    for cells, ending in zip(texts.values(), endings, strict=True):
        encoded = [(join_row([text])[:-1] or blank) + ending for text in (*cells.texts, "")]
        lengths = np.array([len(cell) for cell in encoded])
        size += int(lengths[cells.codes].sum())
        check_bytes(size)
        longest += int(lengths.mean())
        spelled.append(np.array(encoded, object))
    step = BLOCK_BYTES // longest + 1
    for start in range(0, stored[0].rows, step):
        parts = (
            cells[column.codes[start : start + step]].tolist()
            for cells, column in zip(spelled, texts.values(), strict=True)
        )
        yield b"".join(map(b"".join, zip(repeat(CELL_END * places[0]), *parts, strict=False)))
