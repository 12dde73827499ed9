"""Dates are read as days since 1970. Month names are English whatever the system's locale."""

import math
import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_DAY = timedelta(days=1)
_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
_MONTHS = {
    name[:length]: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for length in (3, 4, None)
}
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d|$)")
_TIME = (
    r"(?:,?[ T]+(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))?"
    r"\s?(?:(?P<half>[AP])\.?M\.?)?\s?(?P<zone>Z|UTC|GMT|[A-Z]{1,3}[SDE]T|[CEW]ET)?"
    r"(?:(?P<east>[-+])(?P<zone_hours>\d\d?)(?::?(?P<zone_minutes>\d\d))?)?)?"
)
_WEEKDAY = re.compile(r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},? ", re.IGNORECASE)
# Hours east of UTC. A name that stands for several zones is left out, and so counts as UTC.
_ZONES = {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "CET": 1}
_ZONES |= {"CEST": 2, "EET": 2, "EEST": 3, "JST": 9, "AEST": 10, "AEDT": 11}
_YEAR = r"(?P<year>\d{4}|\d\d)"
_FORMS = [
    re.compile(form + _TIME, re.IGNORECASE)
    for form in (
        r"(?P<year>\d{4})([-/.])(?P<month>\d\d?)\2(?P<day>\d\d?)",
        rf"(?P<first>\d\d?)([-/.])(?P<next>\d\d?)\2{_YEAR}",
        rf"(?P<day>\d\d?)[-. ]*(?P<month>[a-z]{{3,9}})[-., ]*{_YEAR}",
        rf"(?P<month>[a-z]{{3,9}})\.? (?P<day>\d\d?),? {_YEAR}",
    )
]


def read_date(text: str, day_first: bool = True) -> float:
    """Return the days since 1970, or NaN if it is no date. A time without a zone is in UTC."""
    try:
        moment = _moment(text, day_first)
    except (ValueError, KeyError, OverflowError):
        return math.nan
    return (moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH) / _DAY


def _moment(text: str, day_first: bool) -> datetime:
    if _ISO.match(text):
        try:
            return datetime.fromisoformat(text)
        except ValueError:
            pass  # such as a time with PM, which the forms below know
    if weekday := _WEEKDAY.match(text):
        text = text[weekday.end() :]
    for form in _FORMS:
        if match := form.fullmatch(text):
            return _from_parts(match.groupdict(""), day_first)
    raise ValueError(text)


def _from_parts(parts: dict[str, str], day_first: bool) -> datetime:
    if "first" in parts:
        day, month = (parts["first"], parts["next"])[:: 1 if day_first else -1]
    else:
        day, month = parts["day"], parts["month"]
    year = int(parts["year"])
    hour = int(parts["hour"] or 0)
    if len(parts["year"]) == 2:
        year += 2000 if year < 69 else 1900
    if parts["half"]:
        hour = hour % 12 + (12 if parts["half"] in "Pp" else 0)
    month_number = int(month) if month.isdigit() else _MONTHS[month.lower()]
    start = datetime(year, month_number, int(day), hour, int(parts["minute"] or 0))
    offset = timedelta(hours=int(parts["zone_hours"] or 0), minutes=int(parts["zone_minutes"] or 0))
    offset = -offset if parts["east"] == "-" else offset
    offset += timedelta(hours=_ZONES.get(parts["zone"].upper(), 0))
    return start + timedelta(seconds=float(parts["second"] or 0)) - offset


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
    start = _EPOCH.replace(tzinfo=None)
    earliest, latest = (datetime.min - start).days, (datetime.max - start).days
    moment = start + timedelta(milliseconds=round(min(max(days, earliest), latest) * 86_400_000))
    return moment.isoformat(" ", "milliseconds").removesuffix(".000").removesuffix(" 00:00:00")
