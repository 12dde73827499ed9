"""This module finds a table's rows in a new reading or another file. In doubt, it finds none."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from knn_desktop.app.state.document import Document
from knn_desktop.data.options import Role
from knn_desktop.data.parse.coding import MEASURED
from knn_desktop.data.table.column import AN_ID, Column
from knn_desktop.data.table.table import Table
from knn_desktop.util.arrays import Bools, Ints
from knn_desktop.util.progress import checkpoint

NOWHERE = -1
_BLANK = -1
_UNKNOWN = -2  # A project erases what an edited cell held.
_MOST_SHARING = 0.05  # Where more rows than this have an equal, another file may have one by luck.
_LAST_NUMBER = re.compile(r"(\d{1,18})\D*$")


@dataclass(frozen=True, eq=False)
class Recognised:
    places: Ints  # (old rows,) each one's row in the new reading, or NOWHERE
    staying: Ints  # the added rows that the file does not hold


@dataclass(frozen=True, eq=False)
class _Shared:
    """Both readings have this column. Equal cells have equal codes."""

    column: Column
    other: Column
    old: Ints
    new: Ints

    @property
    def names_rows(self) -> bool:
        column = self.column
        return column.role is Role.NAME or (column.role is Role.IGNORED and column.reason == AN_ID)


def has_same_rows(document: Document, fresh: Table) -> bool:
    """Tell whether a new reading differs from the table only in what the user has changed."""
    shared = _shared_columns(document, fresh, by_value=document.table.options == fresh.options)
    own = [column for column in document.table.columns if not column.expression]
    count = document.table.rows - document.added
    is_same_shape = len(own) == len(shared) == len(fresh.columns) and count == fresh.rows
    return is_same_shape and bool(_fit(shared, np.arange(count), np.arange(count)).all())


def recognise(document: Document, fresh: Table) -> Recognised:
    """Find each row by its id, or else by its unedited cells."""
    rows = document.table.rows
    count = rows - document.added
    shared = _shared_columns(document, fresh, by_value=document.table.options == fresh.options)
    counters = [one for one in shared if one.names_rows and _counts_rows(one, count)]
    # A file may number its rows afresh each time, so such a number is no name for a row.
    cells = [one for one in shared if not (one in counters and _may_be_renumbered(one))]
    keys = [one for one in shared if one.names_rows and one not in counters]
    search = _Search(cells, rows, fresh.rows)
    own = np.arange(count)
    if key := next(filter(_is_unique, keys), None):
        search.by_id(key)
    if count <= fresh.rows and _fit(shared, own, own).all():
        search.take(*[own[_known(shared, own) > 0]] * 2)
    search.by_cells(own)
    for counter in counters:
        search.by_counter(counter, own)
    staying = search.absent(np.arange(count, rows), own)
    return Recognised(search.places, staying)


class RepeatedRows:
    """This finds the rows of another file that equal the table's in all their unedited cells."""

    def __init__(self, document: Document, other: Table, is_own_file: bool) -> None:
        table = document.table
        # The table's own file spells every cell alike. Any other is compared by its values.
        self._columns = _shared_columns(document, other, by_value=not is_own_file)
        self._data = np.delete(np.arange(other.rows), list(other.not_data))
        self._has_same_order = is_own_file and len(self._data) == table.rows - document.added
        self._keys = _Search(self._columns, table.rows, other.rows).keys
        self.is_copy = is_own_file or self._is_part_or_whole(table.rows)

    def _is_part_or_whole(self, rows: int) -> bool:
        """Tell whether either has all the other's rows, of which at least one is unedited."""
        own = np.arange(rows)
        is_found = np.zeros(rows, np.bool_)
        is_repeat = np.zeros(len(self._data), np.bool_)
        for group, old_keys, new_keys in self._keys(own):
            is_found[group] = np.isin(old_keys[group], new_keys[self._data])
            is_repeat |= np.isin(new_keys[self._data], old_keys[group])
            if len(group) > 1 and _shares_key(old_keys)[group].mean() > 0.5:
                return False  # Any two files of such rows have them in common.
        is_unedited = _known(self._columns, own) == len(self._columns)
        return bool((is_found & is_unedited).any() and (is_found.all() or is_repeat.all()))

    def places(self, rows: Collection[int]) -> dict[int, list[int]]:
        """Return the repeats of each of these rows, unless they may be another row's."""
        sought = np.array(sorted(rows), np.intp)
        found: dict[int, list[int]] = {}
        for group, old_keys, new_keys in self._keys(sought):
            shares_key = _shares_key(old_keys)
            if self.is_copy or shares_key.mean() <= _MOST_SHARING:
                owners = {old_keys[row]: row for row in group[~shares_key[group]].tolist()}
                for at in self._data[np.isin(new_keys[self._data], old_keys[group])].tolist():
                    if new_keys[at] in owners:
                        found.setdefault(owners[new_keys[at]], []).append(at)
        if self._has_same_order:
            own = sought[sought < len(self._data)]
            for row in own[_fit(self._columns, own, self._data[own])].tolist():
                found[row] = [int(self._data[row])]
        return found


