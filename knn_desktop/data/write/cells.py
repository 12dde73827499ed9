"""What the writers take: the values of a table's extra columns, and of loose rows."""

from collections.abc import Sequence
from typing import Any

from numpy.typing import NDArray

Cell = str | float | int | None
"""None and NaN are empty."""

Values = Sequence[Cell] | NDArray[Any]


def as_list(values: Values) -> Sequence[Cell]:
    return values if isinstance(values, Sequence) else values.tolist()
