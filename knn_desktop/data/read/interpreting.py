"""This module turns a grid of cells into columns of values.

A sample picks out the columns of plain numbers, which are parsed at full speed. All other columns,
and any that the sample misjudged, are grouped by spelling and judged on that.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from knn_desktop.data.cells.column_cells import Cells, FileCells
from knn_desktop.data.cells.grid import CellGrid
from knn_desktop.data.cells.scan import Spellings, scan
from knn_desktop.data.notes import Note, quoted_list
from knn_desktop.data.options import ColumnKind, ReadOptions, Role
from knn_desktop.data.parse.assumptions import assumptions
from knn_desktop.data.parse.blanks import markers_of
from knn_desktop.data.parse.coding import CodedValues, Rules, code, code_measures
from knn_desktop.data.parse.numerals import NumberStyle, is_plain, weigh
from knn_desktop.data.read.conventions import Conventions
from knn_desktop.data.read.formats.source import Declared, Source
from knn_desktop.data.read.guess_kinds import guess_kind, holds_measures
from knn_desktop.data.read.header import TrainingHints
from knn_desktop.data.table.column import Column
from knn_desktop.data.table.no_answers import without_codes
from knn_desktop.util.arrays import Floats
from knn_desktop.util.progress import step, tracked, watched

_SAMPLE_CELLS = 10_000


@dataclass(frozen=True)
class Interpreted:
    columns: list[Column]
    decimal: str
    notes: list[Note]


def interpret(
    grid: CellGrid,
    heads: Sequence[Declared],
    source: Source,
    options: ReadOptions,
    hints: TrainingHints | None,
) -> Interpreted:
    """Read the grid's columns. `heads` gives their names, and any kinds that the file declares."""
    samples = [Counter(cells) for cells in grid.sample(max(20, _SAMPLE_CELLS // grid.width))]
    evidence = [weigh(sample) for sample in watched(samples, every=1)]
    conventions = Conventions.of(evidence, options, source.reading, hints)
    mark = conventions.decimal
    markers = markers_of(options)
    plain = set()
    expected = set(markers)
    for position, (head, sample) in enumerate(zip(heads, samples, strict=True)):
        if head.values:
            continue
        odd = {text for text in sample if not is_plain(text, mark)}
        strays = sum(sample[text] for text in odd if text and text not in markers)
        is_mostly_plain = len(odd) < len(sample) and strays <= sample.total() / 50
        if is_mostly_plain and head.kind in (None, ColumnKind.NUMBER):
            plain.add(position)
            expected |= odd
    others = [at for at, head in enumerate(heads) if at not in plain and not head.values]
    with step(0, 2):
        spelled, numbers = scan(grid, others, plain, mark, expected)
    seen: dict[str, None] = {}  # the markers of blanks that the cells have, in order

    def read_column(position: int, head: Declared) -> Column:
        if typed := head.values:  # A preview takes just the first rows.
            typed = replace(typed, values=typed.values[: grid.rows])
            return Column.of_values(head.name, typed, options, head.blanks or ())
        cells = Cells(FileCells(grid, position))
        reader = _ColumnReader(head, cells, conventions, position in source.fraction_positions)
        spellings = spelled.pop(position)
        column = None
        if position in plain:
            column = reader.from_numbers(numbers.pop(position), spellings, samples[position])
            if column is None:
                spellings = reader.cells.spellings()
        column = column or reader.from_spellings(spellings)
        if spellings.texts and column.blanks:
            present = set(column.rules.blanks).intersection(spellings.texts)
            seen.update(dict.fromkeys(m for m in column.rules.blanks if m in present))
        return column

    with step(1, 2):
        columns = [read_column(position, head) for position, head in enumerate(tracked(heads))]
    found = [marker for marker in dict.fromkeys([*markers, *seen]) if marker in seen and marker]
    notes = [Note(f"Read as blank: {quoted_list(found)}.")] if found else []
    for position, head in enumerate(heads):
        # The codes of a second file are judged beside the training rows, once it is matched.
        if not hints and head.role is not Role.WEIGHT:
            columns[position], code_notes = without_codes(columns[position], options)
            notes += code_notes
    return Interpreted(columns, mark, notes)


@dataclass(frozen=True)
class _ColumnReader:
    head: Declared
    cells: Cells
    conventions: Conventions
    is_fraction: bool

    def from_numbers(self, values: Floats, odd: Spellings, sample: Counter[str]) -> Column | None:
        """Complete a column of plain numbers, unless its other cells show that it is not one."""
        odd_counts = odd.tally()
        counts = {**sample, **odd_counts}
        rules = self.conventions.rules(self.head, counts, self.is_fraction)
        if rules.number != NumberStyle(self.conventions.decimal):
            return None
        if odd.texts and self.head.kind is None:
            known = values[np.isfinite(values)]
            is_thinned = len(odd_counts) < len(odd.texts)
            if is_thinned or not holds_measures(ColumnKind.NUMBER, odd_counts, rules, known):
                return None
        coding = code_measures(self.head.name, ColumnKind.NUMBER, odd, rules, values)
        return self._column(ColumnKind.NUMBER, coding, counts, rules)

    def from_spellings(self, spellings: Spellings) -> Column:
        counts = spellings.tally()
        rules = self.conventions.rules(self.head, counts, self.is_fraction)
        thinned = len(counts) < len(spellings.texts)
        kind = self.head.kind or guess_kind(self.head.name, counts, thinned, rules)
        coding = code(self.head.name, kind, spellings, rules)
        return self._column(kind, coding, counts, rules)

    def _column(
        self, kind: ColumnKind, coding: CodedValues, counts: Mapping[str, int], rules: Rules
    ) -> Column:
        name = self.head.name
        notes = (*assumptions(name, kind, counts, rules, self.conventions.is_sure), *coding.notes)
        return Column(name, kind, coding.values, coding.levels, self.cells, rules, name, notes)
