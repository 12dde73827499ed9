"""pyreadstat reads the files of SPSS, Stata and SAS, with their labels and missing values."""

import io
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np
import pyreadstat

from knn_desktop.data.limits import MAX_ROWS, check_bytes
from knn_desktop.data.notes import Fix, Note, quoted, quoted_list
from knn_desktop.data.options import ColumnKind, ReadOptions, Role
from knn_desktop.data.parse.numerals import short_number
from knn_desktop.data.read.formats.binary import named_part, other_parts_note
from knn_desktop.data.read.formats.expansion import MAX_CELLS
from knn_desktop.data.read.formats.source import Declared, FileContent, Source
from knn_desktop.data.read.formats.typed import columns, survey_codes, survey_text
from knn_desktop.data.read.formats.typed.columns import CodedTexts, Stored
from knn_desktop.data.read.formats.typed.sas_members import members
from knn_desktop.data.read.formats.typed.spss_weight import weight_name
from knn_desktop.data.read.formats.typed.survey_text import AS_BYTES, Decoder
from knn_desktop.data.read.formats.typed.survey_times import timed
from knn_desktop.util.errors import InputError
from knn_desktop.util.progress import checkpoint, tracked
from knn_desktop.util.text import counted, listed

_SETTINGS = {"output_format": "dict", "disable_datetime_conversion": True}
# ReadStat's words for a healthy file that it cannot read, and ours.
_UNSUPPORTED = {
    "unsupported compression": "is compressed in a way",
    "unsupported character set": "has an encoding",
    "version of the file format": "is of a version",
}


def read(content: FileContent, form: str) -> Source:
    """Read a file whose `form` is one of sav, por, dta, sas7bdat and xport."""
    data = content.read(0, content.size)
    options = content.options
    tables = members(data) if form == "xport" else {}
    if len(tables) < 2:
        return _table(data, form, options)
    name, *others = sorted(tables, key=lambda name: tables[name][1].start - tables[name][1].stop)
    notes = [other_parts_note(name, others, "table", options)]
    if wanted := options.table or options.sheet:
        name = named_part(wanted, list(tables), "table")
        notes = []
    source = _table(b"".join(data[part] for part in tables[name]), form, options)
    reading = replace(source.reading, table=name)
    return replace(source, reading=reading, sheets=tuple(tables), notes=[*notes, *source.notes])


def _table(data: bytes, form: str, options: ReadOptions) -> Source:
    with _naming_unsupported():
        cells, header = _parsed(data, form)
    encoding = options.encoding or _declared_encoding(data, form)
    guessed = None
    if form != "por" and not encoding:
        guessed = survey_text.detected(_all_texts(cells, header), options)
        # A variable's label may be cut off within a character, so the data have the first say.
        guessed = guessed or survey_text.detected(header.column_labels, options)
    variables = _Variables(
        header, form, options, Decoder(None if form == "por" else encoding or guessed)
    )
    weight = weight_name(
        data, form, {n: header.readstat_variable_types[n] for n in header.column_names}
    )
    stored = []
    for name in tracked(header.column_names):
        columns.check_shape(len(cells[name]), len(header.column_names), len(data))
        head = variables.head(name)
        if weight and name == weight:  # It is a number, whatever its labels and its measure.
            numbers: Stored = columns.numbers(np.array(cells.pop(name), float))
            stored.append((replace(head, role=Role.WEIGHT), numbers))
        else:
            stored.append(variables.column(head, name, cells.pop(name)))
    notes = [*variables.decode.notes(options), *_no_answer_notes(stored, options)]
    source = columns.source_of(stored, notes=notes)
    return replace(source, reading=replace(source.reading, encoding=guessed))


@contextmanager
def _naming_unsupported() -> Iterator[None]:
    try:
        yield
    except pyreadstat.ReadstatError as error:
        for words, cause in _UNSUPPORTED.items():
            if words in str(error):
                raise InputError(
                    f"The file {cause} that cannot be read. Save it again, or export it as CSV."
                ) from None
        raise


