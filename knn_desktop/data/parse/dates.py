"""Dates are read as days since 1970. Month names are English whatever the system's locale."""

import math
import re
from collections.abc import Iterable
from datetime import datetime, timedelta

from knn_desktop.data.parse.centuries import USUAL_LAST_YEAR, full_year
from knn_desktop.data.parse.clocks import ZONE

_EPOCH = datetime(1970, 1, 1)
_FIRST_MILLISECOND = (datetime.min - _EPOCH) // timedelta(milliseconds=1)
_LAST_MILLISECOND = (datetime.max - _EPOCH) // timedelta(milliseconds=1)
_DAY = timedelta(days=1)
_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
SHORT_MONTHS = tuple(name[:3] for name in _MONTH_NAMES.split())
_MONTHS = {
    name[:length]: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for length in (3, 4, None)
}
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d|$)")
_TIME = (
    r"(?:,?[ T]+(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))?"
    r"\s?(?:(?P<half>[AP])\.?M\.?)?"
    rf"{ZONE})?"
)
_WEEKDAY = re.compile(r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},? ", re.IGNORECASE)
_YEAR = r"(?P<year>\d{4}|\d\d)"
_COULD_BE_SHORT = re.compile(
    r"\d\d?(?:[-/.]\d\d?[-/.]|[-. ]*[^\W\d])|[^\W\d]{3,9}[., ].{0,12}\d"
).match
_FORMS = [
    re.compile(form + _TIME, re.IGNORECASE)
    for form in (
        r"(?P<year>\d{4})([-/.])(?P<month>\d\d?)\2(?P<day>\d\d?)",
        rf"(?P<first>\d\d?)([-/.])(?P<next>\d\d?)\2{_YEAR}",
        rf"(?P<day>\d\d?)[-. ]*(?P<month>[a-z]{{3,9}})[-., ]*{_YEAR}",
        rf"(?P<month>[a-z]{{3,9}})\.? (?P<day>\d\d?),? {_YEAR}",
    )
]


def read_date(text: str, day_first: bool = True, last_year: int = USUAL_LAST_YEAR) -> float:
    """Return the days since 1970, or NaN if it is no date.

    A time keeps its clock, whatever its zone. A year of two digits is no later than `last_year`.
    """
    try:
        moment = _moment(text, day_first, last_year)
    except (ValueError, KeyError, OverflowError):
        return math.nan
    return (moment.replace(tzinfo=None) - _EPOCH) / _DAY


def _moment(text: str, day_first: bool, last_year: int) -> datetime:
    if _ISO.match(text):
        try:
            return datetime.fromisoformat(text)
        except ValueError:
            pass  # such as a time with PM, which the forms below know
    if parts := _parts(text):
        return _from_parts(parts, day_first, last_year)
    raise ValueError(text)


def _parts(text: str) -> dict[str, str]:
    if weekday := _WEEKDAY.match(text):
        text = text[weekday.end() :]
    matches = (form.fullmatch(text) for form in _FORMS)
    return next((match.groupdict("") for match in matches if match), {})


def short_years(texts: Iterable[str]) -> set[int]:
    """Return the years that are written with two digits."""
    dates = filter(_COULD_BE_SHORT, texts)
    years = ((text, _parts(text).get("year", "")) for text in dates)
    return {int(year) for text, year in years if len(year) == 2 and is_date(text)}


def _from_parts(parts: dict[str, str], day_first: bool, last_year: int) -> datetime:
    if "first" in parts:
        day, month = (parts["first"], parts["next"])[:: 1 if day_first else -1]
    else:
        day, month = parts["day"], parts["month"]
    year = int(parts["year"])
    hour = int(parts["hour"] or 0)
    if len(parts["year"]) == 2:
        year = full_year(year, last_year)
    if parts["half"]:
        hour = hour % 12 + (12 if parts["half"] in "Pp" else 0)
    month_number = int(month) if month.isdigit() else _MONTHS[month.lower()]
    start = datetime(year, month_number, int(day), hour, int(parts["minute"] or 0))
    return start + timedelta(seconds=float(parts["second"] or 0))


def is_date(text: str) -> bool:
    return not (math.isnan(read_date(text, True)) and math.isnan(read_date(text, False)))


def weigh_order(texts: Iterable[str]) -> tuple[bool | None, str | None]:
    """Return whether the day comes first, if any date shows it, and one that reads both ways."""
    lead = 0
    ambiguous = None
    for text in filter(_FORMS[1].fullmatch, texts):
        day_first, month_first = read_date(text, True), read_date(text, False)
        lead += math.isnan(month_first) - math.isnan(day_first)
        if abs(day_first - month_first) > 0:
            ambiguous = ambiguous or text
    return (lead > 0 if lead else None), ambiguous


def write_date(days: float) -> str:
    """Write a date in ISO form to the millisecond, with no more of the time than there is."""
    milliseconds = round(min(max(days * 86_400_000, _FIRST_MILLISECOND), _LAST_MILLISECOND))
    moment = _EPOCH + timedelta(milliseconds=milliseconds)
    return moment.isoformat(" ", "milliseconds").removesuffix(".000").removesuffix(" 00:00:00")
