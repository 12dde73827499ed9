"""A JSON table is a list of flat records, or one record to a line. Their keys name the columns."""

import json
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from knn_desktop.data.cells.grid import (
    CELL_END,
    ROW_END,
    in_blocks,
    join_row,
    split_row,
)
from knn_desktop.data.limits import check_columns, check_rows
from knn_desktop.data.notes import Note, quoted, quoted_list
from knn_desktop.data.options import ReadOptions
from knn_desktop.data.read.formats.expansion import check_cells
from knn_desktop.data.read.formats.source import Declared, FileContent, Source
from knn_desktop.util.errors import InputError

SUFFIXES = (".json", ".jsonl", ".ndjson")

_START = re.compile(rb'\s*(?:(?:\[\s*)?\{\s*(?:"(?:[^"\\]|\\.)*"\s*:|[}\r\n])|\[\s*[\[\]\r\n])')
_PREAMBLE = re.compile(rb"(?:\s*(?://|#|```).*\n)*")  # JSON allows none, but it is no CSV then
_ENCODING_BYTES = b"\0\xef\xbb\xbf\xff\xfe"  # of byte-order marks and UTF-16
_GAP = re.compile(r"[\s,]*")
_LONGEST_RECORD = 16_000_000
_WORDS = {None: "", True: "true", False: "false"}
_NOT_RECORDS = (
    "The file is JSON, but not a table. A table is a list of flat records, such as "
    '[{"size": 1, "kind": "a"}, …], or one such record on each line.'
)
# Numbers keep their spelling. A record becomes a tuple of pairs, in which a repeated key shows.
_DECODER = json.JSONDecoder(
    object_pairs_hook=tuple, parse_float=str, parse_int=str, parse_constant=str, strict=False
)


def recognises(content: FileContent) -> bool:
    start = content.read(0, 4_000).translate(None, _ENCODING_BYTES)
    return _START.match(_PREAMBLE.sub(b"", start, count=1)) is not None


def read(content: FileContent) -> Source:
    positions: dict[str, int] = {}
    nested: dict[str, None] = {}
    rows: list[bytes] = []
    for pairs in _values(content):
        if not isinstance(pairs, tuple):
            raise InputError(_NOT_RECORDS)
        record = dict(pairs)
        if len(record) < len(pairs):
            raise InputError(f"Record {len(rows) + 1:,} has {_repeated_key(pairs)} twice.")
        if not record.keys() <= positions.keys():
            for key in record:
                positions.setdefault(key, len(positions))
            check_columns(len(positions))
        cells = [""] * len(positions)
        for key, value in pairs:
            if isinstance(value, str):
                cells[positions[key]] = value
            elif isinstance(value, tuple | list):
                nested[key] = None
            else:
                cells[positions[key]] = _WORDS[value]
        rows.append(join_row(cells))
        check_rows(len(rows))
        check_cells(len(rows) * len(positions), content.size)
    if not rows:
        raise InputError("The file is an empty JSON list.")
    flat = {key: at for key, at in positions.items() if key not in nested}
    if not flat or (nested and len(rows) == 1):
        raise InputError(_NOT_RECORDS)
    text = f"Left out the columns that hold lists or records: {quoted_list(nested)}."
    return Source(
        in_blocks(_kept_cells(rows, list(flat.values()), len(positions))),
        ReadOptions(encoding=content.encoding, decimal="."),
        tuple(map(Declared, split_row(join_row(flat).removesuffix(ROW_END)))),
        line_word="record",
        notes=[Note(text, warning=True)] if nested else [],
    )


def _repeated_key(pairs: tuple[tuple[str, Any], ...]) -> str:
    keys = sorted(key for key, _ in pairs)
    return quoted(next(key for key, after in pairwise(keys) if key == after))


def _kept_cells(rows: list[bytes], kept: list[int], width: int) -> Iterator[bytes]:
    """Yield the kept cells of each row. Early rows lack the keys that only later records have."""
    rows.reverse()
    while rows:
        row = rows.pop().removesuffix(ROW_END)
        row += CELL_END * (width - 1 - row.count(CELL_END))
        if len(kept) < width:
            cells = row.split(CELL_END)
            row = CELL_END.join(cells[at] for at in kept)
        yield (row or b" ") + ROW_END  # An empty line would be no row.


def _values(content: FileContent) -> Iterator[Any]:
    """Yield the items of the file's list, or its values in turn, reading a block at a time."""
    chunks = content.chunks()
    text = ""
    at = 0
    lines_before = 0
    is_first = True
    is_in_list = False
    while True:
        gap = _GAP.match(text, at)
        at = gap.end() if gap else at
        problem = None
        if at < len(text):
            opens = is_first and text[at] == "["
            is_first = False
            if opens or (is_in_list and text[at] == "]"):
                is_in_list = opens
                at += 1
                continue
            try:
                value, at = _DECODER.raw_decode(text, at)
            except json.JSONDecodeError as error:  # The block may just end within the value.
                problem = f"line {lines_before + error.lineno:,}"
            except RecursionError:
                raise InputError(_NOT_RECORDS) from None
            else:
                yield value
                continue
        if len(text) - at > _LONGEST_RECORD:
            raise InputError(f"The JSON is not valid at {problem}, or a record is over 16 MB.")
        chunk = next(chunks, None)
        if chunk is None:
            break
        lines_before += text.count("\n", 0, at)
        text = text[at:] + chunk.decode()
        at = 0
    if problem:
        raise InputError(f"The JSON is not valid at {problem}.")
    if is_in_list:
        raise InputError("The JSON list has no end, so the file has been cut short.")
