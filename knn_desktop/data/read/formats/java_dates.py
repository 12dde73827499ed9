"""ARFF declares its dates in a pattern of Java's SimpleDateFormat, which this module reads."""

import re
from collections.abc import Callable
from datetime import date, datetime, timedelta
from functools import lru_cache

from knn_desktop.data.notes import quoted
from knn_desktop.data.parse.dates import SHORT_MONTHS
from knn_desktop.util.errors import InputError

_ISO = re.compile(r"|yyyy-MM-dd(?:(?: |'T')HH:mm(?::ss(?:\.SSS)?)?)?")
_PART = re.compile(r"'((?:[^']|'')*)'|([A-Za-z])\2*|.")
_NUMBERS = "yYMLdDHkhKmsSu"
_ZONE = r"(?:GMT|UTC|Z)?(?:[-+]\d\d?(?::?\d\d)?)?|[A-Z]{3,4}"
_WORDS = {"E": r"[a-z]+", "G": r"AD", "a": r"[AP]M", "z": _ZONE, "Z": _ZONE, "X": _ZONE}
_OFFSET = re.compile(r"([-+])(\d\d?):?(\d\d)?$")


def date_respeller(pattern: str) -> Callable[[str], str] | None:
    """Return a function that writes such a date in ISO form, or None if it has that form."""
    if _ISO.fullmatch(pattern):
        return None
    parts = list(_PART.finditer(pattern))
    letters = []
    expression = ""
    for part, following in zip(parts, [*parts[1:], None], strict=True):
        letter = part[2]
        length = len(part[0])
        if not letter:
            literal = part[0] if part[1] is None else part[1].replace("''", "'")
            expression += re.escape(literal or "'")
            continue
        if letter in letters or letter not in (*_NUMBERS, *_WORDS):
            raise InputError(f"The date pattern {quoted(pattern)} cannot be read.")
        letters.append(letter)
        if letter in _WORDS:
            expression += f"({_WORDS[letter]})"
        elif letter in "ML" and length > 2:
            expression += r"([a-z]{3,9})"
        else:  # the number of letters only counts where two numbers touch
            touches = following and following[2] and following[2] in _NUMBERS
            expression += rf"(\d{{{length}}})" if touches else r"(\d{1,4})"
    form = re.compile(expression, re.IGNORECASE | re.ASCII)
    has_short_year = "yyy" not in pattern.lower()

    @lru_cache(10_000)
    def respell(text: str) -> str:
        try:
            if match := form.match(text):
                when = _moment(dict(zip(letters, match.groups(), strict=True)), has_short_year)
                return str(when).removesuffix(" 00:00:00")
        except (ValueError, OverflowError):
            pass
        return f"{text} (not {pattern})"  # so that it is listed, and read in no other way

    return respell


def _moment(fields: dict[str, str], has_short_year: bool) -> datetime:
    def number(letters: str, default: int = 0) -> int:
        return next((int(fields[letter]) for letter in letters if letter in fields), default)

    year = number("yY", 1970)
    if has_short_year and len(fields.get("y") or fields.get("Y") or "") == 2:
        earliest = date.today().year - 80  # Java's rule
        year = earliest + (year - earliest) % 100
    month = fields.get("M") or fields.get("L") or "1"
    hour = number("H") + number("k") % 24
    if "h" in fields or "K" in fields:
        hour = number("hK") % 12 + (12 if fields.get("a", "").upper() == "PM" else 0)
    month_number = int(month) if month.isdecimal() else SHORT_MONTHS.index(month[:3].lower()) + 1
    when = datetime(year, month_number, number("d", 1), hour, number("m"), number("s"))
    when += timedelta(days=number("D", 1) - 1, milliseconds=number("S"))
    if zone := _OFFSET.search(fields.get("z") or fields.get("Z") or fields.get("X") or ""):
        offset = timedelta(hours=int(zone[2]), minutes=int(zone[3] or 0))
        when += offset if zone[1] == "-" else -offset
    return when
