"""A format is given a `FileContent`, and hands back a `Source`."""

import codecs
import io
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import BinaryIO

import chardet

from knn_desktop.data.cells.grid import BLOCK_BYTES, CELL_END, ROW_END
from knn_desktop.data.notes import Fix, Note
from knn_desktop.data.options import ColumnKind, ReadOptions, Role
from knn_desktop.data.parse.typed import TypedValues
from knn_desktop.util.errors import InputError
from knn_desktop.util.progress import checkpoint, tracked
from knn_desktop.util.text import counted

_ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-8-sig": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Windows-1252 (Western)",
    "cp1251": "Windows-1251 (Cyrillic)",
    "gb18030": "GB18030 (Chinese)",
    "cp932": "Windows-932 (Japanese)",
    "cp949": "Windows-949 (Korean)",
}
_SAMPLE_BYTES = 32_000
_LEAD_BYTES = 200
_REPLACEMENT = "\ufffd"
_NOT_ASCII = re.compile(rb"[\x80-\xff]")
# In East Asian encodings, a character may end with a byte that looks like ASCII.
_WORD = re.compile(rb"(?:[\x80-\xff][0-9@-~]?|[A-Za-z])+")
_NOT_TEXT = (
    "The file is not a table: it holds binary data, or text in an encoding that has to be named."
)
_CONTROL_CODE = re.compile("[\0-\x08\x0e-\x19]")


def _as_prose(text: bytes) -> bytes:
    """Return each word once. chardet knows prose, and a table's digits and repeats mislead it."""
    if text.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return text  # Its bytes come in pairs, which must not be parted.
    words = b" ".join(dict.fromkeys(_WORD.findall(text)))
    is_cut_short = len(text) == _SAMPLE_BYTES
    return words if is_cut_short else words + b" "


@dataclass(frozen=True, eq=False)
class FileContent:
    """The content gives a file's bytes, and its text for the formats that are text.

    Text is read a block at a time, so that a table is never in memory twice.
    """

    file: BinaryIO
    size: int
    options: ReadOptions
    path: Path | None = None  # of a file on disk
    replaced: dict[int, int] = field(default_factory=dict)  # undecodable bytes, by block

    @classmethod
    def of(cls, data: bytes, options: ReadOptions) -> "FileContent":
        return cls(io.BytesIO(data), len(data), options)

    def read(self, start: int, count: int) -> bytes:
        self.file.seek(start)
        return self.file.read(min(count, self.size - start))

    @cached_property
    def encoding(self) -> str:
        if self.options.encoding:
            return self.options.encoding
        found = chardet.detect(self._sample(), include_encodings=_ENCODINGS, compat_names=False)
        return found["encoding"] or "utf-8"  # Binary data has none, and `chunks` refuses it.

    def _sample(self) -> bytes:
        """Return the text from where it stops being ASCII, and the encodings differ."""
        for start in range(0, self.size, BLOCK_BYTES):
            checkpoint()
            block = self.read(start, BLOCK_BYTES)
            if not block.isascii() and (found := _NOT_ASCII.search(block)):
                at = max(start + found.start() - _LEAD_BYTES, 0)
                return _as_prose(self.read(at, _SAMPLE_BYTES))
        return b""

    def chunks(self) -> Iterator[bytes]:
        """Yield the text as UTF-8, in pieces that end anywhere, and report the share read."""
        decoder = codecs.getincrementaldecoder(self.encoding)("replace")
        for start in tracked(range(0, self.size, BLOCK_BYTES)):
            data = self.read(start, BLOCK_BYTES)
            try:
                text = decoder.decode(data, start + BLOCK_BYTES >= self.size)
            except UnicodeError:  # UTF-16 without its byte-order mark
                raise InputError(
                    f"The file is not “{self.encoding}” text. Choose another encoding."
                ) from None
            if _REPLACEMENT in text:
                self.replaced[start] = text.count(_REPLACEMENT) - data.count(_REPLACEMENT.encode())
            if not start and len(_CONTROL_CODE.findall(text, 0, 4_000)) > len(text[:4_000]) / 20:
                raise InputError(_NOT_TEXT)
            chunk = text.replace("\ufeff", "").encode(errors="replace").removesuffix(b"\x1a")
            yield chunk.replace(b"\0", b" ").replace(CELL_END, b" ").replace(ROW_END, b" ")

    def decoding_notes(self, encoding: str) -> list[Note]:
        """Return the notes on the `encoding` in which the text has been read."""
        count = sum(self.replaced.values())
        if count <= 0:
            return self._guess_notes(encoding)
        text = (
            f"Replaced {counted(count, 'byte')} that {encoding} cannot decode with "
            f"{_REPLACEMENT}. If the file has another encoding, choose it in the import options "
            "or with --encoding."
        )
        return [Note(text, True, self._fix("cp1252" if encoding == "utf-8" else "utf-8"))]

    def _guess_notes(self, encoding: str) -> list[Note]:
        """Only Unicode shows itself for certain, so any other encoding is named as a guess."""
        if self.options.encoding or encoding.startswith("utf"):
            return []
        text = f"The text is not UTF-8, so it is read as {_ENCODINGS[encoding]}."
        return [Note(text, fix=None if encoding == "cp1252" else self._fix("cp1252"))]

    def _fix(self, encoding: str) -> Fix:
        return Fix(f"Read as {encoding}", replace(self.options, encoding=encoding))

    @cached_property
    def head(self) -> list[str]:
        """Return the first lines, which tell the formats and delimiters apart."""
        lines = next(self.chunks(), b"").splitlines()
        return [line.decode() for line in lines[:5_000]]


@dataclass(frozen=True)
class Declared:
    """A declaration is what a file itself says about a column. Only what is None is guessed."""

    name: str
    kind: ColumnKind | None = None
    role: Role | None = None
    levels: tuple[str, ...] | None = None  # any other label is read as blank, with a warning
    blanks: tuple[str, ...] | None = None  # in place of those of the whole file
    reason: str = ""  # why the file's role for it is not that of a feature
    values: TypedValues | None = None  # one for each row, in place of the cells' text
    description: str = ""  # such as a survey's question


@dataclass(frozen=True, eq=False)
class Source:
    """A source gives a file's lines as blocks of cells, titles and broken lines included.

    With `declared` columns, `reading.skip_rows` lines precede the data, and every later line that
    is not empty is a row. If all of them have their values, there need be no blocks.
    `notes` and `fraction_positions` are read after the last block, so they may grow until then.
    `quoted_hashes` grows with each block.
    """

    blocks: Iterator[bytes]
    reading: ReadOptions  # what the format worked out
    declared: tuple[Declared, ...] = ()
    line_word: str = "line"
    sheets: tuple[str, ...] = ()
    notes: Sequence[Note] = ()
    pads_short_rows: bool = False  # whether a declared format lets a row omit its last cells
    fraction_positions: Collection[int] = ()  # the columns in which 17% is 0.17, as in a workbook
    quoted_hashes: Collection[str] = ()  # first cells that start with # but are quoted, so are data
