"""The `.knn` project file: a zip of `project.json` and the tables. See docs/project-format.md."""

import dataclasses
import zipfile
import zlib
from pathlib import Path

import msgspec

from knn_desktop.app.project import v1 as schema
from knn_desktop.app.project.table_file import load_table, store_table
from knn_desktop.app.state.document import Document, Plan, Query
from knn_desktop.app.state.view import Tab, View
from knn_desktop.core.holdout import Folds, LastRows, LeaveOneOut, RandomShare
from knn_desktop.core.settings import Settings
from knn_desktop.data.table.table import Table
from knn_desktop.data.write.atomic import replacing
from knn_desktop.util.errors import InputError
from knn_desktop.util.progress import Progress, no_progress

SUFFIX = ".knn"
MAX_JSON_BYTES = 128 * 2**20
_JSON = "project.json"
_METHODS = {
    "folds": Folds,
    "leave-one-out": LeaveOneOut,
    "random-share": RandomShare,
    "last-rows": LastRows,
}
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    msgspec.DecodeError,
    EOFError,
    LookupError,
    TypeError,
    NotImplementedError,  # an unknown compression method
    RuntimeError,  # an encrypted member, or JSON nested too deep
    UnicodeError,
)


def is_project(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


def write_project(
    path: Path, document: Document, view: View, progress: Progress = no_progress
) -> None:
    plans = [document.plan, *(query.plan for query in document.queries if query.plan)]
    tables = list(dict.fromkeys([document.table, *(plan.test for plan in plans if plan.test)]))
    stored = schema.StoredProject(
        schema.FORMAT,
        schema.VERSION,
        len(tables),
        _text(document.source),
        msgspec.convert(msgspec.to_builtins(document.settings), schema.StoredSettings),
        [_stored_query(query, tables) for query in document.queries],
        document.active,
        _stored_plan(document.plan, tables),
        sorted(document.excluded),
        sorted(document.edited),
        document.added,
        msgspec.convert(
            msgspec.to_builtins({name: getattr(view, name) for name in _VIEW_FIELDS}),
            schema.StoredView,
        ),
    )
    with (
        replacing(path) as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        archive.writestr(_JSON, msgspec.json.format(msgspec.json.encode(stored)))
        for number, table in enumerate(tables):
            store_table(table, archive, f"tables/{number}", progress)


def read_project(path: Path, progress: Progress = no_progress) -> tuple[Document, View]:
    try:
        with zipfile.ZipFile(path) as archive:
            stored = _read_json(archive, path)
            tables = [load_table(archive, f"tables/{n}", progress) for n in range(stored.tables)]
        return _document(stored, tables), _view(stored.view)
    except _DAMAGE as error:
        raise InputError(f"{path.name} is damaged, or is not a project ({error}).") from error
    except OSError as error:
        raise InputError(f"Cannot open {path.name}: {error.strerror or error}.") from error


def _read_json(archive: zipfile.ZipFile, path: Path) -> schema.StoredProject:
    if archive.getinfo(_JSON).file_size > MAX_JSON_BYTES:
        raise InputError(f"{path.name} is too large: its settings exceed the limit of 128 MB.")
    text = archive.read(_JSON)
    header = msgspec.json.decode(text, type=schema.Header)
    if header.format != schema.FORMAT:
        raise InputError(f"{path.name} is not a kNN Desktop project.")
    if header.version > schema.VERSION:
        raise InputError(
            f"{path.name} was saved by a newer kNN Desktop (format {header.version}; this one "
            f"reads up to {schema.VERSION}). Update to open it."
        )
    return msgspec.json.decode(text, type=schema.StoredProject)


_VIEW_FIELDS = schema.StoredView.__struct_fields__


def _text(path: Path | None) -> str | None:
    return None if path is None else str(path).encode(errors="replace").decode()


def _stored_plan(plan: Plan, tables: list[Table]) -> schema.StoredPlan:
    method = next(name for name, kind in _METHODS.items() if isinstance(plan.holdout, kind))
    return schema.StoredPlan(
        method,  # type: ignore[arg-type]
        test=tables.index(plan.test) if plan.test else None,
        test_source=_text(plan.test_source),
        scale_on_all_rows=plan.scale_on_all_rows,
        **dataclasses.asdict(plan.holdout),
    )


def _stored_query(query: Query, tables: list[Table]) -> schema.StoredQuery:
    plan = _stored_plan(query.plan, tables) if query.plan else None
    fields = dict(query.fields)
    return schema.StoredQuery(fields, query.row, query.name, query.truth, query.changed, plan)


def _plan(stored: schema.StoredPlan, tables: list[Table]) -> Plan:
    given = {name: getattr(stored, name) for name in ("count", "share", "seed")}
    return Plan(
        _METHODS[stored.method](**{name: v for name, v in given.items() if v is not None}),
        None if stored.test is None else tables[stored.test],
        Path(stored.test_source) if stored.test_source else None,
        stored.scale_on_all_rows,
    )


def _document(stored: schema.StoredProject, tables: list[Table]) -> Document:
    table = tables[0]
    rows = [*stored.excluded, *(row for row, _ in stored.edited), stored.added - 1]
    rows += [query.row for query in stored.queries if query.row is not None]
    if max(rows) >= table.rows or stored.active >= max(1, len(stored.queries)):
        raise IndexError("it names a row or a query that it does not hold")
    return Document(
        table,
        Path(stored.source) if stored.source else None,
        Settings(**msgspec.structs.asdict(stored.settings)),
        tuple(
            Query(
                q.fields,
                q.row,
                q.name,
                q.truth,
                q.changed,
                _plan(q.plan, tables) if q.plan else None,
            )
            for q in stored.queries
        ),
        stored.active,
        _plan(stored.plan, tables),
        frozenset(stored.excluded),
        frozenset(stored.edited),
        stored.added,
    )


def _view(stored: schema.StoredView) -> View:
    zoom = stored.zoom
    if zoom and not (zoom[0] < zoom[1] and zoom[2] < zoom[3]):
        zoom = None
    return dataclasses.replace(
        View(**msgspec.structs.asdict(stored)), tab=Tab(stored.tab), zoom=zoom
    )
