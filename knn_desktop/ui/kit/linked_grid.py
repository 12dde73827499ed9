"""A linked grid sorts the table's rows, and shares hover and selection with every other view."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QEvent, QItemSelection, Qt
from PySide6.QtGui import QColor, QMouseEvent
from PySide6.QtWidgets import QHeaderView

from knn_desktop.app.controller.controller import Controller
from knn_desktop.app.controller.results import QUICK_WAIT
from knn_desktop.app.runtime.reactive import Request
from knn_desktop.app.state.document import Plan
from knn_desktop.app.state.view import Selection
from knn_desktop.ui.kit.grid import Field, Grid
from knn_desktop.ui.kit.theme import theme
from knn_desktop.util.arrays import Ints


@dataclass(frozen=True, eq=False)
class Content:
    fields: Sequence[Field]
    items: Ints  # what each line hands to the fields
    rows: Ints | None = None  # the table's row for each item; None where they are not its rows
    plan: Plan | None = None  # the evaluation that these rows are listed by


NOTHING = Content((), np.empty(0, np.intp))


class LinkedGrid(Grid):
    content = NOTHING  # Qt reports a selection before `__init__` has finished

    def __init__(
        self,
        controller: Controller,
        name: str,
        opened: Callable[[int], object],
        header: QHeaderView | None = None,
    ) -> None:
        super().__init__(name, opened, header)
        self._controller = controller
        self._given = NOTHING
        self.tinted: Callable[[int], bool] = lambda row: False
        self._sort: tuple[str, bool] | None = None  # a field's title, and whether descending
        self._own_selection: Selection | None = None
        self._following = False
        self._sorted = controller.derive("Sorting", self._sort_request)
        self.setSelectionMode(self.SelectionMode.ExtendedSelection)
        self.setMouseTracking(True)
        self.horizontalHeader().setSectionsClickable(True)
        self.horizontalHeader().sectionClicked.connect(self.sort_by)
        controller.watch(lambda: self._sorted.current, self._show_sorted)
        controller.watch(lambda: controller.view.selection, self._follow_selection)
        controller.watch(lambda: controller.view.hover, self.viewport().update)
        controller.watch(lambda: controller.history, self._reset_sort)

    def present(self, content: Content) -> None:
        self._given = content
        if self._sort_place() is None:
            self._sort = None
            self._show(content)
        else:
            self._controller.refresh()

    def _reset_sort(self) -> None:
        self._sort = None
        self._show(self._given)
        self.scrollToTop()

    def _show(self, content: Content) -> None:
        self._following = True
        has_selection = self.selectionModel().hasSelection()
        if has_selection and not np.array_equal(content.items, self.content.items):
            self.clearSelection()
        self.content = content
        self.fill(content.fields, len(content.items))
        self._following = False
        header = self.horizontalHeader()
        place = self._sort_place()
        header.setSortIndicatorShown(place is not None)
        if self._sort and place is not None:
            order = Qt.SortOrder.DescendingOrder if self._sort[1] else Qt.SortOrder.AscendingOrder
            header.setSortIndicator(place, order)

    @property
    def sorted_by(self) -> str | None:
        return self._sort[0] if self._sort else None

    def _sort_place(self) -> int | None:
        fields = enumerate(self._given.fields if self._sort else ())
        return next((at for at, f in fields if f.title == self.sorted_by and f.sort_key), None)

    def sort_by(self, place: int) -> None:
        """Sort by a field: first ascending, then descending, and then as given."""
        title = self.fields[place].title
        steps = {(title, False): (title, True), (title, True): None}
        self._sort = steps.get(self._sort or ("", False), (title, False))
        self.present(self._given)

    def _sort_request(self) -> Request[Content] | None:
        content = self._given
        place = self._sort_place()
        if place is None or self._sort is None or not (sort_key := content.fields[place].sort_key):
            return None
        descending = self._sort[1]

        def work() -> Content:
            keys = sort_key()[content.items]
            order = np.argsort(-keys if descending else keys, kind="stable")  # blanks stay last
            return Content(content.fields, content.items[order], content.rows, content.plan)

        return Request((content, self._sort), work, wait=QUICK_WAIT)

    def _show_sorted(self) -> None:
        if content := self._sorted.current:
            self._show(content)

    def item_at(self, line: int) -> int:
        return int(self.content.items[line])

    def _row_at(self, line: int) -> int | None:
        rows = self.content.rows
        return None if rows is None or line < 0 else int(rows[self.item_at(line)])

    @property
    def selected_items(self) -> Ints:
        return self.content.items[self.selected_places()]

    def line_colour(self, line: int, selected: bool) -> QColor | None:
        row = self._row_at(line)
        view = self._controller.view
        if row is None:
            return super().line_colour(line, selected)
        if selected or (row in view.selection and self.content.plan is None):
            return QColor(theme().selection)
        if row == view.hover:
            return QColor(theme().hover)
        return QColor(theme().tint) if self.tinted(row) else None

    def selectionChanged(self, selected: QItemSelection, deselected: QItemSelection) -> None:
        self.viewport().update()
        content = self.content
        if content.rows is not None and content.plan is None and not self._following:
            rows = content.rows[self.selected_items]
            before = self._controller.view.selection
            # Picking among the rows of a confusion cell still opens them as they were scored.
            plan = before.plan if before.plan and np.isin(rows, before.rows).all() else None
            self._own_selection = Selection(rows, plan)
            self._controller.show(selection=self._own_selection)

    def _follow_selection(self) -> None:
        selection = self._controller.view.selection
        content = self.content
        if selection is not self._own_selection and content.rows is not None:
            self._following = True
            self.clearSelection()
            self._following = False
            if len(selection.rows):
                self.reveal(int(selection.rows[0]))
        self.viewport().update()

    def reveal(self, row: int) -> None:
        items = self.content.items
        rows = self.content.rows
        if rows is None:
            return
        in_place = row < len(items) and rows[items[row]] == row  # as in the unsorted table
        for line in [row] if in_place else np.flatnonzero(rows[items] == row)[:1].tolist():
            self.scrollTo(self.model().index(line, max(0, self.columnAt(1))))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        self._controller.show(hover=self._row_at(self.rowAt(round(event.position().y()))))

    def leaveEvent(self, event: QEvent) -> None:
        self._controller.show(hover=None)
