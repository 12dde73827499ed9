"""The writers take these values, for the columns that an export adds to a table."""

import re
from collections.abc import Sequence
from typing import Any

from numpy.typing import NDArray

Cell = str | float | int | None
"""None and NaN are empty."""

Values = Sequence[Cell] | NDArray[Any]

_ZERO_PADDED = re.compile(r"[-+]?0\d")


def is_code(text: str) -> bool:
    """Return whether a number would lose some of the digits, as of 007 or of a long id."""
    return bool(_ZERO_PADDED.match(text)) or (len(text) > 15 and text.isdigit())


def as_list(values: Values) -> Sequence[Cell]:
    return values if isinstance(values, Sequence) else values.tolist()
