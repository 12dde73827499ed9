"""The functions of text each work once for each level, not for each row."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from knn_desktop.data.expressions.calls import MAX_ARGUMENTS, Call, Function
from knn_desktop.data.expressions.operands import (
    Misuse,
    Operand,
    Type,
    as_text,
    text_argument,
    whole_argument,
)

MAX_TEXT = 1_000  # characters, so that joining a text with itself cannot fill the memory


def _change(change: Callable[[str], str], call: Call, operand: Operand) -> Operand:
    text = as_text(operand)
    return text.relabelled([change(level).strip() for level in text.levels])


def _end(is_left: bool, call: Call, operand: Operand, count: Operand | None = None) -> Operand:
    length = whole_argument(count, 1, MAX_TEXT) if count else 1
    return _change(lambda level: level[:length] if is_left else level[-length:], call, operand)


def _test(test: Callable[[str, str], bool], call: Call, operand: Operand, part: Operand) -> Operand:
    text = as_text(operand)
    wanted = text_argument(part).casefold()
    return Operand(Type.TRUTH, text.by_level([test(n.casefold(), wanted) for n in text.levels]))


def _length(call: Call, operand: Operand) -> Operand:
    text = as_text(operand)
    return Operand(Type.NUMBER, text.by_level([*map(len, text.levels)]))


def _concat(call: Call, *operands: Operand) -> Operand:
    joined, *others = map(as_text, operands)
    for other in others:
        width = len(other.levels)
        pairs = np.asarray(joined.values * width + other.values)
        codes, distinct = pd.factorize(pairs.ravel())
        labels = [joined.levels[int(n // width)] + other.levels[int(n % width)] for n in distinct]
        if max(map(len, labels), default=0) > MAX_TEXT:
            raise Misuse(f"The joined text is longer than the limit of {MAX_TEXT:,} characters.")
        values = np.where(codes < 0, np.nan, codes).reshape(pairs.shape)
        joined = Operand(Type.TEXT, values).relabelled(labels)
    return joined


def _tester(name: str, test: Callable[[str, str], bool], verb: str) -> Function:
    purpose = f"Whether x {verb} the text, in either letter case."
    return Function(partial(_test, test), 2, 2, f'{name}(x, "text")', purpose)


TEXTS = {
    "contains": _tester("contains", str.__contains__, "contains"),
    "startswith": _tester("startswith", str.startswith, "starts with"),
    "endswith": _tester("endswith", str.endswith, "ends with"),
    "lower": Function(partial(_change, str.lower), 1, 1, "lower(x)", "x in small letters."),
    "upper": Function(partial(_change, str.upper), 1, 1, "upper(x)", "x in capitals."),
    "left": Function(partial(_end, True), 1, 2, "left(x, n)", "The first n characters."),
    "right": Function(partial(_end, False), 1, 2, "right(x, n)", "The last n characters."),
    "length": Function(_length, 1, 1, "length(x)", "The number of characters."),
    "len": Function(_length, 1, 1),
    "concat": Function(_concat, 2, MAX_ARGUMENTS, "concat(a, b, …)", "The texts joined."),
    "text": Function(lambda call, x: as_text(x), 1, 1, "text(x)", "A number or date as a label."),
}
