"""This module spots numbers such as 999 and -99 that stand for no answer."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from knn_desktop.data.names import name_key, names_classes, words_of
from knn_desktop.data.notes import Fix, Note, quoted
from knn_desktop.data.options import ReadOptions
from knn_desktop.data.parse.numerals import NumberStyle, short_number
from knn_desktop.util.arrays import Floats
from knn_desktop.util.text import counted, listed

_LOOKS_LIKE_CODE = re.compile(r"-?(?:9+[6-8]?(?:\.9+)?|77+|88+)|-[1-8]|-1000+").fullmatch
_NEGATIVE_NINES = re.compile(r"-9+[6-8]?(?:\.9+)?").fullmatch
_MOST_CODES = 4
_FEWEST_OTHERS = 8
_MOST_SAMPLED = 5_000


class Codes(NamedTuple):
    """These are a column's codes for no answer."""

    blank: tuple[float, ...] = ()  # beyond fair doubt
    doubtful: tuple[float, ...] = ()  # which may be real values


def find_codes(name: str, values: Floats, style: NumberStyle, options: ReadOptions) -> Codes:
    """Return the codes that lie far from all the column's other values."""
    if style.is_clock or name_key(name) in map(name_key, options.keep_codes):
        return Codes()
    high = _far_codes(values, 1)
    low = _far_codes(values, -1)
    blank = (*high.blank, *low.blank)
    doubtful = (*high.doubtful, *low.doubtful)
    if blank and (names_classes(name) or words_of(name)[-1:] == ["id"]):
        return Codes((), (*blank, *doubtful))  # Such numbers are names, so none is far.
    return Codes(blank, doubtful)


def blank_note(
    name: str, codes: tuple[float, ...], values: Floats, style: NumberStyle, options: ReadOptions
) -> Note:
    """Say that the codes among `values` are read as blank, and offer them back."""
    text = f"{_found(name, codes, values, style)} That is read as blank, as a code for no answer."
    keeping = replace(options, keep_codes=(*options.keep_codes, name))
    return Note(text, True, Fix(f"Keep {listed(list(map(style.write, codes)))}", keeping))


def doubt_note(
    name: str, codes: tuple[float, ...], values: Floats, style: NumberStyle, options: ReadOptions
) -> Note:
    """Warn of codes that are kept as numbers, and offer to make them blank."""
    spelled = [style.write(code) for code in codes]
    text = f"{_found(name, codes, values, style)} That often means that a value is missing."
    blank_in = (*options.blank_in, *((name, code) for code in spelled))
    fix = Fix(f"Read {listed(spelled)} as blank", replace(options, blank_in=blank_in))
    return Note(text, True, fix)


def _found(name: str, codes: tuple[float, ...], values: Floats, style: NumberStyle) -> str:
    rows = np.flatnonzero(np.isin(values, codes))
    place = f"row {rows[0] + 1}" if len(rows) == 1 else counted(len(rows), "row")
    spelled = listed([style.write(code) for code in codes])
    return f"{quoted(name)} has {spelled} in {place}, far from its other values."


def _far_codes(values: Floats, side: int) -> Codes:
    """Return the codes above all other values if `side` is 1, or below them if it is -1."""
    extreme = np.fmax.reduce if side > 0 else np.fmin.reduce
    codes: list[float] = []
    others = values
    while len(codes) < _MOST_CODES and len(others) > _FEWEST_OTHERS:
        code = float(extreme(others))
        if not _LOOKS_LIKE_CODE(short_number(code)):
            break
        codes.append(code)
        others = others[side * others < side * code]
        if len(others) < _FEWEST_OTHERS:
            break
        some = others[:: len(others) // _MOST_SAMPLED + 1]
        # Percentiles, since the other end may have a code too.
        low, high = np.percentile(some, [25, 75])
        nearest = float(extreme(others))
        spread = max(abs(nearest - (low if side > 0 else high)), 1)
        is_only_negative = nearest >= 0 and _NEGATIVE_NINES(short_number(code)) is not None
        gap = abs(code - nearest) / spread
        if gap <= 1 and not is_only_negative:
            continue
        is_plain_code = is_only_negative or _is_plain_code(code, gap, spread, high - low, some)
        is_plain_code = is_plain_code and others.min() < others.max()
        count = np.count_nonzero(np.isin(values, codes))
        if is_plain_code and 1 < count < len(others):
            return Codes(blank=tuple(codes))
        return Codes(doubtful=tuple(codes)) if is_plain_code or count > 1 else Codes()
    return Codes()


def _is_plain_code(code: float, gap: float, spread: float, middle: float, others: Floats) -> bool:
    """Return whether no real value is likely to lie there.

    `gap` is in units of `spread`, the reach of the `others` towards the code, and `middle` is the
    width of their middle half.
    """
    size = abs(code)
    last_digits = np.rint(others * 100) if code % 1 else others
    are_prices = spread > 20 and (last_digits % 10 == 9).mean() > 0.5
    if size < 10 or are_prices:
        return False
    if size < 100:  # A count that is mostly 0 has a long tail, which may well reach that far.
        return gap > 2 and (middle > 0 or spread <= 4)
    return gap > 2 or spread <= 3 * middle
