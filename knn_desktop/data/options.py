"""What a user can say about a file and its columns. Light enough to import at start-up."""

from dataclasses import dataclass
from enum import StrEnum


class ColumnKind(StrEnum):
    NUMBER = "number"
    CATEGORY = "category"
    ORDINAL = "ordinal"
    LETTERS = "letters"
    DATE = "date"
    TEXT = "text"


class Role(StrEnum):
    FEATURE = "feature"
    TARGET = "target"
    NAME = "name"
    IGNORED = "ignored"


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. Whatever is None is worked out from its content."""

    encoding: str | None = None
    delimiter: str | None = None  # the character, or a name such as "tab"
    decimal: str | None = None  # settles the columns that read both ways
    header: bool | None = None
    skip_rows: int | None = None
    sheet: str | None = None
    blanks: tuple[str, ...] | None = None  # replaces the usual markers; empty is always blank
    join_case: bool | None = None
    day_first: bool | None = None  # settles the dates that read both ways
    table: str | None = None  # of a database
    header_rows: int | None = None
    skip_lines: tuple[int, ...] = ()  # by the numbers that notes give them, from 1
    data_lines: tuple[int, ...] = ()  # lines to read as rows, whatever they look like
    blank_in: tuple[tuple[str, str], ...] = ()  # a column, and one more spelling of blank in it
    day_first_in: tuple[tuple[str, bool], ...] = ()
    read_as: tuple[tuple[str, ColumnKind], ...] = ()

    def named_columns(self) -> list[str]:
        return [name for name, _ in (*self.blank_in, *self.day_first_in, *self.read_as)]


AUTOMATIC = ReadOptions()
