"""A table is an immutable value. An edit shares every column that it does not touch."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property

import numpy as np

from knn_desktop.data.cells.column_cells import FileCells
from knn_desktop.data.cells.grid import CELL_END, CellGrid
from knn_desktop.data.limits import check_features, check_rows
from knn_desktop.data.names import name_key
from knn_desktop.data.notes import Note, quoted, quoted_list
from knn_desktop.data.options import SINGLE_ROLES, ColumnKind, ReadOptions, Role
from knn_desktop.data.parse.coding import MEASURED
from knn_desktop.data.parse.typed import TypedValues
from knn_desktop.data.table.cell_edits import with_text, with_texts
from knn_desktop.data.table.column import AN_ID, LABELLED, Column
from knn_desktop.data.table.roles import as_role, as_target
from knn_desktop.data.table.steps import LEAKS, AppliedStep, without_leaks
from knn_desktop.data.table.text_features import prose_by_default
from knn_desktop.util.arrays import Bools, Ints
from knn_desktop.util.errors import InputError


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    columns: tuple[Column, ...]
    options: ReadOptions  # as asked
    reading: ReadOptions  # as understood
    sheets: tuple[str, ...] = ()
    file_notes: tuple[Note, ...] = ()
    # A second file keeps a row for every line. These hold no data, each for the reason given.
    not_data: Mapping[int, str] = field(default_factory=dict)
    steps: tuple[AppliedStep, ...] = ()  # after an edit, `shaping.refreshed` brings them up to date
    kept: Bools | None = None  # (rows,) those that pass the filters; None without a filter
    bad_lines: int = 0  # how many of the file's lines were skipped as broken

    @property
    def rows(self) -> int:
        return len(self.columns[0].values)

    def kept_rows(self) -> Ints:
        return np.arange(self.rows) if self.kept is None else np.flatnonzero(self.kept)

    @cached_property
    def kept_count(self) -> int:
        return self.rows if self.kept is None else int(np.count_nonzero(self.kept))

    @cached_property
    def notes(self) -> tuple[Note, ...]:
        """Return the notes on the file, then those on each column as it is now read."""
        return (*self.file_notes, *(note for column in self.columns for note in column.notes))

    @property
    def has_header(self) -> bool:
        return bool(self.reading.header)

    @property
    def target(self) -> Column | None:
        return self._holder(Role.TARGET)

    @property
    def estimates(self) -> bool:
        """Return whether the target is a number, rather than a class."""
        return self.target is not None and self.target.kind is ColumnKind.NUMBER

    @property
    def name_column(self) -> Column | None:
        return self._holder(Role.NAME)

    @property
    def weight_column(self) -> Column | None:
        return self._holder(Role.WEIGHT)

    @cached_property
    def id_column(self) -> Column | None:
        """Return the column that names the rows, or else one of ids."""
        ids = (c for c in self.columns if c.role is Role.IGNORED and c.reason == AN_ID)
        return self.name_column or next(ids, None)

    @property
    def unused(self) -> list[tuple[str, str]]:
        """Return the name and reason of each column that plays no part in an answer."""
        return [
            (c.name, "the rows' names" if c.role is Role.NAME else c.reason or "switched off")
            for c in self.columns
            if c.role in (Role.NAME, Role.IGNORED)
        ]

    @cached_property
    def grid(self) -> CellGrid | None:
        """Return the file's text, if any column comes from it."""
        sources = (column.cells.source for column in self.columns)
        return next((source.grid for source in sources if isinstance(source, FileCells)), None)

    def edited_rows(self) -> set[int]:
        return set().union(*(column.cells.edits for column in self.columns))

    def spelled_rows(self, rows: Iterable[int]) -> Iterator[list[str]]:
        """Yield each row's cells as the file spelled them, with the user's edits."""
        grid = self.grid
        edited = self.edited_rows()
        sources = [column.cells.source for column in self.columns]
        positions = [source.position if isinstance(source, FileCells) else 0 for source in sources]
        typed = [at for at, source in enumerate(sources) if not isinstance(source, FileCells)]
        for row in rows:
            if grid is None or row in edited:
                yield [column.text(row) for column in self.columns]
                continue
            cells = grid.row(row).decode().split(CELL_END.decode())
            cells = [cells[position] for position in positions]
            for at in typed:
                cells[at] = sources[at].text(row)
            yield cells

    def has_cells_of(self, other: "Table") -> bool:
        """Return whether both were read from the same rows, edits and derived columns aside."""
        return self._file_content() == other._file_content()

    def _file_content(self) -> list[object]:
        text = b"".join(block.data for block in self.grid.blocks) if self.grid else b""
        sources = (column.cells.source for column in self.columns if not column.expression)
        typed = (source for source in sources if isinstance(source, TypedValues))
        return [text, *((source.values.tobytes(), source.levels) for source in typed)]

    def _holder(self, role: Role) -> Column | None:
        return next((column for column in self.columns if column.role is role), None)

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        loose = {name_key(column.name): column for column in reversed(self.columns)}
        return loose | {column.name: column for column in self.columns}

    def find(self, name: str) -> Column | None:
        """Return the column of this name, exactly or else apart from letter case and spaces."""
        return self._by_name.get(name) or self._by_name.get(name_key(name))

    def column(self, name: str) -> Column:
        if column := self.find(name):
            return column
        names = [column.name for column in self.columns]
        near = get_close_matches(name, names)
        if near:
            hint = f"Did you mean {' or '.join(map(quoted, near))}?"
        else:
            hint = f"Its columns are {quoted_list(names)}."
        raise InputError(f"{self.name} has no column {quoted(name)}. {hint}")

    def with_role(self, name: str, role: Role) -> "Table":
        """A table has one target, name and weight. The old one takes its default role."""
        column = self.column(name)
        if role is Role.FEATURE and column.reason in LEAKS:
            raise InputError(
                f"{quoted(column.name)} is {column.reason}, so as a feature it would give the "
                "answer away."
            )
        changed = [as_role(column, role)]
        old = self._holder(role) if role in SINGLE_ROLES else None
        if old and old is not column:
            old = _demoted(old)
            was_name = not self.name_column and role is Role.TARGET and old.can_name_rows
            changed.append(replace(old, role=Role.NAME) if was_name else old)
        return self.with_columns(changed)

    def with_target(self, name: str, is_number: bool) -> "Table":
        column = self.column(name)
        table = self if column is self.target else self.without_target()
        old = self.target and table.column(self.target.name)
        if old and old is not column and not self.name_column and old.can_name_rows:
            table = table.with_role(old.name, Role.NAME)
        table = table.with_columns([as_target(table.column(name), is_number)])
        prose = prose_by_default(table.columns)
        return table.with_columns(prose) if prose else table

    def without_target(self) -> "Table":
        return self.with_columns([_demoted(self.target)]) if self.target else self

    def with_kind(
        self, name: str, kind: ColumnKind, levels: Sequence[str] | None = None
    ) -> "Table":
        """Read a column's cells as another kind. `levels` is the order of an ordinal."""
        old = self.column(name)
        if old.role is Role.TARGET and kind is ColumnKind.NUMBER:
            return self.with_target(name, is_number=True)
        if old.role is Role.TARGET and (problem := old.class_problem()):
            raise InputError(problem)
        if old.role is Role.TARGET and kind not in LABELLED:
            raise InputError(
                f"{quoted(old.name)} is the class column, so it holds labels. "
                "Choose another class column first."
            )
        if old.role is Role.WEIGHT and kind is not ColumnKind.NUMBER:
            raise InputError(
                f"{quoted(old.name)} weighs the rows, so it holds numbers. Change its role first."
            )
        column = old.as_kind(kind)
        if kind in MEASURED and column.blanks == self.rows > old.blanks:
            raise InputError(f"No cell of {quoted(old.name)} is a {kind}.")
        if kind is ColumnKind.ORDINAL and levels is not None:
            column = column.in_order(levels)
        return self.with_columns([replace(column, former_kind=None, is_kind_chosen=True)])

    def with_cells(self, name: str, texts: Mapping[int, str]) -> "Table":
        for row in texts:
            if not 0 <= row < self.rows:
                raise InputError(
                    f"There is no row {row + 1}: the rows run from 1 to {self.rows:,}."
                )
        column = self.column(name)
        _refuse_if_derived(column)
        return self.with_columns([with_texts(column, texts)]) if texts else self

    def with_row(self, cells: Mapping[str, str]) -> "Table":
        """Add a row at the end. Columns that are not named get a blank."""
        check_rows(self.rows + 1)
        texts = {self.column(name).name: text for name, text in cells.items()}
        if self.target and texts.get(self.target.name):
            _refuse_if_derived(self.target)
        return self.with_columns(
            with_text(column, self.rows, texts.get(column.name, "")) for column in self.columns
        )

    def with_columns_like(self, other: "Table") -> "Table":
        """Take over the kinds, roles and ordinal orders of an earlier reading, where they fit."""
        changed = []
        notes = []
        for old in other.columns:
            if column := self.find(old.name):
                if self.options != other.options and _is_new_guess(column, old):
                    continue
                try:
                    changed.append(_like(column, old))
                except InputError as error:
                    text = f"{quoted(old.name)} could not keep its settings. {error}"
                    notes.append(Note(text, warning=True))
            elif old.role in (Role.FEATURE, Role.TARGET, Role.WEIGHT):
                notes.append(Note(f"The column {quoted(old.name)} is gone.", warning=True))
        kept = {column.name for column in changed}
        for role in set(SINGLE_ROLES).intersection(column.role for column in changed):
            guessed = self._holder(role)
            if guessed and guessed.name not in kept:
                changed.append(_demoted(guessed))
        return replace(self.with_columns(changed), file_notes=(*self.file_notes, *notes))

    def with_columns(self, changed: Iterable[Column]) -> "Table":
        """Replace the columns of these names."""
        new = {column.name: column for column in changed}
        columns = without_leaks([new.get(one.name, one) for one in self.columns], self.steps)
        check_features(sum(c.feature_count for c in columns if c.role is Role.FEATURE))
        return replace(self, columns=columns)


def _refuse_if_derived(column: Column) -> None:
    if column.expression:
        raise InputError(
            f"{quoted(column.name)} is worked out from other columns, so it cannot be set. "
            "Change those columns, or its expression."
        )


def _demoted(column: Column) -> Column:
    is_text = column.own_kind is ColumnKind.TEXT
    return as_role(column, Role.IGNORED if column.reason or is_text else Role.FEATURE)


def _is_new_guess(column: Column, old: Column) -> bool:
    """New reading options are meant to change what is guessed, so an old guess gives way."""
    was_guessed = not old.is_kind_chosen and old.role is not Role.TARGET
    return was_guessed and old.own_kind is not column.own_kind


def _like(column: Column, old: Column) -> Column:
    new = column.as_kind(old.kind)
    if old.kind in MEASURED and new.blanks > max(column.blanks, len(new.values) / 2):
        raise InputError(f"Most of its cells are no longer a {old.kind}.")
    if old.kind is ColumnKind.ORDINAL:
        new = new.in_order(old.levels)
    if old.role is Role.TARGET and old.kind in LABELLED and (problem := new.class_problem()):
        raise InputError(problem)
    return replace(
        new, role=old.role, former_kind=old.former_kind, is_kind_chosen=old.is_kind_chosen
    )
