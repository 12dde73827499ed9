"""The options that say how to read a file."""

from dataclasses import dataclass
from typing import Annotated

from typer import Option

from knn_desktop.data.options import ReadOptions
from knn_desktop.util.errors import InputError


@dataclass(frozen=True)
class Reading:
    delimiter: Annotated[str | None, Option(help="A character, or tab or space.")] = None
    decimal: Annotated[str | None, Option(help="The decimal mark: . or ,")] = None
    encoding: Annotated[str | None, Option(help="Such as utf-8 or cp1252.")] = None
    header: Annotated[bool | None, Option(help="Whether the first row names the columns.")] = None
    header_rows: Annotated[int | None, Option(min=0, help="How many rows the header has.")] = None
    skip_rows: Annotated[int | None, Option(min=0, help="Lines to skip at the top.")] = None
    skip_line: Annotated[list[int] | None, Option(min=1, help="A line to skip. Repeatable.")] = None
    data_line: Annotated[
        list[int] | None, Option(min=1, help="A line to read as data. Repeatable.")
    ] = None
    sheet: Annotated[str | None, Option(help="The sheet of a workbook.")] = None
    table: Annotated[str | None, Option(help="The table of an SQLite database.")] = None
    blank: Annotated[list[str] | None, Option(help="Text that means blank. Repeatable.")] = None
    blank_in: Annotated[
        list[str] | None,
        Option(metavar="COLUMN=TEXT", help="Text that means blank in one column. Repeatable."),
    ] = None
    join_case: Annotated[bool | None, Option(help="Join spellings that differ in case.")] = None
    day_first: Annotated[bool | None, Option(help="Whether 01/02/2024 is in February.")] = None
    day_first_in: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="A column whose dates start with the day.")
    ] = None
    month_first_in: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="A column whose dates start with the month."),
    ] = None

    def options(self) -> ReadOptions:
        return ReadOptions(
            encoding=self.encoding,
            delimiter=self.delimiter,
            decimal=self.decimal,
            header=self.header,
            skip_rows=self.skip_rows,
            sheet=self.sheet,
            table=self.table,
            blanks=None if self.blank is None else tuple(self.blank),
            join_case=self.join_case,
            day_first=self.day_first,
            header_rows=self.header_rows,
            skip_lines=tuple(self.skip_line or ()),
            data_lines=tuple(self.data_line or ()),
            blank_in=tuple(map(_column_and_text, self.blank_in or ())),
            day_first_in=(
                *((name, True) for name in self.day_first_in or ()),
                *((name, False) for name in self.month_first_in or ()),
            ),
        )


def _column_and_text(given: str) -> tuple[str, str]:
    name, equals, text = given.rpartition("=")
    if not equals:
        raise InputError(f"--blank-in takes COLUMN=TEXT, not “{given}”.")
    return name, text
