"""Choosing each column's decimal mark, date order and blanks, and saying where that was a guess."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from knn_desktop.data.blanks import markers_of, na_is_a_code
from knn_desktop.data.coding import Rules
from knn_desktop.data.dates import read_date, weigh_order, write_date
from knn_desktop.data.header import Familiar
from knn_desktop.data.notes import Fix, Note, quoted
from knn_desktop.data.numerals import OTHER_MARK, Evidence, NumberStyle, short_number, weigh
from knn_desktop.data.options import ColumnKind, ReadOptions


@dataclass(frozen=True)
class Conventions:
    """What holds for a column whose own cells leave it open."""

    options: ReadOptions
    decimal: str
    is_certain: bool  # whether anything but the delimiter speaks for `decimal`
    delimiter: str | None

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
        return cls(options, known or likely, bool(known), reading.delimiter)

    def rules(self, counts: Mapping[str, int], evidence: Evidence) -> Rules:
        blanks = markers_of(self.options)
        if self.options.blanks is None and na_is_a_code(counts):
            blanks = tuple(marker for marker in blanks if marker != "NA")
        day_first = weigh_order(counts)[0]
        if day_first is None:
            day_first = self.options.day_first is not False
        style = NumberStyle(evidence.mark or self.decimal, evidence.unit)
        return Rules(self.options, blanks, style, day_first)

    def notes(
        self, name: str, kind: ColumnKind, counts: Mapping[str, int], rules: Rules
    ) -> list[Note]:
        """What was assumed in reading a column as this kind."""
        if kind is ColumnKind.NUMBER:
            return self._number_notes(name, counts, rules.number)
        if kind is ColumnKind.DATE:
            return self._date_notes(name, counts, rules.day_first)
        if "NA" in counts and rules.blanks != markers_of(self.options):
            fix = Fix("Read NA as blank", replace(self.options, blanks=markers_of(self.options)))
            return [Note(f"In {quoted(name)}, “NA” is read as a code like the others.", fix=fix)]
        return []

    def _number_notes(self, name: str, counts: Mapping[str, int], style: NumberStyle) -> list[Note]:
        notes = []
        if style.unit:
            notes.append(Note(f"{quoted(name)} is read as numbers in {style.unit}."))
        is_ordinary = style.decimal == "." and (self.is_certain or self.delimiter == ",")
        if is_ordinary and not any("," in text for text in counts):
            return notes
        mark, example, _ = weigh(counts)
        as_thousands = example and style.decimal not in example
        if not example or (mark and not as_thousands) or (self.options.decimal and not mark):
            return notes
        other = NumberStyle(OTHER_MARK[style.decimal], style.unit)
        text = (
            f"In {quoted(name)}, {quoted(example)} is read as {short_number(style.read(example))}"
        )
        if mark:
            has_fractions = any(mark in cell for cell in counts)
            return [*notes, Note(f"{text}, to agree with the rest of the column.", has_fractions)]
        alternative = short_number(other.read(example))
        fix = Fix(f"Read as {alternative}", replace(self.options, decimal=other.decimal))
        doubtful = bool(as_thousands) or (self.delimiter == ";" and not self.is_certain)
        return [*notes, Note(f"{text}, but could be {alternative}.", doubtful, fix)]

    def _date_notes(self, name: str, counts: Mapping[str, int], day_first: bool) -> list[Note]:
        shown, example = weigh_order(counts)
        if not example or shown is not None or self.options.day_first is not None:
            return []
        taken, other = (write_date(read_date(example, way)) for way in (day_first, not day_first))
        text = f"In {quoted(name)}, {quoted(example)} is read as {taken}, but could be {other}."
        return [
            Note(text, True, Fix("Read the month first", replace(self.options, day_first=False)))
        ]
