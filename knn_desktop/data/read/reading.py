"""Opening a table: the format gives lines, which are sifted into rows and read as columns."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from knn_desktop.data.cells.grid import BLOCK_BYTES
from knn_desktop.data.limits import MAX_BYTES, MAX_FEATURES, check_bytes, check_features
from knn_desktop.data.names import unique_names
from knn_desktop.data.notes import Note, quoted
from knn_desktop.data.options import AUTOMATIC, ReadOptions, Role
from knn_desktop.data.parse.blanks import markers_of
from knn_desktop.data.parse.labels import plain_label
from knn_desktop.data.parse.numerals import OTHER_MARK
from knn_desktop.data.read.formats.registry import FORMATS, is_binary, open_source
from knn_desktop.data.read.formats.source import Declared, FileContent, Source
from knn_desktop.data.read.guess_roles import with_roles
from knn_desktop.data.read.header import Familiar
from knn_desktop.data.read.interpreting import interpret
from knn_desktop.data.read.sifting import Sifted, sift
from knn_desktop.data.table.table import Column, Table
from knn_desktop.util.errors import InputError
from knn_desktop.util.progress import Progress, no_progress, portion
from knn_desktop.util.text import listed

SUFFIXES = tuple(suffix for format in reversed(FORMATS) for suffix in format.SUFFIXES)

_PREVIEW_ROWS = 300


def read_table(
    path: Path,
    options: ReadOptions = AUTOMATIC,
    progress: Progress = no_progress,
    familiar: Familiar | None = None,
) -> Table:
    """Read a file. With `familiar`, it holds rows to classify rather than to learn from."""
    return _read(path, path.name, options, progress, familiar)


def read_text(
    text: str, name: str, options: ReadOptions = AUTOMATIC, progress: Progress = no_progress
) -> Table:
    """Read a table that was pasted."""
    return _read(text, name, options, progress)


def preview_table(source: Path | str, options: ReadOptions = AUTOMATIC) -> Table:
    """The first rows of a file, or of pasted text."""
    name = source.name if isinstance(source, Path) else "Pasted table"
    return _read(source, name, options, no_progress, most_rows=_PREVIEW_ROWS)


def _read(
    origin: Path | str,
    name: str,
    options: ReadOptions,
    progress: Progress,
    familiar: Familiar | None = None,
    most_rows: int | None = None,
) -> Table:
    _check(options)
    try:
        with _content(origin, options, portion(progress, 0, 0.3), bool(most_rows)) as content:
            source = open_source(content)
            sifted = sift(source, options, familiar, most_rows)
        grid = sifted.grid
        if grid.width > MAX_FEATURES and len(grid.blocks) > 5:
            # The first rows are enough to refuse a table with too many features.
            start = replace(sifted, grid=replace(grid, blocks=grid.blocks[:1]))
            _table(name, source, start, options, familiar, portion(progress, 0.3, 0.3))
        return _table(name, source, sifted, options, familiar, portion(progress, 0.3, 1))
    except MemoryError:
        raise InputError(f"There is not enough free memory to open {name}.") from None


def _check(options: ReadOptions) -> None:
    if options.decimal is not None and options.decimal not in OTHER_MARK:
        raise InputError(f"The decimal mark is “.” or “,”, not {quoted(options.decimal)}.")
    if options.skip_rows is not None and not 0 <= options.skip_rows < 2**31:
        raise InputError(f"Cannot skip {options.skip_rows} rows.")
    try:
        "a".encode(options.encoding or "utf-8")
    except (LookupError, ValueError):
        raise InputError(
            f"There is no encoding called {quoted(options.encoding or '')}. "
            "Usual ones are utf-8, utf-16 and cp1252."
        ) from None


@contextmanager
def _content(
    origin: Path | str, options: ReadOptions, progress: Progress, start_only: bool
) -> Iterator[FileContent]:
    if isinstance(origin, str):
        data = origin[: BLOCK_BYTES if start_only else None].encode(errors="replace")
        check_bytes(len(data))
        yield FileContent.of(data, replace(options, encoding="utf-8"), progress)
        return
    try:
        if origin.is_dir():
            raise InputError(f"{origin} is a folder, not a file.")
        check_bytes(size := origin.stat().st_size)
        with origin.open("rb") as file:
            whole = FileContent(file, size, options, progress, origin)
            if size and file.seekable() and (not start_only or is_binary(whole)):
                yield whole
            else:  # A pipe has no size, so it is read up to the limit.
                data = _start_of(file) if start_only else file.read(MAX_BYTES + 1)
                check_bytes(len(data))
                yield FileContent.of(data, options, progress)
    except FileNotFoundError:
        raise InputError(f"The file {origin} does not exist.") from None
    except OSError as error:
        raise InputError(f"Cannot read {origin}: {error.strerror or error}.") from None


def _start_of(file: BinaryIO) -> bytes:
    """The first lines of a text file. A binary one can only be read whole."""
    if file.seekable():
        file.seek(0)
    data = file.read(BLOCK_BYTES)
    if is_binary(FileContent.of(data, AUTOMATIC, no_progress)):
        return data + file.read()
    data += file.readline(BLOCK_BYTES)
    return data + b"\0" if file.read(1) == b"\0" and len(data) % 2 else data  # UTF-16's line end


def _table(
    name: str,
    source: Source,
    sifted: Sifted,
    options: ReadOptions,
    familiar: Familiar | None,
    progress: Progress,
) -> Table:
    headings = sifted.layout.headings
    has_header, spelled = headings is not None, headings or ("",) * sifted.grid.width
    names, notes = _names(spelled)
    declared = source.declared or [Declared("")] * len(names)
    heads = [replace(head, name=name) for head, name in zip(declared, names, strict=True)]
    in_force = (
        options if options.blanks is not None else replace(options, blanks=source.reading.blanks)
    )
    read = interpret(sifted.grid, heads, source, in_force, familiar, progress)
    columns = [
        replace(_typed(head, sifted.grid.rows) or column, heading=heading)
        for head, column, heading in zip(heads, read.columns, spelled, strict=True)
    ]
    if not familiar:  # where rows are to be classified, an empty column still holds a place
        columns = [c for c in columns if c.heading or c.blanks < sifted.grid.rows] or columns
        roles = {head.name: head for head in heads if head.role}
        columns, role_notes = with_roles(columns, roles, has_header)
        check_features(sum(c.feature_count for c in columns if c.role is Role.FEATURE))
        notes += role_notes
    reading = replace(
        source.reading,
        decimal=read.decimal,
        header=has_header,
        skip_rows=sifted.layout.top,
        blanks=markers_of(in_force),
        join_case=options.join_case,
        day_first=options.day_first,
    )
    if reading.encoding == "cp1252" and not options.encoding:
        notes.append(Note("The text is not UTF-8, so it is read as Windows-1252."))
    all_notes = (*source.notes, *sifted.notes, *notes, *read.notes)
    return Table(name, tuple(columns), options, reading, source.sheets, all_notes)


def _typed(head: Declared, rows: int) -> Column | None:
    """The column whose values the format hands over. A preview takes just the first rows."""
    if head.values is None:
        return None
    return Column.of_values(head.name, replace(head.values, values=head.values.values[:rows]))


def _names(headings: Sequence[str]) -> tuple[list[str], list[Note]]:
    given = [" ".join(plain_label(heading).split()) for heading in headings]
    names = unique_names(name or f"column_{at}" for at, name in enumerate(given, 1))
    changed = [quoted(new) for old, new in zip(given, names, strict=True) if old and old != new]
    text = f"Repeated column names were numbered: {listed(changed, len(changed))}."
    return names, [Note(text)] if changed else []
