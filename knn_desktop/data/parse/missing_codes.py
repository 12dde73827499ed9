"""This module spots numbers such as 999 and -99 that stand for a missing value."""

import re
from dataclasses import replace

import numpy as np

from knn_desktop.data.notes import Fix, Note, quoted
from knn_desktop.data.options import ReadOptions
from knn_desktop.data.parse.numerals import NumberStyle, short_number
from knn_desktop.util.arrays import Floats
from knn_desktop.util.text import counted, listed

_LOOKS_LIKE_CODE = re.compile(r"-?(?:9+[6-8]?(?:\.9+)?|77+|88+)|-[1-8]|-1000+").fullmatch
_MOST_CODES = 4
_FEWEST_OTHERS = 8


def missing_code_notes(
    name: str, values: Floats, style: NumberStyle, options: ReadOptions
) -> list[Note]:
    """Warn of repeated codes that lie far from all the column's other values."""
    codes = [] if style.is_clock else [*_far_codes(values, 1), *_far_codes(values, -1)]
    if not codes:
        return []
    count = int(np.isin(values, codes).sum())
    spelled = [style.write(code) for code in codes]
    text = (
        f"{quoted(name)} has {listed(spelled)} in {counted(count, 'row')}, far from its other "
        "values, which often means that a value is missing."
    )
    blank_in = (*options.blank_in, *((name, code) for code in spelled))
    fix = Fix(f"Read {listed(spelled)} as blank", replace(options, blank_in=blank_in))
    return [Note(text, warning=True, fix=fix)]


def _far_codes(values: Floats, side: int) -> list[float]:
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
        # Percentiles, since the other end may have a code too.
        low, high = np.percentile(others[:: len(others) // 5_000 + 1], [25, 75])
        nearest = float(extreme(others))
        spread = max(abs(nearest - (low if side > 0 else high)), 1)
        if abs(code - nearest) > spread:
            return codes if np.isin(values, codes).sum() > 1 else []
    return []