def _shares_key(keys: np.ndarray) -> Bools:
    return np.asarray(pd.Index(keys).duplicated(keep=False))


def _shared_columns(document: Document, fresh: Table, *, by_value: bool) -> list[_Shared]:
    table = document.table
    edited: dict[str, list[int]] = {}
    for row, name in document.edited:
        edited.setdefault(name, []).append(row)
    shared = []
    for column in table.columns:
        checkpoint()
        if column.expression or (other := fresh.find(column.name)) is None:
            continue
        codes = _codes(column, other, by_value=by_value)
        old = codes[: table.rows]
        old[edited.get(column.name, [])] = _UNKNOWN
        if column.role is not Role.FEATURE:  # The file may know more of an added row.
            added = old[table.rows - document.added :]
            added[added == _BLANK] = _UNKNOWN
        shared.append(_Shared(column, other, old, codes[table.rows :]))
    return shared


def _codes(old: Column, new: Column, *, by_value: bool) -> Ints:
    """Code the cells of both. Values are compared where they can be, so that 1.0 equals 1."""
    is_alike = by_value and old.kind is new.kind
    if is_alike and old.kind in MEASURED:
        values = np.concatenate([old.values, new.values])
        if not (np.abs(values) >= 2**53).any():  # Longer ids lose digits as numbers.
            return pd.factorize(values)[0]
    index = {"": _BLANK}
    parts = []
    for column in old, new:
        if is_alike and old.kind not in MEASURED:
            texts = [*column.levels, ""]
            rows = column.level_indices()
        else:
            spellings = column.cells.spellings()
            texts = spellings.texts
            rows = spellings.codes
        parts.append(np.array([index.setdefault(t, len(index)) for t in texts], np.intp)[rows])
    return np.concatenate(parts)


def _is_unique(key: _Shared) -> bool:
    return all(pd.Index(codes[codes >= 0]).is_unique for codes in (key.old, key.new))


def _counts_rows(key: _Shared, count: int) -> bool:
    """Tell whether the ids run on by one from row to row in both readings, as line numbers do."""

    def runs_on(column: Column, rows: int) -> bool:
        numbers = [_number_in(column, row) for row in range(min(rows, 1_000))]
        return len(numbers) > 1 and bool((np.diff(numbers) == 1).mean() > 0.5)

    return runs_on(key.column, count) and runs_on(key.other, len(key.new))


def _may_be_renumbered(key: _Shared) -> bool:
    """Tell whether the new numbers start where the old ones did, and leave no gap."""
    first = _number_in(key.other, 0)
    last = len(key.new) - 1
    return first == _number_in(key.column, 0) and _number_in(key.other, last) == first + last


def _number_in(column: Column, row: int) -> int:
    found = _LAST_NUMBER.search(column.text(row))
    return int(found[1]) if found else -1


def _differences(columns: list[_Shared], old: Ints, new: Ints) -> Ints:
    """Count the unedited cells in which each pair of rows differs."""
    found = np.zeros(len(old), np.intp)
    for one in columns:
        found += (one.old[old] != one.new[new]) & (one.old[old] != _UNKNOWN)
    return found


def _fit(columns: list[_Shared], old: Ints, new: Ints) -> Bools:
    return np.logical_not(_differences(columns, old, new))


def _known(columns: list[_Shared], old: Ints) -> Ints:
    """Count each row's unedited cells."""
    return sum((one.old[old] != _UNKNOWN for one in columns), np.zeros(len(old), np.intp))


def _with_same_id(key: _Shared, old: Ints) -> tuple[Ints, Ints]:
    """Pair the old rows with the new ones that have their ids."""
    places = np.full(max(key.old.max(), key.new.max(), 0) + 1, NOWHERE)
    named = np.flatnonzero(key.new >= 0)
    places[key.new[named]] = named
    old = old[key.old[old] >= 0]
    new = places[key.old[old]]
    return old[new != NOWHERE], new[new != NOWHERE]


