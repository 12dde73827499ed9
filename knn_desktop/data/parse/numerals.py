"""Numbers are read as people write them. A style holds for a whole column, never for one cell."""

import math
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from knn_desktop.data.limits import MAX_MAGNITUDE
from knn_desktop.data.parse.clocks import are_spans, clock_unit, is_clock, read_clock, write_clock
from knn_desktop.data.parse.units import is_same_unit

OTHER_MARK = {".": ",", ",": "."}
HALF_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F)}  # from East Asian keyboards

_LONGEST = 400  # characters; a longer cell is no number, so no pattern has to search it
_CODES = "USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|BRL|MXN|ZAR|HKD|SGD|AED"
_CURRENCY = rf"(?:[A-Z]{{0,2}}\$|[€£¥₹₩₽₺₪฿₫₱₦₴]|(?:{_CODES}|Rs\.?|Rp|kr\.?|zł|Kč)(?![A-Za-z]))"
_MEASURE = r"[%‰]|°[CF]?|[kmµ]?g|[kcm]m|ml|lbs?|(?<=\s)[^\W\d_]{1,8}(?:/[^\W\d_]{1,3})?"
_POWERS = {"k": 3, "thousand": 3, "m": 6, "mm": 6, "mn": 6, "mio": 6, "million": 6}
_POWERS |= {"b": 9, "bn": 9, "billion": 9, "t": 12, "tn": 12, "trillion": 12}
# Without a currency, `5m` may be metres and `300 K` a temperature.
_SCALE = (
    rf"(?(before)\s?(?i:{'|'.join(_POWERS)})"
    rf"|(?:[kKMB]|bn|\s(?:thousand|[mb]illion|trillion)|\s?(?:[kKmM]|bn)(?=\s?{_CURRENCY})))"
    r"(?![a-z])"
)
_LIMIT = r"[<>]=?|[≤≥]"
_IS_CURRENCY = re.compile(_CURRENCY).fullmatch
_NO_AMOUNT = re.compile(rf"({_CURRENCY})\s*[-–—]|[-–—]\s*({_CURRENCY})").fullmatch
_PARTS = re.compile(
    rf"(?:(?P<limit>{_LIMIT})\s?)?(?P<open>\(\s*)?(?P<sign>[-+−–])?"
    rf"(?:(?P<before>{_CURRENCY})\s*(?:(?P<late_sign>[-−])|(?P<late_open>\(\s*))?)?"
    r"(?P<digits>[.,]?\d(?:[\d.,'’\s]*[\d.,])?)"
    rf"(?:[eE](?P<power>[-+]?\d+)|(?P<scale>{_SCALE}))?(?(late_open)\s*\))(?P<end_sign>-)?"
    rf"(?:\s?(?P<after>{_CURRENCY}|{_MEASURE}))??(?(open)\s*\))"
    r"(?:\s?(?:(?P<debit>DR|Dr|DB)|CR|Cr)\.?)?"
).fullmatch


def _digits_pattern(mark: str) -> re.Pattern[str]:
    """Match groups of three, or India's of two. `0,435` has none: no group starts with 0."""
    gap = rf"[{OTHER_MARK[mark]}'’\s]"
    grouped = rf"[1-9]\d{{0,2}}(?P<gap>{gap})\d{{3}}(?:(?P=gap)\d{{3}})*"
    lakhs = r"|[1-9]\d?(?:,\d\d)+,\d{3}" if mark == "." else ""
    return re.compile(rf"(?:\d*|{grouped}{lakhs})(?:[{mark}]\d*)?")


_DIGITS = {mark: _digits_pattern(mark) for mark in OTHER_MARK}
_GAPS = {mark: re.compile(rf"[^\d{mark}]") for mark in OTHER_MARK}
_PLAIN = {
    mark: re.compile(rf"[-+]?(?:\d++[{mark}]?\d*+|[{mark}]\d++)(?:[eE][-+]?\d++)?", re.ASCII)
    for mark in OTHER_MARK
}
_CLEAR = re.compile(r"-?\d++(?:\.(?:\d\d?|\d{4,}+))?").fullmatch


def is_plain(text: str, mark: str) -> bool:
    """Return whether the text is a number with no separators or unit."""
    return _PLAIN[mark].fullmatch(text) is not None


