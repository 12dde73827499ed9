"""The view is what the user is looking at. None of it has an undo."""

from dataclasses import dataclass, field
from enum import StrEnum, auto
from functools import cached_property

import numpy as np

from knn_desktop.app.state.document import Plan
from knn_desktop.app.state.layout import ClickedSpot, MapLayout
from knn_desktop.app.state.tabs import (
    AnswerPage,
    EvaluationPage,
    PlotKind,
    ReviewPage,
    Tab,
    TunePage,
)
from knn_desktop.core.settings import Aim
from knn_desktop.util.arrays import Ints

Zoom = tuple[float, float, float, float]
"""A zoom is the left, right, bottom and top edges, in the axes' units."""


class ColourBy(StrEnum):
    TARGET = auto()
    COLUMN = auto()
    CHANCE = auto()
    OUTCOME = auto()  # right and wrong, or how far off an estimate is


@dataclass(frozen=True, eq=False)
class Selection:
    """A selection holds the rows that are selected in every view at once."""

    rows: Ints = field(default_factory=lambda: np.empty(0, np.intp))
    plan: Plan | None = None  # the evaluation whose confusion matrix they came from

    @cached_property
    def _mask(self) -> np.ndarray:
        mask = np.zeros(self.rows.max(initial=0) + 1, bool)
        mask[self.rows] = True
        return mask

    def __contains__(self, row: int) -> bool:
        return row < len(self._mask) and bool(self._mask[row])

    def has_any(self, rows: Ints) -> bool:
        return len(self.rows) > 0 and bool(self._mask[rows[rows < len(self._mask)]].any())


@dataclass(frozen=True)
class View:
    """A project stores every field by its name, unless it is marked as not saved."""

    axes: tuple[str, str] | None = None  # None until a pair has been picked
    plot: PlotKind | None = None  # None shows the map past four features
    zoom: Zoom | None = None  # None fits the data
    colour: ColourBy = ColourBy.TARGET
    colour_column: str | None = None
    regions: bool | None = None  # None shows them where the plot has all the query's features
    voronoi: bool = False
    boundary: bool = False
    compare: bool = False
    compare_ks: tuple[int, int] = (15, 1)
    tab: Tab = Tab.DATA
    answer_page: AnswerPage = AnswerPage.WHY
    all_rows: bool = False  # Data lists every row, even while there are neighbours to list
    evaluation_page: EvaluationPage = EvaluationPage.SCORES
    tune_page: TunePage = TunePage.BEST_K
    review_page: ReviewPage | None = None  # None shows the first that applies
    near_only: bool = False  # Near-duplicates leaves out exact copies
    aim: Aim | None = None  # None suits it to the target
    by: str | None = None  # the column by which scores are split
    ranks_own: bool = False  # Predictions ranks the open table, even if some targets are blank
    top: int | None = None  # how many ranked rows are listed; None for all
    only_flagged: bool = False
    shows_drift: bool = field(default=False, metadata={"saved": False})  # in place of the list
    brush: str | None = field(default=None, metadata={"saved": False})  # the class being painted
    lasso: bool = field(default=False, metadata={"saved": False})  # the next drag selects
    profiled: str | None = field(default=None, metadata={"saved": False})  # a column
    positive: str | None = None  # the class that is screened for
    hover: int | None = field(default=None, metadata={"saved": False})
    selection: Selection = field(default_factory=Selection, metadata={"saved": False})
    # A project stores the map beside its tables.
    layout: MapLayout | None = field(default=None, compare=False, metadata={"saved": False})
    spots: tuple[ClickedSpot, ...] = field(default=(), metadata={"saved": False})  # newest last
