"""Durations and times of day are read as seconds."""

import math
import re
from collections.abc import Collection, Iterable

HOURS_FIRST, MINUTES_FIRST, IN_FULL = "h:mm", "m:ss", "h:mm:ss"
"""A column's unit says what a cell of two parts means. Beside full times it is m:ss."""

ZONE = (
    r"(?:\s?(?:Z|UTC|GMT|(?-i:MSK|[A-Z]{1,3}[SDE]T|[CEW]ET|HKT|SGT)))?"
    r"(?:\s?[-+](?:0?\d|1[0-4])(?::?(?:00|30|45))?)?"
    r"(?: (?-i:[A-Z]{2,4}T)|\[[\w/+-]{1,40}\])?"
)
"""This pattern matches what may follow a time: `Z`, `+10:00`, `GMT+1` or `[Europe/Paris]`."""

_SPAN = re.compile(r"(\d\d?:\d\d) ?-(\d\d?(?::\d\d)?)").fullmatch
_CLOCK = re.compile(
    r"(?P<sign>-)?(?:(?P<days>\d{1,9}) days?,? )?(?P<first>\d{1,30}):(?P<second>[0-5]\d)"
    r"(?::(?P<third>[0-5]\d))?(?P<fraction>[.,]\d{1,9})?(?:\s?(?P<half>[AP])\.?M\.?)?" + ZONE,
    re.IGNORECASE,
).fullmatch
_AMOUNT = r"(\d{1,9}(?:\.\d{1,9})?)"
_IN_WORDS = re.compile(
    rf"(PT?)?(?:{_AMOUNT} ?d(?:ays?)?,? ?T?)?(?:{_AMOUNT} ?h(?:ours?|rs?)?,? ?)?"
    rf"(?:{_AMOUNT} ?m(?:in(?:ute)?s?)?,? ?)?(?:{_AMOUNT} ?s(?:ec(?:ond)?s?)?)?",
    re.IGNORECASE,
).fullmatch


def read_clock(text: str, unit: str = IN_FULL) -> float:
    """Read `1:05:27`, `5:27`, `8:30 PM`, `1h 5m` or `PT1H5M`. Anything else gives NaN."""
    if not (parts := _CLOCK(text)):
        words = _IN_WORDS(text)
        amounts = zip(words.groups()[1:], (86_400, 3_600, 60, 1), strict=True) if words else ()
        seconds = [float(amount) * size for amount, size in amounts if amount]
        return sum(seconds) if seconds else math.nan
    first, second = int(parts["first"]), int(parts["second"])
    if parts["half"]:
        if first > 12:
            return math.nan
        first = first % 12 + (12 if parts["half"] in "Pp" else 0)
    whole = first * 60 + second
    if parts["third"] or parts["half"] or (unit == HOURS_FIRST and not parts["fraction"]):
        whole = whole * 60 + int(parts["third"] or 0)
    whole += 86_400 * int(parts["days"] or 0)
    return float(f"{parts['sign'] or ''}{whole}.{(parts['fraction'] or '.')[1:]}")


def is_clock(text: str) -> bool:
    """Return whether the text can only be a time. `5m` and `3d` alone could be much else."""
    if ":" in text:
        return _CLOCK(text) is not None
    words = _IN_WORDS(text)
    is_iso = text.startswith("PT")
    return words is not None and sum(map(bool, words.groups()[1:])) >= (1 if is_iso else 2)


def are_spans(texts: Collection[str]) -> bool:
    """Tell spans such as `09:00-10:00` from times west of Greenwich, which share an offset."""
    spans = [span for span in map(_SPAN, texts) if span]
    starts = {span[1] for span in spans}
    ends = {span[2] for span in spans}
    return 2 * len(spans) > len(texts) and len(starts) < 2 * len(ends)


def clock_unit(texts: Iterable[str]) -> str:
    """Two parts are hours and minutes, unless some cell shows that they are not."""
    found = [parts for parts in map(_CLOCK, texts) if parts]
    short = [parts for parts in found if not parts["third"]]
    if not short:
        return IN_FULL
    if any(parts["fraction"] or int(parts["first"]) > 24 for parts in short):
        return MINUTES_FIRST if len(short) == len(found) else IN_FULL
    # A form leaves out zero seconds (08:30, 08:30:15), and a player zero hours (5:27, 1:05:27).
    pads_hours = all(len(parts["first"]) == 2 and parts["first"] != "00" for parts in found)
    is_time_of_day = pads_hours or any(parts["half"] for parts in found)
    return HOURS_FIRST if len(short) == len(found) or is_time_of_day else IN_FULL


def write_clock(seconds: float, unit: str) -> str:
    """Return a spelling that `read_clock` reads back, to the microsecond."""
    whole, micro = divmod(round(abs(seconds) * 1e6), 10**6)
    minutes, rest = divmod(whole, 60)
    text = str(minutes) if unit == MINUTES_FIRST else f"{minutes // 60}:{minutes % 60:02}"
    if rest or micro or unit != HOURS_FIRST:
        text += f":{rest:02}" + f".{micro:06}".rstrip("0").rstrip(".")
    return f"-{text}" if seconds < 0 else text
