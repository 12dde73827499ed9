"""This module finds the variable that weights an SPSS file's cases, which pyreadstat omits."""

import re
import struct
from collections.abc import Mapping

_LAYOUT_AT = 64
_WEIGHT_AT = 76
_VARIABLES_AT = 176
_VARIABLE_BYTES = 32
_PORTABLE_HEAD = 2_000  # bytes, which hold all the records before the variables
# The count of variables, perhaps the precision, and then the weight's name after its length.
_PORTABLE_WEIGHT = re.compile(rb"4[0-9A-T]+/(?:5[0-9A-T]+/)?6([1-9A-T])/")


def weight_name(data: bytes, form: str, types: Mapping[str, str]) -> str | None:
    """Return the weight's name, if there is one. `types` has each variable's storage, in order."""
    numbers = [name for name, storage in types.items() if storage != "string"]
    if form == "por":
        name = _portable_name(data)
        return name if name in numbers else None
    at = _place_among_numbers(data) if form == "sav" else None
    return None if at is None else numbers[at]


def _place_among_numbers(data: bytes) -> int | None:
    """The header counts records, of which a text may have many. A number always has one."""
    order = "<" if data[_LAYOUT_AT] else ">"
    (wanted,) = struct.unpack_from(f"{order}i", data, _WEIGHT_AT)
    offset = _VARIABLES_AT
    numbers = 0
    for record in range(1, wanted + 1):
        tag, width, has_label, missing_codes = struct.unpack_from(f"{order}4i", data, offset)
        if tag != 2:
            break
        if width == 0 and record == wanted:
            return numbers
        numbers += width == 0
        offset += _VARIABLE_BYTES
        if has_label:
            (length,) = struct.unpack_from(f"{order}I", data, offset)
            offset += 4 + (length + 3) // 4 * 4
        offset += 8 * abs(missing_codes)
    return None


def _portable_name(data: bytes) -> str | None:
    head = b"".join(data[:_PORTABLE_HEAD].splitlines())
    match = _PORTABLE_WEIGHT.search(head)
    return head[match.end() :][: int(match[1], 30)].decode("latin-1") if match else None
