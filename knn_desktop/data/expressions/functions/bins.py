"""Bins group numbers or dates into ordered ranges. A value on an edge goes to the range above."""

import math
from collections.abc import Sequence
from functools import partial
from itertools import pairwise

import numpy as np

from knn_desktop.data.expressions.calls import MAX_ARGUMENTS, Call, Function
from knn_desktop.data.expressions.closeness import snapped, snapped_together
from knn_desktop.data.expressions.operands import (
    Misuse,
    Operand,
    Type,
    as_type,
    read_as,
    spelled,
    text_argument,
    whole_argument,
)
from knn_desktop.util.arrays import Floats
from knn_desktop.util.text import counted, listed

MAX_BINS = 50
_SLACK = 200  # an edge may move by one part in this many of a range's rows, to be a round number


def equal_count_edges(values: Floats, count: int) -> tuple[float, ...]:
    """Return round edges for `count` ranges of about equal size, or fewer if values are few."""
    ordered = np.sort(values[~np.isnan(values)])
    starts = np.flatnonzero(np.diff(ordered)) + 1  # where each value after the first begins
    count = min(count, len(starts) + 1)
    slack = len(ordered) // (_SLACK * count)
    edges = []
    taken = 0
    below = 0
    for left in range(count - 1, 0, -1):
        # Aim at an equal share of the rows that remain, and leave a value for each later range.
        choices = starts[taken : len(starts) - left + 1]
        start = int(choices[np.abs(choices - below - (len(ordered) - below) / (left + 1)).argmin()])
        low, high = max(start - 1 - slack, below), min(start + slack, int(choices[-1]))
        edges.append(_roundest(float(ordered[low]), float(ordered[high])))
        below = int(np.searchsorted(ordered, edges[-1]))
        taken = int(np.searchsorted(starts, below, "right"))
    return tuple(edges)


def _roundest(low: float, high: float) -> float:
    """Return the number with the fewest digits that is above `low` and at most `high`."""
    if low < 0 <= high:
        return 0.0
    first = -math.floor(math.log10(max(abs(low), abs(high))))
    for digits in range(first, first + 15):
        for near in round((low + high) / 2, digits), round(high, digits):
            if low < near <= high:
                return near
    return high


def _range_labels(type: Type, edges: Sequence[float]) -> list[str]:
    texts = [spelled(type, edge) for edge in edges]
    if len(set(texts)) < len(texts):
        texts = [repr(edge) for edge in edges]
    below, above = ("before", "and later") if type is Type.DATE else ("under", "and over")
    inner = (f"{low} to {below} {high}" for low, high in pairwise(texts))
    return [f"{below} {texts[0]}", *inner, f"{texts[-1]} {above}"] if texts else ["all"]


def _split(type: Type, given: Sequence[Operand]) -> tuple[list[Operand], list[str]]:
    """Return the count or the edges, and the names that follow them."""
    numbers, names = [], []
    for one in given:
        if not one.is_constant or np.isnan(one.values):
            raise Misuse("This must be a number, or a name in quotes.", one)
        is_date = type is Type.DATE and one.type is Type.TEXT and not np.isnan(read_as(type, one))
        if one.type is Type.TEXT and not is_date:
            names.append(text_argument(one).strip())
        elif names:
            raise Misuse("The edges come before the names.", one)
        else:
            numbers.append(one)
    if len({*names} - {""}) < len(names):
        raise Misuse("Each range needs a name of its own.")
    return numbers, names


def _group(call: Call, value: Operand, *given: Operand, may_count: bool) -> Operand:
    type = Type.DATE if value.type is Type.DATE else Type.NUMBER
    values = as_type(type, value)
    numbers, names = _split(type, given)
    # A fraction is an edge. So is one number with two names, unless it is their count.
    is_count = len(numbers) == 1 and numbers[0].type is Type.NUMBER
    is_count = is_count and numbers[0].values % 1 == 0
    is_count = is_count and (len(names) != 2 or numbers[0].values == 2)
    if may_count and (is_count or not numbers):
        count = whole_argument(numbers[0], 2, MAX_BINS) if numbers else len(names)
        if call.place not in call.edges:
            sample = values.ravel() if call.is_strict else snapped_together(values.ravel())
            call.edges[call.place] = equal_count_edges(sample, count)
        edges = call.edges[call.place]
        if len(edges) + 1 < count and len(names) == count:
            raise Misuse(f"It has too few different values for {count} ranges.", value)
    else:
        edges = tuple(float(as_type(type, one)) for one in numbers)
        if any(low >= high for low, high in pairwise(edges)):
            raise Misuse("The edges must rise from left to right.")
    labels = _range_labels(type, edges)
    if names and len(names) != len(labels):
        raise Misuse(f"This makes {counted(len(labels), 'range')}, but names {len(names)}.")
    if names:
        meanings = (f"{name} is {label}" for name, label in zip(names, labels, strict=True))
        call.remarks.append(f"Ranges: {listed(meanings, len(names), 6)}.")
    values = values if call.is_strict else snapped(values, edges)
    places = np.where(np.isnan(values), np.nan, np.searchsorted(edges, values, "right"))
    return Operand(Type.TEXT, places, tuple(names or labels), is_ordered=True)


BINS = {
    "bin": Function(
        partial(_group, may_count=True),
        2,
        MAX_ARGUMENTS,
        "bin(x, 3)",
        "Ranges with equally many rows; or give the edges, and then names.",
    ),
    "cut": Function(
        partial(_group, may_count=False),
        2,
        MAX_ARGUMENTS,
        "cut(x, edge, …)",
        "Ranges between these edges, even if there is only one.",
    ),
}
