"""This module spells a workbook's numbers. Only a format tells a date, a time or a percentage."""

import math
import re
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial

from knn_desktop.data.parse.numerals import short_number

Speller = Callable[[float], str]

# The formats that Excel refers to by number alone. Those from 27 on depend on the language.
BUILT_IN = {
    **dict.fromkeys([*range(14, 18), 22, *range(27, 32), 36, *range(50, 59)], "yyyy-mm-dd"),
    **{9: "0%", 10: "0.00%", 18: "h:mm AM/PM", 19: "h:mm:ss AM/PM", 20: "h:mm", 21: "h:mm:ss"},
    **{32: "h:mm", 33: "h:mm:ss", 45: "mm:ss", 46: "[h]:mm:ss", 47: "mm:ss.0"},
}
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[(?![hms]+\])[^\[\]]*\]|general')
_DAY_SECONDS = 86_400


def speller(code: str, mark: str, from_1904: bool = False) -> Speller:
    """Return a function that spells numbers in a format such as `0.0%`, with this decimal mark."""
    code = _LITERAL.sub("", code[:255].lower()).partition(";")[0]
    has_time = "h" in code or "s" in code or "[m" in code
    if "d" in code or "y" in code or ("m" in code and not has_time):
        return partial(_date, from_1904=from_1904, mark=mark)
    if has_time:
        return partial(_time, code=code, from_1904=from_1904, mark=mark)
    return partial(percentage if "%" in code else number, mark=mark)


def number(value: float, mark: str) -> str:
    return short_number(value).replace(".", mark)


def percentage(value: float, mark: str) -> str:
    # A spreadsheet keeps 15 digits. More would turn 0.07 into 7.000000000000001%.
    return number(float(f"{100 * value:.15g}"), mark) + "%"


def moment(when: datetime) -> str:
    return str(when).removesuffix(" 00:00:00")


def _date(days: float, from_1904: bool, mark: str) -> str:
    if 0 < days < 1 and not from_1904:
        return clock(days * _DAY_SECONDS, "hh:mm:ss")
    # Excel counts a 29 February 1900, which there never was.
    last_of_1899 = 31 if 0 < days < 60 else 30
    start = datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, last_of_1899)
    try:
        return moment(start + timedelta(milliseconds=round(days * _DAY_SECONDS * 1000)))
    except (OverflowError, ValueError):
        return number(days, mark)


def _time(days: float, code: str, from_1904: bool, mark: str) -> str:
    if not math.isfinite(days * _DAY_SECONDS * 1000):
        return number(days, mark)
    if days > 366 and "[" not in code:  # a timestamp whose format hides the date
        return _date(days, from_1904, mark)
    return clock(days * _DAY_SECONDS, code)


def clock(seconds: float, code: str = "h:mm:ss") -> str:
    """Spell all of a time, to the millisecond, in the style of `code` as far as that is safe.

    Two parts could be hours and minutes or minutes and seconds, so only a time of day in whole
    minutes is left with two.
    """
    whole, milliseconds = divmod(round(abs(seconds) * 1000), 1000)
    hours = whole // 3600
    is_time_of_day = seconds >= 0 and hours < 24
    half = ""
    if ("am/pm" in code or "a/p" in code) and is_time_of_day:
        half = " AM" if hours < 12 else " PM"
        hours = (hours - 1) % 12 + 1
    text = f"{hours:0{2 if 'hh' in code else 1}}:{whole // 60 % 60:02}"
    if "s" in code or whole % 60 or milliseconds or not is_time_of_day:
        text += f":{whole % 60:02}"
    if milliseconds:
        text += f".{milliseconds:03}".rstrip("0")
    return f"{'-' if seconds < 0 else ''}{text}{half}"
