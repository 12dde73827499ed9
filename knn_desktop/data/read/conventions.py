"""Choosing each column's decimal mark, date order and blanks."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from knn_desktop.data.options import ReadOptions
from knn_desktop.data.parse.blanks import markers_of, na_is_a_code
from knn_desktop.data.parse.coding import Rules
from knn_desktop.data.parse.dates import weigh_order
from knn_desktop.data.parse.numerals import OTHER_MARK, Evidence, NumberStyle, weigh
from knn_desktop.data.read.formats.source import Declared
from knn_desktop.data.read.header import Familiar


@dataclass(frozen=True)
class Conventions:
    """What holds for a column whose own cells leave it open."""

    options: ReadOptions
    decimal: str
    is_sure: bool  # whether there is good reason for `decimal`

    @classmethod
    def of(
        cls,
        columns: Sequence[Evidence],
        options: ReadOptions,
        reading: ReadOptions,
        familiar: Familiar | None,
    ) -> "Conventions":
        marks = Counter(column.mark for column in columns if column.mark)
        shown = max(OTHER_MARK, key=marks.__getitem__) if marks else None
        trained = familiar.decimal if familiar and familiar.delimiter == reading.delimiter else None
        known = options.decimal or reading.decimal or shown or trained
        has_commas = any("," in (column.ambiguous or "") for column in columns)
        likely = "," if has_commas and reading.delimiter == ";" else "."
        return cls(options, known or likely, bool(known) or reading.delimiter in (",", " "))

    def rules(self, head: Declared, counts: Mapping[str, int]) -> Rules:
        blanks = markers_of(self.options)
        if head.blanks is not None:
            blanks = head.blanks
        elif self.options.blanks is None and head.kind is None and na_is_a_code(counts):
            blanks = tuple(marker for marker in blanks if marker != "NA")
        evidence = weigh(counts)
        day_first = weigh_order(counts)[0]
        if day_first is None:
            day_first = self.options.day_first is not False
        style = NumberStyle(evidence.mark or self.decimal, evidence.unit)
        return Rules(self.options, blanks, style, day_first, head.kind is not None, head.levels)
