"""Reading a pandas DataFrame, by the path that Parquet and the other typed formats take."""

from collections.abc import Iterator
from datetime import date, datetime
from pathlib import Path

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype, is_integer_dtype, is_scalar

from knn_desktop.data.limits import FIRST_INEXACT
from knn_desktop.data.options import ReadOptions, Role
from knn_desktop.data.parse.numerals import short_number
from knn_desktop.data.pictures.home import PictureHome
from knn_desktop.data.read.formats.source import Declared
from knn_desktop.data.read.formats.typed import columns
from knn_desktop.data.read.formats.typed.columns import CodedTexts, Stored
from knn_desktop.data.read.reading import build_table, check_options
from knn_desktop.data.read.sifting import sift
from knn_desktop.data.table.picture_columns import empty_album
from knn_desktop.data.table.table import Table
from knn_desktop.util.errors import InputError
from knn_desktop.util.options import as_text

_FOR_FILES = "encoding", "delimiter", "header", "header_rows", "skip_rows", "sheet", "table"


def read_frame(frame: pd.DataFrame, options: ReadOptions) -> Table:
    """Return a copy of a DataFrame as a table, whose columns keep their types."""
    for name in _FOR_FILES:
        if getattr(options, name) is not None:
            raise InputError(f"{name} describes a file, so it does not apply to a DataFrame.")
    check_options(options)
    if frame.empty:
        raise InputError("The DataFrame is empty.")
    columns.check_shape(*frame.shape, stored_bytes=frame.size)
    stored = []
    unread = []
    for head, series in _columns(frame):
        cells = _stored(series)
        if cells is None:
            unread.append(head.name)
        else:
            stored.append((head, cells))
    source = columns.source_of(stored, unread)
    sifted = sift(source, options, None, None)
    album = empty_album(PictureHome(Path.cwd()), options)
    return build_table("DataFrame", source, sifted, options, None, album).table


def _columns(frame: pd.DataFrame) -> Iterator[tuple[Declared, pd.Series]]:
    """Yield each level of the index that says something, as an unused column, and the columns."""
    names = [as_text(name) for name in frame.columns]
    for level, label in enumerate(frame.index.names):
        values = pd.Series(frame.index.get_level_values(level))
        name = "index" if label is None else as_text(label)
        if name not in names and not (label is None and is_integer_dtype(values)):
            yield Declared(name, role=Role.IGNORED, reason="the rows' index"), values
    for position, name in enumerate(names):
        yield Declared(name), frame.iloc[:, position]


def _stored(series: pd.Series) -> Stored | None:
    """Return a column's cells, or None if a table cannot hold them."""
    match infer_dtype(series):
        case "categorical":
            texts = [_text(level) for level in series.cat.categories]
            codes = np.array(series.cat.codes, np.intp)
            return columns.labels(CodedTexts(codes, texts), bool(series.cat.ordered))
        case "boolean":
            return columns.labels(_texts(series))
        case "integer" | "floating" | "mixed-integer-float" | "decimal":
            return _numbers(series)
        case "period":
            return _dates(pd.Series(pd.PeriodIndex(series).to_timestamp()))
        case "datetime64" | "datetime" | "date":
            return _dates(series)
        case "timedelta64" | "timedelta":
            return columns.durations(
                np.array(pd.to_timedelta(series).dt.total_seconds(), np.float64)
            )
        case "string":
            return _texts(series)
        case "bytes" | "complex":
            return None
    return _texts(series) if all(map(is_scalar, series)) else None


def _numbers(series: pd.Series) -> Stored:
    if str(series.dtype).lower() == "float32":
        values = columns.widened(series.to_numpy(np.float32, na_value=np.nan))
    else:
        values = series.to_numpy(float, copy=True, na_value=np.nan)
    if infer_dtype(series) == "integer" and (np.abs(values) >= FIRST_INEXACT).any():
        return _texts(series, are_strings=False)
    return columns.numbers(values)


def _dates(series: pd.Series) -> Stored:
    """Return each time as its own clock showed it, whatever its zone."""
    if isinstance(series.dtype, pd.DatetimeTZDtype):
        series = series.dt.tz_localize(None)
    elif series.dtype == object:
        series = series.map(_without_zone, na_action="ignore")
    moments = pd.to_datetime(series).to_numpy("datetime64[ms]")
    return columns.dates((moments - np.datetime64(0, "ms")) / np.timedelta64(1, "D"))


def _without_zone(moment: date) -> date:
    return moment.replace(tzinfo=None) if isinstance(moment, datetime) else moment


def _texts(series: pd.Series, are_strings: bool = True) -> CodedTexts:
    codes, distinct = pd.factorize(series)
    return CodedTexts(codes, [_text(value) for value in distinct], are_strings)


def _text(value: object) -> str:
    return short_number(value) if isinstance(value, float) else as_text(value)
