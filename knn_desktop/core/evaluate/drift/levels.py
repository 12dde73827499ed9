"""New levels, the old ones that they rename, and levels whose share has changed."""

from collections.abc import Sequence
from difflib import SequenceMatcher

import numpy as np

from knn_desktop.core.evaluate.drift.shares import ShareTable
from knn_desktop.core.evaluate.drift.signs import ManyNewLevels, NewLevel, Sign, ValueShare
from knn_desktop.util.arrays import Floats, Ints

_MOST_NAMED = 5  # new levels
_MOST_CANDIDATES = 200  # old levels, among which a renamed one is sought
# A likeness is the share of two spellings that agrees.
_SOMEWHAT_ALIKE = 0.5
_ALIKE = 0.7
_OF_AN_ABBREVIATION = 0.9
_CLEARLY_MORE_ALIKE = 0.1
_STRONG_EVIDENCE = 6  # a difference of deviances, which stands for odds of 20 to 1
_SOME_EVIDENCE = 2
_GOOD_FIT = 11  # the deviance that an unchanged share exceeds once in 1,000 times
_SPELLING_WORTH = 20  # the deviance that an identical spelling makes up for


def level_signs(old: Floats, new: Floats, names: Sequence[str], risk: float) -> list[Sign]:
    """Compare levels without blanks. `names` has the old levels, and then the new ones."""
    before = np.bincount(old.astype(np.intp), minlength=len(names))
    after = np.bincount(new.astype(np.intp), minlength=len(names))
    risk /= 3
    is_new = before == 0
    # A new level matters at any size, since the model can make nothing of it.
    arrived = np.flatnonzero(
        is_new & ShareTable(before, len(old), after, len(new)).beyond_luck(risk)
    )
    arrived = arrived[np.argsort(-after[arrived], kind="stable")]
    signs: list[Sign] = []
    for level in arrived[:_MOST_NAMED].tolist():
        renamed = _renamed_level(level, before, after, names)
        signs.append(NewLevel(level, int(after[level]), renamed))
        if renamed is not None:
            after[renamed] += after[level]
            after[level] = 0
    is_unnamed = is_new & (after > 0)
    is_unnamed[arrived[:_MOST_NAMED]] = False
    unnamed = int(after[is_unnamed].sum())
    # The levels that the table has just once show how often a row of its own kind brings a new one.
    rare = ShareTable(np.array([np.sum(before == 1)]), len(old), np.array([unnamed]), len(new))
    if len(arrived) > _MOST_NAMED or (rare.shifted(risk)[0] and rare.gaps[0] > 0):
        signs.append(ManyNewLevels(int(is_unnamed.sum()), unnamed))
    shares = ShareTable(before, len(old), after, len(new))
    shifted = shares.shifted(risk) & ~is_new
    if signs:  # The old levels must lose whatever the new ones take.
        known = after * ~is_new
        shifted &= ShareTable(before, len(old), known, int(known.sum())).shifted(risk)
    if shifted.any():
        # Of two levels that trade rows, the one that has grown is named.
        level = int(np.argmax(shifted * (np.abs(shares.gaps) + 1e-9 * np.sign(shares.gaps))))
        signs.append(ValueShare(level, float(shares.before[level]), float(shares.after[level])))
    return signs


def _renamed_level(level: int, before: Ints, after: Ints, names: Sequence[str]) -> int | None:
    """Return the old level that lacks the new one's rows. A like spelling needs less evidence."""
    old_total = int(before.sum())
    new_total = int(after.sum())
    rows = int(after[level])
    lacking = before / old_total * new_total - after
    olds = np.flatnonzero(before)
    olds = olds[np.argsort(np.abs(lacking[olds] - rows), kind="stable")[:_MOST_CANDIDATES]]
    joined = ShareTable(before[olds], old_total, after[olds] + rows, new_total)
    apart = ShareTable(before[olds], old_total, after[olds], new_total - rows)
    misfits = joined.deviances()
    evidence = apart.deviances() - misfits
    is_gone = after[olds] == 0
    fits = (misfits < _GOOD_FIT) | (is_gone & ~joined.matters)
    likeness = np.array([_likeness(names[level], names[old]) for old in olds.tolist()])
    runner_up = np.sort(likeness)[-2] if len(olds) > 1 else 0
    is_alike = likeness >= max(_SOMEWHAT_ALIKE, runner_up + _CLEARLY_MORE_ALIKE)
    is_likely = fits & ((evidence > _STRONG_EVIDENCE) | (rows == new_total))
    needed = np.where(likeness >= _ALIKE, -_STRONG_EVIDENCE, _SOME_EVIDENCE)
    is_likely |= is_alike & (is_gone | (evidence > needed))
    if not is_likely.any():
        return None
    return int(olds[np.where(is_likely, _SPELLING_WORTH * likeness - misfits, -np.inf).argmax()])


def _digits(spelling: str) -> list[str]:
    return list(filter(str.isdigit, spelling))


def _likeness(one: str, other: str) -> float:
    spellings = ("".join(filter(str.isalnum, name[:100].casefold())) for name in (one, other))
    short, long = sorted(spellings, key=len)
    if any(map(str.isdigit, short)) and _digits(short) != _digits(long):
        return 0  # "Plan 12" is another plan than "Plan 1".
    letters = iter(long)
    abbreviates = short[:1] == long[:1] and all(letter in letters for letter in short)
    return max(SequenceMatcher(None, short, long).ratio(), abbreviates * _OF_AN_ABBREVIATION)
