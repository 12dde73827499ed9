"""A Parquet file's footer says what arro3 does not pass on: the sizes, the index, and which
labels are ordered.

The footer is in Thrift's compact encoding, and the Arrow schema in it is a FlatBuffer.
"""

import io
import json
import struct
from base64 import b64decode
from dataclasses import dataclass
from typing import Any

from knn_desktop.data.read.formats.source import FileContent
from knn_desktop.util.errors import InputError

_TRUE, _FALSE, _BYTE, _I16, _I32, _I64, _DOUBLE, _BINARY, _LIST, _SET, _MAP, _STRUCT = range(1, 13)
_INT96, _BYTE_ARRAY, _FIXED_BYTES = 3, 6, 7  # types of column
_DICTIONARY_ENCODINGS = {2, 8}
_LZO = 3
INT96_BYTES = 12


@dataclass(frozen=True)
class Footer:
    group_rows: list[int]
    unpacked_bytes: int
    values: int  # in all the columns, with each item of a list as one
    row_bytes: int  # about how long a row is once its repeated texts are spelled out
    ordered: set[int]  # the positions of the columns whose labels have an order
    keep_order: set[str]  # the columns whose labels are stored in their declared order
    int96: set[str]  # the columns of timestamps as Spark, Hive and Impala write them
    index: set[str]  # the columns that were a DataFrame's index
    zones: dict[str, str]  # by column, as pandas recorded them


def read_footer(content: FileContent) -> Footer:
    # The numbers are those of the fields in parquet.thrift.
    footer = _value(io.BytesIO(_footer_bytes(content)), _STRUCT)
    groups = footer.get(4, [])
    chunks = [chunk[3] for group in groups for chunk in group[1]]
    if any(chunk[4] == _LZO for chunk in chunks):
        raise InputError(
            "The Parquet file is compressed with LZO. Save it with Snappy or Zstandard."
        )
    extras = {pair[1]: pair.get(2) for pair in footer.get(5, [])}
    schema = extras.get(b"ARROW:schema")
    plain = {_name(c) for c in chunks if c[5] and _DICTIONARY_ENCODINGS.isdisjoint(c[2])}
    # Arrow's Rust library numbers the labels anew, in the order in which the rows have them.
    renumbers = footer.get(6, b"").startswith(b"parquet-rs")
    return Footer(
        [group[3] for group in groups],
        sum(chunk[6] for chunk in chunks),
        sum(chunk[5] for chunk in chunks),
        max((sum(_entry_bytes(content, c[3]) for c in group[1]) for group in groups), default=0),
        _ordered_fields(b64decode(schema)) if schema else set(),
        set() if renumbers else set(map(_name, chunks)) - plain,
        {_name(chunk) for chunk in chunks if chunk[1] == _INT96},
        *_pandas_details(extras.get(b"pandas")),
    )


def _footer_bytes(content: FileContent) -> bytes:
    length, ending = struct.unpack("<I4s", content.read(content.size - 8, 8))
    if ending != b"PAR1" or length > content.size - 12:
        raise InputError("The Parquet file is cut short, or is still being written.")
    return content.read(content.size - 8 - length, length)


def _name(chunk: dict[int, Any]) -> str:
    return b".".join(chunk[3]).decode(errors="replace")


def _pandas_details(text: bytes | None) -> tuple[set[str], dict[str, str]]:
    """Return the index's columns and the columns' zones. A table is whole without either."""
    try:
        details = json.loads(text or b"")
        index = {name for name in details["index_columns"] if isinstance(name, str)}
        extras = {c.get("field_name", c["name"]): c.get("metadata") for c in details["columns"]}
        zones = {name: (extra or {}).get("timezone") for name, extra in extras.items()}
    except (ValueError, LookupError, TypeError, AttributeError):
        return set(), {}
    return index, {name: zone for name, zone in zones.items() if isinstance(zone, str)}


