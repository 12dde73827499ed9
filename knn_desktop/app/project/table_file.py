"""A table inside a project's zip. It holds what was understood, so nothing is guessed again."""

import zlib
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

import msgspec
import numpy as np

from knn_desktop.app.project.table_records import (
    ColumnRecord,
    NoteRecord,
    OptionsRecord,
    TableRecord,
    TypedRecord,
)
from knn_desktop.data.cells.column_cells import Cells, CellSource, FileCells
from knn_desktop.data.cells.grid import BLOCK_BYTES, ROW_END, Block, CellGrid
from knn_desktop.data.limits import MAX_BYTES, MAX_CLASSES, check_features
from knn_desktop.data.notes import Note, quoted
from knn_desktop.data.options import SINGLE_ROLES, ColumnKind, ReadOptions, Role
from knn_desktop.data.parse.coding import MEASURED, Rules
from knn_desktop.data.parse.numerals import NumberStyle
from knn_desktop.data.parse.typed import TypedValues
from knn_desktop.data.table.column import LABELLED, Column
from knn_desktop.data.table.table import Table
from knn_desktop.util.arrays import Floats
from knn_desktop.util.errors import InputError
from knn_desktop.util.progress import checkpoint, report, tracked

_PARTS = ("table.json", "levels.jsonl", "cells.txt", "values.f64")
_FLOAT = np.dtype("<f8")
_TYPED_PART = "typed.f64"


def store_table(table: Table, archive: ZipFile, folder: str) -> None:
    blocks = table.grid.blocks if table.grid else ()
    sources = (column.cells.source for column in table.columns)
    typed = [source for source in sources if isinstance(source, TypedValues)]
    done = 0
    total = sum(len(block.data) for block in blocks)
    total += _FLOAT.itemsize * table.rows * (len(table.columns) + len(typed))

    def write(name: str, pieces: Iterable[bytes]) -> None:
        nonlocal done
        with archive.open(_member(folder, name), "w", force_zip64=True) as file:
            for piece in pieces:
                report(min(done / total, 1))
                done += file.write(piece)

    write("table.json", [msgspec.json.encode(_table_record(table))])
    write("levels.jsonl", (line for column in table.columns for line in _level_lines(column)))
    write("cells.txt", (block.data for block in blocks))
    write("values.f64", (piece for column in table.columns for piece in _pieces(column.values)))
    if typed:
        write(_TYPED_PART, (piece for source in typed for piece in _pieces(source.values)))


def _table_record(table: Table) -> TableRecord:
    fields = {
        "name": table.name.encode(errors="replace").decode(),
        "rows": table.rows,
        "width": table.grid.width if table.grid else 0,
        "options": table.options,
        "reading": table.reading,
        "sheets": table.sheets,
        "notes": table.file_notes,
        "columns": [_column_fields(column) for column in table.columns],
        "not_data": dict(table.not_data),
        "bad_lines": table.bad_lines,
    }
    # The record has no place for the options on pictures, whose albums say what matters of them.
    return msgspec.convert(msgspec.to_builtins(fields, enc_hook=str), TableRecord)


def _column_fields(column: Column) -> dict[str, Any]:
    source = column.cells.source
    rules = column.rules
    typed = None
    if isinstance(source, TypedValues):
        typed = {name: getattr(source, name) for name in TypedRecord.__struct_fields__}
    return {
        "name": column.name,
        "heading": column.heading,
        "description": column.description,
        "kind": column.kind,
        "former_kind": column.former_kind,
        "is_kind_chosen": column.is_kind_chosen,
        "role": column.role,
        "reason": column.reason,
        "position": source.position if isinstance(source, FileCells) else 0,
        "edits": dict(column.cells.edits),
        "blanks": rules.blanks,
        "decimal": rules.number.decimal,
        "unit": rules.number.unit,
        "day_first": rules.day_first,
        "last_year": rules.last_year,
        "notes": column.notes,
        "is_fraction": rules.number.is_fraction,
        "is_declared": rules.is_declared,
        "declared_levels": rules.levels,
        "typed": typed,
    }


def _level_lines(column: Column) -> Iterator[bytes]:
    """Yield short lines, so that parsing a million names never holds up other threads."""
    for start in range(0, len(column.levels), 10_000):
        yield msgspec.json.encode((column.name, column.levels[start : start + 10_000])) + b"\n"


def _pieces(values: Floats) -> Iterator[bytes]:
    step = BLOCK_BYTES // _FLOAT.itemsize
    for start in range(0, len(values), step):
        yield values[start : start + step].astype(_FLOAT).tobytes()


def _member(folder: str, name: str) -> str:
    return f"{folder.rstrip('/')}/{name}".lstrip("/")


def load_table(archive: ZipFile, folder: str) -> Table:
    try:
        return _load(archive, folder)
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


