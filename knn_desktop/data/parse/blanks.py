"""Which spellings mean that a cell has no value."""

from collections.abc import Collection

from knn_desktop.data.cells.grid import trim
from knn_desktop.data.options import ReadOptions

# What programs write for a missing number. It would be noise to list these row by row.
MISSING_NUMBER = ("?", "NA", "NaN", "nan", "NULL", "null", "<NA>", "<null>", "\\N")
DEFAULT_MARKERS = (*MISSING_NUMBER, "N/A", "n/a", "#N/A")

_NON_VALUES = {"none", "missing", "unknown", "nil", "n.a.", "n.a", "n.d.", "nd", "inf", "infinity"}
_NON_VALUES.update(["+inf", "+infinity"])
_NON_VALUES.update(marker.lower() for marker in DEFAULT_MARKERS)
_REGIONS = {"EU", "EMEA", "APAC", "LATAM"}


def markers_of(options: ReadOptions) -> tuple[str, ...]:
    return DEFAULT_MARKERS if options.blanks is None else tuple(map(trim, options.blanks))


def is_non_value(text: str) -> bool:
    """Whether this, among numbers, only says that there is none: `-`, `None`, `#DIV/0!`."""
    word = text.lower().strip("-–—.*∞")
    return not word or word in _NON_VALUES or (word[0] == "#" and word[-1] in "!?#")


def na_is_a_code(labels: Collection[str]) -> bool:
    """Whether `NA` stands among codes like itself, as North America and Namibia do."""
    others = {label for label in labels if label and label not in DEFAULT_MARKERS}
    are_codes = all(len(label) == 2 and label.isalpha() and label.isupper() for label in others)
    return "NA" in labels and ((len(others) > 1 and are_codes) or bool(others & _REGIONS))
