"""The steps that shape a table are values. `expressions/shaping.py` applies them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from knn_desktop.data.options import Role
from knn_desktop.data.table.column import Column
from knn_desktop.data.table.roles import as_role
from knn_desktop.util.arrays import Bools, Ints

FROM_TARGET = "derived from the target"
TARGET_SOURCE = "a source of the target"
SHARED_SOURCE = "derived from a source of the target"
LEAKS = (FROM_TARGET, TARGET_SOURCE, SHARED_SOURCE)
"""For these reasons a column cannot be a feature at all."""


@dataclass(frozen=True)
class Derive:
    name: str
    expression: str


@dataclass(frozen=True)
class Filter:
    expression: str


@dataclass(frozen=True)
class PickRows:
    """Keep only the rows that were selected, or all but them."""

    bits: bytes = field(repr=False)  # one for each row, since a selection can be long
    keep: bool = True

    @classmethod
    def of(cls, rows: Ints, keep: bool = True) -> "PickRows":
        return cls(np.packbits(np.bincount(rows) > 0).tobytes(), keep)

    @property
    def rows(self) -> Ints:
        return np.flatnonzero(np.unpackbits(np.frombuffer(self.bits, np.uint8)))


@dataclass(frozen=True)
class DropCopies:
    """Keep the first of the rows that are equal in every feature and in the target."""


Step = Derive | Filter | PickRows | DropCopies


@dataclass(frozen=True, eq=False)
class AppliedStep:
    """An applied step records what came of a step."""

    step: Step
    sources: tuple[Column, ...] = ()  # as they were, to tell when it must be worked out again
    passes: Bools | None = None  # (rows,) for a step that leaves rows out
    compared: Bools | None = None  # (rows,) those among which copies were sought
    edges: Mapping[int, tuple[float, ...]] = field(default_factory=dict)  # those that `bin` chose
    note: str = ""
    problem: str = ""  # why it does nothing, after the file has changed under it


def derivations(steps: Sequence[AppliedStep]) -> dict[str, AppliedStep]:
    """Return the step behind each derived column, by name, each after its sources."""
    return {one.step.name: one for one in steps if isinstance(one.step, Derive) and not one.problem}


def origins(steps: Sequence[AppliedStep]) -> dict[str, set[str]]:
    """Return all the columns that each derived column rests on, directly or not."""
    found: dict[str, set[str]] = {}
    for name, applied in derivations(steps).items():
        direct = {source.name for source in applied.sources}
        found[name] = direct.union(*(found.get(source, ()) for source in direct))
    return found


def without_leaks(columns: Sequence[Column], steps: Sequence[AppliedStep]) -> tuple[Column, ...]:
    """Switch off the features that would give the target away, and on those that no longer do."""
    target = next((column.name for column in columns if column.role is Role.TARGET), "")
    rests_on = origins(steps)
    sources = rests_on.get(target, set())
    reasons = {name: SHARED_SOURCE for name, own in rests_on.items() if own & sources}
    reasons |= {name: FROM_TARGET for name, own in rests_on.items() if target in own}
    reasons |= dict.fromkeys(sources, TARGET_SOURCE)
    reasons.pop(target, None)

    def settled(column: Column) -> Column:
        reason = reasons.get(column.name)
        if reason and column.role is Role.FEATURE:
            return replace(as_role(column, Role.IGNORED), reason=reason)
        if column.reason in LEAKS and not reason:
            freed = as_role(column, Role.FEATURE) if column.role is Role.IGNORED else column
            return replace(freed, reason="")
        return column

    return tuple(map(settled, columns))
