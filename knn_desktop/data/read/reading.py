"""To open a table, its format gives lines, which are sifted into rows and read as columns."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from knn_desktop.data.cells.grid import BLOCK_BYTES, split_row
from knn_desktop.data.limits import MAX_BYTES, MAX_FEATURES, check_bytes, check_features
from knn_desktop.data.names import unique_names
from knn_desktop.data.notes import Note, quoted, quoted_list
from knn_desktop.data.options import AUTOMATIC, ColumnKind, ReadOptions, Role
from knn_desktop.data.parse.blanks import markers_of
from knn_desktop.data.parse.labels import plain_label
from knn_desktop.data.parse.numerals import OTHER_MARK
from knn_desktop.data.pictures.album import Album
from knn_desktop.data.pictures.home import PictureHome
from knn_desktop.data.read.formats import packed
from knn_desktop.data.read.formats.registry import FORMATS, needs_whole_file, open_source
from knn_desktop.data.read.formats.source import Declared, FileContent, Source
from knn_desktop.data.read.guess_roles import with_roles
from knn_desktop.data.read.header import TrainingHints
from knn_desktop.data.read.interpreting import interpret
from knn_desktop.data.read.pictures.folders import home_of, read_pictures
from knn_desktop.data.read.pictures.paths import with_pictures
from knn_desktop.data.read.row_fit import Row
from knn_desktop.data.read.sifting import Sifted, sift
from knn_desktop.data.read.skipped import Skip, Skipped, TooManyBadLines
from knn_desktop.data.read.summary_rows import stray_class_notes, summary_rows
from knn_desktop.data.table.column import Column
from knn_desktop.data.table.picture_columns import empty_album
from knn_desktop.data.table.table import Table
from knn_desktop.util.arrays import Ints
from knn_desktop.util.errors import InputError
from knn_desktop.util.progress import step, unreported

_TABLE_SUFFIXES = tuple(suffix for format in reversed(FORMATS) for suffix in format.SUFFIXES)
SUFFIXES = (*_TABLE_SUFFIXES, *packed.SUFFIXES)

_PREVIEW_ROWS = 20_000


@dataclass(frozen=True, eq=False)
class Preview:
    """A preview holds the table of a file's first rows, and what became of each line."""

    table: Table
    lines: Ints  # (rows,) the number of each row's line
    skipped: Mapping[int, tuple[Skip, Row]]  # by line
    is_declared: bool  # The format says what its columns are, so it has no header to choose.
    bad_lines_cause: str  # why the file would be refused, if it has too many broken lines


def read_table(
    path: Path, options: ReadOptions = AUTOMATIC, hints: TrainingHints | None = None
) -> Table:
    """Read a file, or a folder of pictures. With `hints`, it holds rows to classify."""
    return _read(path, path.name, options, hints).table


def read_text(
    text: str, name: str, options: ReadOptions = AUTOMATIC, hints: TrainingHints | None = None
) -> Table:
    """Read a table that was pasted."""
    return _read(text, name, options, hints).table


def pictures_at(path: Path) -> tuple[PictureHome, bool]:
    """Return where a source's pictures would lie, and whether it is pictures without a table."""
    return home_of(path, _TABLE_SUFFIXES)


def preview_table(source: Path | str, options: ReadOptions = AUTOMATIC) -> Preview:
    """Read the first rows of a file, or of pasted text."""
    name = source.name if isinstance(source, Path) else "Pasted table"
    return _read(source, name, options, most_rows=_PREVIEW_ROWS)