def _load(archive: ZipFile, folder: str) -> Table:
    parts = [archive.getinfo(_member(folder, name)) for name in _PARTS]
    # Text can grow on its way to UTF-8; and a cell of two bytes becomes a value of eight.
    for part, most in zip(parts, (1, 3, 3, 8), strict=True):
        if part.file_size > most * MAX_BYTES:
            raise InputError("The project's table is too large: the limit is 1 GB of data.")
    table_part, levels_part, cells_part, values_part = parts
    record = msgspec.json.decode(archive.read(table_part), type=TableRecord)
    size = _FLOAT.itemsize * record.rows * len(record.columns)
    _expect(values_part.file_size == size, "its values do not fit its rows and columns")

    levels: dict[str, list[str]] = {column.name: [] for column in record.columns}
    _expect(len(levels) == len(record.columns), "two columns have one name")
    with archive.open(levels_part) as file:
        for line in file:
            checkpoint()
            name, more = msgspec.json.decode(line, type=tuple[str, list[str]])
            levels[name] += more
    with archive.open(cells_part) as file:
        grid = _grid(file, record)
    typed = _typed_sources(archive, folder, record)
    options = _options(record.options)
    columns = []
    with archive.open(values_part) as file:
        for stored in tracked(record.columns):
            values = _floats(file, record.rows)
            source = typed.get(stored.name) or FileCells(grid, stored.position)
            columns.append(_column(stored, values, levels[stored.name], source, options))
    for role in SINGLE_ROLES:
        _expect(sum(c.role is role for c in columns) <= 1, f"it has two {role} columns")
    check_features(sum(c.feature_count for c in columns if c.role is Role.FEATURE))
    _expect(record.reading.decimal in (None, ".", ","), "its decimal mark is unknown")
    _expect(len(record.reading.delimiter or ",") == 1, "its delimiter is not one character")
    _expect(max(record.not_data, default=0) < record.rows, "it names a row that it does not hold")
    reading = _options(record.reading)
    notes = _notes(record.notes)
    return Table(
        record.name,
        tuple(columns),
        options,
        reading,
        record.sheets,
        notes,
        record.not_data,
        bad_lines=record.bad_lines,
    )


def _options(record: OptionsRecord) -> ReadOptions:
    return msgspec.convert(msgspec.to_builtins(record), ReadOptions)


def _notes(records: tuple[NoteRecord, ...]) -> tuple[Note, ...]:
    return tuple(msgspec.convert(msgspec.to_builtins(records), list[Note]))


def _floats(file: IO[bytes], count: int) -> Floats:
    values = np.empty(count)
    for piece in np.array_split(values, values.nbytes // BLOCK_BYTES + 1):
        checkpoint()
        piece[:] = np.frombuffer(file.read(piece.nbytes), _FLOAT)
    return values


def _typed_sources(archive: ZipFile, folder: str, record: TableRecord) -> dict[str, TypedValues]:
    typed = {column.name: column.typed for column in record.columns if column.typed}
    if not typed:
        return {}
    part = archive.getinfo(_member(folder, _TYPED_PART))
    counts = [t.rows for t in typed.values()]
    fits = max(counts) <= record.rows and part.file_size == _FLOAT.itemsize * sum(counts)
    _expect(fits, "its typed values do not fit its rows")
    sources = {}
    with archive.open(part) as file:
        for name, one in typed.items():
            kind = ColumnKind(one.kind)
            values = _floats(file, one.rows)
            fits = kind in MEASURED or _are_indices(values, len(one.levels))
            _expect(fits, f"the typed values of {quoted(name)} do not fit")
            sources[name] = TypedValues(kind, values, one.levels, one.expression, one.value_labels)
    return sources


def _are_indices(values: Floats, count: int) -> bool:
    known = values[~np.isnan(values)]
    return bool(((known >= 0) & (known < count) & (known == known.round())).all())


def _grid(file: IO[bytes], record: TableRecord) -> CellGrid:
    blocks = []
    rest = b""
    rows = 0
    while piece := file.read(BLOCK_BYTES):
        checkpoint()
        whole, end, rest = (rest + piece).rpartition(ROW_END)
        if end:
            block = Block.of(whole + end)
            rows += block.rows
            _expect(rows <= record.rows, "it has cells for too many rows")
            _expect((block.widths() == record.width).all(), "a row has the wrong number of cells")
            _expect("\0" not in block.data.decode(), "its cells are not text")
            blocks.append(block)
    _expect((blocks or not record.width) and not rest, "its cells are cut short")
    return CellGrid(tuple(blocks), record.width)


def _column(
    stored: ColumnRecord,
    values: Floats,
    levels: list[str],
    source: CellSource,
    options: ReadOptions,
) -> Column:
    def expect(condition: object, what: str) -> None:
        _expect(condition, f"the {what} of {quoted(stored.name)} do not fit")

    kind = ColumnKind(stored.kind)
    role = Role(stored.role)
    added = sum(row >= source.rows for row in stored.edits)
    expect(not isinstance(source, FileCells) or source.position < source.grid.width, "cells")
    expect(source.rows + added == len(values), "cells")
    expect(max(stored.edits, default=0) < len(values), "edits")
    if kind in MEASURED:
        expect(not levels and not np.isinf(values).any(), "values")
    else:
        expect(_are_indices(values, len(levels)), "values")
        ordered = sorted(levels) if kind is ColumnKind.ORDINAL else levels
        expect(all(before < after for before, after in pairwise(["", *ordered])), "levels")
    if kind is ColumnKind.LETTERS:
        expect(len(set(map(len, levels))) <= 1, "levels")
    if role is Role.TARGET:
        expect(kind in (*LABELLED, ColumnKind.NUMBER) and len(levels) <= MAX_CLASSES, "classes")
    if role is Role.WEIGHT:
        expect(kind is ColumnKind.NUMBER, "weights")
    style = NumberStyle(stored.decimal, stored.unit, stored.is_fraction)
    rules = Rules(
        options,
        stored.blanks,
        style,
        stored.day_first,
        stored.is_declared,
        stored.declared_levels,
        last_year=stored.last_year,
    )
    return Column(
        stored.name,
        kind,
        values,
        tuple(levels),
        Cells(source, stored.edits),
        rules,
        stored.heading,
        _notes(stored.notes),
        role,
        stored.reason,
        ColumnKind(stored.former_kind) if stored.former_kind else None,
        stored.is_kind_chosen,
        description=stored.description,
    )