class _Search:
    """This pairs old rows with new ones, each at most once."""

    def __init__(self, columns: list[_Shared], old_rows: int, new_rows: int) -> None:
        self.places = np.full(old_rows, NOWHERE, np.intp)
        self._columns = columns
        self._sought = np.ones(old_rows, np.bool_)
        self._free = np.ones(new_rows, np.bool_)
        self._whole = np.zeros(old_rows + new_rows, np.uint64)  # a hash of each row, the old first
        for at in range(len(columns)):
            self._whole += self._hashes(at)

    def _hashes(self, at: int) -> np.ndarray:
        checkpoint()
        codes = np.concatenate([self._columns[at].old, self._columns[at].new])
        return pd.util.hash_array((codes - _UNKNOWN + 1) * len(self._columns) + at)

    def take(self, old: Ints, new: Ints) -> None:
        are_open = (self.places[old] == NOWHERE) & self._free[new]
        self.places[old[are_open]] = new[are_open]
        self._sought[old[are_open]] = False
        self._free[new[are_open]] = False

    def by_id(self, key: _Shared) -> None:
        self.take(*_with_same_id(key, np.arange(len(key.old))))
        self._sought[key.old >= 0] = False

    def keys(self, rows: Ints) -> Iterator[tuple[Ints, np.ndarray, np.ndarray]]:
        """Group the sought rows by their unknown cells, and hash all rows without those."""
        rows = rows[self._sought[rows] & (_known(self._columns, rows) > 0)]
        is_whole = _known(self._columns, rows) == len(self._columns)
        groups: dict[tuple[int, ...], list[int]] = {(): rows[is_whole].tolist()}
        for row in rows[~is_whole].tolist():
            unknown = (at for at, one in enumerate(self._columns) if one.old[row] == _UNKNOWN)
            groups.setdefault(tuple(unknown), []).append(row)
        for left_out in sorted(groups, key=len):
            if groups[left_out]:
                keys = self._whole - sum(map(self._hashes, left_out), np.uint64(0))
                yield np.array(groups[left_out]), keys[: len(self.places)], keys[len(self.places) :]

    def by_cells(self, own: Ints) -> None:
        """Pair equal rows in order, if there are as many as before and nothing tells them apart."""
        was_free = self._free.copy()
        for group, old_keys, new_keys in self.keys(own):
            old = own[self._sought[own] & np.isin(old_keys[own], old_keys[group])]
            new = np.flatnonzero(self._free & np.isin(new_keys, old_keys[group]))
            codes, classes = pd.factorize(np.concatenate([old_keys[old], new_keys[new]]))
            old_class = codes[: len(old)]
            new_class = codes[len(old) :]
            sizes = np.bincount(old_class, minlength=len(classes))
            is_clear = sizes == np.bincount(new_class, minlength=len(classes))
            old = old[np.argsort(old_class, kind="stable")][is_clear[np.sort(old_class)]]
            new = new[np.argsort(new_class, kind="stable")][is_clear[np.sort(new_class)]]
            pair_class = np.sort(old_class[is_clear[old_class]])
            whole = self._whole[len(self.places) + new]
            is_like_first = whole == whole[np.searchsorted(pair_class, pair_class)]
            is_good = is_like_first & _fit(self._columns, old, new)
            are_sure = ~np.isin(pair_class, pair_class[~is_good])
            self.take(old[are_sure], new[are_sure])
        # A new row that a row without a place fits just as well may be either of them.
        doubtful = np.flatnonzero(was_free & self._fitting(own))
        self.places[np.isin(self.places, doubtful)] = NOWHERE

    def _fitting(self, rows: Ints) -> Bools:
        """Return which new rows fit one of these rows that is still sought."""
        fitting = np.zeros(len(self._free), np.bool_)
        for group, old_keys, new_keys in self.keys(rows):
            fitting |= np.isin(new_keys, old_keys[group])
        return fitting

    def by_counter(self, counter: _Shared, own: Ints) -> None:
        """If most rows have kept their numbers and none has another, find changed rows by them."""
        found = own[(self.places[own] != NOWHERE) & (counter.old[own] >= 0)]
        is_kept = 2 * len(found) >= len(own) and _fit([counter], found, self.places[found]).all()
        if is_kept and _is_unique(counter):
            old, new = _with_same_id(counter, own[self._sought[own]])
            differences = _differences(self._columns, old, new)
            are_close = _known(self._columns, old) > 2 * differences
            # At the end, a new row may have taken over the number of one that was deleted.
            are_close &= (old < found.max(initial=0)) | (differences <= 1)
            self.take(old[are_close], new[are_close])

    def absent(self, added: Ints, own: Ints) -> Ints:
        """Find the added rows among the file's new ones, and return those that are not there."""
        is_held: Bools = self.places != NOWHERE
        self._free &= ~self._fitting(own)
        for group, old_keys, new_keys in self.keys(added):
            twins: dict[int, list[int]] = {}
            for new in np.flatnonzero(self._free & np.isin(new_keys, old_keys[group])).tolist():
                twins.setdefault(int(new_keys[new]), []).append(new)
            whole = self._whole[len(self.places) :]
            unclear = {key for key, rows in twins.items() if len(set(whole[rows])) > 1}
            for row in group.tolist():
                if rows := twins.get(key := int(old_keys[row])):
                    new = rows.pop(0)
                    is_held[row] = True
                    self._free[new] = False
                    self.places[row] = NOWHERE if key in unclear else new
        return added[~is_held[added]]
