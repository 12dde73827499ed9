"""File formats are told apart by their content. To add one, write its module and list it here."""

import re
from typing import Protocol

from knn_desktop.data.read.formats import arff, delimited, json_records, orange, workbook
from knn_desktop.data.read.formats.source import FileContent, Source
from knn_desktop.data.read.formats.typed.formats import TYPED_FORMATS
from knn_desktop.data.read.formats.typed.unread import refuse_unread_file
from knn_desktop.util.errors import InputError


class Format(Protocol):
    @property
    def SUFFIXES(self) -> tuple[str, ...]: ...

    def recognises(self, content: FileContent) -> bool: ...

    def read(self, content: FileContent) -> Source: ...


_READ_WHOLE: tuple[Format, ...] = (*TYPED_FORMATS, workbook, json_records)
FORMATS: tuple[Format, ...] = (*_READ_WHOLE, arff, orange, delimited)
"""The first format that recognises a file reads it."""

_NOT_TABLES = {
    "a picture": (b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a", b"II*\0", b"MM\0*"),
    "a PDF document": (b"%PDF-",),
    "compressed; unpack it first": (b"7z\xbc\xaf", b"Rar!", b"\x28\xb5\x2f\xfd"),
    "an Arrow or Feather file; save it as Parquet first": (b"ARROW1\0",),
}
_MARKUP = re.compile(
    rb"<(?:!doctype|\?xml|!--|(?:html|head|body|table|meta|style|div|script|workbook)[\s>])"
    rb"|mime-version:",
    re.IGNORECASE,
)


def needs_whole_file(content: FileContent) -> bool:
    """Return whether these first bytes are of a file that can only be read whole."""
    return any(format.recognises(content) for format in _READ_WHOLE)


def open_source(content: FileContent) -> Source:
    refuse_unread_file(content)
    start = content.read(0, 1_000)
    for what, signatures in _NOT_TABLES.items():
        if start.lstrip().startswith(signatures):
            raise InputError(f"The file is not a table: it is {what}.")
    if start[257:263] in (b"ustar\0", b"ustar "):
        raise InputError("The file is not a table: it is a tar archive; unpack it first.")
    if not needs_whole_file(content) and _MARKUP.match(
        "".join(content.head[:20]).lstrip().encode()
    ):
        raise InputError(
            "The file is not a table: it is a web page or XML, whatever its name says. Open it in "
            "Excel or LibreOffice, and use Save As to save it again as .xlsx or CSV."
        )
    source = next(format for format in FORMATS if format.recognises(content)).read(content)
    if content.options.table is not None and source.reading.table is None:
        raise InputError("The file is not a database, so it has no table to choose.")
    return source
