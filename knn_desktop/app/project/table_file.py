"""A table inside a project's zip. It holds what was understood, so nothing is guessed again.

The records below are version 1 of the format, which every later release must open: a field may be
added, with a default, but none may be renamed, removed or given another meaning.
"""

import zlib
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import IO, Annotated
from zipfile import BadZipFile, ZipFile

import msgspec
import numpy as np

from knn_desktop.data.cells.column_cells import Cells, FileCells
from knn_desktop.data.cells.grid import BLOCK_BYTES, ROW_END, Block, CellGrid
from knn_desktop.data.limits import MAX_BYTES, MAX_CLASSES, MAX_COLUMNS, MAX_ROWS, check_features
from knn_desktop.data.notes import quoted
from knn_desktop.data.options import ColumnKind, ReadOptions, Role
from knn_desktop.data.parse.coding import MEASURED, Rules
from knn_desktop.data.parse.numerals import NumberStyle
from knn_desktop.data.table.column import LABELLED
from knn_desktop.data.table.table import Column, Note, Table
from knn_desktop.util.arrays import Floats
from knn_desktop.util.errors import InputError
from knn_desktop.util.progress import Progress, no_progress, portion

_PARTS = ("table.json", "levels.jsonl", "cells.txt", "values.f64")
_FLOAT = np.dtype("<f8")
_Index = Annotated[int, msgspec.Meta(ge=0)]
_RowCount = Annotated[int, msgspec.Meta(ge=1, le=MAX_ROWS)]


class _StoredColumn(msgspec.Struct):
    name: str
    heading: str
    kind: ColumnKind
    former_kind: ColumnKind | None
    is_kind_chosen: bool
    role: Role
    reason: str
    position: _Index
    edits: dict[_Index, str]
    blanks: tuple[str, ...]
    decimal: Annotated[str, msgspec.Meta(pattern=r"\A[.,]\Z")]
    unit: str
    day_first: bool
    notes: tuple[Note, ...]


class _StoredTable(msgspec.Struct):
    name: str
    rows: _RowCount
    width: Annotated[int, msgspec.Meta(ge=1, le=MAX_COLUMNS)]
    options: ReadOptions
    reading: ReadOptions
    sheets: tuple[str, ...]
    notes: tuple[Note, ...]
    columns: Annotated[list[_StoredColumn], msgspec.Meta(min_length=1, max_length=MAX_COLUMNS)]


def store_table(
    table: Table, archive: ZipFile, folder: str, progress: Progress = no_progress
) -> None:
    grid = table.grid
    assert grid
    record = _StoredTable(
        table.name.encode(errors="replace").decode(),
        table.rows,
        grid.width,
        table.options,
        table.reading,
        table.sheets,
        table.file_notes,
        [_stored(column) for column in table.columns],
    )
    done = 0
    total = sum(len(block.data) for block in grid.blocks) + 8 * table.rows * len(table.columns)

    def write(name: str, pieces: Iterable[bytes]) -> None:
        nonlocal done
        with archive.open(_member(folder, name), "w", force_zip64=True) as file:
            for piece in pieces:
                progress(min(done / total, 1))
                done += file.write(piece)

    write("table.json", [msgspec.json.encode(record)])
    write("levels.jsonl", (line for column in table.columns for line in _level_lines(column)))
    write("cells.txt", (block.data for block in grid.blocks))
    write("values.f64", (piece for column in table.columns for piece in _pieces(column.values)))


def _stored(column: Column) -> _StoredColumn:
    source = column.cells.source
    assert isinstance(source, FileCells)
    return _StoredColumn(
        column.name,
        column.heading,
        column.kind,
        column.former_kind,
        column.is_kind_chosen,
        column.role,
        column.reason,
        source.position,
        dict(column.cells.edits),
        column.rules.blanks,
        column.rules.number.decimal,
        column.rules.number.unit,
        column.rules.day_first,
        column.notes,
    )


def _level_lines(column: Column) -> Iterator[bytes]:
    """Short lines, so that a million names never hold up other threads while they are parsed."""
    for start in range(0, len(column.levels), 10_000):
        yield msgspec.json.encode((column.name, column.levels[start : start + 10_000])) + b"\n"


def _pieces(values: Floats) -> Iterator[bytes]:
    step = BLOCK_BYTES // _FLOAT.itemsize
    for start in range(0, len(values), step):
        yield values[start : start + step].astype(_FLOAT).tobytes()


def _member(folder: str, name: str) -> str:
    return f"{folder.rstrip('/')}/{name}".lstrip("/")


def load_table(archive: ZipFile, folder: str, progress: Progress = no_progress) -> Table:
    try:
        return _load(archive, folder, progress)
    except InputError:
        raise
    except KeyError:
        raise _damage("a part of it is missing") from None
    except MemoryError:
        raise InputError("There is not enough free memory to open the project.") from None
    except (ValueError, OSError, EOFError, RuntimeError, BadZipFile, zlib.error) as error:
        raise _damage(str(error)) from None


