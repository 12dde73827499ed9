"""A survey file stores codes and gives them labels. Either one names the value."""

from collections.abc import Iterable
from functools import cached_property

from knn_desktop.data.parse.labels import label_key
from knn_desktop.data.parse.numerals import is_plain, short_number

ValueLabels = tuple[tuple[str, str], ...]
"""Each pair is a code and its label, in the order of the codes. No code or label is repeated."""


class Codebook:
    """A codebook looks up a column's value labels. It is empty for most columns."""

    def __init__(self, pairs: ValueLabels = ()) -> None:
        self.labels = dict(pairs)  # by code
        self.codes = {label: code for code, label in pairs}  # by label

    def __bool__(self) -> bool:
        return bool(self.labels)

    @cached_property
    def is_numbered(self) -> bool:
        """Return whether there are codes, and all of them are numbers."""
        return bool(self) and all(is_plain(code, ".") for code in self.labels)

    @cached_property
    def _codes_by_key(self) -> dict[str, str]:
        return {label_key(label): code for label, code in self.codes.items()}

    def label_of(self, code: str) -> str | None:
        """Return a code's label. `2`, `2.0` and `2,00` are one code."""
        if not self or code in self.labels:
            return self.labels.get(code)
        number = code.replace(",", ".")
        return self.labels.get(short_number(float(number))) if is_plain(number, ".") else None

    def code_of(self, label: str) -> str | None:
        """Return a label's code, whatever its letter case."""
        if not self or label in self.codes:
            return self.codes.get(label)
        return self._codes_by_key.get(label_key(label))

    def as_label(self, text: str) -> str:
        """Return the label if the text is a code. A text that could be either is a label."""
        return text if text in self.codes else self.label_of(text) or text

    def as_code(self, text: str) -> str:
        """Return the code if the text is a label. A number is always a code."""
        return text if is_plain(text, ".") else self.code_of(text) or text

    def other_names(self, texts: Iterable[str]) -> list[str]:
        """Return the code of each label and the label of each code, unless it could be either."""
        found = (self.code_of(text) or self.label_of(text) for text in texts)
        return [name for name in found if name and not (name in self.codes and name in self.labels)]

    def contradicts(self, other: "Codebook") -> bool:
        """Return whether the two give one label different codes."""
        return any(other.code_of(label) not in (None, code) for label, code in self.codes.items())
