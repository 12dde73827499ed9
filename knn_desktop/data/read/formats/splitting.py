"""Delimited text is split into cells a block at a time.

The `csv` module would make an object of every cell, and lets one stray quote swallow the lines
after it. Here a quote counts only where it wraps a whole cell.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from knn_desktop.data.cells.grid import BLOCK_BYTES, CELL_END, ROW_END, streamed
from knn_desktop.util.errors import InputError

_QUOTED_CELL = b"\0"  # stands in for one while the text around it is split
_LONGEST_LINE = 16_000_000
_ESCAPES = {b"n": b"\n", b"t": b"\t", b"r": b"\r"}


@dataclass(frozen=True)
class Dialect:
    delimiter: str  # a space stands for any run of spaces and tabs
    quotes: str = '"'
    backslashes: bool = False  # whether \" is a quote inside a quoted cell

    def blocks(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        return streamed(self._join, self._whole_lines(chunks))

    def stray_quotes(self, text: bytes) -> int:
        """Count the double quotes that do not belong to a quoted cell."""
        return sum(plain.count(b'"') for plain in self._parts(text + b"\n", more=True)[::2])

    def _whole_lines(self, chunks: Iterable[bytes]) -> Iterator[list[bytes]]:
        """Yield the `_parts` of the text, some lines at a time."""
        rest = b""
        for chunk in chunks:
            if len(rest) > _LONGEST_LINE:
                raise InputError("The file is not a table: it has a line of more than 16 MB.")
            cut = chunk.rfind(b"\n") + 1
            # A last carriage return may be half of a Windows line ending.
            cut = max(cut, chunk.rfind(b"\r", cut, -1) + 1)
            if not cut:
                rest += chunk
                continue
            text = rest + memoryview(chunk)[:cut]
            parts = self._parts(text, more=True)
            if len(parts) > 1 and not parts[-1]:  # the cut fell inside a quoted cell
                if len(parts[-2]) < BLOCK_BYTES:
                    rest += chunk
                    continue
                parts = self._parts(text, more=False)
            rest = chunk[cut:]
            yield parts
        if rest:
            yield self._parts(rest.removesuffix(b"\n") + b"\n", more=False)

    def _parts(self, text: bytes, more: bool) -> list[bytes]:
        """Return plain text and quoted cells by turns. If `more` follows, the last may be open."""
        if not any(quote in text for quote in self.quotes.encode()):
            return [text]
        if self._quotes_are_idle(text):
            return [text.translate(None, b'"')]
        return self._quoted_cell(more).split(text)

    def _quotes_are_idle(self, text: bytes) -> bool:
        """Return whether the quotes only wrap whole cells that need none, and so can go."""
        if self != Dialect(self.delimiter) or self.delimiter == " ":
            return False
        codes = np.frombuffer(text, np.uint8)
        is_quote = codes == ord('"')
        is_edge = (codes == ord(self.delimiter)) | (codes == ord("\n")) | (codes == ord("\r"))
        quotes = np.flatnonzero(is_quote)
        # The text ends with a line ending, which so also stands before its first byte.
        wrap_cells = is_edge[quotes[::2] - 1].all() and is_edge[quotes[1::2] + 1].all()
        return bool(wrap_cells) and not (is_edge & np.logical_xor.accumulate(is_quote)).any()

    def _quoted_cell(self, may_be_open: bool) -> re.Pattern[bytes]:
        edge = re.escape(self.delimiter) + (r"\r\n\t" if self.delimiter == " " else r"\r\n")
        forms = []
        for q in self.quotes:
            # The quote comes first and looks behind it, as searching for a literal is fastest.
            pads = (f"(?<![^{edge}][ ]{{{n}}}{q})(?<=[ ]{{{n}}}{q})" for n in range(1, 9))
            opening = f"{q}(?:(?<![^{edge}]{q})|(?<=[ ]{q})(?:{'|'.join(pads)}))"
            inside = rf"[^{q}\\]++|\\.|{q}{q}" if self.backslashes else f"[^{q}]++|{q}{q}"
            closing = f"{q}(?=[ \t]*[{edge}])" + (r"|\Z" if may_be_open else "")
            forms.append(f"{opening}(?>(?:{inside})*)(?:{closing})")
        return re.compile(f"({'|'.join(forms)})".encode(), re.DOTALL)

    def _join(self, parts: list[bytes]) -> bytes:
        plain = _QUOTED_CELL.join(parts[::2])
        if b"\r" in plain:
            # Python's csv module doubles the carriage return on Windows, unless it is told not to.
            plain = plain.replace(b"\r\n", b"\n").replace(b"\r\n", b"\n")
        plain = self._with_separators(plain)
        if self.delimiter == " ":
            plain = without_empty_cells(plain)
        if len(parts) == 1:
            return plain
        parts[::2] = plain.split(_QUOTED_CELL)
        parts[1::2] = map(self._unquote, parts[1::2])
        return b"".join(parts)

    def _with_separators(self, text: bytes) -> bytes:
        """Return what `bytes.translate` would, without holding the GIL."""
        delimiters = b" \t" if self.delimiter == " " else self.delimiter.encode()
        codes = np.frombuffer(text, np.uint8)
        for marks, separator in (b"\r\n", ROW_END), (delimiters, CELL_END):
            for mark in filter(text.__contains__, marks):
                flips = (codes == mark).view(np.uint8)
                flips *= mark ^ ord(separator)
                codes = np.bitwise_xor(flips, codes, out=flips)
        return codes.tobytes()

    def _unquote(self, cell: bytes) -> bytes:
        quote = cell[:1]
        inside = cell[1:-1]
        if self.backslashes and b"\\" in inside:
            return re.sub(rb"""\\(["'\\%ntr])""", lambda m: _ESCAPES.get(m[1], m[1]), inside)
        return inside.replace(quote * 2, quote)


def without_empty_cells(block: bytes) -> bytes:
    """Make one separator of each run of them, and drop those at the ends of a row."""
    while CELL_END * 2 in block:
        block = block.replace(CELL_END * 2, CELL_END)
    block = block.replace(CELL_END + ROW_END, ROW_END).replace(ROW_END + CELL_END, ROW_END)
    return block.removeprefix(CELL_END)
