"""Parquet is read through arro3. The footer's sizes are checked before any page is unpacked."""

import math
import os
import re
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from enum import Enum, auto
from pathlib import Path
from typing import Any
from uuid import UUID

import numpy as np
import pandas as pd
from arro3.core import (
    Array,
    DataType,
    Field,
    RecordBatch,
    dictionary_dictionary,
    dictionary_indices,
)
from arro3.io import read_parquet

from knn_desktop.data.limits import FIRST_INEXACT, check_bytes
from knn_desktop.data.notes import Note, quoted, quoted_list
from knn_desktop.data.options import Role
from knn_desktop.data.parse.listed_order import listed_order
from knn_desktop.data.parse.numerals import short_number
from knn_desktop.data.read.formats.expansion import check_cells
from knn_desktop.data.read.formats.source import Declared, FileContent, Source
from knn_desktop.data.read.formats.typed import columns
from knn_desktop.data.read.formats.typed.columns import CodedTexts, Stored
from knn_desktop.data.read.formats.typed.parquet_footer import (
    INT96_BYTES,
    Footer,
    read_footer,
    with_int96_as_bytes,
)
from knn_desktop.util.arrays import Floats, Ints
from knn_desktop.util.errors import InputError
from knn_desktop.util.progress import report

_BATCH_ROWS = 2_048  # a batch is unpacked before its size can be checked
_BATCH_BYTES = 50_000_000
_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
_UUID = DataType.binary(16)
_INT96 = np.dtype([("nanoseconds", "<i8"), ("day", "<i4")])
_JULIAN_1970 = 2_440_588
_NEAR_SECONDS = 9e9
_STDERR = 2
_STDERR_LOCK = threading.Lock()
_NOT_TEXT = re.compile("[\0-\x08\x0e-\x1f]")
_PANDAS_INDEX = re.compile(r"__index_level_\d+__")


class _Order(Enum):
    NONE = auto()
    STORED = auto()
    BY_VALUE = auto()  # Writers store the order only of text, but numbers have their own.
    LOST = auto()


