"""Some spellings mean that a cell has no value."""

from collections.abc import Collection
from string import ascii_lowercase

from knn_desktop.data.cells.grid import trim
from knn_desktop.data.options import ReadOptions

# What programs write for a missing number. It would be noise to list these row by row.
MISSING_NUMBER = ("?", "NA", "NaN", "nan", "NULL", "null", "<NA>", "<null>", "\\N", ".", "#NULL!")
DEFAULT_MARKERS = (*MISSING_NUMBER, "N/A", "n/a", "#N/A")

_STATA_MARKERS = tuple(f".{letter}" for letter in ascii_lowercase)
_NON_VALUES = {"none", "missing", "unknown", "nil", "n.a.", "n.a", "n.d.", "nd", "inf", "infinity"}
_NON_VALUES.update(["+inf", "+infinity"])
_NON_VALUES.update(marker.lower() for marker in DEFAULT_MARKERS)
_REGIONS = {"EU", "EMEA", "APAC", "LATAM"}


def markers_of(options: ReadOptions) -> tuple[str, ...]:
    return DEFAULT_MARKERS if options.blanks is None else tuple(map(trim, options.blanks))


def is_non_value(text: str) -> bool:
    """Return whether the text only says that there is no number: `-`, `None`, `#DIV/0!`."""
    word = text.lower().strip("-–—.*∞")
    if text in _STATA_MARKERS:
        return True
    return not word or word in _NON_VALUES or (word[0] == "#" and word[-1] in "!?#")


def stata_markers(texts: Collection[str]) -> tuple[str, ...]:
    """Return `.a` to `.z` if the column has any, unless they stand among labels such as `.py`."""
    dotted = {text for text in texts if text[:1] == "." and text[1:2].isalpha()}
    return _STATA_MARKERS if dotted and dotted.issubset(_STATA_MARKERS) else ()


def na_is_a_code(labels: Collection[str]) -> bool:
    """Return whether `NA` stands among codes like itself, as North America and Namibia do."""
    others = {label for label in labels if label and label not in DEFAULT_MARKERS}
    are_codes = all(len(label) == 2 and label.isalpha() and label.isupper() for label in others)
    return "NA" in labels and ((len(others) > 1 and are_codes) or bool(others & _REGIONS))
