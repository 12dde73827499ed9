"""This module makes a copy of the work with only what is used, which gives the same answers."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any, TypeVar

import numpy as np

from knn_desktop.app.analysis.datasets import dataset_for
from knn_desktop.app.analysis.model import Model
from knn_desktop.app.project.privacy.redaction import Work, learning_as, redacted
from knn_desktop.app.project.privacy.used_tables import used_second, used_table
from knn_desktop.app.state.document import Document, Fields, Pinned, Plan, Query, SecondFile
from knn_desktop.app.state.view import ColourBy, View
from knn_desktop.core.dataset import Dataset
from knn_desktop.core.holdout import LastRows
from knn_desktop.core.learn.related import find_relation
from knn_desktop.core.predict.stored import Learned
from knn_desktop.core.relations import HeldOutBy, Relation
from knn_desktop.core.settings import Settings
from knn_desktop.data.names import unique_names
from knn_desktop.data.notes import quoted_list
from knn_desktop.data.options import ColumnKind, Role
from knn_desktop.data.parse.typed import TypedValues
from knn_desktop.data.pictures.cases import UNNAMED, NamedPicture
from knn_desktop.data.second_file.matching import MissingFeatures
from knn_desktop.data.table.column import Column
from knn_desktop.data.table.picture_columns import picture_columns
from knn_desktop.data.table.relations import time_lines
from knn_desktop.data.table.steps import LEAKS
from knn_desktop.data.table.table import Table
from knn_desktop.util.arrays import Floats, Ints
from knn_desktop.util.text import counted

T = TypeVar("T")

_IDLE = Role.IGNORED, Role.NAME
_NO_GROUPING: dict[str, Any] = {
    "group": None,
    "group_copies": False,
    "time": None,
    "independent_rows": False,
}


def unused_in(table: Table) -> str:
    """Name the ignored columns and count the filtered-out rows. With neither, the text is empty."""
    filtered = table.rows - table.kept_count
    if not (filtered or any(column.role is Role.IGNORED for column in table.columns)):
        return ""
    parts = [counted(filtered, "filtered-out row")] if filtered else []
    if names := idle_columns(table):
        parts.append(f"{counted(len(names), 'ignored column')} ({quoted_list(names, 5)})")
    return " and ".join(parts)


def idle_columns(table: Table) -> list[str]:
    return [column.name for column in table.columns if column.role in _IDLE]


def only_used(document: Document, view: View, learned: Learned | None) -> Work:
    """Return the work without the rows and columns on which no answer or score depends."""
    document, view, learned = redacted(document, view, learned)
    model = Model.of(document)
    relation = model.predictor.data.relation()
    wanted = _wanted_columns(document, relation)
    # Copies are dealt into folds by a hash of their levels' numbers.
    table = used_table(document.table, wanted, keeps_places=relation.kind is HeldOutBy.COPIES)
    copy = _Cut(document, model, table).document()
    copy = learning_as(_related_alike(copy, relation, model.dataset, document.table), document)
    if dataset_for(copy).classes != model.dataset.classes:
        learned = None  # It counts the classes by their places.
    if view.by and not table.find(view.by):
        view = replace(view, by=None)
    if view.colour_column and not table.find(view.colour_column):
        view = replace(view, colour=ColourBy.TARGET, colour_column=None)
    if view.layout:  # Rows that are left out may have shaped the map, so the copy draws its own.
        view = replace(view, layout=None, zoom=None)
    if view.axes and not all(axis in model.positions for axis in view.axes):
        view = replace(view, axes=None, zoom=None)
    if view.positive not in model.dataset.classes:
        view = replace(view, positive=None)
    return copy, view, learned


def _wanted_columns(document: Document, relation: Relation) -> set[str]:
    table = document.table
    pinned = {name for pin in document.pinned for name in pin.columns}
    wanted = {
        column.name
        for column in table.columns
        if column.role not in _IDLE or (column.name in pinned and column.reason not in LEAKS)
    }
    if relation.column is None:
        return wanted
    if column := table.find(relation.column):
        return wanted | {column.name}
    return wanted.union(_parts_of_time(table, relation.column))


def _parts_of_time(table: Table, name: str) -> Iterator[str]:
    """Yield the columns, such as a year and a month, that make a time of this name together."""
    parts = [column for column in table.columns if column.name in name]
    for part in parts:
        others = tuple(column for column in parts if column is not part)
        if name not in dict(time_lines(replace(table, columns=others))):
            yield part.name


class _Cut:
    """This moves a document's work to `table`, which has only the rows that pass its filters."""

    def __init__(self, document: Document, model: Model, table: Table) -> None:
        self._old = document
        self._model = model
        self._table = table
        self._rows = document.table.kept_rows()
        self._names = {column.name for column in table.columns}
        self._test = cache(lambda test: used_second(test, {}, document.table, table)[0])

    def document(self) -> Document:
        old = self._old
        pins = (
            Pinned(self._settings(pin.settings), tuple(n for n in pin.columns if n in self._names))
            for pin in old.pinned
        )
        edited = ((self._place(row), name) for row, name in old.edited if name in self._names)
        pairs = (map(self._place, pair) for pair in old.kept_pairs)
        return Document(
            self._table,
            settings=self._settings(old.settings),
            queries=tuple(map(self._query, old.queries)),
            active=old.active,
            plan=self._plan(old.plan),
            excluded=frozenset(self._by_place(dict.fromkeys(old.excluded))),
            edited=frozenset((row, name) for row, name in edited if row is not None),
            added=self._among_last(old.added),
            second=self._second(),
            # The column in which the file marks the model's labels does not stay.
            relabelled=self._by_place({**old.relabelled, **dict.fromkeys(old.by_model, "")}),
            pinned=tuple(pins),
            kept_pairs=frozenset((a, b) for a, b in pairs if a is not None and b is not None),
            pixels=tuple(name if name in self._names else "" for name in old.pixels),
        )

    def _place(self, row: int) -> int | None:
        """Return a row's new number, or None if it was filtered out."""
        at = int(np.searchsorted(self._rows, row))
        return at if at < len(self._rows) and self._rows[at] == row else None

    def _by_place(self, by_row: Mapping[int, T]) -> dict[int, T]:
        return {at: one for row, one in by_row.items() if (at := self._place(row)) is not None}

    def _among_last(self, count: int) -> int:
        return int(np.count_nonzero(self._rows >= self._old.table.rows - count))

    def _features(self, names: Collection[str]) -> frozenset[str]:
        """Return those of the names whose columns stay. Letters give a feature for each place."""
        letters = {c.name for c in self._table.columns if c.kind is ColumnKind.LETTERS}
        own = self._names.union(self._model.positions)
        return frozenset(n for n in names if n in own or n.rpartition("_")[0] in letters)

    def _of_features(self, values: Mapping[str, T]) -> dict[str, T]:
        names = self._features(values)
        return {name: value for name, value in values.items() if name in names}

    def _settings(self, settings: Settings) -> Settings:
        return replace(settings, weights=self._of_features(dict(settings.weights)))

    def _plan(self, plan: Plan) -> Plan:
        holdout = plan.holdout
        if isinstance(holdout, LastRows):
            holdout = LastRows(max(1, self._among_last(holdout.count)))
        winner = plan.winner and replace(plan.winner, settings=self._settings(plan.winner.settings))
        test = plan.test and self._test(plan.test)
        return replace(plan, holdout=holdout, winner=winner, test=test, test_source=None)

    def _query(self, query: Query) -> Query:
        row = None if query.row is None else self._place(query.row)
        if row is None and query.row is not None:
            fields = self._model.fields(self._model.vector(query))
            query = replace(query, fields=fields, plan=None, is_from_evaluation=False)
        return replace(
            query,
            row=row,
            name="",  # Either may be a row's name or id.
            title="",
            fields=self._with_own_pictures(self._of_features(query.fields)),
            assumed=self._features(query.assumed),
            locked=self._features(query.locked),
            plan=query.plan and self._plan(query.plan),
        )

    def _with_own_pictures(self, fields: Fields) -> Fields:
        """Give a case its own copy of a picture that only a filtered-out row has."""
        own = {}
        for column in picture_columns(self._table):
            name = fields.get(column.name)
            old = self._old.table.column(column.name)
            if old.album and name in old.levels and name not in column.levels:
                own[column.name] = NamedPicture(UNNAMED, old.album.pictures[name], old.album.model)
        return {**fields, **own}

    def _second(self) -> SecondFile | None:
        if second := self._old.second:
            with suppress(MissingFeatures):  # Such a file gets no answers, so it is not used.
                table, mapping = used_second(
                    second.table, second.mapping, self._old.table, self._table
                )
                return SecondFile(None, table, mapping)
        return None


