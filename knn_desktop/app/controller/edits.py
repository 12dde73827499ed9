"""These commands change the settings, the columns or the rows. All of them can be undone."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from knn_desktop.app.analysis.labelling.labels import lacks_true_label, with_empty_target
from knn_desktop.app.analysis.model import Model
from knn_desktop.app.analysis.pictures.describing import with_picture_column
from knn_desktop.app.analysis.pictures.fields import picture_field
from knn_desktop.app.analysis.scores.comparing import pin_of, with_features
from knn_desktop.app.analysis.sketch import erased, painted
from knn_desktop.app.controller.notices import Notice, Remedy
from knn_desktop.app.controller.question import TargetQuestion
from knn_desktop.app.controller.state import WindowState
from knn_desktop.app.runtime.jobs import Lane
from knn_desktop.app.state.document import Document, Pinned, Winner
from knn_desktop.app.state.tabs import ReviewPage, Tab
from knn_desktop.app.state.view import Selection, View
from knn_desktop.core.settings import CUT_OFF_FIELDS
from knn_desktop.data.expressions.shaping import refreshed
from knn_desktop.data.options import ColumnKind, Role
from knn_desktop.data.second_file.appending import AddedFile, require_features, with_rows_from
from knn_desktop.data.second_file.matching import MissingFeatures
from knn_desktop.data.table.picture_columns import picture_columns
from knn_desktop.data.table.table import Table
from knn_desktop.util.arrays import Floats
from knn_desktop.util.errors import InputError

_QUICK_WAIT = 0.05
_LABELS_GONE = "The model's own labels went with the old target. Undo brings them back."


Finish = Callable[[Document], Document]


def _for_new_target(view: View) -> View:
    """The axes and the selected misses were about the old classes."""
    return replace(view, axes=None, zoom=None, selection=Selection(), positive=None, compare=False)


class Edits:
    def __init__(self, state: WindowState, question: TargetQuestion) -> None:
        self._state = state
        self._question = question

    def settings(self, gesture: object = None, **changes: Any) -> None:
        """Apply settings, or say why they cannot be and leave everything as it is."""
        state = self._state
        try:
            document = replace(state.document, settings=replace(state.document.settings, **changes))
            if state.model:
                state.model = Model.of(document, state.model)
        except InputError as error:
            rows = len(state.model.predictor.training_rows) if state.model else 0
            fix = Remedy(f"Use all {rows:,} rows", lambda: self.settings(k=rows))
            state.notices.report_error(error, *([fix] if (changes.get("k") or 0) > rows else []))
        else:
            state.change(document, gesture)

    def take_winner(self, winner: Winner) -> None:
        """Use the settings that a search chose. Their score then repeats that search."""
        document = self._state.document
        # The document also keeps the weights of features that are switched off.
        settings = replace(winner.settings, weights=document.settings.weights)
        plan = replace(document.plan, winner=winner)
        self._state.change(replace(document, settings=settings, plan=plan))

    def learned(self, auto: bool) -> None:
        """Switch between the models. A k that suited one does not suit the other."""
        if auto != self._state.document.settings.auto:
            self.settings(auto=auto, k=None)

    def rule(self, positive: str | None, gesture: object = None, **cut_off: float) -> None:
        """Set the decision rule, or with no cut-off, remove it."""
        cut_offs = dict.fromkeys(CUT_OFF_FIELDS) | cut_off
        self.settings(gesture, positive=positive if cut_off else None, **cut_offs)

    def weight(self, features: Sequence[str], weight: float | None) -> None:
        """Set the features' weight. A weight of None leaves it to the model."""
        settings = self._state.document.settings
        weights = dict(settings.weights) | dict.fromkeys(features, weight)
        unset = (None,) if settings.auto else (None, 1)
        self.settings(weights=tuple((name, by) for name, by in weights.items() if by not in unset))

    def pin(self) -> None:
        document = self._state.document
        pinned = tuple(dict.fromkeys([*document.pinned, pin_of(document)]))
        self._state.change(replace(document, pinned=pinned))

    def unpin(self, pin: Pinned) -> None:
        document = self._state.document
        self._state.change(replace(document, pinned=tuple(p for p in document.pinned if p != pin)))

    def restore(self, pin: Pinned) -> None:
        def finish(document: Document) -> Document:
            return replace(document, settings=pin.settings)

        if pin.columns == pin_of(self._state.document).columns:
            self._state.change(finish(self._state.document))
        else:
            self._change_table(lambda table: with_features(table, pin.columns), finish)

    def paint(self, points: Floats, gesture: object) -> None:
        """Add `points` (n, 2) of the brush's class to a sketch."""
        state = self._state
        try:
            state.change(painted(state.document, points, state.view.brush or ""), gesture)
        except InputError as error:
            state.notices.report_error(error)

    def erase(self, x: float, y: float, radius: float, gesture: object) -> None:
        self._state.change(erased(self._state.document, x, y, radius), gesture)

    def plan(self, **changes: Any) -> None:
        document = self._state.document
        self._state.change(replace(document, plan=replace(document.plan, **changes)))

    def roles(self, roles: Mapping[str, Role]) -> None:
        def assign(table: Table) -> Table:
            for name, role in roles.items():
                table = table.with_role(name, role)
            return table

        self._change_table(assign)

    def target(self, name: str | None, is_number: bool | None = None) -> None:
        """Choose the target, or None. By default, prices and counts are taken for numbers."""
        if self._state.is_asking and is_number is None:
            self._question.answer(name)
            return
        self._state.asks_target = False

        def choose(table: Table) -> Table:
            if name is None:
                return table.without_target()
            as_number = table.column(name).is_quantity if is_number is None else is_number
            return table.with_target(name, as_number)

        def reset_view(document: Document) -> Document:
            self._state.view = _for_new_target(self._state.view)
            return document

        self._change_table(choose, reset_view)

    def start_labelling(self) -> None:
        """Add an empty class column, and offer the rows to be labelled."""

        def show_page(document: Document) -> Document:
            state = self._state
            state.asks_target = False
            state.view = replace(
                _for_new_target(state.view), tab=Tab.REVIEW, review_page=ReviewPage.LABEL
            )
            return document

        self._change_table(with_empty_target, show_page)

    def kind(self, name: str, kind: ColumnKind, levels: Sequence[str] | None = None) -> None:
        source = self._state.document.source
        if kind is ColumnKind.PICTURE:
            self._change_table(lambda table: with_picture_column(table, name, source))
        else:
            self._change_table(lambda table: table.with_kind(name, kind, levels))

    def use_as_text(self, name: str) -> None:
        """Make a column a feature that is compared by its words, in one step."""
        self._change_table(
            lambda table: table.with_kind(name, ColumnKind.TEXT).with_role(name, Role.FEATURE)
        )

    def cells(self, column: str, texts: Mapping[int, str], finish: Finish = lambda d: d) -> None:
        """Edit cells of one column, by row. Relabelling is an edit of the class column."""
        current = self._state.document.table.column(column)
        # To give a row the label that the model gave it is a change too, since it makes it true.
        unconfirmed = self._state.document.by_model if current.role is Role.TARGET else ()
        texts = {
            row: text
            for row, text in texts.items()
            if text != current.text(row) or row in unconfirmed
        }

        def mark(document: Document) -> Document:
            edited = document.edited | {(row, column) for row in texts}
            # A label that the user gives is the truth, whatever was suggested before it.
            overruled = texts if current.role is Role.TARGET else {}
            first = {row: name for row, name in document.relabelled.items() if row not in overruled}
            return finish(replace(document, edited=edited, relabelled=first))

        self._change_table(lambda table: table.with_cells(column, texts), mark)

    def relabel(self, labels: Mapping[int, str], *, as_suggested: bool = False) -> None:
        """Relabel rows. A suggested label is no truth, so scores keep to the one it replaces."""
        document = self._state.document
        if target := document.table.target:
            first = {
                row: document.relabelled.get(row, target.text(row))
                for row in labels
                if as_suggested
            }
            self.cells(
                target.name, labels, lambda d: replace(d, relabelled={**d.relabelled, **first})
            )

    def restore_labels(self) -> None:
        document = self._state.document
        if target := document.table.target:
            first = {row: name for row, name in document.relabelled.items() if name}
            marks = {(row, target.name) for row in first}
            kept = dict.fromkeys(document.accepted, "")
            self.cells(
                target.name, first, lambda d: replace(d, relabelled=kept, edited=d.edited - marks)
            )

    def exclude(self, rows: Iterable[int], excluded: bool = True) -> None:
        document = self._state.document
        now = document.excluded.union(rows) if excluded else document.excluded.difference(rows)
        self._state.change(replace(document, excluded=now))

    def add_query_as_row(self, label: str) -> None:
        """Add the query as a new row. One that is an unlabelled row takes the label itself."""
        model = self._state.model
        query = self._state.document.query
        if not (model and query and (target := model.table.target)):
            return
        row = None if query.changed else query.row
        if row is not None and lacks_true_label(self._state.document, row):
            self.relabel({row: label})
            return
        parts: dict[str, list[str]] = {}
        for index, value in enumerate(model.vector(query).tolist()):
            parts.setdefault(model.column(index).name, []).append(model.text(index, value))
        cells = {name: "".join(texts) if all(texts) else "" for name, texts in parts.items()}
        for column in picture_columns(model.table):
            if (at := model.positions.get(column.name)) is not None:
                cells[column.name] = picture_field(column, model.vector(query)[at]) or ""
        cells[target.name] = label
        self._change_table(
            lambda table: table.with_row(cells), lambda d: replace(d, added=d.added + 1)
        )

    def add_rows_from(
        self, path: Path, mapping: Sequence[tuple[str, str]], ask: Callable[[MissingFeatures], None]
    ) -> None:
        """Add a file's rows to the end of the table, as one step. `ask` finds what it lacks."""
        notices = self._state.notices
        attempts: list[AddedFile] = []  # The work starts again if the table changes meanwhile.

        def append(table: Table) -> Table:
            longer, added = with_rows_from(table, path, mapping)
            require_features(longer, added)
            attempts.append(added)
            return longer

        def report(error: Exception | None) -> None:
            if isinstance(error, MissingFeatures):
                notices.report_error(error, Remedy("Match the columns…", lambda: ask(error)))
            elif error:
                notices.report_error(error)
            else:
                notices.confirm(attempts[-1].summary)

        self.rebuild_table(append, lambda document: document.with_added(attempts[-1]), report)

    def _change_table(
        self, edit: Callable[[Table], Table], finish: Finish = lambda document: document
    ) -> None:
        def report(error: Exception | None) -> None:
            if error:
                self._state.notices.report_error(error)

        self.rebuild_table(lambda table: refreshed(edit(table)), finish, report)

    def rebuild_table(
        self,
        edit: Callable[[Table], Table],
        finish: Finish,
        report: Callable[[Exception | None], None],
    ) -> None:
        """Change the table in the background, since parsing a long column again is slow.

        `report` hears of a failure, or None once the change is made.
        """
        state = self._state
        history = state.history
        document = state.document
        before = document.table
        model = state.model if state.jobs.is_heavy else None

        def work() -> tuple[Table, Model | None]:
            table = edit(before)
            if model:
                with suppress(InputError):  # The change itself says why there is no model.
                    return table, Model.of(document.with_table(table), model)
            return table, None

        def done(made: tuple[Table, Model | None]) -> None:
            table, prepared = made
            if state.history is not history:
                return
            if state.document.table is not before:
                self.rebuild_table(edit, finish, report)
                return
            if table is not before:
                changed = state.document.with_table(table)
                loses_labels = state.document.accepted and not changed.accepted
                state.change(finish(changed), prepared=prepared)
                if loses_labels:
                    state.notices.tell(Notice("input", _LABELS_GONE))
            report(None)

        state.jobs.start(
            Lane.EDIT,
            "Changing the table",
            work,
            done,
            report,
            supersede=False,
            wait=_QUICK_WAIT,
        )
        state.refresh()
