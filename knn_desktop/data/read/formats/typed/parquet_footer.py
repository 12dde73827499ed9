"""A Parquet file's footer says what arro3 does not pass on: the sizes, and which labels are
ordered. The footer is in Thrift's compact encoding, and the Arrow schema in it is a FlatBuffer.
"""

import io
import struct
from base64 import b64decode
from dataclasses import dataclass
from typing import Any

from knn_desktop.data.read.formats.source import FileContent

_TRUE, _FALSE, _BYTE, _I16, _I32, _I64, _DOUBLE, _BINARY, _LIST, _SET, _MAP, _STRUCT = range(1, 13)
_BYTE_ARRAY = 6  # the type of a column of text


@dataclass(frozen=True)
class Footer:
    group_rows: list[int]
    unpacked_bytes: int
    values: int  # in all the columns, with each item of a list as one
    row_bytes: int  # about how long a row is once its repeated texts are spelled out
    ordered: set[int]  # the positions of the columns whose labels have an order


def read_footer(content: FileContent) -> Footer:
    length, ending = struct.unpack("<I4s", content.read(content.size - 8, 8))
    if ending != b"PAR1" or length > content.size - 12:
        raise ValueError("the footer is missing")
    # The numbers are those of the fields in parquet.thrift.
    footer = _value(io.BytesIO(content.read(content.size - 8 - length, length)), _STRUCT)
    groups = footer.get(4, [])
    extras = {pair[1]: pair.get(2) for pair in footer.get(5, [])}
    schema = extras.get(b"ARROW:schema")
    return Footer(
        [group[3] for group in groups],
        sum(chunk[3][6] for group in groups for chunk in group[1]),
        sum(chunk[3][5] for group in groups for chunk in group[1]),
        max((sum(_entry_bytes(content, c[3]) for c in group[1]) for group in groups), default=0),
        _ordered_fields(b64decode(schema)) if schema else set(),
    )


def _entry_bytes(content: FileContent, chunk: dict[int, Any]) -> int:
    """Return the mean size of an entry in a column chunk's dictionary, or 0 if it has none."""
    if chunk[1] != _BYTE_ARRAY or not chunk.get(11):
        return 0
    page = _value(io.BytesIO(content.read(chunk[11], 100)), _STRUCT)
    return int(page[2] // max(page[7][1], 1))


def _value(stream: io.BytesIO, kind: int) -> Any:
    if kind in (_TRUE, _FALSE, _BYTE):
        return stream.read(1)[0]
    if kind in (_I16, _I32, _I64):
        number = _unsigned(stream)
        return (number >> 1) ^ -(number & 1)
    if kind in (_DOUBLE, _BINARY):
        return stream.read(8 if kind == _DOUBLE else _unsigned(stream))
    if kind in (_LIST, _SET):
        count, inner = divmod(stream.read(1)[0], 16)
        count = _unsigned(stream) if count == 15 else count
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