def _split(text: str, mark: str) -> tuple[float, str]:
    """Return a cell's value, or NaN, and the unit written with it."""
    if is_plain(text, mark):
        return float(text.replace(",", ".")), ""
    parts = _parts(text)
    if not parts:
        dash = len(text) <= _LONGEST and _NO_AMOUNT(text)
        return (0.0, dash[1] or dash[2]) if dash else (math.nan, "")
    signs = parts.group("open", "sign", "late_sign", "late_open", "end_sign", "debit")
    signs = tuple(filter(None, signs))
    is_clear = len(signs) < 2 and not (parts["before"] and parts["after"])
    if not is_clear or not _DIGITS[mark].fullmatch(parts["digits"]):
        return math.nan, ""
    power = _POWERS[parts["scale"].strip().lower()] if parts["scale"] else parts["power"] or 0
    size = float(f"{_GAPS[mark].sub('', parts['digits']).replace(',', '.')}e{power}")
    return (size if signs in ((), ("+",)) else -size), parts["before"] or parts["after"] or ""


def _parts(text: str) -> re.Match[str] | None:
    if len(text) > _LONGEST:
        return None
    return _PARTS(text if text.isascii() else text.translate(HALF_WIDTH))


def is_numeral(text: str) -> bool:
    """Return whether the text is a number in any style."""
    return any(not math.isnan(_split(text, mark)[0]) for mark in OTHER_MARK)


def is_limit(text: str) -> bool:
    """Return whether a numeral only bounds its value, as `<0.5` does."""
    return text.startswith(("<", ">", "≤", "≥"))


def is_debit(text: str) -> bool:
    return "D" in text and (parts := _parts(text)) is not None and bool(parts["debit"])


def could_be_label(text: str) -> bool:
    """Return whether a numeral is as likely the name of a level: `>50K`, `4K` or `2B`."""
    return is_limit(text) or (text[-1:] in "kKMB" and text[:-1].isdecimal())


@dataclass(frozen=True)
class NumberStyle:
    decimal: str = "."
    unit: str = ""  # dropped without scaling: 12% is 12
    is_fraction: bool = False  # a workbook's percentage, where 12% is 0.12

    @property
    def is_clock(self) -> bool:
        """Return whether the cells are durations or times of day, whose values are seconds."""
        return ":" in self.unit

    def read(self, text: str) -> float:
        """Return the value, or NaN unless the text is a number in this style and within range."""
        if self.is_clock:
            value = 0.0 if text == "0" else read_clock(text, self.unit)
            return value if abs(value) <= MAX_MAGNITUDE else math.nan
        value, unit = _split(text, self.decimal)
        # Among percentages, a bare 0.5 could be a half or a two-hundredth.
        fits = is_same_unit(unit, self.unit) or (not unit and (self.unit != "%" or value == 0))
        if self.is_fraction and unit == "%":
            value = float(f"{value / 100:.15g}")  # the digits that a spreadsheet keeps
        return value if fits and abs(value) <= MAX_MAGNITUDE else math.nan

    def write(self, value: float) -> str:
        if self.is_clock:
            return write_clock(value, self.unit)
        if self.unit != "%":
            return short_number(value).replace(".", self.decimal)
        percent = float(f"{value * 100:.15g}") if self.is_fraction else value
        return short_number(percent).replace(".", self.decimal) + "%"


def short_number(value: float) -> str:
    """Return the shortest spelling that reads back as exactly this value."""
    return repr(float(value) + 0.0).removesuffix(".0")


class Evidence(NamedTuple):
    """The evidence is what a column's cells say about the style of its numbers."""

    mark: str | None  # the decimal mark that most of the clear cells have
    ambiguous: str | None  # a cell such as 1,234, which reads both ways
    unit: str


def weigh(counts: Mapping[str, int]) -> Evidence:
    """Weigh the evidence of each spelling by the number of cells that have it."""
    marks: Counter[str] = Counter()
    units: Counter[str] = Counter()
    clocks: dict[str, int] = {}
    ambiguous = None
    for text, count in counts.items():
        if _CLEAR(text):  # most cells are, and need no closer look
            units[""] += count
            marks["."] += count * ("." in text)
            continue
        point, unit = _split(text, ".")
        comma, comma_unit = _split(text, ",")
        if math.isnan(point) and math.isnan(comma):
            if is_clock(text):
                clocks[text] = count
            continue
        units[unit or comma_unit] += count
        if math.isnan(point) or math.isnan(comma):
            marks["," if math.isnan(point) else "."] += count
        elif point != comma:
            ambiguous = ambiguous or text
    if clocks and not are_spans(clocks):
        units[clock_unit(clocks)] = sum(clocks.values()) + counts.get("0", 0)
    # A currency sign on only some cells changes nothing; any other unit has to be the usual one.
    if any(map(_IS_CURRENCY, units)):
        del units[""]
    return Evidence(
        max(OTHER_MARK, key=marks.__getitem__) if marks.total() else None,
        ambiguous,
        max(sorted(units), key=units.__getitem__, default=""),
    )
