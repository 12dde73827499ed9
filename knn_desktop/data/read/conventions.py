"""This module chooses each column's decimal mark, date order and blanks."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from knn_desktop.data.cells.grid import trim
from knn_desktop.data.names import for_column
from knn_desktop.data.options import ReadOptions
from knn_desktop.data.parse.blanks import markers_of, na_is_a_code, stata_markers
from knn_desktop.data.parse.centuries import last_year_of
from knn_desktop.data.parse.coding import Rules
from knn_desktop.data.parse.dates import short_years, weigh_order
from knn_desktop.data.parse.numerals import OTHER_MARK, Evidence, NumberStyle, weigh
from knn_desktop.data.read.formats.source import Declared
from knn_desktop.data.read.header import TrainingHints


@dataclass(frozen=True)
class Conventions:
    """The file's conventions settle what a column's own cells leave open."""

    options: ReadOptions
    decimal: str
    is_sure: bool  # whether there is good reason for `decimal`

    @classmethod
    def of(
        cls,
        columns: Sequence[Evidence],
        options: ReadOptions,
        reading: ReadOptions,
        hints: TrainingHints | None,
    ) -> "Conventions":
        marks = Counter(column.mark for column in columns if column.mark)
        shown = max(OTHER_MARK, key=marks.__getitem__) if marks else None
        trained = hints.decimal if hints and hints.delimiter == reading.delimiter else None
        known = options.decimal or reading.decimal or shown or trained
        has_commas = any("," in (column.ambiguous or "") for column in columns)
        likely = "," if has_commas and reading.delimiter == ";" else "."
        return cls(options, known or likely, bool(known) or reading.delimiter in (",", " "))

    def rules(self, head: Declared, counts: Mapping[str, int], is_fraction: bool) -> Rules:
        """Return a column's rules. With `is_fraction`, it holds 0.17 for 17%."""
        options = self.options
        blanks = markers_of(self.options)
        if head.blanks is not None:
            blanks = head.blanks
        elif options.blanks is None and head.kind is None:
            if na_is_a_code(counts):
                blanks = tuple(marker for marker in blanks if marker != "NA")
            blanks += stata_markers(counts)
        blanks += tuple(map(trim, for_column(head.name, options.blank_in)))
        evidence = weigh({text: count for text, count in counts.items() if text not in blanks})
        orders = *for_column(head.name, options.day_first_in), weigh_order(counts)[0]
        day_first = next((o for o in (*orders, options.day_first) if o is not None), True)
        unit = evidence.unit
        style = NumberStyle(evidence.mark or self.decimal, unit, is_fraction and unit == "%")
        last_year = last_year_of(head.name, short_years(counts), date.today().year)
        is_declared = head.kind is not None
        return Rules(
            options, blanks, style, day_first, is_declared, head.levels, last_year=last_year
        )
