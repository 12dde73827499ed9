"""A SAS transport file may hold several tables, whose records pyreadstat would run together."""

import re

from knn_desktop.util.errors import InputError

_RECORD = 80
_MEMBER = re.compile(rb"HEADER RECORD\*{7}MEMB(ER|V8) +HEADER RECORD!{7}")
_NAME_AT = 2 * _RECORD + 8
_NAME_BYTES = {b"ER": 8, b"V8": 32}


def members(data: bytes) -> dict[str, tuple[slice, slice]]:
    """Return, by each table's name, the two parts that make a transport file of it alone."""
    if len(data) % _RECORD:  # The file has no count of rows that would show this.
        raise InputError("The SAS file is cut short: it does not end on a whole record.")
    headers = [match for match in _MEMBER.finditer(data) if match.start() % _RECORD == 0]
    starts = [header.start() for header in headers]
    found = {}
    for header, stop in zip(headers, [*starts[1:], len(data)], strict=True):
        at = header.start() + _NAME_AT
        name = data[at : at + _NAME_BYTES[header[1]]].decode("latin-1").strip(" \0")
        found[name] = slice(starts[0]), slice(header.start(), stop)
    return found
