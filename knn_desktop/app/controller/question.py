"""The window asks what to predict where a file does not make that plain."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

from knn_desktop.app.analysis.start.likely_targets import likely_targets
from knn_desktop.app.analysis.wording import amount
from knn_desktop.app.controller.files import Files
from knn_desktop.app.controller.results import QUICK_WAIT
from knn_desktop.app.controller.state import WindowState
from knn_desktop.app.project.opening import Opened, ready_to_answer
from knn_desktop.app.runtime.jobs import Lane
from knn_desktop.app.runtime.reactive import Request, Result
from knn_desktop.data.expressions.shaping import refreshed
from knn_desktop.data.table.column import Column
from knn_desktop.data.table.table import Table
from knn_desktop.util.text import listed

_MOST_NAMED = 3  # classes


@dataclass(frozen=True)
class LikelyTarget:
    """A candidate is a column that is offered as the target."""

    name: str
    values: str  # in a few words
    description: str


class TargetQuestion:
    def __init__(self, state: WindowState, files: Files) -> None:
        self._state = state
        self._files = files

    @cached_property
    def candidates(self) -> Result[list[LikelyTarget]]:
        def request() -> Request[list[LikelyTarget]] | None:
            if not self._state.is_asking:
                return None
            table = self._state.document.table
            return Request(table, partial(_candidates, table), wait=QUICK_WAIT)

        return self._state.derive("Looking at the columns", request)

    def answer(self, name: str | None) -> None:
        """Predict a column, or nothing. Like a plain click, this leaves nothing to save."""
        state = self._state
        history = state.history
        before = state.document
        first_model = self._files.first_model

        def work() -> Opened:
            document = before
            if name is not None:
                table = before.table.with_target(name, before.table.column(name).is_quantity)
                document = before.with_table(refreshed(table))
            return ready_to_answer(Opened(document), first_model)

        def done(opened: Opened) -> None:
            if state.history is not history:
                return
            if state.document is not before:
                self.answer(name)
                return
            if name is None:
                state.asks_target = False
            else:  # The question comes back if this is undone.
                state.view = replace(state.view, axes=None, zoom=None)
            state.change(opened.document, is_click=True, prepared=opened.model)

        state.run(Lane.QUESTION, "Setting the target", work, done)


def _candidates(table: Table) -> list[LikelyTarget]:
    likely = likely_targets(table.columns)
    return [LikelyTarget(one.name, _values_of(one), one.description) for one in likely]


def _values_of(column: Column) -> str:
    if column.blanks and column.distinct < 2:
        return "Still to be labelled"
    if column.levels:
        names = column.levels
        if len(names) <= _MOST_NAMED:
            return " or ".join([", ".join(names[:-1]), names[-1]])
        return listed(names, most=_MOST_NAMED)
    known = column.known_values()
    low, high = (
        amount(end) if end % 1 else column.format(end) for end in (known.min(), known.max())
    )
    if column.is_quantity:
        return f"A number from {low} to {high}"
    if column.distinct == 2:
        return f"{low} or {high}"
    return f"{column.distinct:,} classes, {low} to {high}"
