"""The Tune tab shows the best k, the features that matter, and pinned models."""

from dataclasses import replace

import numpy as np
from PySide6.QtWidgets import QWidget

from knn_desktop.app.analysis.listings import Listing
from knn_desktop.app.controller.controller import Controller
from knn_desktop.app.state.document import Pinned
from knn_desktop.app.state.tabs import TunePage
from knn_desktop.ui.kit.grid import Cell, Field
from knn_desktop.ui.kit.grid_fields import listing_fields
from knn_desktop.ui.kit.pages import SidePages
from knn_desktop.ui.kit.widgets import button, column
from knn_desktop.ui.tabs.best_k import BestKPage
from knn_desktop.ui.tabs.listing import ListingPage


class TuneTab(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        studies = controller.studies
        self.best_k = BestKPage(controller)
        self.features = ListingPage(
            controller, studies.importance, "Feature importance", fields=_with_bars
        )
        self.pin = button(
            "Pin this model",
            controller.edits.pin,
            "Keep the current model, to compare others with.",
            "primary",
        )
        self.restore = button(
            "Restore",
            lambda: self._restore(self._line),
            "Go back to the selected model; so does a double-click.",
        )
        self.unpin = button("Unpin", self._unpin, "Forget the selected model.")
        self.pinned = ListingPage(
            controller,
            studies.comparison,
            "Pinned models",
            self.pin,
            self.restore,
            self.unpin,
            opened=self._restore,
        )
        self.pinned.grid.selectionModel().selectionChanged.connect(controller.refresh)
        pages = {
            TunePage.BEST_K: ("Best k", self.best_k),
            TunePage.FEATURES: ("Features", self.features),
            TunePage.PINNED: ("Pinned", self.pinned),
        }
        self.pages = SidePages(pages, lambda page: controller.show(tune_page=page))
        self.setLayout(column(self.pages))
        self.setFocusProxy(self.pages)
        controller.watch(
            lambda: controller.view.tune_page, lambda: self.pages.present(controller.view.tune_page)
        )
        controller.watch(lambda: self._pin_at(self._line), self._show_buttons)

    @property
    def _line(self) -> int:
        return int(next(iter(self.pinned.grid.selected_places()), 0))

    def _pin_at(self, line: int) -> Pinned | None:
        """Return the pinned model on a line. The first line is the current model."""
        pins = self._controller.document.pinned if self._controller.is_open else ()
        return pins[line - 1] if 0 < line <= len(pins) else None

    def _show_buttons(self) -> None:
        for control in self.restore, self.unpin:
            control.setVisible(self._pin_at(self._line) is not None)

    def _restore(self, line: int) -> None:
        if pin := self._pin_at(line):
            self._controller.edits.restore(pin)

    def _unpin(self) -> None:
        if pin := self._pin_at(self._line):
            self._controller.edits.unpin(pin)


def _with_bars(listing: Listing) -> list[Field]:
    name, importance, *others = listing_fields(listing)
    lost = np.nan_to_num([row[1] for row in listing.rows]).clip(0)

    def cell(at: int) -> Cell:
        return Cell(listing.text(at, 1), bar=lost[at] / (lost.max() or 1))

    return [name, replace(importance, cell=cell, sample="0" * 22), *others]
