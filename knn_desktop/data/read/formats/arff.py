"""Weka's ARFF, dense or sparse.

Its rows take the same path as any delimited text, so cells keep their spelling and a broken line
is reported. `scipy.io.arff` does neither, and refuses string attributes and sparse rows.
"""

import re
from collections.abc import Iterator

from knn_desktop.data.cells.grid import ROW_END, in_blocks, split_row
from knn_desktop.data.limits import check_columns
from knn_desktop.data.notes import quoted
from knn_desktop.data.options import ColumnKind, ReadOptions
from knn_desktop.data.read.formats.source import Declared, FileContent, Source
from knn_desktop.data.read.formats.splitting import Dialect
from knn_desktop.util.errors import InputError

SUFFIXES = (".arff",)

_KINDS = {
    "{": ColumnKind.CATEGORY,
    "numeric": ColumnKind.NUMBER,
    "real": ColumnKind.NUMBER,
    "integer": ColumnKind.NUMBER,
    "string": ColumnKind.TEXT,
    "date": ColumnKind.DATE,
}
_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\{{|\w+)(.*)", re.IGNORECASE)
_ENTRY = re.compile(rf"\s*(\d+)\s+({_QUOTED}|[^,]*?)\s*(?:,|$)")
_COMMENT = re.compile(rb"""(?<![^\r\n])((?:%b|[^%%\r\n])*+)%%[^\r\n]*""" % _QUOTED.encode())
_COMMAS = Dialect(",", "'\"", backslashes=True)


def recognises(content: FileContent) -> bool:
    return any(line.lstrip()[:10].lower() == "@attribute" for line in content.head)


def read(content: FileContent) -> Source:
    declared, zeros = [], []
    lines = _lines(content)
    header_lines = 0
    for header_lines, line in enumerate(lines, 1):
        if line.lower().startswith("@data"):
            break
        if line.lower().startswith("@attribute"):
            match = _ATTRIBUTE.match(line)
            if not match or match[2].lower() not in _KINDS:
                raise InputError(
                    f"Line {header_lines} declares an attribute that a table cannot hold: "
                    f"{quoted(line)}."
                )
            declared.append(Declared(_first_cell(match[1]), _KINDS[match[2].lower()]))
            zeros.append(_first_cell(match[3].rstrip("} ")) if match[2] == "{" else "0")
    else:
        raise InputError("The ARFF file has no @data line, so it holds no rows.")
    check_columns(len(declared))
    first = next((line for line in lines if line), "")
    if first.startswith("{"):
        blocks = in_blocks(_sparse_row(line, zeros) for line in _lines(content))
    else:
        bare = re.sub(_QUOTED, "_", first)
        delimiter = "," if "," in bare or len(declared) == 1 else " "
        dialect = Dialect(delimiter, _COMMAS.quotes, backslashes=True)
        blocks = dialect.blocks(map(_without_comments, _whole_lines(content)))
    reading = ReadOptions(content.encoding, decimal=".", skip_rows=header_lines, blanks=("?",))
    return Source(blocks, reading, tuple(declared))


def _whole_lines(content: FileContent) -> Iterator[bytes]:
    """Pieces of the text that end where a line does."""
    rest = b""
    for chunk in content.chunks():
        whole, ending, rest = (rest + chunk).rpartition(b"\n")
        yield whole + ending
    yield rest


def _lines(content: FileContent) -> Iterator[str]:
    for piece in _whole_lines(content):
        yield from (line.decode().strip() for line in _without_comments(piece).splitlines())


def _without_comments(text: bytes) -> bytes:
    return _COMMENT.sub(rb"\1", text) if b"%" in text else text


def _first_cell(text: str) -> str:
    if not text.startswith(("'", '"', " ")):
        return text.partition(",")[0].strip()
    return split_row(next(_COMMAS.blocks([text.strip().encode() + b"\n"])).rstrip(ROW_END))[0]


def _sparse_row(line: str, zeros: list[str]) -> list[str]:
    """A value left out of a sparse row is 0, or a category's first level."""
    inside = line.removeprefix("{").removesuffix("}").strip()
    entries = _ENTRY.findall(inside)
    is_sound = line[:1] + line[-1:] == "{}" and not _ENTRY.sub("", inside)
    if not is_sound or any(int(position) >= len(zeros) for position, _ in entries):
        return [line]  # too narrow, so it is reported as malformed
    row = zeros.copy()
    for position, value in entries:
        row[int(position)] = _first_cell(value)
    return row