def read(content: FileContent) -> Source:
    footer = read_footer(content)
    check_bytes(footer.unpacked_bytes)
    rows = sum(footer.group_rows)
    # A batch within one row group keeps the file's own order of labels.
    batch_rows = min(_BATCH_ROWS, next(filter(None, footer.group_rows), 1))
    batch_rows = min(batch_rows, _BATCH_BYTES // max(footer.row_bytes, 1) + 1)
    data = with_int96_as_bytes(content) if footer.int96 else content.read(0, content.size)
    with _silenced():
        batches = read_parquet(data, batch_size=batch_rows)
    fields = [batches.schema.field(at) for at in range(len(batches.schema))]
    columns.check_shape(rows, len(fields), content.size)
    check_cells(footer.values, content.size)
    found = [_reader(field, rows, footer, at in footer.ordered) for at, field in enumerate(fields)]
    readers = {at: reader for at, reader in enumerate(found) if reader}
    _fill(readers, iter(batches), rows)
    stored = []
    unread = []
    for field, reader in zip(fields, found, strict=True):
        if cells := reader.stored() if reader else None:
            head = _head(field.name, footer)
            stored.append((columns.text_head(head, cells, content.options), cells))
        else:
            unread.append(field.name)
    lost = [fields[at].name for at, r in readers.items() if isinstance(r, _Labels) and r.lost_order]
    return columns.source_of(stored, unread, [_lost_order_note(lost)] if lost else [])


def _fill(
    readers: Mapping[int, "_Measures | _Labels"], batches: Iterator[RecordBatch], rows: int
) -> None:
    done = size = 0
    while True:
        report(done / max(rows, 1))
        with _silenced():
            batch = next(batches, None)
            if batch is None:
                break
            for at, reader in readers.items():
                array = batch[at]
                size += array.nbytes if _is_text(array.type) or _is_bytes(array.type) else 0
                check_bytes(size)
                reader.add(array, slice(done, done + batch.num_rows))
        done += batch.num_rows
    if done != rows:
        raise ValueError("the footer counts other rows")


@contextmanager
def _silenced() -> Iterator[None]:
    """On a damaged file, Rust prints its panic straight to the process's standard error."""
    with _STDERR_LOCK, Path(os.devnull).open("wb") as nowhere, ExitStack() as restore:
        with suppress(OSError):  # A program without a console has nothing to silence.
            saved = os.dup(_STDERR)
            restore.callback(os.close, saved)
            restore.callback(os.dup2, saved, _STDERR)
            os.dup2(nowhere.fileno(), _STDERR)
        yield


def _lost_order_note(names: list[str]) -> Note:
    text = (
        f"The file calls {quoted_list(names)} ordered, but has not kept the order, so the labels "
        "are read as a category. To give the order, make the column an ordinal, or use --ordinal."
    )
    return Note(text, warning=True)


def _head(name: str, footer: Footer) -> Declared:
    if name in footer.index or _PANDAS_INDEX.fullmatch(name):
        return Declared(name, role=Role.IGNORED, reason="the rows' index")
    return Declared(name)


def _is_text(kind: DataType) -> bool:
    tests = DataType.is_string, DataType.is_large_string, DataType.is_string_view
    return any(test(kind) for test in tests)


def _is_bytes(kind: DataType) -> bool:
    tests = DataType.is_binary, DataType.is_large_binary, DataType.is_binary_view
    return any(test(kind) for test in tests) or DataType.is_fixed_size_binary(kind)


def _reader(
    field: Field, rows: int, footer: Footer, is_ordered: bool
) -> "_Measures | _Labels | None":
    kind = field.type
    zone = footer.zones.get(field.name)
    if field.name in footer.int96:
        return _Int96(rows, DataType.timestamp("ms"), zone)
    inner = kind.value_type if DataType.is_dictionary(kind) else None
    if _is_text(kind) or _is_bytes(kind) or DataType.is_boolean(kind):
        return _Labels(rows, DataType.is_boolean(kind), is_uuid=kind == _UUID)
    if inner is not None and (_is_text(inner) or _is_bytes(inner) or DataType.is_numeric(inner)):
        if levels := listed_order(field.metadata):
            return _Labels(rows, True, _Order.STORED, levels)
        if not is_ordered:
            return _Labels(rows, True)
        if DataType.is_numeric(inner):
            return _Labels(rows, True, _Order.BY_VALUE)
        return _Labels(
            rows, True, _Order.STORED if field.name in footer.keep_order else _Order.LOST
        )
    kind = inner or kind
    if DataType.is_numeric(kind) or DataType.is_decimal(kind) or DataType.is_null(kind):
        return _Measures(rows, kind)
    is_time = DataType.is_temporal(kind) and not DataType.is_interval(kind)
    return _Measures(rows, kind, kind.tz or zone) if is_time else None


def _on_the_clock(seconds: Floats, zone: str | None) -> Floats:
    """Return moments in UTC as a clock in the zone showed them."""
    if not zone:
        return seconds
    # Far years take the offset of the nearest one that pandas can hold.
    near = np.nan_to_num(seconds).clip(-_NEAR_SECONDS, _NEAR_SECONDS)
    moments = pd.DatetimeIndex(np.floor(near).astype(np.int64).astype("datetime64[s]"))
    try:
        local = moments.tz_localize("UTC").tz_convert(zone).tz_localize(None)
    except (LookupError, ValueError):
        raise InputError(f"The file's times are in an unknown zone, {quoted(zone)}.") from None
    return np.asarray(seconds + (local - moments).total_seconds(), np.float64)


class _Measures:
    def __init__(self, rows: int, kind: DataType, zone: str | None = None) -> None:
        self._kind = kind
        self._zone = zone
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
        long = np.flatnonzero(np.abs(values) >= FIRST_INEXACT).tolist()
        if long and DataType.is_integer(kind):
            exact = array.to_pylist()
            self._long.update((rows.start + at, str(exact[at])) for at in long)

    def stored(self) -> Stored:
        kind = self._kind
        values = self._values
        if self._long:
            cells = ["" if np.isnan(v) else short_number(v) for v in values.tolist()]
            return CodedTexts.of([self._long.get(at, cell) for at, cell in enumerate(cells)], False)
        if DataType.is_date(kind):
            return columns.dates(values if DataType.is_date32(kind) else values / 86_400_000)
        if kind.time_unit is None:
            return columns.numbers(values)
        seconds = values / _PER_SECOND[kind.time_unit]
        if DataType.is_timestamp(kind):
            return columns.dates(_on_the_clock(seconds, self._zone) / 86_400)
        return columns.durations(seconds)


class _Int96(_Measures):
    def add(self, array: Array, rows: slice) -> None:
        cells = array.to_pylist()
        parts = np.frombuffer(b"".join(cell or bytes(INT96_BYTES) for cell in cells), _INT96)
        days = parts["day"].astype(float) - _JULIAN_1970
        milliseconds = days * 86_400_000 + parts["nanoseconds"] // 10**6
        self._values[rows] = np.where([cell is None for cell in cells], np.nan, milliseconds)


class _Labels:
    def __init__(
        self,
        rows: int,
        is_category: bool,
        order: _Order = _Order.NONE,
        levels: Sequence[str] = (),
        is_uuid: bool = False,
    ) -> None:
        self._is_category = is_category
        self._order = order
        self._is_uuid = is_uuid
        self._is_binary = False
        self._codes: Ints = np.empty(rows, np.intp)
        self._index: dict[Any, int] = {None: -1}
        self._index.update((level, at) for at, level in enumerate(dict.fromkeys(levels)))
        self._dictionary: Array | None = None
        self._known: Ints = np.empty(0, np.intp)  # our code for each entry of `_dictionary`

    @property
    def lost_order(self) -> bool:
        return self._order is _Order.LOST

    def add(self, array: Array, rows: slice) -> None:
        if self._is_binary:  # Pictures and the like are not kept.
            return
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
        values = array.to_pylist()
        if _is_bytes(array.type) and not self._is_uuid:
            self._is_binary |= not all(map(_is_utf8, set(values) - {None}))
        return [index.setdefault(value, len(index) - 1) for value in values]

    def stored(self) -> Stored | None:
        """Return the cells, or None if they are bytes that are not text."""
        if self._is_binary:
            return None
        values = list(self._index)[1:]
        codes = self._codes
        if self._order is _Order.BY_VALUE:
            order = np.argsort(values)
            codes = np.append(np.argsort(order), -1)[codes]
            values = [values[at] for at in order]
        if self._is_uuid and not all(map(_is_utf8, values)):
            values = [UUID(bytes=value) for value in values]
        cells = CodedTexts(codes, [_spelled(value) for value in values])
        is_ordered = self._order in (_Order.STORED, _Order.BY_VALUE)
        return columns.labels(cells, is_ordered) if self._is_category else cells


def _is_utf8(data: bytes) -> bool:
    try:
        return not _NOT_TEXT.search(data.decode())
    except UnicodeDecodeError:
        return False


def _spelled(value: object) -> str:
    if isinstance(value, bytes):
        return value.decode()
    if isinstance(value, float):
        return "" if math.isnan(value) else short_number(value)
    return str(value)
