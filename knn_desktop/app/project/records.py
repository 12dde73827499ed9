"""Between the live document and view, and the records that a project stores."""

from dataclasses import fields, replace
from pathlib import Path
from typing import Any, get_type_hints

import msgspec

from knn_desktop.app.project.learned_records import learned_record, remembered_from
from knn_desktop.app.project.step_records import step_records, with_stored_steps
from knn_desktop.app.project.v2 import PinnedV2, PlanV2, ProjectV2, QueryV2, SecondFileV2
from knn_desktop.app.state.document import Document, Pinned, Plan, Query, SecondFile
from knn_desktop.app.state.view import View
from knn_desktop.core.holdout import Folds, LastRows, LeaveOneOut, RandomShare
from knn_desktop.core.predict.stored import Learned
from knn_desktop.core.settings import DECLARATIONS, Settings
from knn_desktop.data.table.table import Table

_METHODS = {
    "folds": Folds,
    "leave-one-out": LeaveOneOut,
    "random-share": RandomShare,
    "last-rows": LastRows,
}
_VIEW_FIELDS = [one.name for one in fields(View) if one.metadata.get("saved", True)]


def to_record(
    document: Document, view: View, learned: Learned | None
) -> tuple[ProjectV2, list[Table]]:
    """Return the record, and the tables that it refers to by their numbers."""
    second = document.second
    plans = [document.plan, *(query.plan for query in document.queries if query.plan)]
    tables = [document.table, *(plan.test for plan in plans if plan.test)]
    tables = list(dict.fromkeys([*tables, second.table] if second else tables))
    record = ProjectV2(
        len(tables),
        _text(document.source),
        settings_record(document.settings),
        [_query_record(query, tables) for query in document.queries],
        document.active,
        _plan_record(document.plan, tables),
        sorted(document.excluded),
        sorted(document.edited),
        document.added,
        {name: getattr(view, name) for name in _VIEW_FIELDS},
    )
    record.steps = step_records(document.table)
    record.relabelled = dict(document.relabelled)
    record.pinned = [
        PinnedV2(settings_record(one.settings), one.columns) for one in document.pinned
    ]
    record.is_sketch = document.is_sketch
    record.learned = learned_record(learned) if learned else None
    if second:
        source = _text(second.path and second.path.absolute()) or ""
        record.second = SecondFileV2(tables.index(second.table), source, dict(second.mapping))
    return record, tables


def from_record(record: ProjectV2, tables: list[Table]) -> tuple[Document, View]:
    rows = [*record.excluded, *record.relabelled, record.added - 1]
    rows += [row for row, _ in record.edited]
    rows += [query.row for query in record.queries if query.row is not None]
    if max(rows) >= tables[0].rows or record.active >= max(1, len(record.queries)):
        raise IndexError("it names a row or a query that it does not hold")
    second = None
    if stored := record.second:
        path = Path(stored.source) if stored.source else None
        second = SecondFile(path, tables[stored.table], stored.mapping)
    document = Document(
        with_stored_steps(tables[0], record.steps),
        Path(record.source) if record.source else None,
        _settings(record.settings),
        tuple(_query(query, tables) for query in record.queries),
        record.active,
        _plan(record.plan, tables),
        frozenset(record.excluded),
        frozenset(record.edited),
        record.added,
        second,
        record.relabelled,
        tuple(Pinned(_settings(one.settings), one.columns) for one in record.pinned),
        record.is_sketch,
    )
    if record.learned:
        document = replace(document, remembered=remembered_from(record.learned, document))
    return document, _view(record.view)


def settings_record(settings: Settings) -> dict[str, Any]:
    return vars(settings) | {"weights": dict(settings.weights)}


def _settings(record: dict[str, Any]) -> Settings:
    given = {name: value for name, value in record.items() if value is not None}
    return Settings(**{n: msgspec.convert(v, DECLARATIONS[n].kind) for n, v in given.items()})


def _view(record: dict[str, Any]) -> View:
    types = {name: kind for name, kind in get_type_hints(View).items() if name in _VIEW_FIELDS}
    view = View(**{name: msgspec.convert(value, types[name]) for name, value in record.items()})
    if min(*view.compare_ks, view.top or 1) < 1:
        raise IndexError("it has a count below 1")
    zoom = view.zoom
    return view if zoom and zoom[0] < zoom[1] and zoom[2] < zoom[3] else replace(view, zoom=None)


def _text(path: Path | None) -> str | None:
    return None if path is None else str(path).encode(errors="replace").decode()


def _plan_record(plan: Plan, tables: list[Table]) -> PlanV2:
    method = next(name for name, kind in _METHODS.items() if isinstance(plan.holdout, kind))
    return PlanV2(
        method,  # type: ignore[arg-type]
        test=tables.index(plan.test) if plan.test else None,
        test_source=_text(plan.test_source),
        scale_on_all_rows=plan.scale_on_all_rows,
        group=plan.group,
        group_copies=plan.group_copies,
        **vars(plan.holdout),
    )


def _plan(record: PlanV2, tables: list[Table]) -> Plan:
    given = {name: getattr(record, name) for name in ("count", "share", "seed")}
    return Plan(
        _METHODS[record.method](**{name: v for name, v in given.items() if v is not None}),
        None if record.test is None else tables[record.test],
        Path(record.test_source) if record.test_source else None,
        record.scale_on_all_rows,
        group=record.group,
        group_copies=record.group_copies,
    )


def _query_record(query: Query, tables: list[Table]) -> QueryV2:
    plan = _plan_record(query.plan, tables) if query.plan else None
    record = QueryV2(dict(query.fields), query.row, query.name, query.truth, query.changed, plan)
    record.assumed = tuple(sorted(query.assumed))
    record.locked = tuple(sorted(query.locked))
    record.toward = query.toward
    return record


def _query(record: QueryV2, tables: list[Table]) -> Query:
    plan = _plan(record.plan, tables) if record.plan else None
    query = Query(record.fields, record.row, record.name, record.truth, record.changed, plan)
    assumed = frozenset(record.assumed).intersection(record.fields)
    return replace(query, assumed=assumed, locked=frozenset(record.locked), toward=record.toward)
