"""The signs of a shift. `before` is a share of the table's rows, and `after` of the new ones."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Rescaled:
    factor: float


@dataclass(frozen=True)
class Displaced:
    offset: float


@dataclass(frozen=True)
class Respread:
    factor: float


@dataclass(frozen=True)
class RangeShare:
    """These are the shares of the values over `low` and up to `high`. One end may be infinite."""

    low: float
    high: float
    before: float
    after: float


@dataclass(frozen=True)
class ValueShare:
    """These are the shares of one level, or of one of a number's two values."""

    value: float
    before: float
    after: float


@dataclass(frozen=True)
class BlankShare:
    before: float
    after: float


@dataclass(frozen=True)
class NewLevel:
    level: int
    rows: int
    renames: int | None  # the old level that it probably stands for


@dataclass(frozen=True)
class ManyNewLevels:
    levels: int
    rows: int


@dataclass(frozen=True)
class UnlikeShare:
    """These are the shares of the texts or pictures that resemble nothing in the table."""

    before: float
    after: float


Sign = (
    Rescaled
    | Displaced
    | Respread
    | RangeShare
    | ValueShare
    | BlankShare
    | NewLevel
    | ManyNewLevels
    | UnlikeShare
)
