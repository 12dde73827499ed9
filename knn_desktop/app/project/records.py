"""Between the live document and view, and the records that a project stores."""

from dataclasses import fields, replace
from typing import Any, get_type_hints

import msgspec

from knn_desktop.app.analysis.pictures.pixels import SIDES
from knn_desktop.app.project.learned_records import learned_from, learned_record
from knn_desktop.app.project.migrations import with_pinned_categories
from knn_desktop.app.project.privacy.paths import StoredPaths
from knn_desktop.app.project.step_records import step_records, with_stored_steps
from knn_desktop.app.project.v3 import (
    FingerprintV3,
    PinnedV3,
    PlanV3,
    ProjectV3,
    QueryV3,
    SecondFileV3,
    WinnerV3,
)
from knn_desktop.app.state.document import (
    Document,
    Fingerprint,
    Pinned,
    Plan,
    Query,
    Remembered,
    SecondFile,
    Winner,
)
from knn_desktop.app.state.view import View
from knn_desktop.core.evaluate.tuning import Chooser
from knn_desktop.core.holdout import Folds, LastRows, LeaveOneOut, RandomShare
from knn_desktop.core.predict.stored import Learned
from knn_desktop.core.settings import DECLARATIONS, Aim, Settings
from knn_desktop.data.pictures.cases import NamedPicture
from knn_desktop.data.table.table import Table

_METHODS = {
    "folds": Folds,
    "leave-one-out": LeaveOneOut,
    "random-share": RandomShare,
    "last-rows": LastRows,
}
_PLAN_CHOICES = "scale_on_all_rows", "all_rows", "group", "group_copies", "time", "independent_rows"
_VIEW_FIELDS = [one.name for one in fields(View) if one.metadata.get("saved", True)]


def to_record(
    document: Document, view: View, learned: Learned | None, paths: StoredPaths
) -> tuple[ProjectV3, list[Table]]:
    """Return the record, and the tables that it refers to by their numbers."""
    second = document.second
    plans = [document.plan, *(query.plan for query in document.queries if query.plan)]
    tables = [document.table, *(plan.test for plan in plans if plan.test)]
    tables = list(dict.fromkeys([*tables, second.table] if second else tables))
    record = ProjectV3(
        len(tables),
        paths.text_of(document.source),
        settings_record(document.settings),
        [_query_record(query, tables, paths) for query in document.queries],
        document.active,
        _plan_record(document.plan, tables, paths),
        sorted(document.excluded),
        sorted(document.edited),
        document.added,
        {name: getattr(view, name) for name in _VIEW_FIELDS},
    )
    record.steps = step_records(document.table)
    record.relabelled = dict(document.relabelled)
    record.pinned = [
        PinnedV3(settings_record(one.settings), one.columns) for one in document.pinned
    ]
    record.as_version_2 = document.learns_as_version_2
    record.is_sketch = document.is_sketch
    record.pixels = document.pixels
    record.kept_pairs = sorted(document.kept_pairs)
    record.learned = learned_record(learned) if learned else None
    if fingerprint := document.fingerprint:
        record.fingerprint = FingerprintV3(fingerprint.digest, fingerprint.modified)
    if second:
        source = paths.text_of(second.path) or ""
        record.second = SecondFileV3(tables.index(second.table), source, dict(second.mapping))
    return record, tables


def from_record(
    record: ProjectV3, tables: list[Table], paths: StoredPaths
) -> tuple[Document, View]:
    rows = [*record.excluded, *record.relabelled, record.added - 1]
    rows += [row for row, _ in record.edited]
    rows += [row for pair in record.kept_pairs for row in pair]
    rows += [query.row for query in record.queries if query.row is not None]
    if max(rows) >= tables[0].rows or record.active >= max(1, len(record.queries)):
        raise IndexError("it names a row or a case that it does not hold")
    if len(record.pixels) not in (0, *(side**2 for side in SIDES)):
        raise IndexError("its pixels make no square")
    second = None
    if stored := record.second:
        second = SecondFile(paths.path_of(stored.source), tables[stored.table], stored.mapping)
    table = with_stored_steps(tables[0], record.steps)
    document = Document(
        with_pinned_categories(table, record.pinned) if record.as_version_2 else table,
        paths.path_of(record.source),
        _settings(record.settings),
        tuple(_query(query, tables, paths) for query in record.queries),
        record.active,
        _plan(record.plan, tables, paths),
        frozenset(record.excluded),
        frozenset(record.edited),
        record.added,
        second,
        record.relabelled,
        tuple(Pinned(_settings(one.settings), one.columns) for one in record.pinned),
        record.is_sketch,
        pixels=record.pixels,
        kept_pairs=frozenset(record.kept_pairs),
    )
    if mark := record.fingerprint:
        document = replace(document, fingerprint=Fingerprint(mark.digest, mark.modified))
    learned = learned_from(record.learned, document) if record.learned else None
    remembered = Remembered(document.rows_key, document.settings, learned, record.as_version_2)
    document = replace(document, remembered=remembered)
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


def _plan_record(plan: Plan, tables: list[Table], paths: StoredPaths) -> PlanV3:
    method = next(name for name, kind in _METHODS.items() if isinstance(plan.holdout, kind))
    return PlanV3(
        method,  # type: ignore[arg-type]
        test=tables.index(plan.test) if plan.test else None,
        test_source=paths.text_of(plan.test_source),
        winner=_winner_record(plan.winner) if plan.winner else None,
        **{name: getattr(plan, name) for name in _PLAN_CHOICES},
        **vars(plan.holdout),
    )


def _plan(record: PlanV3, tables: list[Table], paths: StoredPaths) -> Plan:
    given = {name: getattr(record, name) for name in ("count", "share", "seed")}
    return Plan(
        _METHODS[record.method](**{name: v for name, v in given.items() if v is not None}),
        None if record.test is None else tables[record.test],
        paths.path_of(record.test_source),
        winner=_winner(record.winner) if record.winner else None,
        **{name: getattr(record, name) for name in _PLAN_CHOICES},
    )


def _winner_record(winner: Winner) -> WinnerV3:
    return WinnerV3(settings_record(winner.settings), **vars(winner.chooser))


def _winner(record: WinnerV3) -> Winner:
    return Winner(
        _settings(record.settings), Chooser(Aim(record.aim), record.everything, record.max_k)
    )


def _query_record(query: Query, tables: list[Table], paths: StoredPaths) -> QueryV3:
    plan = _plan_record(query.plan, tables, paths) if query.plan else None
    pictures = {name: str(v) for name, v in query.fields.items() if isinstance(v, NamedPicture)}
    values = {**query.fields, **pictures}
    record = QueryV3(values, query.row, query.name, query.truth, query.changed, plan)
    record.pictures = tuple(pictures)
    record.assumed = tuple(sorted(query.assumed))
    record.locked = tuple(sorted(query.locked))
    record.toward = query.toward
    record.title = query.title
    record.is_from_evaluation = query.is_from_evaluation
    return record


def _query(record: QueryV3, tables: list[Table], paths: StoredPaths) -> Query:
    plan = _plan(record.plan, tables, paths) if record.plan else None
    query = Query(
        record.fields,
        record.row,
        record.name,
        record.truth,
        record.changed,
        plan,
        record.is_from_evaluation,
        title=record.title,
    )
    assumed = frozenset(record.assumed).intersection(record.fields)
    return replace(query, assumed=assumed, locked=frozenset(record.locked), toward=record.toward)