def with_int96_as_bytes(content: FileContent) -> bytes:
    """Return the file with its INT96 columns declared as 12 bytes, which are stored alike.

    arro3 would turn them into nanoseconds, which wrap around outside the years 1677 to 2262.
    """
    old = _footer_bytes(content)
    stream = io.BytesIO(old)
    while (kind := stream.read(1)[0] % 16) != _LIST:  # The first list is the schema.
        _value(stream, kind)
    count, _ = _list_header(stream)
    parts = [old[: stream.tell()]]
    for _ in range(count):
        start = stream.tell()
        element = _value(stream, _STRUCT)
        is_int96 = element.get(1) == _INT96
        parts.append(_as_bytes(element) if is_int96 else old[start : stream.tell()])
    new = b"".join([*parts, stream.read()])
    return (
        content.read(0, content.size - 8 - len(old)) + new + struct.pack("<I4s", len(new), b"PAR1")
    )


def _as_bytes(element: dict[int, Any]) -> bytes:
    """Encode a schema element's first four fields: type, length, repetition and name."""
    next_field = 16
    numbers = _FIXED_BYTES, INT96_BYTES, element.get(3, 0)
    encoded = bytearray(byte for n in numbers for byte in (next_field + _I32, 2 * n))
    encoded.append(next_field + _BINARY)
    length = len(element[4])
    while length >= 0x80:
        encoded.append(length & 0x7F | 0x80)
        length >>= 7
    return bytes([*encoded, length, *element[4], 0])


def _entry_bytes(content: FileContent, chunk: dict[int, Any]) -> int:
    """Return the mean size of an entry in a column chunk's dictionary, or 0 if it has none."""
    if chunk[1] != _BYTE_ARRAY or not chunk.get(11):
        return 0
    try:
        page = _value(io.BytesIO(content.read(chunk[11], 100)), _STRUCT)
        return int(page[2] // max(page[7][1], 1))
    except LookupError:  # Some writers give this offset where there is no dictionary.
        return 0


def _list_header(stream: io.BytesIO) -> tuple[int, int]:
    count, inner = divmod(stream.read(1)[0], 16)
    return _unsigned(stream) if count == 15 else count, inner


def _value(stream: io.BytesIO, kind: int) -> Any:
    if kind in (_TRUE, _FALSE, _BYTE):
        return stream.read(1)[0]
    if kind in (_I16, _I32, _I64):
        number = _unsigned(stream)
        return (number >> 1) ^ -(number & 1)
    if kind in (_DOUBLE, _BINARY):
        return stream.read(8 if kind == _DOUBLE else _unsigned(stream))
    if kind in (_LIST, _SET):
        count, inner = _list_header(stream)
        if inner == _DOUBLE:  # the one kind that would not fail at the footer's end
            raise ValueError("Parquet has no list of doubles")
        return [_value(stream, inner) for _ in range(count)]
    if kind != _STRUCT:
        raise ValueError("Parquet has no such type")
    fields = {}
    key = 0
    while header := stream.read(1)[0]:
        step, kind = divmod(header, 16)
        key = key + step if step else _value(stream, _I16)
        fields[key] = kind == _TRUE if kind in (_TRUE, _FALSE) else _value(stream, kind)
    return fields


def _unsigned(stream: io.BytesIO) -> int:
    number = 0
    for shift in range(0, 70, 7):
        byte = stream.read(1)[0]
        number |= (byte & 0x7F) << shift
        if byte < 0x80:
            return number
    raise ValueError("a number has no end")


def _ordered_fields(message: bytes) -> set[int]:
    data = message[8:] if message.startswith(b"\xff" * 4) else message[4:]

    def number(form: str, at: int) -> int:
        return int(struct.unpack_from(form, data, at)[0])

    def follow(at: int) -> int:
        return at + number("<I", at)

    def member(table: int, slot: int) -> int:
        """Return where a table's member is, or 0 if it is absent."""
        layout = table - number("<i", table)
        entry = 4 + 2 * slot
        offset = number("<H", layout + entry) if entry < number("<H", layout) else 0
        return table + offset if offset else 0

    def is_ordered(field: int) -> bool:
        dictionary = member(field, 4)
        flag = member(follow(dictionary), 2) if dictionary else 0
        return bool(flag and data[flag])

    # The slots are Message.header, Schema.fields, Field.dictionary and its isOrdered.
    fields = follow(member(follow(member(follow(0), 2)), 1))
    return {at for at in range(number("<I", fields)) if is_ordered(follow(fields + 4 + 4 * at))}
