"""These commands filter the table and derive columns. Each can be undone."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from knn_desktop.app.controller.edits import Edits
from knn_desktop.app.controller.state import WindowState
from knn_desktop.app.state.document import Document
from knn_desktop.app.state.view import Selection
from knn_desktop.data.expressions.editing import (
    with_condition,
    with_derived,
    with_step,
    without_step,
)
from knn_desktop.data.expressions.shaping import reason_of
from knn_desktop.data.expressions.writing import levels_condition, range_condition
from knn_desktop.data.table.steps import Derive, DropCopies, Filter, PickRows, Step
from knn_desktop.data.table.table import Table
from knn_desktop.util.arrays import Ints
from knn_desktop.util.errors import InputError

Finished = Callable[[Exception | None], None]
"""This is called with the fault, or with None on success. Without one, a fault is a banner."""


class StepEdits:
    def __init__(self, state: WindowState, edits: Edits) -> None:
        self._state = state
        self._edits = edits

    def filter(self, condition: str, finished: Finished | None = None) -> None:
        """Replace the conditions that filter the rows. An empty one removes them."""
        self._change(lambda table: with_condition(table, condition), finished)

    def add(self, step: Step) -> None:
        self._change(lambda table: with_step(table, step))

    def remove(self, step: Step) -> None:
        self._change(lambda table: without_step(table, step))

    def keep_rows(self, rows: Ints, keep: bool = True) -> None:
        """Use only these rows, or all but them."""
        self.add(PickRows.of(rows, keep))

    def keep_range(self, name: str, low: float, high: float) -> None:
        """Use only the rows from `low` to `high` in a column, both included."""
        self.add(Filter(range_condition(self._state.document.table.column(name), low, high)))

    def keep_levels(self, name: str, labels: Iterable[str]) -> None:
        """Use only the rows with these labels, of which an empty one stands for blank."""
        self.add(Filter(levels_condition(self._state.document.table.column(name), labels)))

    def drop_copies(self) -> None:
        self.add(DropCopies())

    def derive(
        self,
        step: Derive,
        replacing: Derive | None = None,
        finished: Finished | None = None,
        *,
        as_target: bool = False,
    ) -> None:
        def edit(table: Table) -> Table:
            table = with_derived(table, step, replacing)
            is_number = table.column(step.name).is_quantity
            return table.with_target(step.name, is_number) if as_target else table

        self._change(edit, finished)

    def _change(self, edit: Callable[[Table], Table], finished: Finished | None = None) -> None:
        state = self._state

        def reset_view(document: Document) -> Document:
            old, new = state.document.table, document.table
            if _target_name(old) != _target_name(new):
                state.view = replace(state.view, axes=None, zoom=None, selection=Selection())
            elif _row_steps(old) != _row_steps(new):
                state.view = replace(state.view, zoom=None, hover=None, selection=Selection())
            return document

        def report(error: Exception | None) -> None:
            if error and not isinstance(error, InputError):
                state.notices.report_error(error)
            elif finished:
                finished(error)
                state.refresh()
            elif error:
                state.notices.report_error(InputError(reason_of(error)))

        self._edits.rebuild_table(edit, reset_view, report)


def _target_name(table: Table) -> str:
    return table.target.name if table.target else ""


def _row_steps(table: Table) -> list[Step]:
    return [applied.step for applied in table.steps if not isinstance(applied.step, Derive)]
