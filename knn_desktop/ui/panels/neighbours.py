"""This page lists the voters, and explains the chosen one's distance feature by feature."""

import time
from dataclasses import replace
from functools import cache

import numpy as np
from PySide6.QtWidgets import QWidget

from knn_desktop.app.analysis.case.answer import Answer
from knn_desktop.app.analysis.case.context import Part, parts_of
from knn_desktop.app.analysis.scores.tested import sample_note
from knn_desktop.app.analysis.wording import measure, percent
from knn_desktop.app.controller.controller import Controller
from knn_desktop.app.controller.results import QUICK_WAIT, wait_for
from knn_desktop.app.runtime.reactive import Request
from knn_desktop.core.evaluate.evaluations import NumberEvaluation
from knn_desktop.core.settings import Votes
from knn_desktop.ui.kit.grid import Cell, Field, Grid
from knn_desktop.ui.kit.grid_fields import longest, target_field
from knn_desktop.ui.kit.linked_grid import NOTHING, Content, LinkedGrid
from knn_desktop.ui.kit.widgets import OneLine, column, muted_label, show_text

_MEASURED = 30  # distances, to size their column
_FILLED = "A value of this row was blank, so the median is used."


class NeighbourList(LinkedGrid):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller, "Neighbours", self._open_row)
        self.tighten()

    def _open_row(self, rank: int) -> None:
        if self.content.rows is not None:
            self._controller.queries.open_row(int(self.content.rows[rank]))

    def list_voters(self, answer: Answer | None) -> None:
        if answer is None or not answer.voters:
            self.present(NOTHING)
            return
        model = answer.model
        one = cache(answer.neighbour)

        def distance(rank: int) -> Cell:
            text = measure(one(rank).distance)
            return Cell(f"≈{text}", tip=_FILLED) if one(rank).filled else Cell(text)

        widest = longest([measure(far) for far in answer.explanation.distances[:_MEASURED]])
        rows = answer.explanation.rows
        numbers = answer.estimation
        adjusts = numbers is not None and answer.predictor.settings.auto

        fields = [Field("Row", lambda rank: f"{one(rank).row:,}", f"{model.table.rows:,}", True)]
        if model.table.id_column and not adjusts:
            title = "Name" if model.table.name_column else "Id"
            fields.append(Field(title, lambda rank: model.row_id(int(rows[rank]))))
        if model.target:
            own = target_field(model, "Value" if numbers else "Class", lambda rank: int(rows[rank]))
            fields.append(replace(own, sample=own.sample[:9] if len(fields) > 1 or adjusts else ""))
        if numbers and adjusts:
            change = numbers.adjusted - numbers.values
            largest = model.amount(numbers.adjusted.max())
            fields[-1] = replace(fields[-1], sample=largest)
            adjust = longest([model.amount.signed(by) for by in change[:_MEASURED]])
            fields += [
                Field("Adjust", lambda rank: model.amount.signed(change[rank]), adjust, True),
                Field("Adjusted", lambda rank: model.amount(numbers.adjusted[rank]), largest, True),
            ]
        fields.append(Field("Distance", distance, "0.0000".ljust(len(widest), "0"), True))
        if answer.predictor.votes is not Votes.EQUAL and not adjusts:
            parts = answer.explanation.weights / answer.explanation.weights.sum()
            fields.append(Field("Vote", lambda rank: percent(parts[rank], 0), "00%", True))
        if answer.explanation.exemplar_weights is not None:
            tip = "Exemplar weight: above 1 for a row that often misleads."

            def exemplar_weight(rank: int) -> Cell:
                return Cell(f"{one(rank).exemplar_weight:.3g}", tip=tip)

            fields.append(Field("W", exemplar_weight, "0.00", True))
        self.present(Content(fields, np.arange(answer.voters), answer.explanation.rows))
        self.fit_lines(7, 3)


class Differences(QWidget):
    """This explains the selected row, if one training row is selected, or else the nearest."""

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self.title = OneLine("heading")
        self.grid = Grid("The distance, feature by feature")
        self.grid.tighten()
        self.setLayout(column(self.title, (self.grid, 1), gap=4))
        self._parts = controller.derive("Comparing the features", self._request)
        controller.watch(lambda: (self._parts.state, self._subject() is None), self._render)

    def _subject(self) -> tuple[Answer, int] | None:
        answer = self._controller.results.answer_if_model
        if answer is None or not answer.voters:
            return None
        rows = self._controller.view.selection.rows
        trained = answer.predictor.training_rows
        is_one_other_row = len(rows) == 1 and rows[0] != answer.leave_out
        if is_one_other_row and rows[0] in trained[trained.searchsorted(rows[0]) :][:1]:
            return answer, int(rows[0])
        return answer, int(answer.explanation.rows[0])

    def _request(self) -> Request[tuple[str, tuple[Part, ...]]] | None:
        if (subject := self._subject()) is None:
            return None
        answer, row = subject
        name = answer.model.row_id(row)
        title = f"The distance to row {row + 1:,}" + (f" ({name})" if name else "")

        def work() -> tuple[str, tuple[Part, ...]]:
            if not answer.model.is_small:
                time.sleep(QUICK_WAIT)  # let the plot paint first
            return title, parts_of(answer, row)

        return Request(subject, work, wait=wait_for(answer.model))

    def _render(self) -> None:
        title, parts = (self._subject() and self._parts.value) or ("", ())
        self.title.setText(title)
        fields = [
            Field("Feature", lambda at: parts[at].feature),
            Field("Query", lambda at: parts[at].query_text, "0000000", True),
            Field("Row", lambda at: parts[at].row_text, "0000000", True),
            Field(
                "Share", lambda at: Cell(parts[at].share_text, bar=parts[at].share), "100%", True
            ),
        ]
        if (model := self._controller.model) and any(part.adjustment for part in parts):
            fields[-1] = Field(
                "Adjust",
                lambda at: Cell(model.amount.signed(parts[at].adjustment), bar=parts[at].share),
                "00,000",
                True,
            )
        self.grid.fill(fields, len(parts))
        self.grid.show_outdated(self._parts.late)


class NeighboursPage(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        results = controller.results
        self.list = NeighbourList(controller)
        self.differences = Differences(controller)
        self.basis = muted_label()
        self.rival = muted_label()
        self.setLayout(column((self.list, 1), self.basis, (self.differences, 1), self.rival, gap=5))
        self.setFocusProxy(self.list)
        controller.watch(lambda: (results.answer_if_model, results.answers.late), self._show_list)
        controller.watch(
            lambda: (results.answer_if_model, controller.quality.query_score.state),
            self._show_basis,
        )
        controller.watch(
            lambda: (results.answer_if_model is None, results.context.state, self.height()),
            self._show_rival,
        )

    def _show_list(self) -> None:
        self.list.list_voters(self._controller.results.answer_if_model)
        self.list.show_outdated(self._controller.results.answers.late)

    def _show_basis(self) -> None:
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

    def _show_rival(self) -> None:
        result = self._controller.results.context
        context = result.value if self._controller.results.answer_if_model else None
        has_room = self.height() > 26 * self.fontMetrics().height()
        rival = context.rival if context and has_room else None
        show_text(self.rival, rival.summary if rival else "")
        self.rival.setEnabled(not result.late)
