"""pyreadstat reads the files of SPSS, Stata and SAS, with their labels and missing values."""

import io
import re
from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyreadstat

from knn_desktop.data.limits import MAX_CLASSES, MAX_ROWS, check_bytes
from knn_desktop.data.options import Role
from knn_desktop.data.parse.numerals import short_number
from knn_desktop.data.read.formats.expansion import MAX_CELLS
from knn_desktop.data.read.formats.source import Declared, FileContent, Source
from knn_desktop.data.read.formats.typed import columns
from knn_desktop.data.read.formats.typed.columns import Stored, Texts
from knn_desktop.data.read.formats.typed.spss_weight import weight_name
from knn_desktop.util.arrays import Floats
from knn_desktop.util.errors import InputError
from knn_desktop.util.progress import checkpoint, tracked

_DAY = 86_400
_SPSS_START, _START_OF_1960 = -141_428, -3_653  # as days since 1970
_SPSS_DATE = re.compile(r"[AEJS]?DATE|QYR|MOYR|WKYR|YMDHMS")
_SPSS_TIME = re.compile(r"[DM]?TIME")
_SAS_MOMENT = re.compile(r"DATETIME|DATEAMPM|DT[A-Z]|MDYAMPM|NLDATM|(?:E|B|IS)8601D[TNZX]")
_SAS_DATE = re.compile(
    r"DATE|DDMMYY|MMDDYY|MMYY|YYMM|YYMON|YYQ|MONYY|WEEKDAT|WORDDAT|JULIAN|NLDATE|(?:E|B|IS)8601DA"
)
_SAS_TIME = re.compile(r"TIME|HHMM|MMSS|TOD|(?:E|B|IS)8601TM")
_STATA_DATE = re.compile(r"%-?(?:t([cCdwmqh])|d)(.*)")
_MONTHS_IN = {"m": 1, "q": 3, "h": 6}


def read(content: FileContent, form: str) -> Source:
    """Read a file whose `form` is one of sav, por, dta, sas7bdat and xport."""
    data = content.read(0, content.size)
    parse = getattr(pyreadstat, f"read_{form}")
    if form == "xport" and content.size % 80:  # It has no count of rows that would show this.
        raise InputError("The SAS file is cut short: it does not end on a whole record.")
    settings: dict[str, Any] = {"output_format": "dict", "disable_datetime_conversion": True}
    if content.options.encoding and form != "por":
        settings["encoding"] = content.options.encoding.replace("_", "-")
    header = parse(io.BytesIO(data), metadataonly=True, **settings)[1]
    width = max(len(header.column_names), 1)
    columns.check_shape(header.number_rows or 0, width, content.size)
    # Text is padded to its declared width, and read without it.
    row_bytes = sum(min(size, 8) for size in header.variable_storage_width.values())
    check_bytes((header.number_rows or 0) * row_bytes)
    checkpoint()
    # Some files do not count their rows, so reading stops just past the limit.
    most_rows = 0 if header.number_rows else min(MAX_ROWS, MAX_CELLS // width) + 1
    cells, header = parse(io.BytesIO(data), row_limit=most_rows, **settings)
    types = {name: header.readstat_variable_types[name] for name in header.column_names}
    weight = weight_name(data, form, types)
    stored = []
    for name in tracked(header.column_names):
        columns.check_shape(len(cells[name]), width, content.size)
        if weight and name == weight:  # It is a number, whatever its labels and its measure.
            head = Declared(name, role=Role.WEIGHT)
            column: Stored = columns.numbers(np.array(cells.pop(name), float))
        else:
            head = Declared(name or "")
            column = _column(cells.pop(name), name, header, form)
        stored.append((head, column))
    return columns.source_of(stored)


def _column(cells: Any, name: str, header: Any, form: str) -> Stored:
    named = header.variable_value_labels.get(name, {})
    measure = header.variable_measure.get(name)
    storage = header.readstat_variable_types[name]
    if storage == "string":
        texts = Texts.of([cell if isinstance(cell, str) and cell else None for cell in cells])
        if not named:
            return texts
        return _labelled(texts.codes, list(texts.texts), named, measure == "ordinal")
    values = np.array(cells, float)
    if storage == "float":  # so that 5.1 does not become 5.0999999
        codes, distinct = pd.factorize(values.astype(np.float32), use_na_sentinel=False)
        values = distinct.astype(str).astype(float)[codes]
    if timed := _timed(values, header.original_variable_types.get(name) or "", form):
        return timed
    if not named and measure != "nominal":
        return columns.numbers(values)
    codes, distinct = pd.factorize(values)
    is_named = all(value in named for value in distinct.tolist())
    is_coded = measure == "nominal" and len(distinct) <= MAX_CLASSES and not (distinct % 1).any()
    # Labels on only some values, such as the ends of a scale, leave it a number.
    if len(distinct) and (is_named or is_coded):
        return _labelled(codes, distinct.tolist(), named, measure == "ordinal")
    return columns.numbers(values)


def _labelled(codes: Any, used: list[Any], named: Mapping[Any, str], is_ordered: bool) -> Stored:
    """Return each value under its label, in the order of the values."""
    ordered = sorted(used)
    spelled = [value if isinstance(value, str) else short_number(value) for value in ordered]
    texts = [named.get(v, "").strip() or code for v, code in zip(ordered, spelled, strict=True)]
    counts = Counter(texts)
    texts = [t if counts[t] == 1 else f"{t} ({c})" for t, c in zip(texts, spelled, strict=True)]
    place = {value: at for at, value in enumerate(ordered)}
    moved = np.array([*(place[value] for value in used), -1])
    return columns.labels(Texts(moved[codes], texts), is_ordered)


def _timed(values: Floats, shown: str, form: str) -> Stored | None:
    """Return dates or times if the display format says so. Each program has its own origin."""
    if form == "dta":
        match = _STATA_DATE.match(shown)
        return _stata_dates(values, match[1] or "d", match[2]) if match else None
    shown = shown.upper()
    if form in ("sav", "por"):
        if _SPSS_DATE.match(shown):
            return columns.dates((values + _SPSS_START * _DAY) / _DAY)
        return columns.durations(values) if _SPSS_TIME.match(shown) else None
    if _SAS_MOMENT.match(shown):
        return columns.dates((values + _START_OF_1960 * _DAY) / _DAY)
    if _SAS_DATE.match(shown):
        return columns.dates(values + _START_OF_1960)
    return columns.durations(values) if _SAS_TIME.match(shown) else None


def _stata_dates(values: Floats, unit: str, parts: str) -> Stored:
    if unit in "cC":
        if parts and not re.search("[YyDd]", parts):
            return columns.durations(values / 1_000 % _DAY)
        return columns.dates((values / 1_000 + _START_OF_1960 * _DAY) / _DAY)
    if unit == "d":
        return columns.dates(values + _START_OF_1960)
    periods = np.nan_to_num(values).clip(-1e6, 1e6).astype(np.int64)
    years, weeks = np.divmod(periods, 52)  # Stata's year has exactly 52 weeks
    months, days = (12 * years, 7 * weeks) if unit == "w" else (periods * _MONTHS_IN[unit], 0)
    starts = (np.datetime64("1960-01") + months).astype("datetime64[D]").astype(float)
    return columns.dates(np.where(np.isnan(values), np.nan, starts + days))
