"""This module exports tables. The file's name chooses between a workbook, Parquet and CSV."""

import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from types import MappingProxyType
from typing import TextIO

import numpy as np

from knn_desktop.data.names import unique_names
from knn_desktop.data.table.model_labels import MARKS, without_marks
from knn_desktop.data.table.table import Table
from knn_desktop.data.write.atomic import replacing
from knn_desktop.data.write.cells import Cell, Values, as_list
from knn_desktop.data.write.delimited import CsvStyle
from knn_desktop.data.write.workbook import Formatted, check_fits, sheet_cell, write_workbook
from knn_desktop.util.arrays import Ints
from knn_desktop.util.errors import InputError
from knn_desktop.util.progress import report, tracked

_NOT_WRITTEN = (
    *(".xls", ".xlsm", ".xlsb", ".ods", ".json", ".knn"),
    *(".sav", ".zsav", ".dta", ".sas7bdat", ".xpt", ".sqlite", ".sqlite3", ".db"),
)
_CELLS_AT_ONCE = 100_000

_Row = Sequence[Cell | Formatted]


def write_table(
    path: Path | TextIO,
    table: Table,
    *,
    extra: Mapping[str, Values] = MappingProxyType({}),
    rows: Ints | None = None,
    guard: bool = True,
    bom: bool = False,
) -> None:
    """Write the cells as the file spelled them, then `extra`, with a value per written row.

    `guard` keeps a spreadsheet from running a CSV's text as formulas, and `bom` starts a CSV with
    the byte-order mark by which Excel knows UTF-8.
    """
    suffix = _suffix(path)
    if MARKS in extra:
        table = without_marks(table)
    chosen = np.arange(table.rows) if rows is None else rows
    # Parquet needs names that are given and distinct.
    keeps_headings = table.has_header and suffix != ".parquet"
    header = [column.heading if keeps_headings else column.name for column in table.columns]
    header += unique_names(extra, header)
    if isinstance(path, Path) and suffix == ".parquet":
        from knn_desktop.data.write.parquet import column_array, values_array, write_parquet

        arrays = [column_array(column, chosen) for column in tracked(table.columns)]
        arrays += map(values_array, extra.values())
        with replacing(path) as file:
            write_parquet(file, dict(zip(header, arrays, strict=True)))
    elif isinstance(path, Path) and suffix == ".xlsx":
        _to_workbook(path, header, _sheet_rows(table, chosen, extra), len(chosen))
    else:
        delimiter = (table.reading.delimiter or ",").replace(" ", "\t")
        if suffix in (".tsv", ".tab"):
            delimiter = "\t"
        style = CsvStyle(guard, delimiter, table.reading.decimal or ".", _is_terminal(path))
        step = _CELLS_AT_ONCE // len(header) + 1
        with _text_stream(path, bom) as stream:
            _write_lines(stream, [style.line(header)])
            for start in tracked(range(0, len(chosen), step)):
                part = slice(start, start + step)
                own = map(style.line_of_texts, table.spelled_rows(chosen[part].tolist()))
                added = (style.column(values[part]) for values in extra.values())
                _write_lines(stream, map(delimiter.join, zip(own, *added, strict=True)))


def _suffix(path: Path | TextIO) -> str:
    suffix = path.suffix.lower() if isinstance(path, Path) else ""
    if suffix in _NOT_WRITTEN:
        raise InputError(f"Cannot write {suffix} files. Choose .xlsx or .csv, or .parquet.")
    return suffix


def _is_terminal(path: Path | TextIO) -> bool:
    return path.is_char_device() if isinstance(path, Path) else path.isatty()


@contextmanager
def _text_stream(path: Path | TextIO, bom: bool) -> Iterator[TextIO]:
    mark = "\ufeff" if bom and not _is_terminal(path) else ""
    if not isinstance(path, Path):
        path.write(mark)
        yield path
        return
    with replacing(path) as file:
        stream = io.TextIOWrapper(file, "utf-8", "replace", newline="")
        stream.write(mark)
        yield stream
        stream.detach()


def _write_lines(stream: TextIO, lines: Iterable[str]) -> None:
    # A lone empty cell is quoted, or its row would be lost as an empty line.
    stream.write("\n".join([line or '""' for line in lines]) + "\n")


def _sheet_rows(
    table: Table, chosen: Ints, extra: Mapping[str, Values]
) -> Iterator[list[Cell | Formatted]]:
    rows = chosen.tolist()
    added = [as_list(values) for values in extra.values()]
    for at, (row, texts) in enumerate(zip(rows, table.spelled_rows(rows), strict=True)):
        cells = (sheet_cell(text, c, row) for text, c in zip(texts, table.columns, strict=True))
        yield [*cells, *(values[at] for values in added)]


def _to_workbook(path: Path, header: Sequence[str], rows: Iterable[_Row], total: int) -> None:
    check_fits(total + 1, len(header))
    with replacing(path) as file:
        write_workbook(file, chain([header], _tracked_rows(rows, total, len(header))))


def _tracked_rows(rows: Iterable[_Row], total: int, width: int) -> Iterator[_Row]:
    stride = 5_000 // (width + 1) + 1
    for done, row in enumerate(rows):
        if done % stride == 0:
            report(done / total)
        yield row
