"""These notes say how a column was read where its cells allow another reading."""

from collections.abc import Mapping
from dataclasses import replace
from math import isnan

from knn_desktop.data.names import for_column
from knn_desktop.data.notes import Fix, Note, quoted
from knn_desktop.data.options import ColumnKind
from knn_desktop.data.parse.blanks import markers_of
from knn_desktop.data.parse.centuries import full_year
from knn_desktop.data.parse.coding import Rules
from knn_desktop.data.parse.dates import read_date, short_years, weigh_order, write_date
from knn_desktop.data.parse.numerals import (
    OTHER_MARK,
    NumberStyle,
    is_debit,
    is_limit,
    short_number,
    weigh,
)


def assumptions(
    name: str, kind: ColumnKind, counts: Mapping[str, int], rules: Rules, is_sure: bool = True
) -> list[Note]:
    """Return the column's notes. `is_sure` says whether the file bears out its decimal mark."""
    if rules.is_declared:
        return []
    if kind is ColumnKind.NUMBER:
        return _spellings(name, counts, rules.number) + _decimal_mark(name, counts, rules, is_sure)
    if kind is ColumnKind.DATE:
        return _date_order(name, counts, rules) + _century(name, counts, rules)
    markers = markers_of(rules.options)
    if "NA" in counts and "NA" in markers and "NA" not in rules.blanks:
        fix = Fix("Read NA as blank", replace(rules.options, blanks=markers))
        return [Note(f"In {quoted(name)}, “NA” is read as a code like the others.", fix=fix)]
    return []


def _spellings(name: str, counts: Mapping[str, int], style: NumberStyle) -> list[Note]:
    texts = []
    if style.is_clock:
        texts.append(f"{quoted(name)} is read as times in {style.unit}, and counted in seconds.")
    elif style.unit and not style.is_fraction:
        texts.append(f"{quoted(name)} is read as numbers in {style.unit}.")
    cases = {is_limit: "Limits stand at their value", is_debit: "Debits are negative"}
    for is_case, how in cases.items():
        if example := next((t for t in counts if is_case(t) and not isnan(style.read(t))), None):
            value = short_number(style.read(example))
            texts.append(f"{how}: in {quoted(name)}, {quoted(example)} is read as {value}.")
    return [Note(text) for text in texts]


def _decimal_mark(name: str, counts: Mapping[str, int], rules: Rules, is_sure: bool) -> list[Note]:
    style = rules.number
    if is_sure and style.decimal == "." and not any("," in text for text in counts):
        return []
    mark, example, _ = weigh(counts)
    if not example:
        return []
    as_thousands = style.decimal not in example
    text = f"In {quoted(name)}, {quoted(example)} is read as {short_number(style.read(example))}"
    if mark:
        has_fractions = any(mark in cell for cell in counts)
        note = Note(f"{text}, like the rest of the column.", has_fractions)
        return [note] if as_thousands else []
    if rules.options.decimal:
        return []
    other = replace(style, decimal=OTHER_MARK[style.decimal])
    value = short_number(other.read(example))
    fix = Fix(f"Read as {value}", replace(rules.options, decimal=other.decimal))
    return [Note(f"{text}, but could be {value}.", as_thousands or not is_sure, fix)]


def _century(name: str, counts: Mapping[str, int], rules: Rules) -> list[Note]:
    years = sorted(full_year(year, rules.last_year) for year in short_years(counts))
    if not years:
        return []
    span = f"{years[0]} to {years[-1]}" if len(years) > 1 else str(years[0])
    return [Note(f"{quoted(name)} leaves out the century, so its years are read as {span}.")]


def _date_order(name: str, counts: Mapping[str, int], rules: Rules) -> list[Note]:
    shown, example = weigh_order(counts)
    is_chosen = rules.options.day_first is not None or for_column(name, rules.options.day_first_in)
    if not example or shown is not None or is_chosen:
        return []
    taken, other = (
        write_date(read_date(example, first, rules.last_year)) for first in (True, False)
    )
    text = f"In {quoted(name)}, {quoted(example)} is read as {taken}, but could be {other}."
    return [Note(text, True, Fix("Read the month first", replace(rules.options, day_first=False)))]
