"""Numbers as people write them. A style is chosen for a whole column, never for one cell."""

import math
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

OTHER_MARK = {".": ",", ",": "."}
HALF_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F)}  # from East Asian keyboards

_CURRENCY = r"(?:[A-Z]{0,2}\$|[€£¥₹₩₽₺₪฿]|(?:USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD)(?![A-Za-z]))"
_MEASURE = r"[%‰]|°[CF]?|[kmµ]?g|[kcm]m|ml|lbs?|(?<=\s)[^\W\d_]{1,8}(?:/[^\W\d_]{1,3})?"
_IS_CURRENCY = re.compile(_CURRENCY).fullmatch
_PARTS = re.compile(
    rf"(?P<open>\()?(?P<sign>[-+−–])?(?:(?P<before>{_CURRENCY})\s?(?P<late_sign>[-−])?)?"
    r"(?P<digits>[.,]?\d(?:[\d.,'’\s]*[\d.,])?)(?P<power>[eE][-+]?\d+)?(?P<end_sign>-)?"
    rf"(?:\s?(?P<after>{_CURRENCY}|{_MEASURE}))?(?(open)\))"
).fullmatch


def _digits_pattern(mark: str) -> re.Pattern[str]:
    """Groups of three, or India's groups of two. `0,435` has none: no group starts with 0."""
    gap = rf"[{OTHER_MARK[mark]}'’\s]"
    grouped = rf"[1-9]\d{{0,2}}(?P<gap>{gap})\d{{3}}(?:(?P=gap)\d{{3}})*"
    lakhs = r"|[1-9]\d?(?:,\d\d)+,\d{3}" if mark == "." else ""
    return re.compile(rf"(?:\d*|{grouped}{lakhs})(?:[{mark}]\d*)?")


_DIGITS = {mark: _digits_pattern(mark) for mark in OTHER_MARK}
_GAPS = {mark: re.compile(rf"[^\d{mark}]") for mark in OTHER_MARK}
_PLAIN = {
    mark: re.compile(rf"[-+]?(?:\d+[{mark}]?\d*|[{mark}]\d+)(?:[eE][-+]?\d+)?", re.ASCII)
    for mark in OTHER_MARK
}
_CLEAR = re.compile(r"-?\d+(?:\.(?:\d\d?|\d{4,}))?").fullmatch


def is_plain(text: str, mark: str) -> bool:
    """Whether this is a number with no separators or unit."""
    return _PLAIN[mark].fullmatch(text) is not None


def _split(text: str, mark: str) -> tuple[float, str]:
    """A cell's value, or NaN, and the unit written with it."""
    if is_plain(text, mark):
        return float(text.replace(",", ".")), ""
    parts = _PARTS(text if text.isascii() else text.translate(HALF_WIDTH))
    if not parts or not _DIGITS[mark].fullmatch(parts["digits"]):
        return math.nan, ""
    signs = [sign for sign in parts.group("open", "sign", "late_sign", "end_sign") if sign]
    if len(signs) > 1 or (parts["before"] and parts["after"]):
        return math.nan, ""
    size = float(_GAPS[mark].sub("", parts["digits"]).replace(",", ".") + (parts["power"] or ""))
    return (size if signs in ([], ["+"]) else -size), parts["before"] or parts["after"] or ""


def is_numeral(text: str) -> bool:
    """Whether this is a number in any style."""
    return any(not math.isnan(_split(text, mark)[0]) for mark in OTHER_MARK)


@dataclass(frozen=True)
class NumberStyle:
    decimal: str = "."
    unit: str = ""  # dropped without scaling: 12% is 12
    is_fraction: bool = False  # a workbook's percentage, where 12% is 0.12

    @property
    def is_clock(self) -> bool:
        """Whether the cells are durations or times of day, whose values are seconds."""
        return ":" in self.unit

    def read(self, text: str) -> float:
        """NaN for anything but a finite number in this style."""
        value, unit = _split(text, self.decimal)
        # Among percentages, a bare 0.5 could be a half or a two-hundredth.
        fits = unit == self.unit or (not unit and (self.unit != "%" or value == 0))
        return value if fits and math.isfinite(value) else math.nan

    def write(self, value: float) -> str:
        return short_number(value).replace(".", self.decimal) + "%" * (self.unit == "%")


def short_number(value: float) -> str:
    """The shortest spelling that reads back as exactly this value."""
    return repr(float(value) + 0.0).removesuffix(".0")


class Evidence(NamedTuple):
    """What a column's cells say about its style."""

    mark: str | None  # the decimal mark that most of the clear cells have
    ambiguous: str | None  # a cell such as 1,234, which reads both ways
    unit: str


def weigh(counts: Mapping[str, int]) -> Evidence:
    """Takes each spelling with the number of cells that have it."""
    marks: Counter[str] = Counter()
    units: Counter[str] = Counter()
    ambiguous = None
    for text, count in counts.items():
        if _CLEAR(text):  # most cells are, and need no closer look
            units[""] += count
            marks["."] += count * ("." in text)
            continue
        point, unit = _split(text, ".")
        comma, comma_unit = _split(text, ",")
        if math.isnan(point) and math.isnan(comma):
            continue
        units[unit or comma_unit] += count
        if math.isnan(point) or math.isnan(comma):
            marks["," if math.isnan(point) else "."] += count
        elif point != comma:
            ambiguous = ambiguous or text
    # A currency sign on only some cells changes nothing; any other unit has to be the usual one.
    if any(map(_IS_CURRENCY, units)):
        del units[""]
    return Evidence(
        max(OTHER_MARK, key=marks.__getitem__) if marks.total() else None,
        ambiguous,
        max(sorted(units), key=units.__getitem__, default=""),
    )