def _read(
    origin: Path | str,
    name: str,
    options: ReadOptions,
    hints: TrainingHints | None = None,
    most_rows: int | None = None,
) -> Preview:
    check_options(options)
    home, is_pictures = pictures_at(origin) if isinstance(origin, Path) else (PictureHome(), False)
    album = empty_album(home, options)
    try:
        if is_pictures:
            table = read_pictures(album, options, describes=not most_rows)
            table = table if most_rows else _as_asked(table)
            return Preview(table, np.arange(1, table.rows + 1), {}, True, "")
        has_pictures = home.within is not None
        with step(0, 2), _content(origin, options, bool(most_rows), has_pictures) as content:
            source = open_source(content)
            sifted = sift(source, options, hints, most_rows)
            if encoding := source.reading.encoding:
                sifted = replace(sifted, notes=(*content.decoding_notes(encoding), *sifted.notes))
        # Rows to predict each keep their place, and a preview is where the lines are put right.
        if not (hints or most_rows) and (cause := _too_many_bad_lines(sifted, options)):
            raise TooManyBadLines(cause, options)
        grid = sifted.grid
        if grid.width > MAX_FEATURES and len(grid.blocks) > 5:
            # The first rows are enough to refuse a table with too many features.
            first = replace(grid, blocks=grid.blocks[:1])
            lines = sifted.lines[: first.rows]
            start = replace(sifted, grid=first, lines=lines, skipped=Skipped("", 0))
            with unreported():
                build_table(name, source, start, options, hints)
        with step(1, 2):
            return build_table(name, source, sifted, options, hints, None if most_rows else album)
    except MemoryError:
        raise InputError(f"There is not enough free memory to open {name}.") from None


def check_options(options: ReadOptions) -> None:
    """Refuse options that no file could be read with."""
    if options.decimal is not None and options.decimal not in OTHER_MARK:
        raise InputError(f"The decimal mark is “.” or “,”, not {quoted(options.decimal)}.")
    if options.skip_rows is not None and not 0 <= options.skip_rows < 2**31:
        raise InputError(f"Cannot skip {options.skip_rows} rows.")
    if options.header_rows is not None and not 0 <= options.header_rows <= 100:
        raise InputError(f"A header has from 0 to 100 rows, not {options.header_rows}.")
    if options.header_rows is not None and options.header is (options.header_rows == 0):
        raise InputError("The number of header rows contradicts whether there is a header.")
    try:
        "a".encode(options.encoding or "utf-8")
    except (LookupError, ValueError):
        raise InputError(
            f"There is no encoding called {quoted(options.encoding or '')}. "
            "Usual ones are utf-8, utf-16 and cp1252."
        ) from None


@contextmanager
def _content(
    origin: Path | str, options: ReadOptions, start_only: bool, has_pictures: bool
) -> Iterator[FileContent]:
    if isinstance(origin, str):
        data = origin.encode(errors="replace")
        check_bytes(len(data))
        pasted = FileContent.of(data, replace(options, encoding="utf-8"))
        yield _start_of(pasted) if start_only else pasted
        return
    try:
        size = origin.stat().st_size
        if not has_pictures:  # The table within such a zip file is checked by itself.
            check_bytes(size)
        with origin.open("rb") as file:
            stored = FileContent(file, size, options, origin)
            if not (size and file.seekable()):  # A pipe has no size, so it is read up to the limit.
                stored = FileContent.of(file.read(MAX_BYTES + 1), options)
                check_bytes(stored.size)
            with packed.unpacked(stored, _TABLE_SUFFIXES) as content:
                yield _start_of(content) if start_only else content
    except FileNotFoundError:
        raise InputError(f"The file {origin} does not exist.") from None
    except OSError as error:
        raise InputError(f"Cannot read {origin}: {error.strerror or error}.") from None


def _start_of(content: FileContent) -> FileContent:
    """Return the first lines of a file, unless it can only be read whole."""
    if needs_whole_file(content):
        return content
    data = content.read(0, BLOCK_BYTES) + content.file.readline(BLOCK_BYTES)
    if len(data) % 2 and content.file.read(1) == b"\0":  # the rest of UTF-16's line end
        data += b"\0"
    return FileContent.of(data, content.options)


