"""Intents that change the settings, the columns or the rows. All of them can be undone."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from knn_desktop.app.document import Document
from knn_desktop.app.model import Model
from knn_desktop.app.store import Remedy, Store
from knn_desktop.app.view import Selection
from knn_desktop.core.errors import InputError
from knn_desktop.data.options import ColumnKind, Role
from knn_desktop.data.table import Table

_PATIENCE = 0.05


class Edits:
    def __init__(self, store: Store) -> None:
        self._store = store

    def settings(self, gesture: object = None, **changes: Any) -> None:
        """Apply settings, or say why they cannot be and leave everything as it is."""
        store = self._store
        try:
            document = replace(store.document, settings=replace(store.document.settings, **changes))
            if store.model:
                store.model = Model.of(document, store.model)
        except InputError as error:
            rows = len(store.model.classifier.training_rows) if store.model else 0
            fix = Remedy(f"Use all {rows:,} rows", lambda: self.settings(k=rows))
            store.complain(error, *([fix] if (changes.get("k") or 0) > rows else []))
        else:
            store.change(document, gesture)

    def weight(self, features: Sequence[str], weight: float) -> None:
        weights = dict(self._store.document.settings.weights) | dict.fromkeys(features, weight)
        self.settings(weights=tuple((name, by) for name, by in weights.items() if by != 1))

    def plan(self, **changes: Any) -> None:
        document = self._store.document
        self._store.change(replace(document, plan=replace(document.plan, **changes)))

    def roles(self, roles: Mapping[str, Role]) -> None:
        def assign(table: Table) -> Table:
            for name, role in roles.items():
                table = table.with_role(name, role)
            return table

        self._change_table(assign)

    def target(self, name: str) -> None:
        def choose(document: Document) -> Document:
            # The axes and the selected misses were about the old classes.
            store = self._store
            store.view = replace(store.view, axes=None, zoom=None, selection=Selection())
            return document

        self._change_table(lambda t: t.with_role(name, Role.TARGET), choose)

    def kind(self, name: str, kind: ColumnKind, levels: Sequence[str] | None = None) -> None:
        self._change_table(lambda table: table.with_kind(name, kind, levels))

    def cells(self, column: str, texts: Mapping[int, str]) -> None:
        """Edit cells of one column, by row. Relabelling is an edit of the class column."""
        current = self._store.document.table.column(column)
        texts = {row: text for row, text in texts.items() if text != current.text(row)}

        def write(table: Table) -> Table:
            for row, text in texts.items():
                table = table.with_cell(row, column, text)
            return table

        marks = {(row, column) for row in texts}
        self._change_table(write, lambda d: replace(d, edited=d.edited | marks))

    def relabel(self, labels: Mapping[int, str]) -> None:
        if target := self._store.document.table.target:
            self.cells(target.name, labels)

    def exclude(self, rows: Iterable[int], excluded: bool = True) -> None:
        document = self._store.document
        now = document.excluded.union(rows) if excluded else document.excluded.difference(rows)
        self._store.change(replace(document, excluded=now))

    def add_query_as_row(self, label: str) -> None:
        model, query = self._store.model, self._store.document.query
        if not (model and query and (target := model.table.target)):
            return
        parts: dict[str, list[str]] = {}
        for index, value in enumerate(model.vector(query).tolist()):
            parts.setdefault(model.column(index).name, []).append(model.text(index, value))
        cells = {name: "".join(texts) if all(texts) else "" for name, texts in parts.items()}
        cells[target.name] = label
        self._change_table(
            lambda table: table.with_row(cells), lambda d: replace(d, added=d.added + 1)
        )

    def _change_table(
        self,
        edit: Callable[[Table], Table],
        mark: Callable[[Document], Document] = lambda document: document,
    ) -> None:
        """Respelling a long column takes a while, so tables change in the background."""
        store = self._store
        history, before = store.history, store.document.table

        def done(table: Table) -> None:
            if store.history is not history:
                return
            if store.document.table is not before:
                self._change_table(edit, mark)
            elif table is not before:
                store.change(mark(replace(store.document, table=table)))

        store.jobs.start(
            "edit",
            "Changing the table",
            lambda job: edit(before),
            done,
            store.complain,
            supersede=False,
            patience=_PATIENCE,
        )
        store.refresh()
