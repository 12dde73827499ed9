"""Delimited text has commas, semicolons, tabs, bars or runs of spaces between its cells."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from knn_desktop.data.cells.grid import CELL_END, ROW_END, Block, split_row, trim
from knn_desktop.data.notes import Note, quoted
from knn_desktop.data.options import ReadOptions
from knn_desktop.data.parse.numerals import is_numeral
from knn_desktop.data.read.formats.source import FileContent, Source
from knn_desktop.data.read.formats.splitting import Dialect, without_empty_cells
from knn_desktop.util.errors import InputError

SUFFIXES = (".csv", ".tsv", ".txt", ".data", ".dat")

_DELIMITERS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "space": " "}
_NAMES = {**_DELIMITERS, "\\t": "\t", "pipe": "|", "spaces": " ", "whitespace": " "}
_EXCEL_HINT = re.compile(r'"?sep=(.)"?')
_QUOTED = re.compile(r'"[^"]*"')
_QUOTED_HASH = re.compile(rb'"(#[^"\r\n]*+)"')
_TEXT_FORMULA = re.compile(rb'=(?<![^\x1e\x1f]=)"([^"\x1e\x1f]*+)"(?=[\x1e\x1f])')
_SAMPLE_LINES = 40
_SAMPLE_CHARACTERS = 4_000


def recognises(content: FileContent) -> bool:
    return True


def read(content: FileContent) -> Source:
    dialect = _dialect(content)
    hashes: set[str] = set()
    blocks: Iterator[bytes] = map(_without_text_formulas, dialect.blocks(_chunks(content, hashes)))
    first = next(blocks, b"")
    blocks = chain([first], blocks)
    notes = []
    if dialect.delimiter == "\t" and _tabs_are_padding(first, content.options.skip_rows or 0):
        blocks = map(without_empty_cells, blocks)
        notes.append(Note("Repeated tabs count as one, which gives every row the same width."))
    if dialect.delimiter == " ":
        blocks = map(_rejoin_comment_marks, blocks)
    reading = ReadOptions(encoding=content.encoding, delimiter=dialect.delimiter)
    return Source(blocks, reading, notes=tuple(notes), quoted_hashes=hashes)


def _chunks(content: FileContent, hashes: set[str]) -> Iterator[bytes]:
    """Yield the text, and collect the quoted cells that would pass for comments once unquoted."""
    before = b""
    for chunk in content.chunks():
        if b"#" in chunk or b"#" in before:
            hashes.update(trim(cell.decode()) for cell in _QUOTED_HASH.findall(before + chunk))
        before = chunk[-200:]
        yield chunk


def _without_text_formulas(block: bytes) -> bytes:
    """Exports write `="007"` to make a spreadsheet keep a cell's spelling."""
    return _TEXT_FORMULA.sub(rb"\1", block) if b"=" in block else block


def first_rows(content: FileContent) -> list[list[str]]:
    """Return the cells of the first few lines, for formats that are told by their header."""
    text = "\n".join(content.head[: (content.options.skip_rows or 0) + _SAMPLE_LINES])
    rows = b"".join(_dialect(content).blocks([text.encode()])).split(ROW_END)
    return [split_row(row) for row in rows]


