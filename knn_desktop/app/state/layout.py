"""A layout is a map of the rows, with what it was drawn from."""

from dataclasses import dataclass, field
from typing import Self

from knn_desktop.app.state.document import Document, Fields
from knn_desktop.core.dataset import Dataset
from knn_desktop.core.declarations import Stage
from knn_desktop.core.plane.row_map import RowMap
from knn_desktop.core.settings import Settings


@dataclass(frozen=True)
class MapBasis:
    """This is all that a map depends on. Neither k nor the rule is part of it."""

    rows_key: object
    settings: Settings
    target: str | None

    @classmethod
    def of(cls, document: Document) -> Self:
        target = document.table.target
        settings = document.settings.key(Stage.METRIC)
        return cls(document.rows_key, settings, target.name if target else None)


@dataclass(frozen=True, eq=False)
class MapLayout:
    drawn: RowMap
    basis: MapBasis
    dataset: Dataset
    is_quick: bool = False  # whether it comes from a learned model's first weights
    amended: int = 0  # how many rows have changed since it was drawn
    drawing: object = field(default_factory=object)  # Layouts share this until the rows move.


@dataclass(frozen=True, eq=False)
class ClickedSpot:
    """This is where a query was put on a map, so that its marker stays under the pointer."""

    drawing: object
    index: int  # of the query
    fields: Fields
    x: float
    y: float
