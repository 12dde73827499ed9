"""The page for a tab that declares a listing and has no page of its own: a summary and a table."""

from functools import partial

from PySide6.QtWidgets import QWidget

from knn_desktop.app.analysis.listings import Listing
from knn_desktop.app.controller.controller import Controller
from knn_desktop.app.state.tabs import Tab
from knn_desktop.ui.kit.grid import Field, Grid
from knn_desktop.ui.kit.grid_fields import longest
from knn_desktop.ui.kit.widgets import column, label

_MEASURED_LINES = 50  # to size the columns


class ListingTab(QWidget):
    def __init__(self, controller: Controller, tab: Tab) -> None:
        super().__init__()
        self._result = controller.studies.listing(tab)
        self.summary = label(wrap=True)
        self.grid = Grid(tab.caption)
        self.setLayout(column(self.summary, (self.grid, 1), margin=8))
        self.setFocusProxy(self.grid)
        controller.watch(lambda: self._result.state, self._render)

    def _render(self) -> None:
        if listing := self._result.value:
            self.summary.setText(listing.summary)
            fields = [_field(listing, place) for place in range(len(listing.header))]
            self.grid.fill(fields, len(listing.rows))
        else:
            self.summary.setText(str(self._result.error or "Working…"))
            self.grid.fill((), 0)
        self.grid.show_outdated(self._result.late)


def _field(listing: Listing, place: int) -> Field:
    text = partial(listing.text, column=place)
    first = listing.rows[:_MEASURED_LINES]
    sample = longest([text(line) for line in range(len(first))])
    is_number = not any(isinstance(row[place], str) for row in first)
    return Field(listing.header[place].replace("_", " ").capitalize(), text, sample, is_number)
