"""This module chooses the hundred years in which a column's two-digit years lie."""

from collections.abc import Collection
from itertools import pairwise
from statistics import median

from knn_desktop.data.names import words_of

USUAL_LAST_YEAR = 2068

_BIRTHS = ("birth", "born", "dob", "bday", "geb", "naissance", "nacimiento", "nascimento")
_DEADLINES = ("expir", "due", "matur", "until", "deadline", "renew", "retire")
_YEARS_AHEAD = 15
_YEARS_TO_A_DEADLINE = 50
_WIDE_GAP = 10


def last_year_of(name: str, short_years: Collection[int], this_year: int) -> int:
    """Return the latest year that two digits stand for in the column of this name.

    The years stay together, and in the past unless they lie only a little ahead.
    """
    words = words_of(name)
    is_birth = any(word.startswith(_BIRTHS) or word.endswith(_BIRTHS) for word in words)
    if not short_years:
        return this_year if is_birth else USUAL_LAST_YEAR
    is_deadline = any(word.startswith(_DEADLINES) for word in words)
    years = _kept_together(sorted({full_year(year, this_year) for year in short_years}))
    horizon = this_year + (_YEARS_TO_A_DEADLINE if is_deadline else _YEARS_AHEAD)
    if not is_birth and median(years) + 100 <= horizon:
        years = [year + 100 for year in years]
    elif years[0] < 1900:
        return this_year
    # A year that is typed later goes to the nearer end of those that the column has.
    last_year = (years[-1] + years[0] + 99) // 2
    return min(last_year, this_year) if is_birth else last_year


def full_year(short_year: int, last_year: int) -> int:
    return last_year - (last_year - short_year) % 100


def _kept_together(years: list[int]) -> list[int]:
    """Move the latest years back a century, if they plainly run on into the earliest."""
    gap, after = max(((late - early, late) for early, late in pairwise(years)), default=(0, 0))
    gap_at_the_ends = years[0] + 100 - years[-1]
    if gap < max(_WIDE_GAP, 2 * gap_at_the_ends):
        return years
    return sorted(year - 100 if year >= after else year for year in years)
