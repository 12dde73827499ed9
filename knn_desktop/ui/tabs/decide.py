"""The Decide page chooses the class to find, and how many rows to flag for it."""

import numpy as np
from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from knn_desktop.app.analysis.scores.deciding import AIMS_HELP, rows_asked
from knn_desktop.app.analysis.wording import percent, short_percent
from knn_desktop.app.controller.controller import Controller
from knn_desktop.app.state.view import Selection
from knn_desktop.ui.kit.theme import theme
from knn_desktop.ui.kit.widgets import (
    STRETCH,
    Choice,
    button,
    column,
    describe,
    holder,
    label,
    link,
    row,
    scrolling,
    show_text,
)
from knn_desktop.ui.plot.charts.decision import CALIBRATION, KINDS, DecisionChart
from knn_desktop.util.arrays import Ints
from knn_desktop.util.errors import InputError

_NO_RULE = "There is no rule yet. Drag along the curve, or type an aim."


class DecidePage(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._result = controller.studies.decision
        self._rule = controller.studies.rule
        self._predictions = controller.predictions
        self.source = Choice("Rows", self._pick_source, tip="Whose rows are counted and listed.")
        self.positive = Choice("Class to find", self._pick, tip="The class that the rule flags.")
        self.aim = QLineEdit(placeholderText="catch 75%")
        describe(self.aim, "Aim", AIMS_HELP)
        self.aim.returnPressed.connect(self._type_aim)
        self.sentence = label(wrap=True)
        self.problem = label(role="problem", wrap=True)
        self.list = button(
            "List them",
            lambda: self._predictions.list_decided(self._top or self._own_top),
            "Show these rows, likeliest first.",
            "primary",
        )
        self.remove = link(
            "Remove rule",
            lambda: controller.edits.rule(None),
            "Answer with the likeliest class again.",
        )
        kinds = {name: kind.title for name, kind in KINDS.items()} | {CALIBRATION: "Calibration"}
        self.kind = Choice(
            "Chart",
            lambda _: controller.refresh(),
            kinds,
            "Drag along a curve to move the cut-off. A click selects the rows concerned.",
        )
        self.chart = DecisionChart(self._move, self._select)
        self._among = holder(row(label("in"), (self.source, 1)))
        form = QFormLayout(horizontalSpacing=8, verticalSpacing=4)
        form.addRow("Find", row((self.positive, 2), (self._among, 3)))
        form.addRow("Aim", row((self.aim, 1), (self.kind, 1)))
        self.kind.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        words = scrolling(holder(column(self.problem, self.sentence, STRETCH)))
        side = holder(column(form, (words, 1), row(self.list, self.remove, STRETCH), gap=4))
        side.setFixedWidth(22 * self.fontMetrics().horizontalAdvance("m"))
        self.setLayout(row(side, (self.chart, 1), gap=10))
        self.setFocusProxy(self.aim)
        self._typed: str | None = None  # an aim that came before the chances did
        self._counted: tuple[object, int | None] = None, None  # a rule, and the count that made it
        controller.watch(
            lambda: (self._result.value, self._result.late, self.kind.value, theme()), self._plot
        )
        controller.watch(
            lambda: controller.is_open and (controller.document.settings, self._rule.state),
            self._show_rule,
        )
        controller.watch(
            lambda: (
                controller.is_open
                and (
                    controller.document.second,
                    controller.view.ranks_own,
                    controller.view.top,
                    self._predictions.decided.state,
                    self._predictions.batch.error,
                )
            ),
            self._show_rule,
        )

    def _pick_source(self, ranks_own: bool) -> None:
        self.aim.clear()
        self._controller.show(ranks_own=ranks_own)

    def _pick(self, name: str) -> None:
        settings = self._controller.document.settings
        self._controller.show(positive=name)
        if settings.positive is not None:
            self._controller.edits.settings(positive=name)

    def _move(self, cut_off: float, gesture: object) -> None:
        if decision := self._result.value:
            self.aim.clear()
            self._controller.edits.rule(decision.positive, gesture, threshold=cut_off)
            self._drop_top()

    def _drop_top(self) -> None:
        """Let a new rule, and no longer a count, say which rows of the second file are meant."""
        if self._top:
            self._predictions.choose_top(None)

    @property
    def _top(self) -> int | None:
        return self._controller.view.top if self._predictions.second else None

    @property
    def _own_top(self) -> int | None:
        """Return how many of the table's own rows were asked for, until the rule is changed."""
        state, rows = self._counted
        return rows if state == self._rule_state and not self._predictions.second else None

    @property
    def _rule_state(self) -> object:
        controller = self._controller
        return controller.is_open and (controller.document.rows_key, controller.document.settings)

    def _type_aim(self) -> None:
        text = self.aim.text() or self.aim.placeholderText()
        decision = self._result.current
        self.aim.setText(text)
        self._typed = None
        second = self._predictions.second
        try:
            if second and (top := rows_asked(text, second.table.rows)):
                self._predictions.choose_top(top)
            elif decision:
                self._controller.edits.rule(decision.positive, **decision.rule_from(text))
                self._counted = self._rule_state, rows_asked(text, decision.rows)
                self._drop_top()
            else:
                self._typed = text
            self._show_rule()
        except InputError as error:
            show_text(self.problem, str(error))
            self.sentence.hide()

    def _select(self, positions: Ints) -> None:
        if (decision := self._result.current) and decision.measured.plan.test is None:
            measured = decision.measured
            rows = measured.evaluation.rows[positions]
            self._controller.show(selection=Selection(rows, measured.plan))

    def _plot(self) -> None:
        decision = self._result.value
        self.chart.plot(decision, self.kind.value, self._result.late)
        if decision:
            self.positive.offer({name: name for name in decision.measured.model.dataset.classes})
            self.positive.show_value(decision.positive)
        self._show_rule()
        if self._typed is not None and self._result.current:
            self._type_aim()

    def _show_rule(self) -> None:
        decision = self._result.value
        has_rule = self._controller.is_open and self._controller.document.settings.has_rule
        cut_off = decision.cut_off(self._rule.value) if decision and has_rule else None
        top = self._top
        problem = "" if top else str(self._rule.error or "")
        text = _NO_RULE if decision and not has_rule else "Working out the held-out chances…"
        is_late = self._result.late or (has_rule and self._rule.late)
        if decision:
            point = decision.cut_offs.point_at(0.5 if cut_off is None else cut_off)
            caption = "drag me" if cut_off is None else f"cut-off {short_percent(cut_off)}"
            self.chart.show_point(point, caption)
            text = text if cut_off is None else decision.sentence(point)
            text = decision.top_sentence(self._own_top) if self._own_top else text
        if self._predictions.second and (top or cut_off is not None):
            problem = problem or str(self._predictions.batch.error or "")
            text = self._show_file(cut_off)
            is_late = self._predictions.decided.late
        show_text(self.problem, problem)
        show_text(self.sentence, "" if problem else text)
        self.sentence.setEnabled(not is_late)
        self.list.setVisible(cut_off is not None or bool(top or self._own_top))
        self.remove.setVisible(has_rule)
        self._show_source()

    def _show_file(self, cut_off: float | None) -> str:
        """Mark the second file's top rows on the curve, and return what there is to say of it."""
        batch = self._predictions.decided.value
        decision = self._result.value
        if batch is None or not self._predictions.is_of_source(batch):
            return "Answering the rows…"
        text = batch.notes[0]
        if decision and batch.top and batch.answers.answered.any():
            point = decision.cut_offs.point_at(float(np.nanmin(batch.chances)))
            self.chart.show_point(point, f"top {len(batch):,}")
        elif (
            decision and cut_off is not None and (point := decision.cut_offs.point_at(cut_off)) >= 0
        ):
            caught = percent(decision.cut_offs.recalls[point], 0)
            text += f" In the test it catches {caught}."
        return text

    def _show_source(self) -> None:
        controller = self._controller
        second = controller.document.second if controller.is_open else None
        self._among.setVisible(second is not None)
        if second:
            self.source.offer({False: second.table.name, True: "its own rows"})
            self.source.show_value(controller.view.ranks_own)
