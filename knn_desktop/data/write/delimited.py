"""In a written CSV, text stays text: no cell runs as a formula, or sends codes to a terminal."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from knn_desktop.data.cells.grid import trim
from knn_desktop.data.parse.numerals import is_numeral, short_number
from knn_desktop.data.write.cells import Cell, Values, as_list

_FORMULA = re.compile(r"\s*(?:[=@]|[-+](?![\d.,]*\s*\Z))")  # not a lone sign or a plain number
_CONTROL_CODES = dict.fromkeys([*range(0x20), *range(0x7F, 0xA0)], " ")


@dataclass(frozen=True)
class CsvStyle:
    guard: bool
    delimiter: str
    decimal: str
    is_for_terminal: bool = False

    def cell(self, cell: Cell) -> str:
        if isinstance(cell, str):
            text = cell.translate(_CONTROL_CODES) if self.is_for_terminal else cell
            if self.guard and _FORMULA.match(text) and not is_numeral(trim(text)):
                text = f"'{text}"
        elif cell is None or math.isnan(cell):
            return ""
        elif isinstance(cell, float):
            text = short_number(cell).replace(".", self.decimal)
        else:
            text = str(cell)
        if self.delimiter in text or '"' in text or "\n" in text or "\r" in text:
            return '"' + text.replace('"', '""') + '"'
        return text

    def line(self, cells: Iterable[Cell]) -> str:
        return self.delimiter.join(map(self.cell, cells))

    def line_of_texts(self, cells: Sequence[str]) -> str:
        """Return what `line` does, but much sooner where no cell needs quotes or a guard."""
        line = self.delimiter.join(cells)
        is_plain = line.count(self.delimiter) == len(cells) - 1 and not self._doubtful.search(line)
        return line if is_plain and not self.is_for_terminal else self.line(cells)

    @cached_property
    def _doubtful(self) -> re.Pattern[str]:
        """Match a quote, a line break, or a formula's sign that may start a cell of text."""
        edge = re.escape(self.delimiter)
        number = rf"(?<=[-+])[\d.,]*?(?:{edge}|$)"
        return re.compile(rf'["\r\n=@+-](?<![^\s{edge}][=@+-])(?!{number})')

    def column(self, values: Values) -> list[str]:
        """Return each value as a cell. A repeated one is spelled once."""
        if isinstance(values, np.ndarray) and values.dtype.kind in "iuf":
            codes, distinct = pd.factorize(values, use_na_sentinel=False)
            cells = np.array([self.cell(value) for value in distinct.tolist()], object)
            return list(cells[codes])
        values = as_list(values)
        if len(set(map(type, values)) - {type(None)}) > 1:  # True, 1 and 1.0 would be one key
            return [self.cell(value) for value in values]
        spelled = {value: self.cell(value) for value in set(values)}
        return [spelled[value] for value in values]


def as_clipboard_text(rows: Iterable[Sequence[str]]) -> str:
    """Return lines of cells between tabs, which a spreadsheet pastes as text and numbers."""
    style = CsvStyle(guard=True, delimiter="\t", decimal=".")
    return "".join(f"{style.line_of_texts(row)}\n" for row in rows)
