"""This module erases what the user has overwritten, so that no saved file holds it.

In the window an edit lies on top of the file's cell, which Undo needs. Before a save, the cell
itself goes, and so do the levels and notes that repeat it.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from knn_desktop.app.project.privacy.repeated_cells import repeated_cells
from knn_desktop.app.project.privacy.stored_columns import (
    overwritten_cells,
    stored_row,
    used_levels,
    with_levels_kept,
    with_levels_renamed,
    without_idle_labels,
)
from knn_desktop.app.state.document import Document, Plan, Remembered
from knn_desktop.app.state.view import View
from knn_desktop.core.predict.stored import Learned
from knn_desktop.data.cells.column_cells import Cells, FileCells
from knn_desktop.data.cells.grid import CELL_END, ROW_END, Block, CellGrid
from knn_desktop.data.expressions.shaping import steps_of, with_steps
from knn_desktop.data.notes import Note, quoted
from knn_desktop.data.options import ColumnKind
from knn_desktop.data.parse.labels import label_key
from knn_desktop.data.parse.typed import TypedValues
from knn_desktop.data.table.cell_edits import with_texts
from knn_desktop.data.table.column import Column
from knn_desktop.data.table.steps import Derive, Filter, origins
from knn_desktop.data.table.table import Table
from knn_desktop.util.errors import InputError
from knn_desktop.util.progress import checkpoint

Work = tuple[Document, View, Learned | None]
"""Work is all that a project stores."""

_QUOTATION = re.compile("“([^”]+)”")


def redacted(document: Document, view: View, learned: Learned | None) -> Work:
    """Return the same work, without anything that an edited cell held before."""
    old = document.table
    if not (document.edited or old.edited_rows()):
        return document, view, learned
    first = _first_classes(document)
    others = {
        other: _edited_alike(other, path, document, first)
        for other, path in _other_files(document).items()
    }
    table = without_overwritten(old, _level_is_named(document, first.values(), others.values()))
    erased = {text for column in old.columns for text in overwritten_cells(column).values()}
    gone = erased - {*(table.target.levels if table.target else ()), *first.values()}

    def follow(plan: Plan) -> Plan:
        return replace(plan, test=others[plan.test]) if plan.test else plan

    queries = tuple(
        replace(
            query,
            name="" if query.name in erased else query.name,
            title="" if query.title in erased else query.title,
            toward=None if query.toward in gone else query.toward,
            plan=query.plan and follow(query.plan),
        )
        for query in document.queries
    )
    second = document.second
    clean = replace(
        document,
        table=table,
        relabelled=first,
        queries=queries,
        plan=follow(document.plan),
        second=second and replace(second, table=others[second.table]),
    )
    if erased and (fingerprint := document.fingerprint) and fingerprint.modified is not None:
        # With the file's digest, a guess at an erased cell could be checked.
        clean = replace(clean, fingerprint=replace(fingerprint, digest=""))
    if _class_names(clean) != _class_names(document):
        learned = None  # It counts the classes by their places.
    view = replace(view, positive=None) if view.positive in gone else view
    return learning_as(clean, document), view, learned


def learning_as(copy: Document, original: Document) -> Document:
    """Let a copy with other tables go on learning in the way that the original does."""
    remembered = Remembered(copy.rows_key, copy.settings, None, original.learns_as_version_2)
    return replace(copy, remembered=remembered)


def _class_names(document: Document) -> set[str]:
    target = document.table.target
    return {*(target.levels if target else ()), *filter(None, document.relabelled.values())}


def _first_classes(document: Document) -> Mapping[int, str]:
    """Return the classes that suggestions replaced, which the scores go by.

    Version 2 kept them even after the user had typed over the suggestion. That shows where the
    cell now has a class that the file's own rows lack.
    """
    target = document.table.target
    saved = document.remembered
    if not (target and document.relabelled and saved and saved.as_version_2):
        return document.relabelled
    own = np.delete(target.values, list(target.cells.edits))
    rows = list(document.relabelled)
    is_suggested = np.isin(target.values[rows], own).tolist()
    return {row: document.relabelled[row] for row, so in zip(rows, is_suggested, strict=True) if so}


def _level_is_named(
    document: Document, classes: Collection[str], others: Iterable[Table]
) -> Callable[[str], bool]:
    """Return a test for the levels that the rest of the work spells out, and so still needs."""
    named = {*classes, *(value for query in document.queries for value in query.fields.values())}
    steps = (step for step in steps_of(document.table) if isinstance(step, Derive | Filter))
    expressions = " ".join(step.expression for step in steps)
    columns = [column for table in others for column in table.columns]
    return lambda level: (
        level in named
        or _has_phrase(expressions, level)
        or any(level in column.levels for column in columns)
    )


def _other_files(document: Document) -> dict[Table, Path | None]:
    """Return the test files and the second file, each with its path."""
    plans = [document.plan, *(query.plan for query in document.queries if query.plan)]
    files = {plan.test: plan.test_source for plan in plans if plan.test}
    if second := document.second:
        files[second.table] = second.path
    return files


def _edited_alike(
    other: Table, path: Path | None, document: Document, suggested: Collection[int]
) -> Table:
    """Make the table's edits in the rows of another file that repeat its own.

    A suggested class is no correction of the file.
    """
    table = document.table
    second = document.second
    mapping = second.mapping if second and second.table is other else {}
    is_same_sheet = other.reading.sheet == table.reading.sheet
    is_own_file = bool(path and path == document.source and is_same_sheet)
    repeated = repeated_cells(
        document, other, mapping, is_own_file=is_own_file or other.has_cells_of(table)
    )
    texts: dict[str, dict[int, str]] = defaultdict(dict)
    for (at, other_name), (row, name) in repeated.items():
        column = table.column(name)
        if not (column is table.target and row in suggested):
            texts[other_name][at] = column.text(row)
    for name, by_row in texts.items():
        try:
            column = with_texts(other.column(name), by_row)
        except InputError:  # That file's column is of a kind that cannot hold the new text.
            column = with_texts(other.column(name), dict.fromkeys(by_row, ""))
        other = other.with_columns([column])
    return without_overwritten(other) if texts else other


def without_overwritten(
    table: Table, is_named: Callable[[str], bool] = lambda level: False
) -> Table:
    """Return the table without the former content of its edited cells."""
    overwritten = {column.name: overwritten_cells(column) for column in table.columns}
    grid = table.grid and _rewritten_grid(table, overwritten)
    columns = []
    notes = table.file_notes
    for column in table.columns:
        checkpoint()
        if grid and isinstance(source := column.cells.source, FileCells):
            column = replace(column, cells=Cells(replace(source, grid=grid), column.cells.edits))
        if old := overwritten[column.name]:
            column = _erased(column, old, is_named)
            notes = _without_quotations(notes, column, set(old.values()), table)
        columns.append(column)
    clean = replace(table, columns=tuple(columns), file_notes=notes)
    return _derived_anew(clean, table, is_named)


def _rewritten_grid(table: Table, overwritten: Mapping[str, Collection[int]]) -> CellGrid:
    grid = table.grid
    assert grid is not None
    changes: dict[int, dict[int, str]] = defaultdict(dict)
    for column in table.columns:
        if isinstance(source := column.cells.source, FileCells):
            for row in overwritten[column.name]:
                changes[row][source.position] = column.text(row)
    blocks = []
    for block, first in zip(grid.blocks, grid.first_rows, strict=False):
        checkpoint()
        if rows := [row for row in changes if first <= row < first + block.rows]:
            lines = block.data.split(ROW_END)
            for row in rows:
                cells = lines[row - first].decode().split(CELL_END.decode())
                new = [changes[row].get(at, cell) for at, cell in enumerate(cells)]
                lines[row - first] = stored_row(new).removesuffix(ROW_END)
            block = Block.of(ROW_END.join(lines))
        blocks.append(block)
    return replace(grid, blocks=tuple(blocks))


def _erased(column: Column, old: Mapping[int, str], is_named: Callable[[str], bool]) -> Column:
    """Take the old texts out of a column's typed values, levels and notes."""
    source = column.cells.source
    if isinstance(source, TypedValues):
        values = source.values.copy()
        values[list(old)] = np.nan
        column = replace(column, cells=Cells(replace(source, values=values), column.cells.edits))
    keys = {
        label_key(one) for text in old.values() for one in (text, column.codebook.as_label(text))
    }
    gone = {level for level in _unused_levels(column) if label_key(level) in keys}
    column = _without_levels(column, {level for level in gone if not is_named(level)})
    column = without_idle_labels(column, lambda _, label: label_key(label) in keys)
    if any(_quotes(note, old.values()) for note in column.notes):
        column = replace(column, notes=column.reread(column.kind).notes)
    return _without_declared(column, keys)


