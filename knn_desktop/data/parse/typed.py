"""Typed values come from a binary format or an expression, and have no text of their own."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from knn_desktop.data.cells.scan import Spellings
from knn_desktop.data.options import ColumnKind
from knn_desktop.data.parse.codebook import ValueLabels
from knn_desktop.data.parse.dates import write_date
from knn_desktop.data.parse.numerals import short_number
from knn_desktop.util.arrays import Floats
from knn_desktop.util.progress import watched


@dataclass(frozen=True, eq=False)
class TypedValues:
    """This source of cells spells each value so that it reads back as the same."""

    kind: ColumnKind
    values: Floats  # (rows,) a number, days since 1970, or an index into `levels`; NaN is blank
    levels: tuple[str, ...] = ()  # distinct; in their order for an ordinal
    expression: str = ""  # what a derived column was calculated from
    value_labels: ValueLabels = ()  # A number is spelled as its code, and a level as its label.

    @property
    def rows(self) -> int:
        return len(self.values)

    def text(self, row: int) -> str:
        return self._spelled(self.values[row])

    def spellings(self) -> Spellings:
        codes, distinct = pd.factorize(self.values, use_na_sentinel=False)
        spelled = [self._spelled(value) for value in watched(distinct.tolist())]
        # Times that differ by less than a millisecond are spelled alike.
        merged, texts = pd.factorize(np.array(spelled, object))
        return Spellings(texts.tolist(), merged[codes], np.arange(self.rows))

    def _spelled(self, value: float) -> str:
        if math.isnan(value):
            return ""
        if self.kind is ColumnKind.NUMBER:
            return short_number(value)
        return write_date(value) if self.kind is ColumnKind.DATE else self.levels[int(value)]
