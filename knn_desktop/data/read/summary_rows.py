"""This module finds rows that sum up others by their arithmetic, among other non-data."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from knn_desktop.data.cells.grid import CellGrid, split_row
from knn_desktop.data.names import name_key, statistic_named
from knn_desktop.data.notes import MOST_LISTED, Fix, Note, quoted
from knn_desktop.data.options import ColumnKind, ReadOptions
from knn_desktop.data.parse.numerals import short_number
from knn_desktop.data.read.closing_rows import closing_rows
from knn_desktop.data.read.guess_class import CLASS_NAMES
from knn_desktop.data.read.row_fit import RowTest, sampled_rows
from knn_desktop.data.read.skipped import Skip
from knn_desktop.data.read.subheaders import subheaders
from knn_desktop.data.table.column import Column
from knn_desktop.util.arrays import Bools, Floats, Ints
from knn_desktop.util.text import listed

_LAST_ROWS = 12  # which are looked at whatever they are called
_SEARCHED_ROWS = 20_000  # A longer table is searched for subtotals only if it ends with a total.
_MOST_COLUMNS = 40
_MOST_SUBTOTALS = 5_000
_PLAIN_TOTAL = re.compile(r"(grand )?totals?:?|sum:?", re.IGNORECASE)
_STATISTICS: dict[str, Callable[[Floats], Any]] = {
    "sum": np.sum,
    "mean": np.mean,
    "median": np.median,
    "min": np.min,
    "max": np.max,
    "count": len,
    "std": lambda values: np.array([np.std(values, ddof=1), np.std(values)]),
}


def summary_rows(grid: CellGrid, columns: Sequence[Column], lines: Ints) -> dict[int, Skip]:
    """Return the rows that are not data. `lines` (rows,) shows where lines were left out."""
    found = closing_rows(grid, list(columns), lines)
    end = grid.rows - len(found)
    found |= dict.fromkeys(subheaders(grid, columns, end), Skip.SUBHEADER)
    numbers = [column for column in columns if column.kind is ColumnKind.NUMBER][:_MOST_COLUMNS]
    if not numbers or grid.rows < 3:
        return found
    sums = _Sums(grid, columns, numbers, end)
    rows = sums.among(set(range(max(0, sums.end - _LAST_ROWS), sums.end)))
    has_total = bool(rows) or Skip.TOTAL in found.values()
    if has_total or grid.rows <= _SEARCHED_ROWS or sums.label(sums.end - 1):
        rows = sums.among(sums.candidates() | (sums.large_rows() if has_total else set()))
    return dict.fromkeys(rows, Skip.TOTAL) | found


@dataclass
class _Sums:
    grid: CellGrid
    columns: Sequence[Column]
    numbers: Sequence[Column]
    end: int  # of the rows, without the closing notes

    def label(self, row: int) -> str:
        """Return the cell that calls the row a total or the like, if one does."""
        return next(filter(statistic_named, split_row(self.grid.row(row))), "")

    def candidates(self) -> set[int]:
        """Return the first and last rows, and those with a statistic's name or no label."""
        rows = {0, *range(max(0, self.end - _LAST_ROWS), self.end)}
        for column in self.columns[:_MOST_COLUMNS]:
            named = [bool(statistic_named(level)) for level in column.levels]
            if named:
                found = np.flatnonzero(np.array([*named, True])[column.level_indices()])
            else:
                found = np.flatnonzero(np.isnan(column.values))
            if len(found) <= min(_MOST_SUBTOTALS, self.end / 2):
                rows.update(found[found < self.end].tolist())
        return rows

    @cached_property
    def _large(self) -> dict[Column, float]:
        """Return, for each column, a size that few of its values reach unless they are sums."""
        stride = self.end // 500 + 1
        sizes = (
            np.sort(np.abs(np.nan_to_num(c.values[: self.end : stride]))) for c in self.numbers
        )
        return {
            c: 2 * some[len(some) * 2 // 3] for c, some in zip(self.numbers, sizes, strict=True)
        }

    def large_rows(self) -> set[int]:
        """Return the rows that are large in most columns, as a subtotal with no label is."""
        counts = sum(np.abs(c.values[: self.end]) > size for c, size in self._large.items())
        rows = np.flatnonzero(2 * counts > len(self.numbers))
        return set(rows.tolist()) if len(rows) <= _MOST_SUBTOTALS else set()

    def among(self, candidates: set[int]) -> list[int]:
        """Return the `candidates` that sum up the rows since an earlier total, or all rows."""
        is_data = np.arange(self.grid.rows) < self.end
        starts = [0]
        found = []
        labels = {row: self.label(row) for row in sorted(candidates)}
        for row, label in labels.items():
            if row == 0:
                continue
            spans = (slice(start, row) for start in dict.fromkeys([*starts[:-4:-1], 0]))
            if self._sums_up(row, label, spans, is_data, row - 1 in found):
                is_data[row] = False
                if starts[-1] == row:  # Several rows may sum up one block.
                    starts.pop()
                starts.append(row + 1)
                found.append(row)
        if 0 in labels and self._sums_up(0, labels[0], [slice(1, self.end)], is_data, False):
            found.append(0)
        # A label that is mostly on ordinary rows, such as a class called "total", adds up by luck.
        counts, hits = Counter(labels.values()), Counter(labels[row] for row in found)
        return [
            r for r in found if not labels[r] or 2 * hits[labels[r]] > self._uses(labels[r], counts)
        ]

    def _uses(self, label: str, among_candidates: Counter[str]) -> int:
        in_columns = (
            int(np.count_nonzero(column.values == column.levels.index(label)))
            for column in self.columns
            if label in column.levels
        )
        return max(among_candidates[label], max(in_columns, default=0))

    def _sums_up(
        self, row: int, label: str, spans: Iterable[slice], is_data: Bools, follows_a_total: bool
    ) -> bool:
        filled = [column for column in self.numbers if not math.isnan(column.values[row])]
        named = statistic_named(label)
        spans = list(spans)
        if not label and self._is_bare_total(row, filled, spans, is_data):
            return True
        if not filled or not (label or self._has_no_usual_label(row)):
            return False
        for span in spans:
            is_long = np.count_nonzero(is_data[span]) >= (2 if label else 3)
            if not (is_long or (named == "sum" and is_data[span].any() and len(filled) > 1)):
                continue

            # Column by column, since the first usually rules the row out.
            def parts(span: slice = span) -> Iterator[tuple[Floats, Column]]:
                return ((one.values[span][is_data[span]], one) for one in filled)

            def agreeing(statistic: str) -> Iterator[bool]:
                return (_agrees(statistic, values, one, row) for values, one in parts())

            if named == "sum":
                sums, *others = (list(agreeing(name)) for name in ("sum", "mean", "count"))
                either = np.logical_or.reduce([sums, *others])
                is_over = all(one.values[row] > np.fmax.reduce(values) for values, one in parts())
                is_plain_total = row == self.end - 1 and bool(_PLAIN_TOTAL.fullmatch(label))
                if (any(sums) and either.mean() >= 0.5) or (is_plain_total and is_over):
                    return True
            elif named:
                is_telling = named == "mean" or follows_a_total or len(filled) > 3
                if is_telling and all(agreeing(named)):
                    return True
            elif all(agreeing("sum")):
                telling = sum(np.count_nonzero(np.nan_to_num(values)) > 2 for values, _ in parts())
                if telling > 1 or (telling and len(filled) < len(self.columns)):
                    return True
            elif follows_a_total and len(filled) > 1 and all(agreeing("mean")):
                return True
        return False

    def _is_bare_total(
        self, row: int, filled: list[Column], spans: list[slice], is_data: Bools
    ) -> bool:
        """Return whether a row's large cells are sums, even beside averages or a name."""
        large = [column for column in filled if abs(column.values[row]) > self._large[column]]
        if not large or 2 * len(large) < len(filled):
            return False
        has_gap = any(math.isnan(column.values[row]) for column in self.columns)
        has_label = not self._has_no_usual_label(row)
        if has_label and not has_gap:
            return False
        needed = max(1 if has_gap and not has_label else 2, len(large) / 2)
        for span in spans:
            parts = ((column.values[span][is_data[span]], column) for column in large)
            sums = sum(
                np.count_nonzero(np.nan_to_num(values)) > 3 and _agrees("sum", values, column, row)
                for values, column in parts
            )
            if sums >= needed:
                return True
        return False

    def _has_no_usual_label(self, row: int) -> bool:
        """Return whether each of the row's labels is blank, or is found in no other row."""
        labelled = (column.values for column in self.columns if column.levels)
        return all(np.count_nonzero(values == values[row]) <= 1 for values in labelled)


def _agrees(statistic: str, values: Floats, column: Column, row: int) -> bool:
    """Return whether the row's cell is that statistic of `values`, as far as its digits go."""
    values = values[~np.isnan(values)] if column.blanks else values
    stated = float(column.values[row])
    if len(values) < (2 if statistic == "std" else 1):
        return False
    digits = len(short_number(stated).partition(".")[2])
    slack = 0.5 * 10.0**-digits
    # The cells may have been rounded after the statistic was taken, and either may be the finer.
    rounding = 0.5 * column.step if column.step < 1 else 0
    if statistic == "sum":
        is_over = len(values) > 4 and abs(stated) > 2 * np.abs(values).max()
        of_the_cells = max(rounding if is_over else 0, slack if digits else 0)
        slack = of_the_cells * math.sqrt(len(values)) + (slack if is_over and rounding else 0)
    elif statistic in ("mean", "std"):
        slack += rounding / math.sqrt(len(values))
    error = np.min(np.abs(_STATISTICS[statistic](values) - stated))
    return bool(error <= slack + 1e-9 * abs(stated))


def stray_class_notes(
    target: Column, grid: CellGrid, lines: Ints, line_word: str, options: ReadOptions
) -> list[Note]:
    """Warn of a class of one or two rows that look like a header or a total."""
    labels = target.level_indices()
    sizes = np.bincount(labels + 1, minlength=len(target.levels) + 1)[1:]
    if sizes.max(initial=0) < 5:
        return []
    own_names = {name_key(target.name), *CLASS_NAMES}
    rare = np.flatnonzero(np.append(sizes <= 2, False)[labels])[:MOST_LISTED].tolist()
    test = RowTest(list(sampled_rows(grid).values()) if rare else [], grid.width)

    def is_stray(at: int) -> bool:
        row = split_row(grid.row(at))
        is_total = any(_PLAIN_TOTAL.fullmatch(word) for cell in row for word in cell.split()[-1:])
        return is_total or name_key(target.text(at)) in own_names or test.fit(row).misfits > 1

    strays = [at for at in rare if lines[at] not in options.data_lines and is_stray(at)]
    if not strays:
        return []
    numbers = lines[strays].tolist()
    names = listed(map(quoted, dict.fromkeys(map(target.text, strays))), most=5)
    text = (
        f"The class {names} is only in {line_word} {listed(map(str, numbers))}, which may be a "
        "header or a total. Skip it in the import options, or with --skip-line."
    )
    skipping = replace(options, skip_lines=(*options.skip_lines, *numbers))
    return [Note(text, True, Fix("Skip it" if len(strays) == 1 else "Skip them", skipping))]