def _damage(cause: str) -> InputError:
    return InputError(f"The project's table is damaged: {cause}.")


def _expect(condition: object, cause: str) -> None:
    if not condition:
        raise _damage(cause)


def _load(archive: ZipFile, folder: str, progress: Progress) -> Table:
    parts = [archive.getinfo(_member(folder, name)) for name in _PARTS]
    # Text can grow on its way to UTF-8; and a cell of two bytes becomes a value of eight.
    for part, most in zip(parts, (0.1, 3, 3, 8), strict=True):
        if part.file_size > most * MAX_BYTES:
            raise InputError("The project's table is too large: the limit is 1 GB of data.")
    table_part, levels_part, cells_part, values_part = parts
    record = msgspec.json.decode(archive.read(table_part), type=_StoredTable)
    size = _FLOAT.itemsize * record.rows * len(record.columns)
    _expect(values_part.file_size == size, "its values do not fit its rows and columns")

    levels: dict[str, list[str]] = {column.name: [] for column in record.columns}
    _expect(len(levels) == len(record.columns), "two columns have one name")
    with archive.open(levels_part) as file:
        for line in file:
            progress(0)
            name, more = msgspec.json.decode(line, type=tuple[str, list[str]])
            levels[name] += more
    with archive.open(cells_part) as file:
        grid = _grid(file, record, cells_part.file_size, portion(progress, 0, 0.5))
    columns = []
    with archive.open(values_part) as file:
        for done, stored in enumerate(record.columns):
            values = np.empty(record.rows)
            for piece in np.array_split(values, values.nbytes // BLOCK_BYTES + 1):
                progress(0.5 + 0.5 * done / len(record.columns))
                piece[:] = np.frombuffer(file.read(piece.nbytes), _FLOAT)
            columns.append(_column(stored, values, levels[stored.name], grid, record.options))
    for role in (Role.TARGET, Role.NAME):
        _expect(sum(c.role is role for c in columns) <= 1, f"it has two {role} columns")
    check_features(sum(c.feature_count for c in columns if c.role is Role.FEATURE))
    _expect(record.reading.decimal in (None, ".", ","), "its decimal mark is unknown")
    _expect(len(record.reading.delimiter or ",") == 1, "its delimiter is not one character")
    return Table(
        record.name, tuple(columns), record.options, record.reading, record.sheets, record.notes
    )


def _grid(file: IO[bytes], record: _StoredTable, size: int, progress: Progress) -> CellGrid:
    blocks, rest, rows = [], b"", 0
    while piece := file.read(BLOCK_BYTES):
        progress(file.tell() / size)
        whole, end, rest = (rest + piece).rpartition(ROW_END)
        if end:
            block = Block.of(whole + end)
            _expect((rows := rows + block.rows) <= record.rows, "it has cells for too many rows")
            _expect((block.widths() == record.width).all(), "a row has the wrong number of cells")
            _expect("\0" not in block.data.decode(), "its cells are not text")
            blocks.append(block)
    _expect(blocks and not rest, "its cells are cut short")
    return CellGrid(tuple(blocks), record.width)


def _column(
    stored: _StoredColumn, values: Floats, levels: list[str], grid: CellGrid, options: ReadOptions
) -> Column:
    def expect(condition: object, what: str) -> None:
        _expect(condition, f"the {what} of {quoted(stored.name)} do not fit")

    added = sum(row >= grid.rows for row in stored.edits)
    expect(stored.position < grid.width and grid.rows + added == len(values), "cells")
    expect(max(stored.edits, default=0) < len(values), "edits")
    if stored.kind in MEASURED:
        expect(not levels and not np.isinf(values).any(), "values")
    else:
        known = values[~np.isnan(values)]
        expect(((known >= 0) & (known < len(levels)) & (known == known.round())).all(), "values")
        ordered = sorted(levels) if stored.kind is ColumnKind.ORDINAL else levels
        expect(all(before < after for before, after in pairwise(["", *ordered])), "levels")
    if stored.kind is ColumnKind.LETTERS:
        expect(len(set(map(len, levels))) <= 1, "levels")
    if stored.role is Role.TARGET:
        expect(stored.kind in LABELLED and len(levels) <= MAX_CLASSES, "classes")
    style = NumberStyle(stored.decimal, stored.unit)
    return Column(
        stored.name,
        stored.kind,
        values,
        tuple(levels),
        Cells(FileCells(grid, stored.position), stored.edits),
        Rules(options, stored.blanks, style, stored.day_first),
        stored.heading,
        stored.notes,
        stored.role,
        stored.reason,
        stored.former_kind,
        stored.is_kind_chosen,
    )
