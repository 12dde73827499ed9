"""This module tells the typed formats apart. A library is imported only when a file needs it."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from knn_desktop.data.read.formats.binary import reporting_damage
from knn_desktop.data.read.formats.source import FileContent, Source


@dataclass(frozen=True)
class TypedFormat:
    name: str
    SUFFIXES: tuple[str, ...]
    start: bytes  # a pattern for the file's first bytes
    reader: Callable[[FileContent], Source]

    def recognises(self, content: FileContent) -> bool:
        return re.match(self.start, content.read(0, 500), re.DOTALL) is not None

    def read(self, content: FileContent) -> Source:
        with reporting_damage(
            f"The {self.name} file cannot be read: it may be damaged or cut short."
        ):
            return self.reader(content)


def _parquet(content: FileContent) -> Source:
    from knn_desktop.data.read.formats.typed import parquet

    return parquet.read(content)


def _sqlite(content: FileContent) -> Source:
    from knn_desktop.data.read.formats.typed import sqlite

    return sqlite.read(content)


def _statistics(content: FileContent, form: str) -> Source:
    from knn_desktop.data.read.formats.typed import statistics

    return statistics.read(content, form)


_SAS = rb"\0{12}\xc2\xea\x81\x60\xb3\x14\x11\xcf"
_STATA = rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01[\0\x01]"  # the second is before Stata 13

TYPED_FORMATS = (
    TypedFormat("Parquet", (".parquet",), rb"PAR1.{0,8}[\0-\x08\x15]", _parquet),
    TypedFormat("SQLite", (".sqlite", ".sqlite3", ".db"), rb"SQLite format 3\0", _sqlite),
    TypedFormat("SPSS", (".sav", ".zsav"), rb"\$FL[23]@\(#\)", partial(_statistics, form="sav")),
    TypedFormat("SPSS", (".por",), rb".{40}ASCII SPSS PORT FILE", partial(_statistics, form="por")),
    TypedFormat("Stata", (".dta",), _STATA, partial(_statistics, form="dta")),
    TypedFormat("SAS", (".sas7bdat",), _SAS, partial(_statistics, form="sas7bdat")),
    TypedFormat("SAS", (".xpt",), rb"HEADER RECORD\*{7}LIB", partial(_statistics, form="xport")),
)