def _parsed(data: bytes, form: str) -> tuple[dict[str, Any], Any]:
    """Return the cells and the header. Their text is not decoded yet, except in a .por file."""
    parse = getattr(pyreadstat, f"read_{form}")
    settings = _SETTINGS if form == "por" else {**_SETTINGS, "encoding": AS_BYTES}
    header = parse(io.BytesIO(data), metadataonly=True, **settings)[1]
    width = max(len(header.column_names), 1)
    columns.check_shape(header.number_rows or 0, width, len(data))
    # Text is padded to its declared width, and read without it.
    row_bytes = sum(min(size, 8) for size in header.variable_storage_width.values())
    check_bytes((header.number_rows or 0) * row_bytes)
    checkpoint()
    # Some files do not count their rows, so reading stops just past the limit.
    most_rows = 0 if header.number_rows else min(MAX_ROWS, MAX_CELLS // width) + 1
    cells, header = parse(io.BytesIO(data), row_limit=most_rows, **settings)
    return cells, header


def _declared_encoding(data: bytes, form: str) -> str | None:
    name = survey_text.named_in_header(data, form)
    if name is None and form in ("sav", "sas7bdat"):
        parse = getattr(pyreadstat, f"read_{form}")
        try:
            name = parse(io.BytesIO(data), metadataonly=True, **_SETTINGS)[1].file_encoding
        except (pyreadstat.ReadstatError, UnicodeError):  # Its own labels belie the declaration.
            return None
    return survey_text.codec_named(name)


def _all_texts(cells: dict[str, Any], header: Any) -> Iterator[object]:
    types = header.readstat_variable_types
    strings = (cells[name] for name in header.column_names if types[name] == "string")
    labels = (named.values() for named in header.variable_value_labels.values())
    return chain(header.column_names, *labels, *strings)


@dataclass(frozen=True)
class _Variables:
    """This turns a file's variables into columns."""

    header: Any
    form: str
    options: ReadOptions
    decode: Decoder

    def head(self, name: str) -> Declared:
        """Declare a variable. Its label is its description, unless it only repeats the name."""
        own_name = self.decode(name or "")
        label = self.decode.description(self.header.column_names_to_labels.get(name) or "")
        repeats_name = label.casefold() == own_name.casefold()
        return Declared(own_name, description="" if repeats_name else label)

    def column(self, head: Declared, name: str, cells: Any) -> tuple[Declared, Stored]:
        header = self.header
        labels = header.variable_value_labels.get(name, {})
        named = {
            code: self.decode(label) for code, label in labels.items() if label and label.strip()
        }
        measure = header.variable_measure.get(name) or ""
        storage = header.readstat_variable_types[name]
        if storage == "string":
            texts = CodedTexts.of(
                [cell if isinstance(cell, str) and cell else None for cell in cells]
            )
            texts = _decoded(texts, self.decode)
            named = {
                self.decode(c): label for c, label in named.items() if c and isinstance(c, str)
            }
            if named:
                return head, survey_codes.coded_texts(texts, named, measure)
            return columns.text_head(head, texts, self.options), texts
        values = np.array(cells, float)
        if storage == "float":
            values = columns.widened(values.astype(np.float32))
        if times := timed(values, header.original_variable_types.get(name) or "", self.form):
            return head, times
        # Stata also labels its missing values, .a to .z.
        named = {
            float(c): text
            for c, text in named.items()
            if isinstance(c, int | float) and math.isfinite(c)
        }
        if not named:
            return head, columns.numbers(values)
        no_answers = survey_codes.no_answer_codes(values, named)
        typed = survey_codes.coded_numbers(values, named, measure, no_answers)
        if self.options.blanks is not None:
            return head, typed
        spelled = [short_number(code) for code in no_answers]
        if typed.kind is not ColumnKind.NUMBER:
            spelled = [label for code, label in typed.value_labels if code in spelled]
        return replace(head, blanks=tuple(spelled)), typed


def _decoded(cells: CodedTexts, decode: Decoder) -> CodedTexts:
    """Decode the texts. Two that differ only in a bad byte become one."""
    decoded = CodedTexts.of([decode(text) for text in cells.texts])
    return CodedTexts(np.append(decoded.codes, -1)[cells.codes], decoded.texts)


def _no_answer_notes(stored: list[tuple[Declared, Stored]], options: ReadOptions) -> list[Note]:
    """Return one note for the whole file, since a survey has such codes in most columns."""
    places = []
    for head, cells in stored:
        if isinstance(cells, CodedTexts) or not head.blanks:
            continue
        if cells.kind is ColumnKind.NUMBER:
            labels = {float(c): label for c, label in cells.value_labels if c in head.blanks}
        else:
            labels = {at: label for at, label in enumerate(cells.levels) if label in head.blanks}
        found = cells.values[np.isin(cells.values, list(labels))]
        if len(found):
            met = [labels[value] for value in np.unique(found).tolist()]
            places.append(
                f"{quoted_list(met)} in {counted(len(found), 'row')} of {quoted(head.name)}"
            )
    if not places:
        return []
    text = f"Codes for no answer are read as blank: {listed(places, len(places), 5)}."
    return [Note(text, fix=Fix("Keep these codes", replace(options, blanks=("",))))]
