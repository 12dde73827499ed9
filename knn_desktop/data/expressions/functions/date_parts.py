"""These functions take the parts of a date, and make a date from its parts."""

from collections.abc import Callable
from functools import partial

import numpy as np

from knn_desktop.data.expressions.calls import Call, Function
from knn_desktop.data.expressions.operands import Misuse, Operand, Type, as_type, read_as
from knn_desktop.data.parse.dates import SHORT_MONTHS
from knn_desktop.util.arrays import Floats, Ints

_MINUTES_A_DAY = 1_440
_NO_DATE = "a value that is no date"
_MONTHS = tuple(map(str.title, SHORT_MONTHS))
_DAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")


def _convert(counts: Ints, unit: str, wanted: str) -> Ints:
    """Convert days, months or years since 1970 to another of those units."""
    return counts.astype(f"datetime64[{unit}]").astype(f"datetime64[{wanted}]").astype(np.intp)


def _day_within(unit: str, days: Ints) -> Ints:
    return days - _convert(_convert(days, "D", unit), unit, "D") + 1


def _weekday(days: Ints) -> Ints:
    return (days + 3) % 7 + 1  # 1 January 1970 was a Thursday


def _month(days: Ints) -> Ints:
    return _convert(days, "D", "M") % 12 + 1


def _week(days: Ints) -> Ints:
    """An ISO week belongs to the year of its Thursday."""
    return (_day_within("Y", days - _weekday(days) + 4) + 6) // 7


def _part(of: Callable[[Ints], Ints], per: int, call: Call, date: Operand) -> Operand:
    """Return a part of each date. `of` takes whole units of `per` minutes since 1970."""
    days = as_type(Type.DATE, date)
    # Rounded to the millisecond, since 10:00 is no exact fraction of a day.
    minutes = np.rint(np.nan_to_num(days) * 86_400_000).astype(np.int64) // 60_000
    return Operand(Type.NUMBER, np.where(np.isnan(days), np.nan, of(minutes // per)))


def _named(of: Callable[[Ints], Ints], names: tuple[str, ...], call: Call, d: Operand) -> Operand:
    numbers = _part(of, _MINUTES_A_DAY, call, d).values
    return Operand(Type.TEXT, np.asarray(numbers - 1), names, is_ordered=True)


def _moment(call: Call, operand: Operand) -> Operand:
    read = read_as if operand.type is Type.TEXT else as_type
    days = read(Type.DATE, operand)
    return Operand(Type.DATE, call.checked(days, _NO_DATE, operand.values).values)


def _date(call: Call, *operands: Operand) -> Operand:
    if len(operands) == 2:
        raise Misuse("Write date(text) or date(year, month, day).")
    if len(operands) == 3:
        given = [as_type(Type.NUMBER, operand) for operand in operands]
        days = call.checked(_days_of(*given), _NO_DATE, *given).values
    else:
        days = np.asarray(np.floor(_moment(call, *operands).values))
    return Operand(Type.DATE, days, is_days=True)


def _days_of(*given: Floats) -> Floats:
    year, month, day = (np.nan_to_num(part).clip(0, 10_000).astype(np.intp) for part in given)
    days = _convert((year - 1970) * 12 + month - 1, "M", "D") + day - 1
    is_real = (year % 10_000 > 0) & (_month(days) == month) & (_day_within("M", days) == day)
    return np.where(is_real, days, np.nan)


_PARTS: dict[str, tuple[Callable[[Ints], Ints], int, str]] = {
    "year": (lambda days: _convert(days, "D", "Y") + 1970, _MINUTES_A_DAY, "The year."),
    "quarter": (lambda days: (_month(days) + 2) // 3, _MINUTES_A_DAY, "The quarter, 1 to 4."),
    "month": (_month, _MINUTES_A_DAY, "The month, 1 to 12."),
    "week": (_week, _MINUTES_A_DAY, "The ISO week, 1 to 53."),
    "day": (partial(_day_within, "M"), _MINUTES_A_DAY, "The day of the month."),
    "dayofyear": (partial(_day_within, "Y"), _MINUTES_A_DAY, "The day of the year, 1 to 366."),
    "weekday": (_weekday, _MINUTES_A_DAY, "The day of the week, 1 for Monday to 7 for Sunday."),
    "hour": (lambda hours: hours % 24, 60, "The hour, 0 to 23."),
    "minute": (lambda minutes: minutes % 60, 1, "The minute, 0 to 59."),
}
DATE_PARTS = {
    **{
        name: Function(partial(_part, of, per), 1, 1, f"{name}(date)", purpose)
        for name, (of, per, purpose) in _PARTS.items()
    },
    "monthname": Function(
        partial(_named, _month, _MONTHS), 1, 1, "monthname(date)", "Jan to Dec, in order."
    ),
    "dayname": Function(
        partial(_named, _weekday, _DAYS), 1, 1, "dayname(date)", "Mon to Sun, in order."
    ),
    "date": Function(_date, 1, 3, "date(year, month, day)", "A day from its parts, or date(x)."),
    "datetime": Function(_moment, 1, 1, "datetime(text)", "A text read as a date with its time."),
}
