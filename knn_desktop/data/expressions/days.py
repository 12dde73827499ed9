"""A date with no time means its whole day. This module tells which dates those are."""

import math
import re
from collections.abc import Sequence

from knn_desktop.data.expressions.operands import Operand, Type
from knn_desktop.data.parse.dates import read_date

_TIME = re.compile(r":|-\d\d[T ]\d")
_WITH_POINTS = re.compile(r"\d+\.")  # 1.2.2024 has its day first wherever it is written


def is_day(operand: Operand) -> bool:
    """Return whether the operand holds dates that have no time."""
    if operand.type is not Type.TEXT:
        return operand.is_days
    return not any(_TIME.search(label) or math.isnan(read_date(label)) for label in operand.levels)


def compares_days(left: Operand, right: Operand) -> bool:
    """Return whether two dates are compared by their days. A date that is written out decides."""
    if Type.DATE not in (left.type, right.type):
        return False
    written = [one for one in (left, right) if one.is_constant]
    return any(map(is_day, written or (left, right)))


def give_days(operands: Sequence[Operand]) -> bool:
    """Return whether a date that is worked out from these has no time, in any table."""
    numbers = (one for one in operands if one.type is Type.NUMBER)
    dates = (one for one in operands if one.type in (Type.DATE, Type.TEXT))
    are_whole = all(one.is_constant and one.values % 1 == 0 for one in numbers)
    return are_whole and all(map(is_day, dates))


def two_readings(operand: Operand) -> tuple[float, float] | None:
    """Return the dates that a text such as 1/2/2024 may mean, with the day-first one first."""
    if operand.type is not Type.TEXT or not operand.is_constant or math.isnan(operand.values):
        return None
    label = operand.levels[int(operand.values)]
    day_first = read_date(label, day_first=True)
    month_first = read_date(label, day_first=False)
    differ = abs(day_first - month_first) > 0 and not _WITH_POINTS.match(label)
    return (day_first, month_first) if differ else None
