"""Parquet is written with a type for each column, and nulls for blanks."""

import io
import math
from collections.abc import Mapping, Sequence
from typing import Any, BinaryIO

import numpy as np
from arro3.core import Array, DataType, Field, Schema
from arro3.core import Table as ArrowTable
from arro3.io import write_parquet as write_arrow
from numpy.typing import NDArray

from knn_desktop.data.limits import FIRST_INEXACT
from knn_desktop.data.options import ColumnKind
from knn_desktop.data.parse.coding import MEASURED
from knn_desktop.data.parse.listed_order import order_metadata
from knn_desktop.data.table.column import Column
from knn_desktop.data.write.cells import Values, as_list, is_code
from knn_desktop.util.arrays import Bools, Floats, Ints

_BOOLEANS = {"True": True, "False": False, None: None}


def write_parquet(file: BinaryIO, columns: Mapping[str, Array]) -> None:
    # Through memory, as the library would turn a full disk into an error of its own.
    packed = io.BytesIO()
    schema = Schema([array.field.with_name(name) for name, array in columns.items()])
    table = ArrowTable.from_arrays(list(columns.values()), schema=schema)
    write_arrow(table, packed, compression="snappy")
    file.write(packed.getbuffer())


def column_array(column: Column, rows: Ints) -> Array:
    """Return the values where they hold all that the cells say, and otherwise the cells' text."""
    if column.kind in MEASURED and _values_say_all(column):
        values = column.values[rows]
        if column.kind is ColumnKind.NUMBER:
            return _numbers(values)
        known, blank = np.nan_to_num(values), np.isnan(values)
        if not (known % 1).any():
            return _with_nulls(known.astype(np.int32), blank).cast(DataType.date32())
        moments = np.rint(known * 86_400_000).astype(np.int64)
        return _with_nulls(moments, blank).cast(DataType.timestamp("ms"))
    spellings = column.cells.spellings()
    texts = [None if column.rules.is_blank(text) else text for text in spellings.texts]
    places = Array(spellings.codes[rows].astype(np.int64))
    if column.kind is ColumnKind.ORDINAL:
        indices = column.level_indices(rows) % (len(column.levels) + 1)
        labels = _strings([*column.levels, None]).take(Array(indices.astype(np.int64)))
        kind = DataType.dictionary(DataType.int32(), DataType.large_string())
        return labels.cast(Field("", kind, metadata=order_metadata(column.levels)))
    if any(texts) and all(text in _BOOLEANS for text in texts):
        return Array([_BOOLEANS[text] for text in texts], DataType.bool()).take(places)
    return _strings(texts).take(places)


def _values_say_all(column: Column) -> bool:
    """Return whether the values lose nothing: no unit, bad cell, or code such as 007."""
    if column.kind is ColumnKind.NUMBER and column.rules.number.unit:
        return False
    unread = np.flatnonzero(np.isnan(column.values)).tolist()
    if not all(column.rules.is_blank(column.text(row)) for row in unread):
        return False
    if column.step != 1:
        return True
    texts = column.cells.spellings().texts
    return not any(map(is_code, texts))


def values_array(values: Values) -> Array:
    if isinstance(values, np.ndarray) and values.dtype.kind in "iuf":
        return Array(np.ascontiguousarray(values)) if values.dtype.kind != "f" else _floats(values)
    cells = [None if isinstance(v, float) and math.isnan(v) else v for v in as_list(values)]
    kinds = {type(cell) for cell in cells if cell is not None}
    if not kinds or any(issubclass(kind, str) for kind in kinds):
        return _strings([None if cell in (None, "") else str(cell) for cell in cells])
    if kinds == {bool}:
        return Array(cells, DataType.bool())
    numbers = np.array(cells, float)
    return _numbers(numbers) if kinds == {int} else _floats(numbers)


def _strings(texts: Sequence[str | None]) -> Array:
    return Array(texts, DataType.large_string())


def _numbers(values: Floats) -> Array:
    known = np.nan_to_num(values)
    if (known % 1).any() or (np.abs(known) >= FIRST_INEXACT).any():
        return _floats(values)
    return _with_nulls(known.astype(np.int64), np.isnan(values))


def _floats(values: Floats) -> Array:
    return _with_nulls(values.astype(np.float64), np.isnan(values))


def _with_nulls(values: NDArray[Any], blank: Bools) -> Array:
    array = Array(np.ascontiguousarray(values))
    if not blank.any():
        return array
    cells = values.astype(object)
    cells[blank] = None
    return Array(cells.tolist(), array.type)
