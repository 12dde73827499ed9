"""An ARFF file is read as Weka reads it.

Its rows take the same path as any delimited text, so cells keep their spelling and a broken line
is reported. `scipy.io.arff` does neither, and refuses string attributes and sparse rows.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from knn_desktop.data.cells.grid import (
    CELL_END,
    ROW_END,
    Block,
    in_blocks,
    join_row,
    split_row,
)
from knn_desktop.data.limits import check_columns
from knn_desktop.data.names import unique_names
from knn_desktop.data.notes import quoted
from knn_desktop.data.options import ColumnKind, ReadOptions, Role
from knn_desktop.data.read.formats.expansion import check_cells
from knn_desktop.data.read.formats.java_dates import date_respeller
from knn_desktop.data.read.formats.source import Declared, FileContent, Source
from knn_desktop.data.read.formats.splitting import Dialect
from knn_desktop.util.errors import InputError
from knn_desktop.util.progress import unreported

SUFFIXES = (".arff",)

_KINDS = {
    "{": ColumnKind.CATEGORY,
    "numeric": ColumnKind.NUMBER,
    "real": ColumnKind.NUMBER,
    "integer": ColumnKind.NUMBER,
    "string": ColumnKind.TEXT,
    "date": ColumnKind.DATE,
}
_QUOTED = r"""'(?>(?:\\.|[^'\\\r\n])*)'|"(?>(?:\\.|[^"\\\r\n])*)\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\{{|\w+)(.*)", re.IGNORECASE)
_COMMENT = re.compile(rb"""(?<![^\r\n])((?>(?:%b|[^%%\r\n])*))%%[^\r\n]*""" % _QUOTED.encode())
_TOKEN = re.compile(rf"{_QUOTED}|[^\s,]+")  # to Weka, commas and spaces are alike
_BETWEEN_COMMAS = re.compile(rf"(?:^|,)\s*+({_QUOTED}(?=\s*(?:,|$))|[^,]*)")
_WEIGHT = re.compile(r"\{\s*+([-+.\deE]++)\s*+\}$")
_WEIGHT_ANYWHERE = re.compile(_WEIGHT.pattern.removesuffix("$").encode())
_ESCAPE = re.compile(r"""\\(["'\\%ntr])""")
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r"}
_COMMAS = Dialect(",", "'\"", backslashes=True)
_SEPARATOR = CELL_END.decode()


@dataclass(frozen=True)
class _Attribute:
    declared: Declared
    zero: str  # what a sparse row means by leaving it out
    respell: Callable[[str], str] | None = None  # for dates in a pattern of their own


def recognises(content: FileContent) -> bool:
    return any(line.lstrip()[:10].lower() == "@attribute" for line in content.head)


def read(content: FileContent) -> Source:
    lines = 0
    quotes_a_mark = False
    is_weighted = False
    with unreported():  # These quick passes only prepare for the one that reads the rows.
        attributes, header_lines = _header(content)
        for piece in _pieces(content):
            lines += max(piece.count(b"\n"), piece.count(b"\r"))
            quotes_a_mark |= b"'?'" in piece or b'"?"' in piece
            is_weighted = is_weighted or _has_weights(piece)
    cells = (lines - header_lines) * len(attributes)
    if cells > content.size:  # so rows are sparse
        check_cells(cells, content.size)
    # Only a bare ? is blank. Where the file also quotes one, bare ones become empty cells.
    rows = _Rows(attributes, blank="" if quotes_a_mark else "?", is_weighted=is_weighted)
    blanks = () if quotes_a_mark else ("?",)
    declared = _with_class([attribute.declared for attribute in attributes])
    if is_weighted:
        (name,) = unique_names(["row_weight"], (head.name for head in declared))
        declared += (Declared(name, ColumnKind.NUMBER, Role.WEIGHT),)
    return Source(
        rows.blocks(_pieces(content), header_lines),
        ReadOptions(content.encoding, decimal=".", skip_rows=header_lines, blanks=blanks),
        declared,
    )


def _has_weights(piece: bytes) -> bool:
    """Return whether a row of data ends in a weight. A list of one level looks the same."""
    if not _WEIGHT_ANYWHERE.search(piece):
        return False
    lines = (line.decode().strip() for line in piece.splitlines())
    return any(_WEIGHT.search(line, 1) for line in lines if not line.startswith("@"))


def _header(content: FileContent) -> tuple[list[_Attribute], int]:
    """Return the attributes, and the number of lines up to the data."""
    attributes: list[_Attribute] = []
    lines = (line.decode().strip() for piece in _pieces(content) for line in piece.splitlines())
    for number, line in enumerate(lines, 1):
        if line.lower().startswith("@data"):
            check_columns(len(attributes))
            return attributes, number
        if line.lower().startswith("@attribute"):
            match = _ATTRIBUTE.match(line)
            if not match or match[2].lower() not in _KINDS:
                raise InputError(
                    f"Line {number} declares an attribute that a table cannot hold: {quoted(line)}."
                )
            attributes.append(_attribute(_unquoted(match[1]), _KINDS[match[2].lower()], match[3]))
    raise InputError("The ARFF file has no @data line, so it holds no rows.")


