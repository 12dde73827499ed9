"""A column's cells come from a source, with the user's edits on top."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Protocol

import numpy as np
import pandas as pd

from knn_desktop.data.cells.grid import CELL_END, CellGrid, trim
from knn_desktop.data.cells.scan import Spellings, scan_column


class CellSource(Protocol):
    """A source gives a column's cells: a file's text, or typed values that it spells out."""

    @property
    def rows(self) -> int: ...

    def text(self, row: int) -> str: ...

    def spellings(self) -> Spellings: ...


@dataclass(frozen=True, eq=False)
class FileCells:
    """These cells are one column of a file's text. The columns of a file share its grid."""

    grid: CellGrid
    position: int

    @property
    def rows(self) -> int:
        return self.grid.rows

    def text(self, row: int) -> str:
        return trim(self.grid.row(row).split(CELL_END, self.position + 1)[self.position].decode())

    def spellings(self) -> Spellings:
        return scan_column(self.grid, self.position)


@dataclass(frozen=True, eq=False)
class Cells:
    """Cells lay the user's edits over a source. An added row is an edit past its end."""

    source: CellSource
    edits: Mapping[int, str] = field(default_factory=dict)

    def text(self, row: int) -> str:
        return self.edits[row] if row in self.edits else self.source.text(row)

    def with_text(self, row: int, text: str) -> "Cells":
        return replace(self, edits={**self.edits, row: text})

    def spellings(self) -> Spellings:
        """Return the spelling of every cell, edits included."""
        found = self.source.spellings()
        if not self.edits:
            return found
        index = {text: code for code, text in enumerate(found.texts)}
        codes = np.resize(found.codes, max(self.source.rows, max(self.edits) + 1))
        for row, text in self.edits.items():
            codes[row] = index.setdefault(text, len(index))
        codes, used = pd.factorize(codes)
        texts = list(index)
        return Spellings([texts[code] for code in used], codes, np.arange(len(codes)))
