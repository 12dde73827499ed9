"""The Decide page chooses the class to find, and how many rows to flag for it."""

from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from knn_desktop.app.analysis.scores.deciding import AIMS_HELP
from knn_desktop.app.analysis.wording import short_percent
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
        self.positive = Choice("Class to find", self._pick, tip="The class that the rule flags.")
        self.aim = QLineEdit(placeholderText="catch 75%")
        describe(self.aim, "Aim", AIMS_HELP)
        self.aim.returnPressed.connect(self._type_aim)
        self.sentence = label(wrap=True)
        self.problem = label(role="problem", wrap=True)
        self.list = button(
            "List them",
            controller.predictions.list_flagged,
            "Show the flagged rows, likeliest first.",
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
        form = QFormLayout(horizontalSpacing=8, verticalSpacing=4)
        for title, control in ("Find", self.positive), ("Aim", self.aim), ("Chart", self.kind):
            form.addRow(title, control)
        buttons = row(self.list, self.remove, STRETCH)
        side = holder(column(form, self.problem, self.sentence, STRETCH, buttons, gap=5))
        side.setFixedWidth(17 * self.fontMetrics().horizontalAdvance("m"))
        self.setLayout(row(side, (self.chart, 1), gap=10))
        self.setFocusProxy(self.aim)
        self._typed: str | None = None  # an aim that came before the chances did
        controller.watch(
            lambda: (self._result.value, self._result.late, self.kind.value, theme()), self._plot
        )
        controller.watch(
            lambda: controller.is_open and (controller.document.settings, self._rule.state),
            self._show_rule,
        )

    def _pick(self, name: str) -> None:
        settings = self._controller.document.settings
        self._controller.show(positive=name)
        if settings.positive is not None:
            self._controller.edits.settings(positive=name)

    def _move(self, cut_off: float, gesture: object) -> None:
        if decision := self._result.value:
            self.aim.clear()
            self._controller.edits.rule(decision.positive, gesture, threshold=cut_off)

    def _type_aim(self) -> None:
        text = self.aim.text() or self.aim.placeholderText()
        decision = self._result.current
        self.aim.setText(text)
        self._typed = None if decision else text
        try:
            if decision:
                self._controller.edits.rule(decision.positive, **decision.rule_from(text))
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
        problem = str(self._rule.error or "")
        show_text(self.problem, problem)
        text = _NO_RULE if decision and not has_rule else "Working out the held-out chances…"
        if decision:
            point = decision.cut_offs.point_at(0.5 if cut_off is None else cut_off)
            caption = "drag me" if cut_off is None else f"cut-off {short_percent(cut_off)}"
            self.chart.show_point(point, caption)
            text = text if cut_off is None else decision.sentence(point)
        show_text(self.sentence, "" if problem else text)
        self.sentence.setEnabled(not (self._result.late or (has_rule and self._rule.late)))
        self.list.setVisible(cut_off is not None)
        self.remove.setVisible(has_rule)
