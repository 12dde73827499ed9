"""One window's state is its document, with the history and the model, and its view."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from knn_desktop.app.analysis.labelling.offers import working_model
from knn_desktop.app.analysis.model import Model
from knn_desktop.app.analysis.plot.scene import can_plot_features, first_plot
from knn_desktop.app.analysis.sketch import SKETCH_AXES
from knn_desktop.app.controller.notices import Notices
from knn_desktop.app.runtime.jobs import Jobs, Lane
from knn_desktop.app.runtime.reactive import Reactive
from knn_desktop.app.state.document import Document
from knn_desktop.app.state.history import History
from knn_desktop.app.state.tabs import PlotKind
from knn_desktop.app.state.view import Selection, View
from knn_desktop.data.options import Role
from knn_desktop.util.errors import InputError

T = TypeVar("T")

_HEAVY_CELLS = 2_000_000


class WindowState(Reactive):
    def __init__(self, jobs: Jobs) -> None:
        self.notices = Notices(self.refresh)
        super().__init__(jobs, self.notices.report_error)
        self.history: History | None = None
        self.view = View()
        self.model: Model | None = None
        self.problem = ""  # why there is no model
        self.project: Path | None = None
        self.stamp = ""  # of the project on disk, when this window last read or wrote it
        self.saved: Document | None = None
        self.asks_target = False  # for as long as the table has none

    @property
    def is_open(self) -> bool:
        return self.history is not None

    @property
    def document(self) -> Document:
        assert self.history is not None, "nothing is open"
        return self.history.document

    @property
    def is_asking(self) -> bool:
        """Return whether the user has yet to say what to predict."""
        return self.asks_target and self.is_open and self.document.table.target is None

    @property
    def is_modified(self) -> bool:
        return self.history is not None and self.saved not in (self.document, self.history.work)

    @property
    def plot(self) -> PlotKind:
        """Return the view of the plot that is showing. Compare is a form of Two features."""
        if self.model and not self.model.plottable and self.view.plot is not PlotKind.AROUND:
            return PlotKind.MAP
        if self.view.compare or self.model is None:
            return PlotKind.FEATURES
        kind = self.view.plot or first_plot(self.model)
        return PlotKind.MAP if kind is PlotKind.FEATURES and not self.can_plot_features else kind

    @property
    def can_plot_features(self) -> bool:
        return self.model is None or can_plot_features(self.model)

    @property
    def shows_map(self) -> bool:
        return self.plot is PlotKind.MAP

    @property
    def shows_sketch(self) -> bool:
        """Return whether the plot is a sketch's own, on which the user can paint."""
        if not (self.is_open and self.document.is_sketch) or self.shows_map:
            return False
        features = tuple(c.name for c in self.document.table.columns if c.role is Role.FEATURE)
        return (
            features[:2] == self.view.axes == SKETCH_AXES
            and bool(self.document.table.target)
            and not self.document.table.estimates
        )

    def open(
        self,
        document: Document,
        view: View,
        project: Path | None = None,
        *,
        saved: bool = True,
        model: Model | None = None,
    ) -> None:
        self.clear()
        self.history = History(document)
        self.view = view
        self.project = project
        self.saved = document if saved else None
        self.model = model
        self.notices.reset()
        self._update_model()

    def change(
        self,
        document: Document,
        gesture: object = None,
        *,
        is_click: bool = False,
        prepared: Model | None = None,
    ) -> None:
        """Record a new document. `prepared` is its model, if a worker has made that already."""
        assert self.history is not None
        self.history.record(document, gesture, is_click=is_click)
        self.notices.remove("input")
        self._update_model(prepared)

    @property
    def can_undo(self) -> bool:
        return self.history is not None and self.history.can_undo

    @property
    def can_redo(self) -> bool:
        return self.history is not None and self.history.can_redo

    def undo(self) -> None:
        self.move_in_history(History.undo)

    def redo(self) -> None:
        self.move_in_history(History.redo)

    def move_in_history(self, move: Callable[[History], None]) -> None:
        """Undo, redo or retract."""
        if self.history is not None:
            move(self.history)
            self._update_model()

    def show(self, **changes: Any) -> None:
        """Change the view."""
        showed_map = self.shows_map
        self.view = replace(self.view, **changes)
        self._drop_zoom_unless(showed_map)
        self.refresh()

    def show_plot(self, kind: PlotKind) -> None:
        self.show(plot=kind, compare=False, lasso=False)

    def _drop_zoom_unless(self, showed_map: bool) -> None:
        """Fit the data on a change to or from the map, which has units of its own."""
        if self.shows_map != showed_map:
            self.view = replace(self.view, zoom=None)

    def select_nothing(self) -> None:
        self.show(selection=Selection())

    def _update_model(self, prepared: Model | None = None) -> None:
        document = self.document
        view = self.view
        had_model = self.model is not None
        showed_map = self.shows_map
        self.jobs.is_heavy = document.table.rows * len(document.table.columns) > _HEAVY_CELLS
        if self.model is not None and self.model.table.rows != document.table.rows:
            self.view = replace(view, hover=None, selection=Selection())
        try:
            self.model = working_model(document, prepared or self.model)
            self.problem = ""
            # As after Undo, there may no longer be the classes and the axes that these two need.
            if not (self.model.dataset.classes and self.can_plot_features):
                self.view = replace(self.view, compare=False, boundary=False)
        except InputError as error:
            self.model = None
            self.problem = str(error)
            if had_model or not document.is_sketch:
                self.clear()
        if had_model:
            self._drop_zoom_unless(showed_map)
        self.refresh()

    def run(
        self,
        lane: Lane,
        label: str,
        work: Callable[[], T],
        done: Callable[[T], None],
        failed: Callable[[Exception], None] | None = None,
    ) -> None:
        """Start one-off work. Newer work in its lane supersedes it, unless it writes a file."""
        queued = lane in (Lane.SAVE, Lane.EXPORT, Lane.REPORT)
        self.jobs.start(
            lane, label, work, done, failed or self.notices.report_error, supersede=not queued
        )
        self.refresh()
