"""Parquet is read through arro3. The footer's sizes are checked before any page is unpacked."""

import re
from uuid import UUID

import numpy as np
from arro3.core import Array, DataType, dictionary_dictionary, dictionary_indices
from arro3.io import read_parquet

from knn_desktop.data.limits import check_bytes
from knn_desktop.data.options import Role
from knn_desktop.data.parse.numerals import short_number
from knn_desktop.data.read.formats.expansion import check_cells
from knn_desktop.data.read.formats.source import Declared, FileContent, Source
from knn_desktop.data.read.formats.typed import columns
from knn_desktop.data.read.formats.typed.columns import EXACT, Stored, Texts
from knn_desktop.data.read.formats.typed.parquet_footer import read_footer
from knn_desktop.util.arrays import Floats, Ints
from knn_desktop.util.progress import report

_BATCH_ROWS = 2_048  # a batch is unpacked before its size can be checked
_BATCH_BYTES = 50_000_000
_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
_UUID = DataType.binary(16)
_PANDAS_INDEX = re.compile(r"__index_level_\d+__")


def read(content: FileContent) -> Source:
    footer = read_footer(content)
    check_bytes(footer.unpacked_bytes)
    rows = sum(footer.group_rows)
    # A batch within one row group keeps the file's own order of labels.
    batch_rows = min(_BATCH_ROWS, next(filter(None, footer.group_rows), 1))
    batch_rows = min(batch_rows, _BATCH_BYTES // max(footer.row_bytes, 1) + 1)
    batches = read_parquet(content.read(0, content.size), batch_size=batch_rows)
    names, types = batches.schema.names, batches.schema.types
    columns.check_shape(rows, len(names), content.size)
    check_cells(footer.values, content.size)
    found = [_reader(kind, rows, at in footer.ordered) for at, kind in enumerate(types)]
    readers = {at: reader for at, reader in enumerate(found) if reader}
    done = size = 0
    for batch in batches:
        report(done / max(rows, 1))
        size += sum(batch[at].nbytes for at, kind in enumerate(types) if _is_text(kind))
        check_bytes(size)
        for at, reader in readers.items():
            reader.add(batch[at], slice(done, done + batch.num_rows))
        done += batch.num_rows
    if done != rows:
        raise ValueError("the footer counts other rows")
    unread = [name for at, name in enumerate(names) if at not in readers]
    return columns.source_of([(_head(names[at]), r.stored()) for at, r in readers.items()], unread)


def _head(name: str) -> Declared:
    if _PANDAS_INDEX.fullmatch(name):
        return Declared(name, role=Role.IGNORED, reason="the rows' index")
    return Declared(name)


def _is_text(kind: DataType) -> bool:
    tests = DataType.is_string, DataType.is_large_string, DataType.is_string_view
    return any(test(kind) for test in tests)


def _reader(kind: DataType, rows: int, is_ordered: bool) -> "_Measures | _Labels | None":
    inner = kind.value_type if DataType.is_dictionary(kind) else None
    if _is_text(kind) or DataType.is_boolean(kind) or kind == _UUID:
        return _Labels(rows, is_category=DataType.is_boolean(kind))
    if inner is not None and (_is_text(inner) or DataType.is_numeric(inner)):
        return _Labels(rows, is_category=True, is_ordered=is_ordered)
    kind = inner or kind
    if DataType.is_numeric(kind) or DataType.is_decimal(kind) or DataType.is_null(kind):
        return _Measures(rows, kind)
    is_time = DataType.is_temporal(kind) and not DataType.is_interval(kind)
    return _Measures(rows, kind) if is_time else None


class _Measures:
    def __init__(self, rows: int, kind: DataType) -> None:
        self._kind = kind
        self._values: Floats = np.empty(rows)
        self._long: dict[int, str] = {}  # by row, the whole numbers that a float cannot hold

    def add(self, array: Array, rows: slice) -> None:
        kind = self._kind
        values = self._values[rows]
        if array.null_count == len(array) or DataType.is_null(kind):
            values[:] = np.nan
            return
        array = array.cast(kind)
        if DataType.is_temporal(kind):
            array = array.cast(DataType.int32() if kind.bit_width == 32 else DataType.int64())
        elif DataType.is_float32(kind) or DataType.is_decimal(kind):
            array = array.cast(DataType.string())  # so that 5.1 does not become 5.0999999
        floats = array.cast(DataType.float64())
        values[:] = floats.to_pylist() if floats.null_count else floats.to_numpy()
        long = np.flatnonzero(np.abs(values) >= EXACT).tolist()
        if long and DataType.is_integer(kind):
            exact = array.to_pylist()
            self._long.update((rows.start + at, str(exact[at])) for at in long)

    def stored(self) -> Stored:
        kind = self._kind
        values = self._values
        if self._long:
            cells = ["" if np.isnan(v) else short_number(v) for v in values.tolist()]
            return Texts.of([self._long.get(at, cell) for at, cell in enumerate(cells)], False)
        if DataType.is_date(kind):
            return columns.dates(values if DataType.is_date32(kind) else values / 86_400_000)
        if kind.time_unit is None:
            return columns.numbers(values)
        seconds = values / _PER_SECOND[kind.time_unit]
        if DataType.is_timestamp(kind):
            return columns.dates(seconds / 86_400)
        return columns.durations(seconds)


class _Labels:
    def __init__(self, rows: int, is_category: bool, is_ordered: bool = False) -> None:
        self._is_category = is_category
        self._is_ordered = is_ordered
        self._codes: Ints = np.empty(rows, np.intp)
        self._index: dict[object, int] = {None: -1}
        self._dictionary: Array | None = None
        self._known: Ints = np.empty(0, np.intp)  # our code for each entry of `_dictionary`

    def add(self, array: Array, rows: slice) -> None:
        if _is_text(array.type):
            array = array.cast(DataType.dictionary(DataType.int32(), DataType.large_string()))
        if not DataType.is_dictionary(array.type):
            self._codes[rows] = self._coded(array)
            return
        dictionary = Array.from_arrow(dictionary_dictionary(array))
        if self._dictionary is None or dictionary != self._dictionary:
            self._dictionary = dictionary
            self._known = np.array([*self._coded(dictionary), -1])
        indices = Array.from_arrow(dictionary_indices(array))
        if indices.null_count:
            self._codes[rows] = self._known[[-1 if i is None else i for i in indices.to_pylist()]]
        else:
            self._codes[rows] = self._known[indices.to_numpy()]

    def _coded(self, array: Array) -> list[int]:
        index = self._index
        return [index.setdefault(value, len(index) - 1) for value in array.to_pylist()]

    def stored(self) -> Stored:
        cells = Texts(self._codes, [_spelled(value) for value in list(self._index)[1:]])
        return columns.labels(cells, self._is_ordered) if self._is_category else cells


def _spelled(value: object) -> str:
    if isinstance(value, bytes):
        return str(UUID(bytes=value))
    return short_number(value) if isinstance(value, float) else str(value)
