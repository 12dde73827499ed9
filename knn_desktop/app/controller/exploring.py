"""These results explore the table: the columns' profiles, and what a selection holds."""

from functools import cached_property, partial
from typing import Any

from knn_desktop.app.analysis.profiles import (
    Profile,
    SelectionSummary,
    column_record,
    profile_of,
    summarise_selection,
)
from knn_desktop.app.controller.results import QUICK_WAIT
from knn_desktop.app.controller.state import WindowState
from knn_desktop.app.runtime.reactive import Request, Result
from knn_desktop.data.options import Role
from knn_desktop.data.table.column import AN_ID, Column
from knn_desktop.data.table.table import Table
from knn_desktop.util.progress import watched
from knn_desktop.util.sampling import sample

_HEADER_ROWS = 20_000  # The small charts are drawn from a sample of this size.
_HEADER_COLUMNS = 300


class Exploring:
    def __init__(self, state: WindowState) -> None:
        self._state = state

    @cached_property
    def small_charts(self) -> Result[tuple[Table, dict[str, Profile]]]:
        def request() -> Request[tuple[Table, dict[str, Profile]]] | None:
            if not self._state.is_open or not (table := self._state.document.table).rows:
                return None

            def work() -> tuple[Table, dict[str, Profile]]:
                rows = sample(table.kept_rows(), _HEADER_ROWS)
                columns = [c for c in table.columns[:_HEADER_COLUMNS] if _is_charted(c)]
                return table, {c.name: profile_of(table, c, rows) for c in watched(columns, 1)}

            return Request(table, work, delay=0.05)

        return self._state.derive("Drawing the columns", request)

    @cached_property
    def profile(self) -> Result[tuple[Table, Profile, dict[str, Any]]]:
        """Profile the column that is open, and work out its figures."""

        def request() -> Request[tuple[Table, Profile, dict[str, Any]]] | None:
            state = self._state
            table = state.document.table if state.is_open else None
            if not (table and (column := table.find(state.view.profiled or ""))):
                return None
            return Request(
                (table, column),
                lambda: (table, profile_of(table, column), column_record(table, column)),
                wait=QUICK_WAIT,
            )

        return self._state.derive("Profiling the column", request)

    @cached_property
    def selection(self) -> Result[SelectionSummary]:
        def request() -> Request[SelectionSummary] | None:
            selection = self._state.view.selection
            if not self._state.is_open or len(selection.rows) < 2:
                return None
            table = self._state.document.table
            work = partial(summarise_selection, table, selection.rows)
            return Request((table, selection), work, wait=QUICK_WAIT)

        return self._state.derive("Comparing the selection", request)


def _is_charted(column: Column) -> bool:
    """Return whether a column gets a chart. One of names or ids would say nothing."""
    return not (column.is_distinct or column.role is Role.NAME or column.reason == AN_ID)
