"""Orange's tables: delimited text whose header also gives each column's type and role."""

import re
from dataclasses import replace
from itertools import zip_longest

from knn_desktop.data.options import ColumnKind, Role
from knn_desktop.data.read.formats import delimited
from knn_desktop.data.read.formats.source import Declared, FileContent, Source

SUFFIXES = (".tab",)

_TYPES = {
    ColumnKind.NUMBER: ("c", "continuous", "numeric"),
    ColumnKind.CATEGORY: ("d", "discrete", "categorical"),
    ColumnKind.TEXT: ("s", "string", "text"),
    ColumnKind.DATE: ("t", "time"),
}
_FLAGS = {
    Role.TARGET: ("c", "class"),
    Role.IGNORED: ("m", "meta", "i", "ignore", "w", "weight"),
}
_KINDS = {word: kind for kind, words in _TYPES.items() for word in words}
_ROLES = {word: role for role, words in _FLAGS.items() for word in words}
_PREFIXED = re.compile(r"(?=\w)([cmi]?)([CDST]?)#(\w.*)")


def recognises(content: FileContent) -> bool:
    return content.options.header is not False and _declarations(content) is not None


def read(content: FileContent) -> Source:
    source = delimited.read(content)
    declared, lines = _declarations(content) or ((), 0)
    return replace(source, declared=declared, reading=replace(source.reading, skip_rows=lines))


def _declarations(content: FileContent) -> tuple[tuple[Declared, ...], int] | None:
    """The columns, and the number of lines up to the data."""
    rows = delimited.first_rows(content)
    used = [at for at in range(content.options.skip_rows or 0, len(rows)) if any(rows[at])]
    top = next((at for at in used if sum(map(bool, rows[at])) > 1), None)  # past any title
    if top is None:
        return None
    # An empty line there may be a stray one, or a row of types or flags that gives none.
    for three in ([at for at in used if at >= top][:3], range(top, min(top + 3, len(rows)))):
        if len(three) == 3 and (declared := _three_rows(*(rows[at] for at in three))):
            return declared, three[-1] + 1
    names = rows[top]
    prefixed = [_PREFIXED.fullmatch(name) for name in names]
    if any(match and match[1] and match[2] for match in prefixed) or all(prefixed):
        return tuple(
            Declared(match[3], _KINDS.get(match[2].lower()), _ROLES.get(match[1]))
            if match
            else Declared(name)
            for name, match in zip(names, prefixed, strict=True)
        ), top + 1
    return None


def _three_rows(names: list[str], types: list[str], flags: list[str]) -> tuple[Declared, ...]:
    declared, are_all_known = [], True
    for name, kind, flag in zip_longest(names, types, flags, fillvalue=""):
        words = [word for word in re.split(r"(?<!\\) +", flag.lower()) if word and "=" not in word]
        # A list of levels may stand in for the type.
        own_kind = ColumnKind.CATEGORY if " " in kind else _KINDS.get(kind.lower())
        role = _ROLES.get(words[0]) if words else None
        are_all_known &= bool(own_kind or not kind) and bool(role or not words)
        declared.append(Declared(name, own_kind, role))
    while declared and not declared[-1].name:
        declared.pop()
    is_typed = sum(kind in _KINDS for kind in types) >= max(2, len(declared) / 2)
    # Rows of single letters can pass for types and flags, but they flag every column.
    leaves_features = any(column.role is None for column in declared)
    signs = is_typed + are_all_known + ("class" in flags)
    return tuple(declared) if signs >= 2 and leaves_features else ()
