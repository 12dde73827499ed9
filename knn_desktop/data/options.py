"""What a user can say about a file and its columns. This module imports no numpy."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from knn_desktop.util.options import Option, Pairs, Repeated, Switch, option


class ColumnKind(StrEnum):
    NUMBER = "number"
    CATEGORY = "category"
    ORDINAL = "ordinal"
    LETTERS = "letters"
    DATE = "date"
    TEXT = "text"
    PICTURE = "picture"


class PictureModel(StrEnum):
    """How pictures are described, and so compared."""

    SIMPLE = "simple"
    PHOTOS = "photos"


class Role(StrEnum):
    FEATURE = "feature"
    TARGET = "target"
    NAME = "name"
    WEIGHT = "weight"
    IGNORED = "ignored"


SINGLE_ROLES = (Role.TARGET, Role.NAME, Role.WEIGHT)
"""At most one column has each of these roles."""


class _BlankIn(Pairs):
    def split(self, text: str, label: str, columns: Collection[str]) -> tuple[str, str]:
        """Split at the last equals sign, since no column is known before the file is read."""
        return super().split(text, label, [text.rpartition("=")[0]])


@dataclass(frozen=True)
class ReadOptions:
    """These options say how to read a file. Whatever is None is worked out from its content."""

    encoding: str | None = option(None, Option("Such as utf-8 or cp1252."))
    delimiter: str | None = option(None, Option("A character, or tab or space."))
    decimal: str | None = option(None, Option("The decimal mark: . or ,"))
    header: bool | None = option(None, Option("Whether the first row names the columns.", bool))
    skip_rows: int | None = option(None, Option("Lines to skip at the top.", int, least=0))
    sheet: str | None = option(None, Option("The sheet of a workbook."))
    # These replace the usual markers. An empty cell is always blank.
    blanks: tuple[str, ...] | None = option(None, Repeated("Text that means blank.", name="blank"))
    join_case: bool | None = option(None, Option("Join spellings that differ in case.", bool))
    day_first: bool | None = option(None, Option("Whether 01/02/2024 is in February.", bool))
    table: str | None = option(None, Option("The table of an SQLite database."))
    header_rows: int | None = option(None, Option("How many rows the header has.", int, least=0))
    skip_lines: tuple[int, ...] = option(
        (), Repeated("A line to skip.", int, name="skip_line", least=1)
    )
    data_lines: tuple[int, ...] = option(
        (), Repeated("A line to read as data.", int, name="data_line", least=1)
    )
    blank_in: tuple[tuple[str, str], ...] = option(
        (), _BlankIn("Text that means blank in one column.", metavar="COLUMN=TEXT")
    )
    keep_codes: tuple[str, ...] = option(
        (), Repeated("A column in which codes such as 999 are real values.", metavar="COLUMN")
    )
    day_first_in: tuple[tuple[str, bool], ...] = option(
        (),
        Repeated("A column whose dates start with the day.", metavar="COLUMN", tag=True),
        Repeated(
            "A column whose dates start with the month.",
            metavar="COLUMN",
            name="month_first_in",
            tag=False,
        ),
    )
    skip_bad_lines: bool = option(False, Switch("Go on however many lines are broken."))
    read_as: tuple[tuple[str, ColumnKind], ...] = ()  # The window's import options set these.
    pictures: tuple[str, ...] = option(
        (), Repeated("A column with the paths of pictures.", metavar="COLUMN")
    )
    picture_folder: Path | None = option(
        None, Option("One more folder in which those paths may lead.", Path, metavar="DIR")
    )
    picture_model: PictureModel | None = option(
        None, Option("How pictures are compared; photos may download 88 MB.", PictureModel)
    )
    picture_model_folder: Path | None = option(
        None, Option("The folder that holds the model for photos.", Path, metavar="DIR")
    )

    def named_columns(self) -> list[str]:
        """Return the columns that the options name, each of which the file must have."""
        pairs = (*self.blank_in, *self.day_first_in, *self.read_as)
        return [*(name for name, _ in pairs), *self.keep_codes, *self.pictures]


AUTOMATIC = ReadOptions()