def _attribute(name: str, kind: ColumnKind, rest: str) -> _Attribute:
    if kind is ColumnKind.DATE:
        respell = date_respeller(_unquoted(rest.strip()))
        return _Attribute(Declared(name, kind), "1970-01-01", respell)
    if kind is not ColumnKind.CATEGORY:
        return _Attribute(Declared(name, kind), "0" if kind is ColumnKind.NUMBER else "")
    inside, closing, _ = rest.rpartition("}")
    if not closing:
        return _Attribute(Declared(name, kind), "")
    # Files made by hand have levels with spaces and no quotes.
    tokens = _between_commas(inside) if "," in inside else []
    levels = tuple(dict.fromkeys(map(_unquoted, tokens + _TOKEN.findall(inside))))
    return _Attribute(Declared(name, kind, levels=levels), levels[0] if levels else "")


def _with_class(declared: list[Declared]) -> tuple[Declared, ...]:
    """The class is the attribute of that name, or else the last one."""
    named = [at for at, head in enumerate(declared) if head.name.strip("@").lower() == "class"]
    at = named[-1] if named else len(declared) - 1
    if named or (declared and declared[at].kind in (ColumnKind.CATEGORY, ColumnKind.NUMBER)):
        declared[at] = replace(declared[at], role=Role.TARGET)
    return tuple(declared)


def _pieces(content: FileContent) -> Iterator[bytes]:
    """Yield the text without its comments, in pieces that end where a line does."""
    rest = b""
    for chunk in content.chunks():
        whole, ending, rest = (rest + chunk).rpartition(b"\n")
        yield _without_comments(whole + ending)
    yield _without_comments(rest + b"\n")


def _without_comments(text: bytes) -> bytes:
    return _COMMENT.sub(rb"\1", text) if b"%" in text else text


def _between_commas(text: str) -> list[str]:
    return [cell.strip() for cell in _BETWEEN_COMMAS.findall(text)]


def _unquoted(token: str) -> str:
    if len(token) < 2 or token[0] not in "'\"" or token[-1] != token[0]:
        return token
    return _ESCAPE.sub(lambda match: _ESCAPED.get(match[1], match[1]), token[1:-1])


@dataclass
class _Rows:
    attributes: list[_Attribute]
    blank: str  # the cell for a bare ?
    is_weighted: bool  # Each row then gets one more cell, for its weight.

    def __post_init__(self) -> None:
        self._zeros = [attribute.zero for attribute in self.attributes]
        self._dates = {at: a.respell for at, a in enumerate(self.attributes) if a.respell}

    def blocks(self, pieces: Iterator[bytes], header_lines: int) -> Iterator[bytes]:
        yield ROW_END * header_lines
        for piece in pieces:
            if header_lines:
                lines = piece.splitlines(keepends=True)
                piece = b"".join(lines[header_lines:])
                header_lines = max(header_lines - len(lines), 0)
            if block := self._plain_block(piece):
                yield block
            else:
                yield from in_blocks(map(self._row, piece.splitlines()))

    def _plain_block(self, piece: bytes) -> bytes | None:
        """Split dense rows with commas all at once, or return None if the rows are not such."""
        if b"{" in piece or self.is_weighted or self._dates or not self.blank:
            return None
        block = Block.of(b"".join(_COMMAS.blocks([piece])))
        if not block.rows or block.rows != piece.count(b"\n"):
            return None
        odd = (block.widths() != len(self.attributes)).nonzero()[0]
        return None if any(any(split_row(block.row(at))) for at in odd) else block.data

    def _row(self, line: bytes) -> bytes:
        cells = self._cells(line.decode().strip())
        return _SEPARATOR.join(cells).encode() + ROW_END if cells != [""] else join_row(" ")

    def _cells(self, line: str) -> list[str]:
        """A line that fits no form comes back at another width, so that it is reported."""
        if not line:
            return []
        if not self.is_weighted:
            return self._values(line)
        if weight := _WEIGHT.search(line, 1):
            return [*self._values(line[: weight.start()].rstrip(", \t")), weight[1]]
        return [*self._values(line), "1"]

    def _values(self, line: str) -> list[str]:
        if line.startswith("{"):
            return self._sparse(line)
        tokens = _TOKEN.findall(line)
        if len(tokens) != len(self.attributes) and "," in line:
            tokens = _between_commas(line)
        return [self._cell(at, token) for at, token in enumerate(tokens)]

    def _sparse(self, line: str) -> list[str]:
        inside = line[1:-1]
        tokens = _TOKEN.findall(inside)
        if len(tokens) % 2 or not all(map(str.isdecimal, tokens[::2])):
            tokens = [part for entry in inside.split(",") for part in entry.strip().split(None, 1)]
        places = [int(at) if at.isdecimal() and len(at) < 9 else -1 for at in tokens[::2]]
        if line[-1] != "}" or len(tokens) % 2 or not all(0 <= p < len(self._zeros) for p in places):
            return [line]
        row = self._zeros.copy()
        for at, token in zip(places, tokens[1::2], strict=True):
            row[at] = self._cell(at, token)
        return row

    def _cell(self, at: int, token: str) -> str:
        if token == "?":
            return self.blank
        text = _unquoted(token)
        return self._dates[at](text) if at in self._dates and text else text
