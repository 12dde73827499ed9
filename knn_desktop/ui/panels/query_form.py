"""This form shows the active query's values, and lets the user type them."""

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QGridLayout, QLabel, QLineEdit, QWidget

from knn_desktop.app.analysis.model import Model
from knn_desktop.app.analysis.scores.tested import sample_note
from knn_desktop.app.analysis.wording import percent
from knn_desktop.app.controller.controller import Controller
from knn_desktop.app.state.document import Query
from knn_desktop.core.dataset import FeatureKind
from knn_desktop.core.evaluate.evaluations import NumberEvaluation
from knn_desktop.data.options import ColumnKind
from knn_desktop.ui.kit.widgets import (
    STRETCH,
    as_tooltip,
    column,
    empty,
    holder,
    label,
    link,
    muted_label,
    row,
    scrolling,
    show_text,
)
from knn_desktop.ui.panels.editors import Editor, LevelEditor, NumberEditor, TextEditor
from knn_desktop.ui.panels.text_box import TextBox, leading_text

_MOST = 40  # controls at a time; the filter reaches the rest
_FILTER_FROM = 10
_AT_ONCE = 6
_ASSUMED = "Values in italics are assumed, as typical of its neighbours."


class QueryForm(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self.editors: dict[str, Editor] = {}
        self._titles: dict[str, QLabel] = {}
        self._waiting: list[str] = []
        self._soon = QTimer(self, singleShot=True)
        self._soon.timeout.connect(lambda: self._add_some(1))
        self.problem = label(role="problem", wrap=True)
        self._more = muted_label()
        self.filter = QLineEdit(placeholderText="Find a feature", clearButtonEnabled=True)
        self.filter.setAccessibleName("Find a feature")
        self.filter.textChanged.connect(lambda: controller.refresh())
        self._grid = QGridLayout()
        self._grid.setHorizontalSpacing(6)
        self._grid.setVerticalSpacing(3)
        self._grid.setColumnStretch(1, 1)
        self.basis = muted_label()
        content = holder(column(self.filter, self._grid, self._more, STRETCH, gap=3))
        self._area = scrolling(content)
        self._area.setMinimumHeight(58)
        self.fill = link(
            "Fill with typical values",
            controller.queries.fill,
            "Give each blank the value that is typical of the case's own neighbours.",
        )
        self.clear = link("Clear", controller.queries.clear, "Make every value blank.")
        heading = row(self.fill, STRETCH, self.clear, gap=0)
        self.assumed = muted_label()
        notes = self.problem, self.assumed, self.basis  # Above the fields, they would move them.
        self.setLayout(column(heading, (self._area, 1), *notes, gap=4))
        controller.watch(lambda: controller.history, self.filter.clear)
        controller.watch(self._layout_inputs, self._build)
        controller.watch(lambda: controller.model and controller.document.query, self._present)
        controller.watch(
            lambda: (controller.results.answer_if_model, controller.quality.query_score.state),
            self._show_basis,
        )

    @property
    def is_in_use(self) -> bool:
        """Return whether the user is typing in the fields, or moving between them."""
        return self.isVisible() and self.isAncestorOf(self.window().focusWidget())

    def _show_basis(self) -> None:
        """Say which values the answer rests on and, if some are blank, how well the others do."""
        answer = self._controller.results.answer_if_model
        result = self._controller.quality.query_score
        text = answer.basis if answer and answer.given.any() else ""
        if answer and answer.text and not answer.given.all():
            found = None if result.late else result.value
            sample = sample_note(found) if found else ""
            if isinstance(found, NumberEvaluation):
                error = answer.model.amount.error(found.scores.mae)
                text += f" With just those it is off by {error} on average{sample}."
            elif answer.vote:
                accuracy = percent(found.scores.accuracy) if found else "…"
                text += f" Accuracy with just those: {accuracy}{sample}"
        show_text(self.basis, text)

    def _layout_inputs(self) -> object:
        model = self._controller.model
        return model and (model.table, self._controller.results.axes, self.filter.text())

    def _build(self) -> None:
        model = self._controller.model
        self.setFocusProxy(self.fill)
        empty(self._grid)
        self.editors = {}
        self._titles = {}
        self._waiting = []
        show_text(self.problem, "")
        if model is None:
            self.filter.hide()
            return
        letters = [
            one.name
            for one in model.table.columns
            if one.kind is ColumnKind.LETTERS and model.parts_of(one)
        ]
        axes = self._controller.results.axes or ()
        ordered = dict.fromkeys([*letters, *axes, *model.positions])
        ordered.pop(leading_text(model) or "", None)  # Its box stands above the answer.
        for one in self._controller.pictures.features:  # They have a page of their own.
            ordered.pop(one.name, None)
        names = [name for name in ordered if self.filter.text().casefold() in name.casefold()]
        self.filter.setVisible(len(ordered) > _FILTER_FROM)
        hidden = len(names) - _MOST
        show_text(self._more, f"{hidden:,} more: find them by name." if hidden > 0 else "")
        self._waiting = names[:_MOST]
        self._add_some(_AT_ONCE if model.is_small else 0)

    def _add_some(self, count: int) -> None:
        """Add some waiting controls. They are slow to make, so most come between other events."""
        model = self._controller.model
        metrics = self.fontMetrics()
        names, self._waiting = self._waiting[:count], self._waiting[count:]
        if model is None:
            return
        for name in names:
            previous: QWidget = next(reversed(self.editors.values()), self.filter)
            editor = self._editor(model, name)
            room = 11 * metrics.horizontalAdvance("m")
            text = metrics.elidedText(" ".join(name.split()), Qt.TextElideMode.ElideMiddle, room)
            title = label(text)
            place = model.positions.get(name)
            source = model.table.column(name) if place is None else model.column(place)
            title.setToolTip(as_tooltip(name, source.description))
            editor.setToolTip(as_tooltip(source.description))
            self._grid.addWidget(title, len(self.editors), 0)
            self._grid.addWidget(editor, len(self.editors), 1)
            self.setTabOrder(previous, editor)
            self.editors[name] = editor
            self._titles[name] = title
            if len(self.editors) == 1:
                self.setFocusProxy(editor)
        self._present()
        if self._waiting:
            self._soon.start()

    def _editor(self, model: Model, name: str) -> Editor:
        def show_problem(text: str) -> None:
            show_text(self.problem, text)

        if (place := model.positions.get(name)) is None:
            places = [model.positions[part] for part in model.parts_of(model.table.column(name))]
            return TextEditor(self._controller, name, places, show_problem)
        if model.dataset.features[place].kind is FeatureKind.NUMBER:
            return NumberEditor(self._controller, model, place, show_problem)
        if model.column(place).kind is ColumnKind.TEXT:
            return TextBox(self._controller, name)
        return LevelEditor(self._controller, model, place)

    def _present(self) -> None:
        if model := self._controller.model:
            query = self._controller.document.query
            vector = model.vector(query or Query())
            self.fill.setEnabled(bool(np.isnan(vector).any()))
            self.clear.setEnabled(query is not None)
            show_text(self.assumed, _ASSUMED if query and query.assumed else "")
            for name, editor in self.editors.items():
                editor.present(model, vector)
                self._mark(name, query or Query())

    def _mark(self, name: str, query: Query) -> None:
        title = self._titles[name]
        is_assumed = name in query.assumed
        if title.font().italic() != is_assumed:
            font = title.font()
            font.setItalic(is_assumed)
            title.setFont(font)
