"""A listing page has a summary and one table, as for a tab that declares a listing."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from knn_desktop.app.analysis.listings import Listing
from knn_desktop.app.controller.controller import Controller
from knn_desktop.app.runtime.reactive import Result
from knn_desktop.ui.kit.grid import Field, Grid
from knn_desktop.ui.kit.grid_fields import listing_fields
from knn_desktop.ui.kit.widgets import column, muted_label, row


class ListingPage(QWidget):
    def __init__(
        self,
        controller: Controller,
        result: Result[Listing],
        name: str,
        *controls: QWidget,
        fields: Callable[[Listing], list[Field]] = listing_fields,
        opened: Callable[[int], object] | None = None,
    ) -> None:
        """`controls` stand beside the summary."""
        super().__init__()
        self._result = result
        self._fields = fields
        self.summary = muted_label()
        self.grid = Grid(name, opened)
        self.grid.tighten()
        self.setLayout(column(row((self.summary, 1), *controls), (self.grid, 1), gap=4))
        self.setFocusProxy(controls[0] if controls else self.grid)
        controller.watch(lambda: result.state, self._render)

    def _render(self) -> None:
        if listing := self._result.value:
            self.summary.setText(listing.summary)
            self.grid.fill(self._fields(listing), len(listing.rows))
        else:
            self.summary.setText(str(self._result.error or "Working…"))
            self.grid.fill((), 0)
        self.grid.show_outdated(self._result.late)