def _related_alike(copy: Document, relation: Relation, dataset: Dataset, old: Table) -> Document:
    """Make the copy hold its rows out as the original does. With less to go on, it might not."""
    rows = dataset.labelled_rows()
    places = np.searchsorted(old.kept_rows(), rows)
    order = _order(relation, rows)
    for candidate in _ways_to_relate(copy, relation, old.kept_rows()):
        found = find_relation(dataset_for(candidate))
        if found.kind is relation.kind and np.array_equal(_order(found, places), order):
            break
    return candidate


def _keys(relation: Relation) -> Floats | Ints | None:
    return relation.groups if relation.times is None else relation.times


def _order(relation: Relation, rows: Ints) -> Ints:
    """Return the rank of each row's group or time, which is all that folds depend on."""
    keys = _keys(relation)
    return rows[:0] if keys is None else np.unique(keys[rows], return_inverse=True)[1]


def _ways_to_relate(copy: Document, relation: Relation, kept: Ints) -> Iterator[Document]:
    """Yield the copy as it is, then told the relation, and then given it as a column of numbers."""
    yield copy
    keys = _keys(relation)
    if keys is None or relation.kind is HeldOutBy.COPIES:
        yield _grouped(copy, {"independent_rows" if keys is None else "group_copies": True})
        return
    choice = "time" if relation.kind is HeldOutBy.TIME else "group"
    yield _grouped(copy, {choice: relation.column})
    table = copy.table
    (name,) = unique_names([choice], [column.name for column in table.columns])
    values = np.where(np.isfinite(keys[kept]), keys[kept], np.nan)
    column = Column.of_values(name, TypedValues(ColumnKind.NUMBER, values))
    own = [one for one in table.columns if not one.expression]
    derived = [one for one in table.columns if one.expression]
    table = replace(table, columns=(*own, replace(column, role=Role.IGNORED), *derived))
    yield _grouped(replace(copy, table=table), {choice: name})


def _grouped(document: Document, choice: Mapping[str, Any]) -> Document:
    def changed(plan: Plan) -> Plan:
        return replace(plan, **{**_NO_GROUPING, **choice})

    queries = tuple(replace(one, plan=one.plan and changed(one.plan)) for one in document.queries)
    return replace(document, plan=changed(document.plan), queries=queries)
