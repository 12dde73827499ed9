"""What every possible cut-off would flag, from the held-out chances of one class."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from knn_desktop.core.search.neighbours import TIE
from knn_desktop.util.arrays import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class CutOffs:
    """A point for each distinct chance, from the highest down. Looking one up takes no time."""

    chances: Floats  # (P,) falling
    flagged: Ints  # (P,) the rows at or over each
    caught: Ints  # (P,) those of them that are positive
    order: Ints  # (n,) the rows' positions, likeliest first

    @classmethod
    def of(cls, chances: Floats, is_positive: Bools) -> Self:
        order = np.argsort(-chances, kind="stable")
        falling = chances[order]
        lasts = np.flatnonzero(np.append(falling[1:] * TIE < falling[:-1], True))
        return cls(falling[lasts], lasts + 1, is_positive[order].cumsum()[lasts], order)

    @property
    def total(self) -> int:
        return int(self.flagged[-1])

    @property
    def positives(self) -> int:
        return int(self.caught[-1])

    @cached_property
    def flagged_shares(self) -> Floats:
        return self.flagged / self.total

    @cached_property
    def recalls(self) -> Floats:
        return self.caught / max(1, self.positives)

    @cached_property
    def precisions(self) -> Floats:
        return np.asarray(self.caught / self.flagged)

    @cached_property
    def false_alarms(self) -> Floats:
        return (self.flagged - self.caught) / max(1, self.total - self.positives)

    def point_at(self, cut_off: float) -> int:
        """The last point that a cut-off flags; -1 if it flags nothing."""
        return len(self.chances) - 1 - int(np.searchsorted(self.chances[::-1], cut_off / TIE))

    def cut_off_for(self, point: int) -> float:
        """The cut-off with the fewest digits that flags just the rows up to a point."""
        chance = float(self.chances[point])
        below = float(self.chances[point + 1]) if point + 1 < len(self.chances) else -1.0
        shorter = (math.floor(chance * 10**digits) / 10**digits for digits in range(2, 10))
        return next((one for one in shorter if one > below * TIE), chance)
