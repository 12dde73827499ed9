"""This module says what a function is, and what it is handed besides its arguments."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from knn_desktop.data.expressions.operands import Operand, Type
from knn_desktop.data.limits import MAX_MAGNITUDE
from knn_desktop.util.arrays import Floats
from knn_desktop.util.text import counted

MAX_ARGUMENTS = 120


@dataclass
class Call:
    """The functions of one evaluation share this record. `place` tells their calls apart."""

    rows: int
    edges: dict[int, tuple[float, ...]]  # those that `bin` chose, by place
    place: int = 0
    is_strict: bool = False  # whether letter case, the time and the last digit count at this place
    blanked: Counter[str] = field(default_factory=Counter)  # rows, by cause
    remarks: list[str] = field(default_factory=list)

    @property
    def blank_note(self) -> str:
        return " ".join(f"{counted(n, 'blank')} from {why}." for why, n in self.blanked.items())

    def checked(self, result: Floats, cause: str, *given: Floats) -> Operand:
        """Return the numbers, making undefined or overlarge ones blank and counting those."""
        result = np.asarray(result)
        bad = ~(np.abs(result) <= MAX_MAGNITUDE)
        for values in given:
            result = np.where(np.isnan(values), np.nan, result)
            bad = bad & ~np.isnan(values)
        if bad.any():
            self.blanked[cause] += int(np.broadcast_to(bad, self.rows).sum())
            result = np.where(bad, np.nan, result)
        return Operand(Type.NUMBER, result)


@dataclass(frozen=True)
class Function:
    run: Callable[..., Operand]  # takes a Call, then the operands
    fewest: int
    most: int
    usage: str = ""  # empty for an operator or another spelling, which are not offered
    purpose: str = ""
