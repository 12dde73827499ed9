"""The options that say how to read a file."""

from dataclasses import dataclass
from typing import Annotated

from typer import Option

from knn_desktop.data.options import ReadOptions


@dataclass(frozen=True)
class Reading:
    delimiter: Annotated[str | None, Option(help="A character, or tab or space.")] = None
    decimal: Annotated[str | None, Option(help="The decimal mark: . or ,")] = None
    encoding: Annotated[str | None, Option(help="Such as utf-8 or cp1252.")] = None
    header: Annotated[bool | None, Option(help="Whether the first row names the columns.")] = None
    skip_rows: Annotated[int | None, Option(min=0, help="Lines to skip at the top.")] = None
    sheet: Annotated[str | None, Option(help="The sheet of a workbook.")] = None
    table: Annotated[str | None, Option(help="The table of an SQLite database.")] = None
    blank: Annotated[list[str] | None, Option(help="Text that means blank. Repeatable.")] = None
    join_case: Annotated[bool | None, Option(help="Join spellings that differ in case.")] = None
    day_first: Annotated[bool | None, Option(help="Whether 01/02/2024 is in February.")] = None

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
        )
