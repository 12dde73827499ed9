"""Sets of 0/1 features that spell out one category, so that no row has two of them set.

The rows in which a feature is set are the bits of one integer, which makes overlaps quick to find.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from operator import or_

import numpy as np

from knn_desktop.core.dataset import Dataset, Feature
from knn_desktop.util.arrays import Bools, Ints
from knn_desktop.util.progress import checkpoint

_FEWEST_ROWS = 8
_MOST_SCATTERED = 500  # features, the commonest, among which sets are sought in any order
_YES_AND_NO = {("false", "true"), ("no", "yes"), ("n", "y"), ("f", "t"), ("0", "1")}


@dataclass(frozen=True, eq=False)
class IndicatorSet:
    features: Ints
    is_complete: bool  # whether every row has one of them set; otherwise some rows have none


@dataclass(frozen=True, eq=False)
class _Flag:
    position: int
    stem: str  # the first word of its name
    set_in: int
    blank_in: int


def indicator_sets(dataset: Dataset, rows: Ints) -> list[IndicatorSet]:
    """Find the sets that these training rows show. No feature is in two of them."""
    if len(rows) < _FEWEST_ROWS:
        return []
    flags = [flag for at, one in enumerate(dataset.features) if (flag := _flag(at, one, rows))]
    found = list(_complete_runs(flags, len(rows)))
    taken = {flag for members in found for flag in members}
    found += _scattered_sets([flag for flag in flags if flag not in taken], len(rows))
    return [
        IndicatorSet(np.sort([flag.position for flag in members]), _covers(members, len(rows)))
        for members in found
    ]


def _flag(position: int, feature: Feature, rows: Ints) -> _Flag | None:
    if feature.levels and tuple(map(str.casefold, feature.levels)) not in _YES_AND_NO:
        return None
    for some in rows[:200], rows:  # The first rows rule out most features.
        values = feature.values[some]
        is_blank = np.isnan(values)
        if not ((values == 0) | (values == 1) | is_blank).all():
            return None
    checkpoint()
    if not (values == 0).any():
        return None
    stem = re.split(r"[\W_]", feature.name)[0]
    return _Flag(position, stem, _bits(values == 1), _bits(is_blank))


def _bits(marks: Bools) -> int:
    return int.from_bytes(np.packbits(marks).tobytes())


def _covers(members: list[_Flag], rows: int) -> bool:
    """Return whether every row has one of the flags set, or a blank that may hide it."""
    return reduce(or_, (flag.set_in | flag.blank_in for flag in members)).bit_count() == rows


def _complete_runs(flags: list[_Flag], rows: int) -> Iterator[list[_Flag]]:
    """Yield the flags that stand side by side and share out all the rows, as encoders write."""
    start = 0
    while start < len(flags):
        checkpoint()
        covered = 0
        stop = start
        while stop < len(flags) and not covered & flags[stop].set_in:
            covered |= flags[stop].set_in
            stop += 1
        run = flags[start:stop]
        # Where most cells are blank, any flags would seem to cover the rows.
        if len(run) > 1 and 2 * covered.bit_count() > rows and _covers(run, rows):
            yield run
            start = stop
        else:
            start += 1


def _scattered_sets(flags: list[_Flag], rows: int) -> Iterator[list[_Flag]]:
    """Yield the flags that never meet, where their names or their numbers show that it is no luck.

    The commonest go first, since they are the least likely to miss each other by chance.
    """
    left = sorted(flags, key=lambda flag: -flag.set_in.bit_count())[:_MOST_SCATTERED]
    # Flags that should meet m times miss each other with a chance of exp(-m), in each of the pairs.
    enough_meetings = 3 + math.log(max(1, math.comb(len(left), 2)))
    while left:
        checkpoint()
        first = left.pop(0)
        members = [first]
        covered = first.set_in
        for flag in sorted(left, key=lambda flag: flag.stem != first.stem):
            if covered & flag.set_in:
                continue
            meetings = covered.bit_count() * flag.set_in.bit_count() / rows
            completes = flag.set_in and (covered | flag.set_in).bit_count() == rows
            if flag.stem == first.stem or meetings >= enough_meetings or completes:
                members.append(flag)
                covered |= flag.set_in
        if len(members) > 1:
            yield members
            left = [flag for flag in left if flag not in members]
