"""Arithmetic is in floats. A result that is undefined or too large is blank, and is counted."""

from collections.abc import Callable
from functools import partial, reduce

import numpy as np

from knn_desktop.data.expressions.calls import MAX_ARGUMENTS, Call, Function
from knn_desktop.data.expressions.closeness import are_close, snapped_to_whole
from knn_desktop.data.expressions.operands import Operand, Type, as_type, read_as, whole_argument
from knn_desktop.util.arrays import Floats

_LARGE = "a result too large to hold"
_ZERO = "division by zero"
_LOGARITHM = "the logarithm of zero or a negative"
_POWER = "a power that is undefined or too large"
_FIRST_DAY, _LAST_DAY = -719_162, 2_932_897  # the years 1 to 9999


def _apply(operation: Callable[..., Floats], cause: str, call: Call, *operands: Operand) -> Operand:
    given = [as_type(Type.NUMBER, operand) for operand in operands]
    return call.checked(operation(*given), cause, *given)


def _numeric(
    operation: Callable[..., Floats], count: int, cause: str = _LARGE, *described: str
) -> Function:
    return Function(partial(_apply, operation, cause), count, count, *described)


def _moved(call: Call, date: Operand, days: Floats) -> Operand:
    moved = date.values + days
    moved = np.where((moved < _FIRST_DAY) | (moved >= _LAST_DAY), np.inf, moved)
    return Operand(Type.DATE, call.checked(moved, "a date out of range", date.values, days).values)


def _add(call: Call, left: Operand, right: Operand) -> Operand:
    if right.type is Type.DATE:
        left, right = right, left
    if left.type is Type.DATE:
        return _moved(call, left, as_type(Type.NUMBER, right))
    return _apply(np.add, _LARGE, call, left, right)


def _subtract(call: Call, left: Operand, right: Operand) -> Operand:
    if Type.DATE not in (left.type, right.type):
        return _apply(np.subtract, _LARGE, call, left, right)
    if right.type is Type.NUMBER:
        return _moved(call, left, -right.values)
    return Operand(Type.NUMBER, np.asarray(as_type(Type.DATE, left) - as_type(Type.DATE, right)))


def _logarithm(values: Floats, base: Floats | None = None) -> Floats:
    if base is None:
        return np.log(values)
    return np.asarray(np.log10(values) / np.log10(np.where(base > 0, base, np.nan)))


def _round(call: Call, operand: Operand, digits: Operand | None = None) -> Operand:
    """Round halves away from zero, as a spreadsheet does, even where a float falls just short."""
    places = whole_argument(digits, -15, 15) if digits else 0
    values = as_type(Type.NUMBER, operand)
    scale = 10.0 ** abs(places)
    scaled = np.abs(values) * scale if places >= 0 else np.abs(values) / scale
    whole = np.where(scaled < 1e14, np.floor(scaled + 0.5 + np.spacing(scaled)), np.rint(scaled))
    rounded = whole / scale if places >= 0 else whole * scale
    return Operand(Type.NUMBER, np.asarray(np.copysign(rounded, values) + 0.0))


def _whole(direction: np.ufunc, call: Call, operand: Operand) -> Operand:
    values = as_type(Type.NUMBER, operand)
    values = values if call.is_strict else snapped_to_whole(values)
    return Operand(Type.NUMBER, np.asarray(direction(values)))


def _remainder(call: Call, *operands: Operand) -> Operand:
    value, divisor = (as_type(Type.NUMBER, operand) for operand in operands)
    rest = np.mod(value, divisor)
    if not call.is_strict:
        has_fraction = (value != np.floor(value)) | (divisor != np.floor(divisor))
        is_multiple = are_close(value, np.rint(value / divisor) * divisor)
        rest = np.where(has_fraction & is_multiple, 0.0, rest)
    return call.checked(rest, _ZERO, value, divisor)


def _extreme(pick: np.ufunc, call: Call, *operands: Operand) -> Operand:
    type = Type.DATE if any(one.type is Type.DATE for one in operands) else Type.NUMBER
    return Operand(type, np.asarray(reduce(pick, (as_type(type, one) for one in operands))))


def _total(is_mean: bool, call: Call, *operands: Operand) -> Operand:
    given = [as_type(Type.NUMBER, operand) for operand in operands]
    known = reduce(np.add, (1.0 - np.isnan(values) for values in given))
    known = np.where(known > 0, known, np.nan)
    total = reduce(np.add, map(np.nan_to_num, given))
    return call.checked(total / known if is_mean else total, _LARGE, known)


def _number(call: Call, operand: Operand) -> Operand:
    if operand.type is not Type.TEXT:
        return Operand(Type.NUMBER, operand.values)
    return call.checked(read_as(Type.NUMBER, operand), "text that is no number", operand.values)


def _row_numbers(call: Call) -> Operand:
    return Operand(Type.NUMBER, np.arange(1.0, call.rows + 1))


def _across(run: Callable[..., Operand], name: str = "", what: str = "") -> Function:
    usage = f"{name}(a, b, …)" if name else ""
    return Function(run, 2, MAX_ARGUMENTS, usage, f"The {what} within each row, skipping blanks.")


ARITHMETIC = {
    "+": Function(_add, 2, 2),
    "-": Function(_subtract, 2, 2),
    "*": _numeric(np.multiply, 2),
    "/": _numeric(np.divide, 2, _ZERO),
    "%": Function(_remainder, 2, 2),
    "^": _numeric(np.power, 2, _POWER),
    "mod": Function(_remainder, 2, 2),
    "power": _numeric(np.power, 2, _POWER),
    "negate": _numeric(np.negative, 1),
    "abs": _numeric(np.abs, 1, _LARGE, "abs(x)", "x without its sign."),
    "sqrt": _numeric(np.sqrt, 1, "the square root of a negative", "sqrt(x)", "The square root."),
    "exp": _numeric(np.exp, 1, _LARGE, "exp(x)", "e to the power of x."),
    "log": Function(
        partial(_apply, _logarithm, _LOGARITHM), 1, 2, "log(x)", "The natural logarithm, to base e."
    ),
    "ln": _numeric(np.log, 1, _LOGARITHM),
    "log10": _numeric(np.log10, 1, _LOGARITHM, "log10(x)", "The logarithm to base 10."),
    "log2": _numeric(np.log2, 1, _LOGARITHM),
    "round": Function(_round, 1, 2, "round(x, digits)", "x to that many decimals."),
    "floor": Function(partial(_whole, np.floor), 1, 1, "floor(x)", "x rounded down."),
    "ceiling": Function(partial(_whole, np.ceil), 1, 1, "ceiling(x)", "x rounded up."),
    "ceil": Function(partial(_whole, np.ceil), 1, 1),
    "min": _across(partial(_extreme, np.fmin), "min", "smallest"),
    "max": _across(partial(_extreme, np.fmax), "max", "largest"),
    "sum": _across(partial(_total, False), "sum", "total"),
    "mean": _across(partial(_total, True), "mean", "mean"),
    "average": _across(partial(_total, True)),
    "number": Function(_number, 1, 1, "number(x)", "A text read as a number."),
    "row": Function(_row_numbers, 0, 0, "row()", "The row's number, from 1."),
}