def _dialect(content: FileContent) -> Dialect:
    lines = [line for line in content.head[content.options.skip_rows :] if line.strip()]
    sample = [line for line in lines if not line.startswith("#")] or lines
    sample = sample[:: len(sample) // _SAMPLE_LINES + 1]
    if content.options.delimiter:
        candidates = [_named(content.options.delimiter)]
    elif lines and (hint := _EXCEL_HINT.fullmatch(lines[0].strip(" "))):
        candidates = [_named(hint[1])]
    else:
        candidates = _likely_delimiters(sample)
        if candidates == [" "] and _are_sentences(lines):
            # They are one column, so a mark that would split none of them stands as the delimiter.
            bare = _QUOTED.sub("_", "\n".join(lines))
            candidates = [mark for mark in ",\t" if mark not in bare][:1] or candidates
    dialects = [_with_quoting(delimiter, lines) for delimiter in candidates]
    return dialects[0] if len(dialects) == 1 else max(dialects, key=lambda d: _fit(d, lines))


def _with_quoting(delimiter: str, lines: list[str]) -> Dialect:
    """Choose standard quoting, unless single quotes or backslashes explain the text better."""
    text = "\n".join(lines)
    edge = re.escape(delimiter) + r"\n"

    def wrapped(quote: str) -> int:
        cell = f"{quote}(?<![^{edge} ]{quote})[^{quote}\n]*+{quote}(?![^{edge}])"
        return len(re.findall(cell, text))

    dialect, single = Dialect(delimiter), Dialect(delimiter, quotes="'")
    is_single = wrapped("'") > max(wrapped('"'), text.count("'") / 4)
    if is_single and _fit(single, lines)[0] >= _fit(dialect, lines)[0]:
        dialect = single
    if '\\"' in text:
        escaping = replace(dialect, backslashes=True)
        data = text.encode()
        if escaping.stray_quotes(data) < dialect.stray_quotes(data):
            return escaping
    return dialect


def _fit(dialect: Dialect, lines: list[str]) -> tuple[float, float]:
    """Return the share of rows of the usual width, and of cells that hold no other delimiter."""
    text = "\n".join(line[:_SAMPLE_CHARACTERS] for line in lines[:500] if line[:1] != "#")
    rows = [split_row(row) for row in b"".join(dialect.blocks([text.encode()])).split(ROW_END)]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    cells = [cell for row in rows[:_SAMPLE_LINES] for cell in row[:50] if cell]
    clean = sum(is_numeral(cell) or not any(d in cell for d in "\t;|,") for cell in cells)
    return max(widths.values(), default=0) / len(rows), clean / max(len(cells), 1)


def _named(delimiter: str) -> str:
    character = _NAMES.get(delimiter.lower(), delimiter)
    if len(character) != 1 or not character.isascii() or character in '"\r\n\0':
        raise InputError(
            f"{quoted(delimiter)} is not a delimiter. "
            f"Give one plain character, or one of {', '.join(_DELIMITERS)}."
        )
    return character


def _likely_delimiters(lines: list[str]) -> list[str]:
    """Return the delimiters on the most lines. Spaces are common in cells, so need a clear case."""
    bare = [line[:_SAMPLE_CHARACTERS].strip(" ") for line in lines]
    bare = _QUOTED.sub("_", "\n".join(bare)).split("\n")
    seen = {d: sum(d in line for line in bare) for d in _DELIMITERS.values()}
    spaces = seen.pop(" ")
    most = max(seen.values())
    likely = [d for d, count in seen.items() if count >= 0.8 * most > 0]
    if spaces > len(bare) / 2 and (spaces > 2 * most or _spaces_part_cells(bare, likely)):
        return [" "]
    return likely or [","]


def _are_sentences(lines: list[str]) -> bool:
    """Return whether the lines hold words, and agree on no number of them."""
    rows = [_QUOTED.sub("_", line[:_SAMPLE_CHARACTERS]).split() for line in lines[:500]]
    rows = [row for row in rows if len(row) > 1 and not row[0].startswith("#")]
    words = [word for row in rows for word in row[:50]]
    usual = max(Counter(map(len, rows)).values(), default=0)
    return usual < len(rows) / 2 and sum(map(is_numeral, words)) < len(words) / 5


def _spaces_part_cells(lines: list[str], rivals: list[str]) -> bool:
    """Return whether the other delimiters are only in cells, as the comma is in `1,5 2,5 a`."""
    if "\t" in rivals:  # some files mix the two, which leaves several numbers between tabs
        cells = (cell for line in lines for cell in line.split("\t") if not is_numeral(cell))
        crowded = sum(sum(map(is_numeral, cell.split())) > 2 for cell in cells)
        return crowded > len(lines) / 2
    words = " ".join(lines).split()
    joined = [word for word in words if any(rival in word for rival in rivals)]
    unexplained = sum(word.endswith(",") or not is_numeral(word) for word in joined)
    return unexplained < len(lines) / 2


def _rejoin_comment_marks(block: bytes) -> bytes:
    """The space after a comment's # is not a delimiter."""
    if b"#" not in block:
        return block
    return (ROW_END + block).replace(ROW_END + b"#" + CELL_END, ROW_END + b"# ")[1:]


def _tabs_are_padding(data: bytes, skipped: int) -> bool:
    """Return whether rows differ in width as they are, and agree once empty cells are dropped."""
    block, collapsed = Block.of(data), Block.of(without_empty_cells(data))
    before, after = block.widths()[skipped:], collapsed.widths()[skipped:]
    rows = after > 1  # not titles or empty lines
    return len(set(after[rows])) == 1 < len(set(before[rows]))
