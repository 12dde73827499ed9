"""Orange's tables are delimited text whose header also gives each column's type and role."""

import re
from dataclasses import replace
from itertools import chain, zip_longest

from knn_desktop.data.cells.grid import ROW_END, split_row
from knn_desktop.data.options import ColumnKind, ReadOptions, Role
from knn_desktop.data.parse.dates import is_date
from knn_desktop.data.read.formats import delimited
from knn_desktop.data.read.formats.source import Declared, FileContent, Source

SUFFIXES = (".tab",)

_TYPES = {
    ColumnKind.NUMBER: ("c", "continuous", "n", "numeric"),
    ColumnKind.CATEGORY: ("d", "discrete", "categorical"),
    ColumnKind.TEXT: ("s", "string", "text"),
    ColumnKind.DATE: ("t", "time"),
}
_FLAGS = {
    Role.TARGET: ("c", "class"),
    Role.WEIGHT: ("w", "weight"),
    Role.IGNORED: ("m", "meta", "i", "ignore"),
}
_KINDS = {word: kind for kind, words in _TYPES.items() for word in words}
_ROLES = {word: role for role, words in _FLAGS.items() for word in words}
_BLANKS = ("?", "~", ".", "nan", "NA")
_PREFIXED = re.compile(r"(?=\w)([cmiw]?)([CDNST]?)([cmiw]?)#(\S.*)")
_SPACES = re.compile(r"(?<!\\) +")
_EMPTY_ROW = re.compile(rb"\x1e[\x1f ]+(?=\x1e)")
_FIRST_ROWS = 40

_Header = tuple[tuple[Declared, ...], int]  # the columns, and the number of lines up to the data


def recognises(content: FileContent) -> bool:
    return _header(delimited.first_rows(content), content.options) is not None


def read(content: FileContent) -> Source:
    header = _header(delimited.first_rows(content), content.options)
    return _declaring(delimited.read(content), header)


def with_declarations(source: Source, options: ReadOptions) -> Source:
    """Return a sheet's source with what it declares, if it has Orange's header."""
    first = next(source.blocks, b"")
    count = (options.skip_rows or 0) + _FIRST_ROWS
    rows = [split_row(row) for row in first.split(ROW_END, count)[:count]]
    return _declaring(replace(source, blocks=chain([first], source.blocks)), _header(rows, options))


def _declaring(source: Source, header: _Header | None) -> Source:
    if header is None:
        return source
    return replace(
        source,
        blocks=(_EMPTY_ROW.sub(ROW_END, ROW_END + block)[1:] for block in source.blocks),
        declared=header[0],
        reading=replace(source.reading, skip_rows=header[1], blanks=_BLANKS),
        pads_short_rows=True,
    )


def _header(rows: list[list[str]], options: ReadOptions) -> _Header | None:
    used = [at for at in range(options.skip_rows or 0, len(rows)) if any(rows[at])]
    top = next((at for at in used if sum(map(bool, rows[at])) > 1), None)  # past any title
    if top is None or options.header is False:
        return None
    # An empty line there may be a stray one, or a row of types or flags that gives none.
    for three in ([at for at in used if at >= top][:3], range(top, min(top + 3, len(rows)))):
        if len(three) == 3 and (declared := _three_rows(*(rows[at] for at in three))):
            return _with_times_checked(declared, rows[three[-1] + 1 :]), three[-1] + 1
    if declared := _prefixed_names(rows[top]):
        return _with_times_checked(declared, rows[top + 1 :]), top + 1
    return None


def _prefixed_names(names: list[str]) -> list[Declared]:
    """Read names such as `cD#species`, which give a role, a type or both, in either order."""
    declared = []
    signs = 0
    for name in names:
        if match := _PREFIXED.fullmatch(name):
            flags = match[1] + match[3]
            kind = match[2].lower()
            declared.append(Declared(match[4], _KINDS.get(kind), _role(list(flags))))
            # A lone type could be part of a name, as in "C#developer" or "S#no".
            signs += 2 if flags else 1
        else:
            declared.append(Declared(name))
    return declared if signs >= 2 else []


def _three_rows(names: list[str], types: list[str], flags: list[str]) -> list[Declared]:
    declared = []
    are_all_known = True
    for name, kind, flag in zip_longest(names, types, flags, fillvalue=""):
        words = [word for word in _SPACES.split(flag.lower()) if word and "=" not in word]
        head = Declared(name, _KINDS.get(kind.lower()), _role(words))
        if " " in kind:  # a list of levels stands in for the type
            levels = tuple(level.replace("\\ ", " ") for level in _SPACES.split(kind))
            head = replace(head, kind=ColumnKind.CATEGORY, levels=levels)
        are_all_known &= bool(head.kind or not kind) and all(word in _ROLES for word in words)
        declared.append(head)
    while declared and not declared[-1].name:
        declared.pop()
    is_typed = sum(kind in _KINDS for kind in types) >= max(2, len(declared) / 2)
    # Rows of single letters can pass for types and flags, but they flag every column.
    leaves_features = any(column.role is None for column in declared)
    signs = is_typed + are_all_known + ("class" in flags)
    return declared if signs >= 2 and leaves_features else []


def _role(flags: list[str]) -> Role | None:
    if not {"i", "ignore"}.isdisjoint(flags):
        return Role.IGNORED
    roles = {_ROLES.get(flag) for flag in flags}
    return next((role for role in (Role.WEIGHT, Role.IGNORED, Role.TARGET) if role in roles), None)


def _with_times_checked(declared: list[Declared], rows: list[list[str]]) -> tuple[Declared, ...]:
    """Orange's type `time` also covers bare years, times of day and seconds, which are numbers."""
    for at, head in enumerate(declared):
        if head.kind is ColumnKind.DATE:
            cells = [row[at] for row in rows if len(row) > at and row[at] not in ("", *_BLANKS)]
            if cells and not any(map(is_date, cells)):
                declared[at] = replace(head, kind=None)
    return tuple(declared)
