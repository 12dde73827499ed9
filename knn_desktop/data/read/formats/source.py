"""What a format is given, and what it hands back."""

import codecs
import io
import math
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import BinaryIO

from charset_normalizer import from_bytes

from knn_desktop.data.cells.grid import BLOCK_BYTES, CELL_END, ROW_END
from knn_desktop.data.notes import Note, quoted
from knn_desktop.data.options import ColumnKind, ReadOptions, Role
from knn_desktop.data.parse.typed import TypedValues
from knn_desktop.util.errors import InputError
from knn_desktop.util.progress import Progress

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_NOT_TEXT = (
    "The file is not a table: it holds binary data, or text in an encoding that has to be named."
)
_CONTROL_CODE = re.compile("[\0-\x08\x0e-\x19]")


@dataclass(frozen=True, eq=False)
class FileContent:
    """A file's bytes, and its text for the formats that are text.

    Text is read a block at a time, so that a table is never in memory twice.
    """

    file: BinaryIO
    size: int
    options: ReadOptions
    progress: Progress
    path: Path | None = None  # of a file on disk

    @classmethod
    def of(cls, data: bytes, options: ReadOptions, progress: Progress) -> "FileContent":
        return cls(io.BytesIO(data), len(data), options, progress)

    def read(self, start: int, count: int) -> bytes:
        self.file.seek(start)
        return self.file.read(min(count, self.size - start))

    @cached_property
    def encoding(self) -> str:
        if self.options.encoding:
            return self.options.encoding
        # The library ranks by likeness to prose, which a table lacks; so our own order decides.
        matches = from_bytes(self._telling_part(), cp_isolation=_ENCODINGS, threshold=math.inf)
        if not matches:
            raise InputError(_NOT_TEXT)
        return codecs.lookup(min((m.encoding for m in matches), key=_ENCODINGS.index)).name

    def _telling_part(self) -> bytes:
        """The first block that is not all ASCII. Judging a long file whole stalls the window."""
        for start in range(0, self.size, BLOCK_BYTES):
            self.progress(0)
            if not self.read(start, BLOCK_BYTES).isascii():
                part, stop = self.read(start, 2 * BLOCK_BYTES), BLOCK_BYTES
                while stop < len(part) and part[stop - 1] > 127:  # within a character
                    stop += 2
                return part[:stop]
        return self.read(0, BLOCK_BYTES)

    def chunks(self) -> Iterator[bytes]:
        """The text as UTF-8, in pieces that end anywhere."""
        decoder = codecs.getincrementaldecoder(self.encoding)()
        for start in range(0, self.size, BLOCK_BYTES):
            self.progress(start / self.size)
            is_last = start + BLOCK_BYTES >= self.size
            try:
                text = decoder.decode(self.read(start, BLOCK_BYTES), is_last)
            except UnicodeError:
                raise InputError(
                    f"The file is not {quoted(self.encoding)} text. Choose another encoding."
                ) from None
            chunk = text.replace("\ufeff", "").encode(errors="replace").removesuffix(b"\x1a")
            if not start and len(_CONTROL_CODE.findall(text, 0, 4_000)) > len(text[:4_000]) / 10:
                raise InputError(_NOT_TEXT)
            yield chunk.replace(b"\0", b" ").replace(CELL_END, b" ").replace(ROW_END, b" ")

    @cached_property
    def head(self) -> list[str]:
        """The first lines, which tell the formats and delimiters apart."""
        lines = next(self.chunks(), b"").splitlines()
        return [line.decode() for line in lines[:5_000]]


@dataclass(frozen=True)
class Declared:
    """What a file itself says about a column. Only what is None is guessed."""

    name: str
    kind: ColumnKind | None = None
    role: Role | None = None
    levels: tuple[str, ...] | None = None  # any other label is read as blank, with a warning
    blanks: tuple[str, ...] | None = None  # in place of those of the whole file
    reason: str = ""  # why the file's role for it is not that of a feature
    values: TypedValues | None = None  # one for each row, in place of the cells' text


@dataclass(frozen=True, eq=False)
class Source:
    """A file's lines as blocks of cells, titles and broken lines included.

    With `declared` columns, `reading.skip_rows` lines precede the data, and every later line that
    is not empty is a row. If all of them have their values, there need be no blocks.
    `notes` and `fraction_positions` are read after the last block, so they may grow until then.
    """

    blocks: Iterator[bytes]
    reading: ReadOptions  # what the format worked out
    declared: tuple[Declared, ...] = ()
    line_word: str = "line"
    sheets: tuple[str, ...] = ()
    notes: Sequence[Note] = ()
    pads_short_rows: bool = False  # whether a declared format lets a row omit its last cells
    fraction_positions: Collection[int] = ()  # the columns in which 17% is 0.17, as in a workbook
