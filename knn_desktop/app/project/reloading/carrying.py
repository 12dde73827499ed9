"""This module moves the work to a new reading of its file, and lists what it cannot move."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from knn_desktop.app.project.reloading.recognition import NOWHERE, Recognised, recognise
from knn_desktop.app.state.document import Document, Query
from knn_desktop.data.expressions.shaping import steps_of, with_own_columns_like, with_steps_from
from knn_desktop.data.limits import check_rows
from knn_desktop.data.notes import quoted
from knn_desktop.data.options import ColumnKind
from knn_desktop.data.parse.coding import MEASURED
from knn_desktop.data.pictures.cases import NamedPicture, including
from knn_desktop.data.table.cell_edits import with_text, with_texts
from knn_desktop.data.table.column import Column
from knn_desktop.data.table.steps import PickRows, Step
from knn_desktop.data.table.table import Table
from knn_desktop.util.errors import InputError
from knn_desktop.util.progress import checkpoint

_UNRECOGNISED = "The row is not recognised."


@dataclass(frozen=True, order=True)
class LostWork:
    row: int  # in the table as it was
    what: str
    why: str = _UNRECOGNISED


@dataclass(frozen=True, eq=False)
class Carried:
    before: Document
    document: Document
    lost: tuple[LostWork, ...]


def carried(document: Document, fresh: Table) -> Carried:
    """Give the new reading the document's columns, steps and settings, and its work on rows."""
    table = with_own_columns_like(fresh, document.table)
    has_row_work = (
        document.is_corrected
        or any(query.row is not None for query in document.queries)
        or any(isinstance(step, PickRows) for step in steps_of(document.table))
    )
    nothing = Recognised(np.full(document.table.rows, NOWHERE), np.empty(0, np.intp))
    move = _Move(document, table, recognise(document, table) if has_row_work else nothing)
    return Carried(document, move.document(), tuple(sorted(move.lost)))


def _spelled_for(new: Column, old: Column, row: int) -> str:
    """Return an old cell as the new column must be given it, to hold the same thing."""
    text = old.text(row)
    value = old.values[row]
    if new.kind is not old.kind or np.isnan(value):
        return text
    if old.kind in MEASURED and new.rules.measure(new.kind)(text) != value:
        return new.format(value)
    if old.holds_pictures and old.album and new.album and old.album.model is new.album.model:
        name = old.format(value)
        picture = old.album.pictures[name]
        same = new.album.pictures.get(name)
        if not (same and same.thumbnail == picture.thumbnail):
            return NamedPicture(name, picture, old.album.model)
    return text


def _extended(column: Column, texts: Iterable[str]) -> Column:
    """Add cells at the end, and read the column once for them all."""
    album = column.album
    edits = dict(column.cells.edits)
    for row, text in enumerate(texts, len(column.values)):
        if album and isinstance(text, NamedPicture):
            album, text = including(album, text)
        edits[row] = text
    other = ColumnKind.CATEGORY if column.kind is ColumnKind.TEXT else ColumnKind.TEXT
    longer = replace(column, cells=replace(column.cells, edits=edits), album=album, kind=other)
    longer = longer.as_kind(column.kind)
    if column.kind is ColumnKind.ORDINAL:
        return longer.in_order(list(dict.fromkeys([*column.levels, *longer.levels])))
    return longer