def build_table(
    name: str,
    source: Source,
    sifted: Sifted,
    options: ReadOptions,
    hints: TrainingHints | None,
    album: Album | None = None,
) -> Preview:
    """Name and read the columns of the sifted rows, and gather every note on them.

    `album` says where and how pictures are read. Without it, their paths stay text.
    """
    headings = sifted.layout.headings
    has_header = headings is not None
    spelled = headings or ("",) * sifted.grid.width
    names, notes = _names(spelled)
    declared = source.declared or [Declared("")] * len(names)
    heads = [replace(head, name=name) for head, name in zip(declared, names, strict=True)]
    in_force = replace(options, blanks=source.reading.blanks) if options.blanks is None else options
    read = interpret(sifted.grid, heads, source, in_force, hints)
    if not source.declared:
        grid = sifted.grid
        sifted = _without_summaries(sifted, read.columns, options, bool(hints))
        if sifted.grid is not grid:
            with unreported():  # The bar has reached its end already.
                read = interpret(sifted.grid, heads, source, in_force, hints)
    columns = [
        replace(column, heading=heading, description=head.description)
        for column, heading, head in zip(read.columns, spelled, heads, strict=True)
    ]
    if not hints:  # where rows are to be classified, an empty column still holds a place
        columns = [c for c in columns if c.heading or c.blanks < sifted.grid.rows] or columns
        if album:
            columns, picture_notes = with_pictures(columns, album, options)
            notes += picture_notes
        roles = {head.name: head for head in heads if head.role}
        columns, role_notes = with_roles(columns, roles, has_header)
        check_features(sum(c.feature_count for c in columns if c.role is Role.FEATURE))
        notes += role_notes
        target = next((column for column in columns if column.role is Role.TARGET), None)
        if target and not source.declared:
            notes += stray_class_notes(target, sifted.grid, sifted.lines, source.line_word, options)
    header_rows = sifted.layout.start - sifted.layout.top
    reading = replace(
        source.reading,
        decimal=read.decimal,
        header=has_header,
        skip_rows=sifted.layout.top,
        blanks=markers_of(in_force),
        header_rows=header_rows if has_header and not source.declared else None,
        join_case=options.join_case,
        day_first=options.day_first,
    )
    all_notes = (*source.notes, *sifted.notes, *sifted.skipped.notes(options), *notes, *read.notes)
    not_data = {int(sifted.lines.searchsorted(line)): why for line, why in sifted.not_data.items()}
    not_data = {row: why for row, why in not_data.items() if row < sifted.grid.rows}
    table = Table(name, tuple(columns), options, reading, source.sheets, all_notes, not_data)
    table = replace(table, bad_lines=sifted.skipped.counts[Skip.MALFORMED])
    if not hints:
        table = _as_asked(table)
    cause = _too_many_bad_lines(sifted, options)
    return Preview(table, sifted.lines, sifted.skipped.lines, bool(source.declared), cause)


def _too_many_bad_lines(sifted: Sifted, options: ReadOptions) -> str:
    return "" if options.skip_bad_lines else sifted.skipped.too_many_bad_lines(sifted.grid.rows)


def _without_summaries(
    sifted: Sifted, columns: Sequence[Column], options: ReadOptions, keeps_places: bool
) -> Sifted:
    found = summary_rows(sifted.grid, columns, sifted.lines)
    found = {at: why for at, why in found.items() if sifted.lines[at] not in options.data_lines}
    for at, why in found.items():
        line = int(sifted.lines[at])
        row = split_row(sifted.grid.row(at))
        sifted.skipped.add(line, why, row)
        if keeps_places:
            sifted.not_data[line] = sifted.skipped.reason(line, why, row)
    if keeps_places or not found:
        return sifted
    lines = np.delete(sifted.lines, list(found))
    return replace(sifted, grid=sifted.grid.without(found), lines=lines)


def _as_asked(table: Table) -> Table:
    """Apply the kinds that the options give. Naming a column that is not there is an error."""
    for name in table.options.named_columns():
        table.column(name)
    for name, kind in table.options.read_as:
        if kind is ColumnKind.PICTURE:  # They have been read, unless this is a preview.
            continue
        table = table.with_kind(name, kind)
        if kind is not ColumnKind.TEXT and table.column(name).role in (Role.IGNORED, Role.NAME):
            table = table.with_role(name, Role.FEATURE)
    return table


def _names(headings: Sequence[str]) -> tuple[list[str], list[Note]]:
    given = [" ".join(plain_label(heading).split()) for heading in headings]
    names = unique_names(name or f"column_{at}" for at, name in enumerate(given, 1))
    changed = [new for old, new in zip(given, names, strict=True) if old and old != new]
    text = f"Repeated column names were numbered: {quoted_list(changed)}."
    return names, [Note(text)] if changed else []
