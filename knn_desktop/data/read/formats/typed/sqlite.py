"""This module reads a table or view of an SQLite database, which it opens read-only."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from knn_desktop.data.limits import check_bytes
from knn_desktop.data.notes import quoted
from knn_desktop.data.parse.numerals import short_number
from knn_desktop.data.read.formats.binary import named_part, other_parts_note
from knn_desktop.data.read.formats.expansion import check_expansion
from knn_desktop.data.read.formats.source import Declared, FileContent, Source
from knn_desktop.data.read.formats.typed import columns
from knn_desktop.data.read.formats.typed.columns import EXACT, Stored, Texts
from knn_desktop.util.errors import InputError
from knn_desktop.util.progress import checkpoint, report

_LONGEST_VALUE = 4_000_000
_BATCH_ROWS = 100
_ROOM_FOR_VIEWS = 5_000_000  # a join may be much larger than the small database that it is in
# A view can calculate for ever, so SQLite gets a number of steps that grows with the file.
_STEPS_PER_CHECK = 100_000
_FREE_STEPS = 30_000_000
_STEPS_PER_BYTE = 100


def read(content: FileContent) -> Source:
    with _connected(content) as database:
        listing = "SELECT name, type FROM sqlite_master WHERE type IN ('table', 'view')"
        kinds = {n: kind for n, kind in database.execute(listing) if not n.startswith("sqlite_")}
        if not kinds:
            raise InputError("The database has no tables.")
        wanted = content.options.table or content.options.sheet
        if wanted is None:
            name, *others = sorted(kinds, key=lambda name: -_size(database, name, kinds[name]))
        else:
            name = named_part(wanted, list(kinds), "table")
            others = []
        names = _column_names(database, name)
        cells = _cells(database, name, names)
    stored = [(Declared(name), _column(values)) for name, values in zip(names, cells, strict=True)]
    source = columns.source_of(
        [(head, values) for head, values in stored if values is not None],
        [head.name for head, values in stored if values is None],
        [other_parts_note(name, others, "table", content.options)] if others else [],
    )
    return replace(source, reading=replace(source.reading, table=name), sheets=tuple(kinds))


@contextmanager
def _connected(content: FileContent) -> Iterator[sqlite3.Connection]:
    with closing(_opened(content)) as database:
        database.text_factory = lambda data: data.decode(errors="replace")
        database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _LONGEST_VALUE)
        steps_left = _FREE_STEPS

        def is_spent() -> bool:
            nonlocal steps_left
            steps_left -= _STEPS_PER_CHECK
            checkpoint()
            return steps_left < 0

        database.set_progress_handler(is_spent, _STEPS_PER_CHECK)
        try:
            database.execute("PRAGMA trusted_schema = OFF")
            steps_left = _FREE_STEPS + _STEPS_PER_BYTE * _stored_bytes(database)
            yield database
        except sqlite3.Error as error:
            checkpoint()  # raises again a cancellation that SQLite turned into its own error
            if steps_left < 0:
                raise InputError(
                    "The view takes too long to calculate. Save it as a table."
                ) from None
            cause = " ".join(str(error).split())[:200]
            raise InputError(f"The database cannot be read, and may be damaged: {cause}.") from None


def _opened(content: FileContent) -> sqlite3.Connection:
    if path := content.path:
        # Even reading makes files beside a database in WAL mode, unless it is called immutable.
        # That would miss changes that are still in a log.
        path = path.resolve()
        is_in_use = any(Path(f"{path}-{log}").exists() for log in ("wal", "journal"))
        settings = "mode=ro" if is_in_use else "mode=ro&immutable=1"
        address = path.as_uri().removeprefix("file:")
        address = address if address.startswith("///") else f"//{address}"  # a Windows share
        return sqlite3.connect(f"file:{address}?{settings}", uri=True)
    data = bytearray(content.read(0, content.size))
    data[18:20] = b"\1\1"  # a database in memory cannot be in WAL mode
    database = sqlite3.connect(":memory:")
    database.deserialize(data)
    return database


def _stored_bytes(database: sqlite3.Connection) -> int:
    """Return the database's size, with the pages that are still in a log."""
    pages, size = (database.execute(f"PRAGMA page_{of}").fetchone()[0] for of in ("count", "size"))
    return int(pages * size)


def _identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _column_names(database: sqlite3.Connection, table: str) -> list[str]:
    found = database.execute(f"SELECT * FROM {_identifier(table)} LIMIT 0").description
    return [column[0] for column in found]


def _rows(database: sqlite3.Connection, table: str) -> int:
    return int(database.execute(f"SELECT count(*) FROM {_identifier(table)}").fetchone()[0])


def _size(database: sqlite3.Connection, table: str, kind: str) -> int:
    """Return a table's number of cells. A view is not calculated just to be compared."""
    if kind != "table":
        return 0
    try:
        return _rows(database, table) * len(_column_names(database, table))
    except sqlite3.OperationalError:  # a virtual table that needs an extension
        return -1


def _cells(database: sqlite3.Connection, table: str, names: list[str]) -> list[list[Any]]:
    rows = _rows(database, table)
    if not rows:
        raise InputError(f"The table {quoted(table)} has no rows.")
    stored_bytes = max(_stored_bytes(database), _ROOM_FOR_VIEWS)
    columns.check_shape(rows, len(names), stored_bytes)
    # Pictures and other binary data are never loaded. An index could change the rows' order.
    chosen = (
        f"CASE typeof({c}) WHEN 'blob' THEN x'' ELSE {c} END" for c in map(_identifier, names)
    )
    size = 0

    def decoded(data: bytes) -> str:
        nonlocal size
        size += len(data)
        check_bytes(size)
        check_expansion(size, stored_bytes)
        return data.decode(errors="replace")

    database.text_factory = decoded
    cursor = database.execute(f"SELECT {', '.join(chosen)} FROM {_identifier(table)} NOT INDEXED")
    cells: list[list[Any]] = [[] for _ in names]
    while batch := cursor.fetchmany(_BATCH_ROWS):
        report(len(cells[0]) / rows)
        for column, values in zip(cells, zip(*batch, strict=True), strict=True):
            column += values
    return cells


def _column(values: list[Any]) -> Stored | None:
    """SQLite keeps a type with each value, whatever its column declares."""
    types = set(map(type, values)) - {type(None)}
    if bytes in types:
        return None
    if str not in types:
        floats = np.array(values, float)
        if float in types or not (np.abs(floats) >= EXACT).any():
            return columns.numbers(floats)
    if types == {str}:
        return Texts.of(values)
    return Texts.of([_spelled(value) for value in values], are_strings=False)


def _spelled(value: str | float | None) -> str | None:
    if isinstance(value, float):
        return short_number(value)
    return None if value is None else str(value)