class _Move:
    def __init__(self, old: Document, table: Table, found: Recognised) -> None:
        self.lost: list[LostWork] = []
        self._old = old
        self._table = table
        self._file_rows = table.rows
        self._staying: list[int] = found.staying.tolist()
        self._places = found.places.copy()
        self._places[found.staying] = table.rows + np.arange(len(found.staying))
        self._edited: set[tuple[int, str]] = set()
        self._relabelled: dict[int, str] = {}

    def document(self) -> Document:
        old = self._old
        self._keep_added_rows()
        for column in old.table.columns:
            checkpoint()
            self._carry_cells(column)
        steps = [self._step(step) for step in steps_of(old.table)]
        queries = {at: new for at, query in enumerate(old.queries) if (new := self._query(query))}
        return replace(
            old,
            table=with_steps_from(self._table, old.table, steps),
            queries=tuple(queries.values()),
            active=max(0, sum(at <= old.active for at in queries) - 1),
            excluded=frozenset(self._moved(old.excluded, "Excluded from training")),
            edited=frozenset(self._edited),
            added=len(self._staying),
            relabelled=self._relabelled,
            kept_pairs=self._pairs(),
            remembered=None,
        )

    def _moved(self, rows: Iterable[int], what: str) -> list[int]:
        """Return the rows' new places, and list as lost the work on those that have none."""
        places = {row: int(self._places[row]) for row in rows}
        self.lost += [LostWork(row, what) for row, at in places.items() if at == NOWHERE]
        return [at for at in places.values() if at != NOWHERE]

    def _keep_added_rows(self) -> None:
        rows = self._staying
        if not rows:
            return
        table = self._table
        check_rows(table.rows + len(rows))
        own = [column for column in self._old.table.columns if not column.expression]
        sources = {new.name: old for old in own if (new := table.find(old.name))}
        if not sources:
            self.lost += [LostWork(row, "Added row", "Its columns have gone.") for row in rows]
            self._places[rows] = NOWHERE
            self._staying = []
            return
        for old in (column for column in own if not table.find(column.name)):
            self.lost += [
                LostWork(row, f"Added with {quoted(old.text(row))}", _gone(old))
                for row in rows
                if old.text(row) and (row, old.name) not in self._old.edited
            ]
        columns = []
        for new in table.columns:
            source = sources.get(new.name)
            texts = (_spelled_for(new, source, row) if source else "" for row in rows)
            columns.append(_extended(new, texts))
        self._table = table.with_columns(columns)

    def _carry_cells(self, old: Column) -> None:
        new = self._table.find(old.name)
        firsts = self._old.relabelled if old is self._old.table.target else {}
        rows = {row for row, name in self._old.edited if name == old.name}.union(firsts)
        texts = {}
        for row in rows:
            at = int(self._places[row])
            if new is None or at == NOWHERE:
                self._lose_cell(old, row, _UNRECOGNISED if new else _gone(old))
            elif row in firsts and new is not self._table.target:
                self._lose_cell(old, row, f"{quoted(old.name)} is no longer the target.")
                if at >= self._file_rows:
                    texts[row] = firsts[row]
            elif at >= self._file_rows:
                self._mark(new, at, firsts.get(row))
            elif new.text(at) == old.text(row):
                continue  # The file has caught up, so this is no correction any more.
            elif row in firsts and not np.isnan(new.values[at]) and new.text(at) != firsts[row]:
                self._lose_cell(old, row, f"The file now says {quoted(new.text(at))}.")
            else:
                texts[row] = _spelled_for(new, old, row)
        if new and texts:
            changed, done = self._with_texts(old, new, texts)
            for row in done:
                at = int(self._places[row])
                is_suggested = row in firsts and new is self._table.target
                first = "" if np.isnan(new.values[at]) else new.text(at)
                self._mark(new, at, first if is_suggested else None)
            self._table = self._table.with_columns([changed])

    def _with_texts(
        self, old: Column, new: Column, texts: dict[int, str]
    ) -> tuple[Column, list[int]]:
        """Return the column with the texts that it can hold, and the old rows of those."""
        try:
            by_place = {int(self._places[row]): text for row, text in texts.items()}
            return with_texts(new, by_place), list(texts)
        except InputError:
            done = []
        for row, text in texts.items():
            try:
                new = with_text(new, int(self._places[row]), text)
                done.append(row)
            except InputError as error:
                self._lose_cell(old, row, str(error))
        return new, done

    def _mark(self, column: Column, at: int, first: str | None) -> None:
        self._edited.add((at, column.name))
        if first is not None:
            self._relabelled[at] = first

    def _lose_cell(self, old: Column, row: int, why: str) -> None:
        text = quoted(old.text(row)) if old.text(row) else "a blank"
        what = f"{quoted(old.name)} set to {text}"
        if old is self._old.table.target and row in self._old.relabelled:
            what = f"Labelled {text} by the model"
        self.lost.append(LostWork(row, what, why))

    def _step(self, step: Step) -> Step:
        if not isinstance(step, PickRows):
            return step
        what = "Selected to be kept" if step.keep else "Selected to be left out"
        rows = step.rows[step.rows < len(self._places)].tolist()
        return PickRows.of(np.array(self._moved(rows, what), np.intp), step.keep)

    def _pairs(self) -> frozenset[tuple[int, int]]:
        moved = (
            self._moved(pair, f"Rows {pair[0] + 1:,} and {pair[1] + 1:,} kept as no duplicates")
            for pair in self._old.kept_pairs
        )
        return frozenset((min(pair), max(pair)) for pair in moved if len(pair) == 2)

    def _query(self, query: Query) -> Query | None:
        if query.row is None:
            return query
        if (at := int(self._places[query.row])) != NOWHERE:
            return replace(query, row=at)
        # A lone row that has only been looked at, as a new table's example is, is no work.
        if query.title or query.fields or query.locked or len(self._old.queries) > 1:
            what = f"The case {quoted(query.title)}" if query.title else "Open as a case"
            self.lost.append(LostWork(query.row, what))
        return None


def _gone(column: Column) -> str:
    return f"The column {quoted(column.name)} has gone."
