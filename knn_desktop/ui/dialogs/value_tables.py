"""This dialog shows a feature's class counts, and the value differences that follow."""

from PySide6.QtWidgets import QDialog, QWidget

from knn_desktop.app.analysis.model import Model
from knn_desktop.app.controller.controller import Controller
from knn_desktop.app.controller.results import derive_from_model
from knn_desktop.app.runtime.reactive import Request
from knn_desktop.core.dataset import FeatureKind
from knn_desktop.core.metric.levels import ValueTable
from knn_desktop.core.settings import Distance
from knn_desktop.ui.kit.grid import Cell, Field, Grid
from knn_desktop.ui.kit.grid_fields import longest
from knn_desktop.ui.kit.theme import theme, translucent
from knn_desktop.ui.kit.widgets import (
    STRETCH,
    Choice,
    close_row,
    column,
    label,
    muted_label,
    row,
)
from knn_desktop.util.errors import InputError

_ABOUT = (
    "Two values are close when they divide among the classes in the same way: their difference "
    "is the sum, over the classes, of the gap between their shares."
)
_NOT_IN_USE = (
    "These settings do not compare this feature by value differences. "
    "Choose the PEBLS distance, or value differences under Advanced."
)


class ValueTablesDialog(QDialog):
    def __init__(self, parent: QWidget, controller: Controller) -> None:
        super().__init__(parent)
        self.setWindowTitle("Value differences")
        self._controller = controller
        self.feature = Choice("Feature", lambda _: controller.refresh())
        self.feature.setMinimumWidth(240)
        self._about = muted_label()
        self.counts = Grid("Class counts")
        self.differences = Grid("Value differences")
        left = column(label("Rows of each class", "heading"), self.counts)
        right = column(label("Differences", "heading"), self.differences)
        heading = row(label("Feature"), self.feature, STRETCH)
        tables = row((left, 2), (right, 3), gap=12)
        self.setLayout(
            column(heading, self._about, (tables, 1), close_row(self), margin=14, gap=10)
        )
        self.resize(760, 420)
        self._table = derive_from_model(controller, "Counting", self._request)
        controller.watch(lambda: controller.model, self._offer)
        controller.watch(lambda: self._table.state, self._render)

    def _offer(self) -> None:
        model = self._controller.model
        chosen = self.feature.value
        binned = model is not None and model.predictor.settings.distance is Distance.PEBLS
        features = model.dataset.features if model else ()
        names = [one.name for one in features if binned or one.kind is FeatureKind.CATEGORY]
        self.feature.offer({name: name for name in names})
        self.feature.show_value(chosen if chosen in names else next(iter(names), None))
        self._controller.refresh()

    def _request(self, model: Model) -> Request[tuple[Model, ValueTable]] | None:
        place = model.positions.get(self.feature.value)

        def work() -> tuple[Model, ValueTable]:
            if place is None or (table := model.classifier.value_table(place)) is None:
                raise InputError(_NOT_IN_USE)
            return model, table

        return Request((model, place), work) if self.isVisible() else None

    def _render(self) -> None:
        self._about.setText(str(self._table.error or _ABOUT))
        if self._table.value is None:
            self.counts.fill((), 0)
            self.differences.fill((), 0)
            return
        model, table = self._table.value
        values = Field("Value", table.levels.__getitem__, longest(table.levels))

        def count_field(label: int, name: str) -> Field:
            return Field(name, lambda at: f"{int(table.counts[at, label]):,}", "00,000", right=True)

        def difference_field(other: int, name: str) -> Field:
            def cell(at: int) -> Cell:
                gap = float(table.differences[at, other])
                return Cell(f"{gap:.3f}", fill=translucent(theme().accent, min(gap, 2) / 4))

            return Field(name, cell, "0.000", right=True)

        counts = [count_field(*one) for one in enumerate(model.dataset.classes)]
        differences = [difference_field(*one) for one in enumerate(table.levels)]
        self.counts.fill([values, *counts], len(table.levels))
        self.differences.fill([values, *differences], len(table.levels))