def _unused_levels(column: Column) -> list[str]:
    return [column.levels[at] for at in np.flatnonzero(~used_levels(column)).tolist()]


def _without_levels(column: Column, gone: Collection[str]) -> Column:
    """Drop some levels. An ordinal keeps their places, on which its distances rest."""
    if column.kind is not ColumnKind.ORDINAL:
        return with_levels_kept(column, np.array([one not in gone for one in column.levels], bool))
    places = {level: at for at, level in enumerate(column.levels, 1) if level in gone}
    return with_levels_renamed(column, {one: f"(removed {at})" for one, at in places.items()})


def _without_declared(column: Column, keys: Collection[str]) -> Column:
    """Drop the erased labels from those that the file declared."""
    if column.rules.levels is None:
        return column
    held = set(map(label_key, column.levels))
    levels = (
        one for one in column.rules.levels if label_key(one) in held or label_key(one) not in keys
    )
    return replace(column, rules=replace(column.rules, levels=tuple(levels)))


def _derived_anew(clean: Table, old: Table, is_named: Callable[[str], bool]) -> Table:
    """Take the erased levels out of the derived columns, whose values already follow the edits."""
    edited = {column.name for column in old.columns if column.cells.edits}
    names = [name for name, sources in origins(old.steps).items() if sources & edited]
    if any(_unused_levels(clean.column(name)) for name in names):
        steps = steps_of(clean)
        clean = with_steps(replace(clean, steps=()), steps, may_fail=steps)
    changed = []
    for column in filter(None, map(clean.find, names)):
        source = column.cells.source
        assert isinstance(source, TypedValues)
        unused = set(_unused_levels(column))
        if source.kind is ColumnKind.ORDINAL:  # Its expression makes these levels, not the cells.
            unused -= set(source.levels)
        changed.append(_without_levels(column, {one for one in unused if not is_named(one)}))
    return clean.with_columns(changed)


def _without_quotations(
    notes: tuple[Note, ...], column: Column, old: set[str], table: Table
) -> tuple[Note, ...]:
    """Drop the notes on the file that quote a text which the column no longer has."""
    names = [one.name for one in table.columns]
    if not any(_quotes(note, old, names) for note in notes):
        return notes
    gone = old.difference(column.cells.spellings().texts)
    return tuple(note for note in notes if not _quotes(note, gone, names))


def _quotes(note: Note, texts: Collection[str], names: Collection[str] = ()) -> bool:
    """Return whether the note quotes one of the texts, a line that has it, or a part of it."""
    for quotation in set(_QUOTATION.findall(note.text)).difference(names):
        for text in texts:
            shown = quoted(text)[1:-1]
            if _has_phrase(quotation, shown) or _has_phrase(text, quotation.strip("…")):
                return True
    return any(quoted(text) in note.text for text in texts if text not in names)


def _has_phrase(text: str, phrase: str) -> bool:
    """Return whether the text has the phrase as whole words, in any letter case."""
    text = text.casefold()
    phrase = phrase.casefold()
    return phrase in text and bool(re.search(rf"(?<!\w){re.escape(phrase)}(?!\w)", text))
