"""`table.json` in a project. The records share no type with the table, which is free to change.

Fields without a default are version 1, which every later release must open. A field may be added,
with a default, but none may be renamed, removed or given another meaning.
"""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from knn_desktop.data.limits import MAX_COLUMNS, MAX_ROWS

_Index = Annotated[int, Meta(ge=0)]
_Kind = Literal["number", "category", "ordinal", "letters", "date", "text", "picture"]


class OptionsRecord(Struct):
    encoding: str | None
    delimiter: str | None
    decimal: str | None
    header: bool | None
    skip_rows: int | None
    sheet: str | None
    blanks: tuple[str, ...] | None
    join_case: bool | None
    day_first: bool | None
    table: str | None = None
    header_rows: int | None = None
    skip_lines: tuple[int, ...] = ()
    data_lines: tuple[int, ...] = ()
    blank_in: tuple[tuple[str, str], ...] = ()
    day_first_in: tuple[tuple[str, bool], ...] = ()
    read_as: tuple[tuple[str, _Kind], ...] = ()
    skip_bad_lines: bool = False
    keep_codes: tuple[str, ...] = ()


class FixRecord(Struct):
    label: str
    options: OptionsRecord


class NoteRecord(Struct):
    text: str
    warning: bool
    fix: FixRecord | None


class TypedRecord(Struct):
    """This stores a column that has no text in the file. Its values are in `typed.f64`."""

    kind: _Kind
    rows: _Index
    levels: tuple[str, ...]
    expression: str
    value_labels: tuple[tuple[str, str], ...] = ()  # each a code and its label


class ColumnRecord(Struct):
    name: str
    heading: str
    kind: _Kind
    former_kind: _Kind | None
    is_kind_chosen: bool
    role: Literal["feature", "target", "name", "weight", "ignored"]
    reason: str
    position: _Index
    edits: dict[_Index, str]
    blanks: tuple[str, ...]
    decimal: Literal[".", ","]
    unit: str
    day_first: bool
    notes: tuple[NoteRecord, ...]
    last_year: Annotated[int, Meta(ge=100, le=9999)] = 2068
    is_fraction: bool = False
    is_declared: bool = False
    declared_levels: tuple[str, ...] | None = None
    typed: TypedRecord | None = None
    description: str = ""


class TableRecord(Struct):
    name: str
    rows: Annotated[int, Meta(ge=1, le=MAX_ROWS)]
    width: Annotated[int, Meta(ge=0, le=MAX_COLUMNS)]  # 0 if no column has text in the file
    options: OptionsRecord
    reading: OptionsRecord
    sheets: tuple[str, ...]
    notes: tuple[NoteRecord, ...]
    columns: Annotated[list[ColumnRecord], Meta(min_length=1, max_length=MAX_COLUMNS)]
    not_data: dict[_Index, str] = {}
    bad_lines: _Index = 0
