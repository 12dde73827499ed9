"""The neighbours that voted, and feature by feature why the chosen one is as far as it is."""

from functools import cache
from textwrap import shorten

import numpy as np
from PySide6.QtWidgets import QWidget

from knn_desktop.app.analysis.case.answer import Answer
from knn_desktop.app.analysis.case.context import Part, parts_of
from knn_desktop.app.analysis.wording import measure
from knn_desktop.app.controller.controller import Controller
from knn_desktop.app.controller.results import QUICK_WAIT
from knn_desktop.app.runtime.jobs import Job
from knn_desktop.app.runtime.reactive import Request
from knn_desktop.ui.kit.grid import Cell, Field, Grid
from knn_desktop.ui.kit.grid_fields import longest
from knn_desktop.ui.kit.linked_grid import NOTHING, Content, LinkedGrid
from knn_desktop.ui.kit.widgets import STRETCH, column, label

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
        model, one = answer.model, cache(answer.neighbour)

        def labelled(rank: int) -> Cell:
            filled = one(rank).filled
            return Cell(
                one(rank).label, model.mark(one(rank).label), filled, tip=_FILLED if filled else ""
            )

        def distance(rank: int) -> Cell:
            filled = one(rank).filled
            return Cell(
                ("≈" if filled else "") + measure(one(rank).distance), tip=_FILLED if filled else ""
            )

        widest = longest([measure(far) for far in answer.explanation.distances[:_MEASURED]])
        named = model.table.name_column is not None
        fields = [
            Field(
                "#",
                lambda rank: Cell(f"{rank + 1:,}", ink="muted"),
                "0" * len(f"{answer.voters:,}"),
                True,
            ),
            Field("Row", lambda rank: f"{one(rank).row:,}", f"{model.table.rows:,}", True),
            *([Field("Name", lambda rank: one(rank).name)] if named else []),
            Field(
                "Class", labelled, longest(model.dataset.classes)[:9] if named else "", marked=True
            ),
            Field("Distance", distance, "0.0000".ljust(len(widest), "0"), True),
            Field("Vote", lambda rank: f"{one(rank).weight:.3g}", "0.00", True),
        ]
        if answer.explanation.exemplar_weights is not None:
            tip = "Exemplar weight: above 1 for a row that often misleads."
            fields.append(
                Field(
                    "W",
                    lambda rank: Cell(f"{one(rank).exemplar_weight:.3g}", tip=tip),
                    "0.00",
                    True,
                )
            )
        self.present(Content(fields, np.arange(answer.voters), answer.explanation.rows))
        self.fit_lines(6, 6)


class Why(QWidget):
    """Explains the selected row, if one training row is selected, and else the nearest."""

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self.title = label(role="heading", wrap=True)
        self.grid = Grid("Why, feature by feature")
        self.grid.tighten()
        self.setLayout(column(self.title, (self.grid, 100), STRETCH, gap=4))
        self._parts = controller.derive("why", "Comparing the features", self._request)
        controller.watch(lambda: (self._parts.state, self._subject() is None), self._render)

    def _subject(self) -> tuple[Answer, int] | None:
        answer = self._controller.results.answer if self._controller.model else None
        if answer is None or not answer.voters:
            return None
        rows, trained = self._controller.view.selection.rows, answer.predictor.training_rows
        if (
            len(rows) == 1
            and rows[0] != answer.leave_out
            and rows[0] in trained[trained.searchsorted(rows[0]) :][:1]
        ):
            return answer, int(rows[0])
        return answer, int(answer.explanation.rows[0])

    def _request(self) -> Request[tuple[str, tuple[Part, ...]]] | None:
        if (subject := self._subject()) is None:
            return None
        answer, row = subject
        name = answer.model.row_name(row)
        title = f"Why: row {row + 1:,}" + (
            f" ({shorten(name, 26, placeholder='…')})" if name else ""
        )

        def work(job: Job) -> tuple[str, tuple[Part, ...]]:
            if not answer.model.is_small:
                job.stopped.wait(QUICK_WAIT)  # let the plot paint first
            return title, parts_of(answer, row)

        return Request(subject, work, wait=QUICK_WAIT if answer.model.is_small else 0)

    def _render(self) -> None:
        title, parts = (self._subject() and self._parts.value) or ("Why", ())
        self.title.setText(title)
        fields = [
            Field("Feature", lambda at: parts[at].feature),
            Field("Query", lambda at: parts[at].query_text, "00000000", True),
            Field("Row", lambda at: parts[at].row_text, "00000000", True),
            Field(
                "Share",
                lambda at: Cell(parts[at].share_text, bar=parts[at].share),
                "100%",
                True,
            ),
        ]
        self.grid.fill(fields, len(parts))
        self.grid.fit_lines(40, 2)
        self.grid.show_outdated(self._parts.late)
