"""This module reads a table or view of an SQLite database, which it opens read-only."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from enum import Enum, auto
from pathlib import Path
from typing import Any

import numpy as np

from knn_desktop.data.limits import FIRST_INEXACT, check_bytes
from knn_desktop.data.notes import quoted
from knn_desktop.data.parse.numerals import short_number
from knn_desktop.data.parse.typed import TypedValues
from knn_desktop.data.read.formats.binary import named_part, other_parts_note
from knn_desktop.data.read.formats.expansion import check_expansion
from knn_desktop.data.read.formats.source import Declared, FileContent, Source
from knn_desktop.data.read.formats.typed import columns
from knn_desktop.data.read.formats.typed.columns import CodedTexts, Stored
from knn_desktop.util.errors import InputError
from knn_desktop.util.progress import checkpoint, report

_LONGEST_VALUE = 4_000_000
_BATCH_ROWS = 100
_ROOM_FOR_VIEWS = 5_000_000  # a join may be much larger than the small database that it is in
# A view can calculate for ever, so SQLite gets a number of steps that grows with the file.
_STEPS_PER_CHECK = 100_000
_FREE_STEPS = 30_000_000
_STEPS_PER_BYTE = 100
_LOCK_SECONDS = 1  # how long to wait for another program to finish writing
_VIRTUAL = re.compile(r"CREATE\s+VIRTUAL\b", re.IGNORECASE)
_BORROWED = re.compile(r"[(,]\s*content\s*=", re.IGNORECASE)
# The full-text and R-tree modules store a virtual table in shadow tables with these endings.
_SHADOW_SUFFIXES = "content data idx docsize config segments segdir stat node parent rowid"
_HOUSEKEEPING = re.compile(r"sqlite_.*|android_metadata|room_master_table")
_COLLATION = re.compile(r"""\bCOLLATE\s*(?:["'`\[]([^"'`\]]+)|(\w+))""", re.IGNORECASE)


class _Kind(Enum):
    TABLE = auto()
    VIEW = auto()
    VIRTUAL = auto()
    SEARCH_INDEX = auto()  # a virtual table whose text is in another table, or nowhere


def read(content: FileContent) -> Source:
    with _connected(content) as database:
        kinds = _tables(database)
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
    # After a plain import of a CSV every column is text, and its markers of blanks still hold.
    if any(isinstance(values, TypedValues) for _, values in stored):
        stored = [(columns.text_head(h, v, content.options) if v else h, v) for h, v in stored]
    source = columns.source_of(
        [(head, values) for head, values in stored if values is not None],
        [head.name for head, values in stored if values is None],
        [other_parts_note(name, others, "table", content.options)] if others else [],
    )
    return replace(source, reading=replace(source.reading, table=name), sheets=tuple(kinds))


def _tables(database: sqlite3.Connection) -> dict[str, _Kind]:
    """Return the user's tables and views, without those that programs keep for themselves."""
    listing = "SELECT name, type, sql FROM sqlite_master WHERE type IN ('table', 'view')"
    kinds = {}
    for name, kind, sql in database.execute(listing):
        if kind == "view":
            kinds[name] = _Kind.VIEW
        elif _VIRTUAL.match(sql or ""):
            kinds[name] = _Kind.SEARCH_INDEX if _BORROWED.search(sql) else _Kind.VIRTUAL
        else:
            kinds[name] = _Kind.TABLE
    virtual = [name for name, kind in kinds.items() if kind in (_Kind.VIRTUAL, _Kind.SEARCH_INDEX)]
    shadows = {f"{name}_{suffix}" for name in virtual for suffix in _SHADOW_SUFFIXES.split()}
    own = [name for name in kinds if name not in shadows and not _HOUSEKEEPING.fullmatch(name)]
    return {name: kinds[name] for name in sorted(own, key=lambda name: name in virtual)}


def _lend_collations(database: sqlite3.Connection) -> None:
    """Stand in for the orders of text that the database's own program defined."""

    def compare(left: str, right: str) -> int:
        return (left.casefold() > right.casefold()) - (left.casefold() < right.casefold())

    schema = " ".join(sql or "" for (sql,) in database.execute("SELECT sql FROM sqlite_master"))
    names = {"".join(spellings).lower() for spellings in _COLLATION.findall(schema)}
    for name in names - {"binary", "nocase", "rtrim"}:
        database.create_collation(name, compare)


def _failure(error: sqlite3.Error) -> str:
    code = getattr(error, "sqlite_errorname", "")
    cause = " ".join(str(error).split())[:200]
    if code.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
        return "The database is locked by another program. Close that program, or try again later."
    if code.startswith(("SQLITE_READONLY", "SQLITE_CANTOPEN")):
        return (
            "The database has unfinished changes in a log beside it. Open and close it with its "
            "own program first."
        )
    if code == "SQLITE_TOOBIG":
        return f"The table has a text longer than the limit of {_LONGEST_VALUE:,} bytes."
    if code.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
        return f"The database cannot be read, and may be damaged: {cause}."
    return f"The table cannot be read outside the program that made it: {cause}."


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
            _lend_collations(database)
            yield database
        except sqlite3.Error as error:
            checkpoint()  # raises again a cancellation that SQLite turned into its own error
            if steps_left < 0:
                raise InputError(
                    "The view takes too long to calculate. Save it as a table."
                ) from None
            raise InputError(_failure(error)) from None


def _opened(content: FileContent) -> sqlite3.Connection:
    if path := content.path:
        # Even reading makes files beside a database in WAL mode, unless it is called immutable.
        # That would miss changes that are still in a log.
        path = path.resolve()
        is_in_use = any(Path(f"{path}-{log}").exists() for log in ("wal", "journal"))
        is_wal = content.read(18, 1) == b"\2"
        settings = "mode=ro&immutable=1" if is_wal and not is_in_use else "mode=ro"
        address = path.as_uri().removeprefix("file:")
        address = address if address.startswith("///") else f"//{address}"  # a Windows share
        return sqlite3.connect(f"file:{address}?{settings}", uri=True, timeout=_LOCK_SECONDS)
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
    counting = f"SELECT count(*) FROM {_identifier(table)} NOT INDEXED"
    return int(database.execute(counting).fetchone()[0])


def _size(database: sqlite3.Connection, table: str, kind: _Kind) -> int:
    """Return a table's number of cells. A view is not calculated just to be compared."""
    if kind in (_Kind.VIEW, _Kind.SEARCH_INDEX):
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
        if float in types or not (np.abs(floats) >= FIRST_INEXACT).any():
            return columns.numbers(floats)
    if types == {str}:
        return CodedTexts.of(values)
    return CodedTexts.of([_spelled(value) for value in values], are_strings=False)


def _spelled(value: str | float | None) -> str | None:
    if isinstance(value, float):
        return short_number(value)
    return None if value is None else str(value)
